//! Runs a game again with something changed. Nothing here changes the branch that it is given.
//!
//! A trial from a [`Start`] stores nothing, so thousands of them are cheap. A [`Change`]
//! makes a whole branch, which can be shown, measured or kept.

mod change;
mod monitor;
mod script;
mod script_start;
mod start;
mod target;
#[cfg(test)]
mod tests;

use tickscope_format::{
    tree::{Key, Path, Value},
    words::grouped,
};
use tickscope_run::{
    expression::ExpressionError,
    job::{Cancelled, Progress},
    replay::Halt,
};

pub use self::{
    change::Change,
    monitor::Monitor,
    script::{Script, Segment},
    script_start::ScriptStart,
    start::{Kept, Start},
    target::{Finding, Target},
};

#[derive(Clone, Debug, thiserror::Error)]
pub enum ExperimentError {
    /// The question has no answer in this run.
    #[error("{0}")]
    Refused(String),
    #[error("the game no longer replays to the recorded state of step {0}")]
    Differs(u64),
    /// It has no value after this step of a trial, which need not be a step of the run.
    #[error("cannot test `{condition}` in step {} of a trial: {error}", grouped(*.step))]
    Condition { condition: String, step: u64, error: Box<ExpressionError> },
    #[error(transparent)]
    Halt(#[from] Halt),
}

impl From<Cancelled> for ExperimentError {
    fn from(cancelled: Cancelled) -> Self {
        Self::Halt(cancelled.into())
    }
}

/// `None` if the game panicked in the trial.
pub fn unless_panic<T>(trial: Result<T, ExperimentError>) -> Result<Option<T>, ExperimentError> {
    match trial {
        Err(ExperimentError::Halt(Halt::Fault { .. })) => Ok(None),
        other => other.map(Some),
    }
}

/// Does `work` on all cores, a few items at a time. So only those items are in memory, and other
/// jobs get the cores in between.
pub fn map_in_batches<I: Sync, T: Send>(
    mut items: impl Iterator<Item = I>,
    progress: &Progress,
    work: impl Fn(&I) -> Result<T, ExperimentError> + Sync,
) -> Result<Vec<T>, ExperimentError> {
    let size = 4 * std::thread::available_parallelism().map_or(1, usize::from);
    let (count, mut results) = (items.size_hint().1.unwrap_or(0), Vec::new());
    loop {
        progress.report(results.len(), count)?;
        let batch: Vec<I> = items.by_ref().take(size).collect();
        if batch.is_empty() {
            return Ok(results);
        }
        for done in progress.map_parallel(&batch, |item, _| work(item)) {
            results.push(done?);
        }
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
