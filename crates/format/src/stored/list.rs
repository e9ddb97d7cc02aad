//! Which executions of a branch have a stored state, and in which block.

use std::{ops::Range, sync::Arc};

use super::{SceneDetail, StateBlock};
use crate::exec::Exec;

/// Some rows of a block, which are the states of consecutive executions.
#[derive(Clone, Debug)]
pub struct StateSpan {
    pub execs: Range<usize>,
    /// The row of the first execution.
    pub first_row: usize,
    pub block: Arc<StateBlock>,
}

impl StateSpan {
    pub fn whole(first_exec: usize, block: StateBlock) -> Self {
        Self { execs: first_exec..first_exec + block.rows, first_row: 0, block: Arc::new(block) }
    }

    #[inline]
    pub fn row_of(&self, exec: usize) -> usize {
        self.first_row + exec - self.execs.start
    }

    fn within(&self, execs: Range<usize>) -> Option<Self> {
        let execs = self.execs.start.max(execs.start)..self.execs.end.min(execs.end);
        let first_row = self.row_of(execs.start);
        (!execs.is_empty()).then(|| Self { execs, first_row, block: self.block.clone() })
    }
}

/// Spans in order, with gaps where nothing is stored. A clone shares the blocks.
#[derive(Clone, Debug, Default)]
pub struct StoredStates(Arc<Vec<StateSpan>>);

impl StoredStates {
    pub fn spans(&self) -> &[StateSpan] {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether one is an unchanged clone of the other.
    pub fn is_clone_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    #[inline]
    pub fn span_of(&self, exec: Exec) -> Option<&StateSpan> {
        self.overlapping(exec.index()..exec.index() + 1).first()
    }

    #[inline]
    pub fn has(&self, exec: Exec) -> bool {
        self.span_of(exec).is_some()
    }

    /// The parts of `execs` that are not stored in at least this detail.
    pub fn gaps(&self, execs: Range<usize>, detail: SceneDetail) -> Vec<Range<usize>> {
        let (mut gaps, mut start) = (Vec::new(), execs.start);
        let spans = self.overlapping(execs.clone()).iter();
        for span in spans.filter(|span| span.block.detail >= detail) {
            gaps.push(start..span.execs.start);
            start = span.execs.end;
        }
        gaps.push(start..execs.end);
        gaps.retain(|gap| !gap.is_empty());
        gaps
    }

    /// Replaces whatever was stored for the span's executions.
    pub fn insert(&mut self, span: StateSpan) {
        self.replace(span.execs.clone(), Some(span));
    }

    pub fn remove(&mut self, execs: Range<usize>) {
        if !self.overlapping(execs.clone()).is_empty() {
            self.replace(execs, None);
        }
    }

    fn replace(&mut self, execs: Range<usize>, with: Option<StateSpan>) {
        let old = self.overlapping(execs.clone());
        let before = old.first().and_then(|first| first.within(0..execs.start));
        let after = old.last().and_then(|last| last.within(execs.end..usize::MAX));
        let indices = self.indices(execs);
        Arc::make_mut(&mut self.0).splice(indices, [before, with, after].into_iter().flatten());
    }

    fn overlapping(&self, execs: Range<usize>) -> &[StateSpan] {
        &self.0[self.indices(execs)]
    }

    fn indices(&self, execs: Range<usize>) -> Range<usize> {
        let start = self.0.partition_point(|span| span.execs.end <= execs.start);
        start..self.0.partition_point(|span| span.execs.start < execs.end).max(start)
    }
}
