//! The baseline branch at the cursor's step, and where it first differs from the current branch.

use super::{cursor_state::CursorState, document::Document};
use crate::{analysis::difference::FirstDifference, history::source::Sources};

pub struct Ghost {
    pub state: CursorState,
    /// A copy with its own recent states, so that the two branches do not evict each other's.
    pub(super) sources: Sources,
    difference: FirstDifference,
    /// Replaces that result if the two branches are from different builds.
    pub(super) between_builds: Option<Option<u64>>,
}

impl Ghost {
    pub fn new(sources: Sources) -> Self {
        Self {
            state: CursorState::Nothing,
            sources,
            difference: FirstDifference::default(),
            between_builds: None,
        }
    }

    /// The first step at which the current branch has another state than the baseline.
    pub fn first_difference(&self) -> Option<u64> {
        self.between_builds.unwrap_or(self.difference.step)
    }

    pub fn update(&mut self, document: &Document) {
        let (baseline, step) = (document.baseline.as_ref().map(|it| &it.branch), document.step());
        match baseline.filter(|branch| step <= branch.lanes.steps()) {
            Some(branch) => {
                self.state.update(&mut self.sources, branch, branch.lanes.exec_of(step))
            }
            None => self.state = CursorState::Nothing,
        }
        self.difference.update(document.branch(), baseline);
    }
}
