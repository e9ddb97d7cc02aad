//! Reads the trees and scenes that a run has stored, with no game.

pub mod activity;
mod column;
mod decoded;
mod growing;
mod pager;
mod scene;
#[cfg(test)]
mod tests;

use tickscope_format::{exec::Exec, results::StepResults, tree::Value};

pub use self::{
    decoded::{DecodedBlock, Route},
    growing::GrowingStore,
    pager::BlockPager,
};

/// The reading of a [`StepResults`]' trees, which a game has no use for.
pub trait StoredTrees {
    /// The last stored tree at or before `exec`.
    fn tree_near(&self, exec: Exec) -> Option<(Exec, Value)>;

    /// The tree of exactly this execution, if it is stored in either form.
    fn stored_tree(&self, exec: Exec) -> Option<Value>;
}

impl StoredTrees for StepResults {
    fn tree_near(&self, exec: Exec) -> Option<(Exec, Value)> {
        let (stored, bytes) = &self.trees[self.trees_before(exec.index() + 1).checked_sub(1)?];
        Some((*stored, Value::from_bytes(bytes)?))
    }

    fn stored_tree(&self, exec: Exec) -> Option<Value> {
        match self.trees.get(self.trees_before(exec.index())) {
            Some((stored, bytes)) if *stored == exec => Value::from_bytes(bytes),
            _ => {
                let span = self.states.span_of(exec)?;
                DecodedBlock::of(&span.block).ok()?.tree(span.row_of(exec.index())).ok()
            }
        }
    }
}
