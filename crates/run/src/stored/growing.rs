//! Stores each state of an external game as it is played, since reading one again may take seconds.

use std::{
    collections::VecDeque,
    io,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use tickscope_format::{
    exec::Exec,
    game::{Fault, GameInfo, ReadableState},
    results::{LogLine, StepResults},
    stored::{Base, BlockBuilder, MAX_ROWS, SceneDetail, StateBlock, StateSpan, StoredBytes},
    tree::Value,
};

use super::BlockPager;
use crate::picture::{self, STORED_PER_SECOND, STORED_WIDTH, StoredPicture};

/// Enough for a window that follows live play to read each step without ending the block.
const RECENT_TREES: usize = 16;
/// A smaller state needs no base.
const MIN_BASE_VALUES: usize = 500;

/// The last block of a branch takes rows until it is full, or until someone reads its bytes. So a
/// branch always has all its states, and nobody has to flush it.
#[derive(Clone, Default)]
pub struct GrowingStore {
    pager: Arc<BlockPager>,
    last: Option<(Arc<StateBlock>, Arc<GrowingBlock>)>,
    base: Option<(Arc<Base>, Arc<StateBlock>)>,
    /// The first state of the last block.
    last_start: Option<Arc<Base>>,
    /// How many values the blocks with this base have held that a newer base would have had.
    repeated: usize,
}

struct GrowingBlock(Mutex<BlockState>);

enum BlockState {
    Open {
        builder: Box<BlockBuilder>,
        base: Option<Arc<Base>>,
        rows: usize,
        recent: VecDeque<Arc<Value>>,
    },
    Ended(StoredBytes),
}

impl GrowingStore {
    /// Takes down what `results` does not of its next execution, which is the step `step`.
    pub fn add(
        &mut self,
        results: &mut StepResults,
        info: &GameInfo,
        step: u32,
        state: &dyn ReadableState,
    ) -> Result<(), Fault> {
        let exec = Exec::at(results.len());
        self.add_tree(results, exec, state.shared_tree()?);
        state.printed()?.into_iter().for_each(|text| results.log.push(LogLine { exec, text }));
        if step.is_multiple_of(info.steps_per_second.div_ceil(STORED_PER_SECOND))
            && let Some(picture) = state.picture(STORED_WIDTH)?
        {
            let jpeg = self.pager.keep_bytes(picture::encode(&picture)?, 0).into();
            results.pictures.push(StoredPicture { exec, screen: picture.screen, jpeg });
        }
        Ok(())
    }

    /// The tree in a row of `block`, if it is one of the newest and the block is still open.
    pub fn recent_tree(&self, block: &Arc<StateBlock>, row: usize) -> Option<Arc<Value>> {
        let (_, growing) = self.last.as_ref().filter(|(last, _)| Arc::ptr_eq(last, block))?;
        let BlockState::Open { rows, recent, .. } = &*growing.lock() else { return None };
        recent.get((row + recent.len()).checked_sub(*rows)?).cloned()
    }

    /// `tree` starts a block. It becomes the base once the old one has cost half as much as that.
    fn choose_base(&mut self, tree: &Arc<Value>) {
        let start = Arc::new(Base::of(tree.clone()));
        let shared = |base: Option<&Arc<Base>>| base.map(|it| it.values_shared_with(tree));
        let still = shared(self.last_start.as_ref()).unwrap_or(start.values());
        self.repeated +=
            still.saturating_sub(shared(self.base.as_ref().map(|it| &it.0)).unwrap_or(0));
        if start.values() >= MIN_BASE_VALUES && 2 * self.repeated >= start.values() {
            let block = self.pager.keep(start.block(), 0);
            (self.base, self.repeated) = (Some((start.clone(), block.into())), 0);
        }
        self.last_start = Some(start);
    }

    fn add_tree(&mut self, results: &mut StepResults, exec: Exec, tree: Arc<Value>) {
        let before = exec.0.checked_sub(1).and_then(|it| results.states.span_of(Exec(it)));
        if let (Some(span), Some((block, growing))) = (before, &self.last)
            && Arc::ptr_eq(&span.block, block)
        {
            if growing.push(span.row_of(exec.index()), &tree) {
                let execs = span.execs.start..exec.index() + 1;
                return results.states.insert(StateSpan { execs, ..span.clone() });
            }
            growing.end(&self.pager);
        }
        self.choose_base(&tree);
        let (base, base_block) = self.base.clone().unzip();
        let builder = Box::new(BlockBuilder::new(SceneDetail::Whole));
        let open = BlockState::Open { builder, base, rows: 0, recent: VecDeque::new() };
        let growing = Arc::new(GrowingBlock(Mutex::new(open)));
        growing.push(0, &tree);
        let (to_read, pager) = (growing.clone(), self.pager.clone());
        let bytes = StoredBytes::OnDemand(Box::new(move || to_read.bytes(&pager)));
        let block = Arc::new(StateBlock {
            rows: MAX_ROWS,
            detail: SceneDetail::Whole,
            size: 0,
            bytes,
            base: base_block,
        });
        let execs = exec.index()..exec.index() + 1;
        results.states.insert(StateSpan { execs, first_row: 0, block: block.clone() });
        self.last = Some((block, growing));
    }
}

impl GrowingBlock {
    /// Returns false if it has no room, or if a copy of the branch has filled that row.
    fn push(&self, row: usize, tree: &Arc<Value>) -> bool {
        let BlockState::Open { builder, base, rows, recent } = &mut *self.lock() else {
            return false;
        };
        if *rows != row || builder.is_full() {
            return false;
        }
        builder.push_beside(tree, base.as_deref());
        recent.drain(..(recent.len() + 1).saturating_sub(RECENT_TREES));
        recent.push_back(tree.clone());
        *rows += 1;
        true
    }

    fn end(&self, pager: &BlockPager) {
        let mut state = self.lock();
        if let BlockState::Open { builder, .. } = &mut *state {
            let block = builder.take().expect("it has its first row");
            *state = BlockState::Ended(pager.keep(block, 0).bytes);
        }
    }

    fn bytes(&self, pager: &BlockPager) -> io::Result<Vec<u8>> {
        self.end(pager);
        match &*self.lock() {
            BlockState::Ended(bytes) => bytes.read().map(Into::into),
            BlockState::Open { .. } => unreachable!("it has just ended"),
        }
    }

    fn lock(&self) -> MutexGuard<'_, BlockState> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
