//! Runs a game again with something changed. Nothing here changes the branch that it is given.
//!
//! A [`Trial`] steps a copy of one state and stores nothing, so thousands of them are cheap. A
//! [`Change`] makes a whole branch, which can be shown, measured or kept.

mod change;
mod script;
mod target;
mod trial;

pub use self::{
    change::Change,
    script::{Script, ScriptTrial, Segment},
    target::{Finding, Target},
    trial::Trial,
};
use crate::{
    history::{job::Cancelled, replay::Halt},
    sim::tree::{Key, Path, Value},
};

#[derive(Clone, Debug, thiserror::Error)]
pub enum ExperimentError {
    /// The question has no answer in this run.
    #[error("{0}")]
    Refused(String),
    #[error("the game no longer replays to the recorded state of step {0}")]
    Differs(u64),
    #[error(transparent)]
    Halt(#[from] Halt),
}

impl From<Cancelled> for ExperimentError {
    fn from(cancelled: Cancelled) -> Self {
        Self::Halt(cancelled.into())
    }
}

/// Calls `visit` with each value of a tree that has no children, and its path.
pub fn for_each_leaf(tree: &Value, visit: &mut dyn FnMut(&[&Key], &Value)) {
    fn walk<'a>(value: &'a Value, keys: &mut Vec<&'a Key>, visit: &mut dyn FnMut(&[&Key], &Value)) {
        if value.children().is_empty() {
            return visit(keys, value);
        }
        for (key, child) in value.children() {
            keys.push(key);
            walk(child, keys, visit);
            keys.pop();
        }
    }
    walk(tree, &mut Vec::new(), visit);
}

pub fn path_of(keys: &[&Key]) -> Path {
    Path(keys.iter().copied().cloned().collect())
}
