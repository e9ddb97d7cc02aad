//! The game's state at a cursor, or why it is not there.

use std::time::Duration;

use tickscope_engine::sim::Scene;
use tickscope_format::{exec::Exec, tree::Value};
use tickscope_run::{
    branch::{Branch, StateId},
    job::Progress,
    replay::Halt,
    source::{Sources, StateError, StatePair},
    stored::StoredTrees,
};

/// A long seek is spread over frames of the window, and gets this much time in each.
const SEEK_TIME_PER_FRAME: Duration = Duration::from_millis(25);

pub enum CursorState {
    Nothing,
    Seeking,
    Ready(StatePair),
    Missing {
        why: String,
        /// The nearest earlier step whose tree the recording holds.
        stored: Option<(u64, Value)>,
        id: StateId,
    },
    /// The cursor is on its way to a step that has not been read yet.
    Awaited {
        note: String,
        stored: Option<(Value, Scene)>,
    },
}

impl CursorState {
    pub fn pair(&self) -> Option<&StatePair> {
        match self {
            Self::Ready(pair) => Some(pair),
            _ => None,
        }
    }

    /// Identifies the state that was asked for, once the answer is known.
    pub fn id(&self) -> Option<StateId> {
        match self {
            Self::Ready(StatePair { id, .. }) | Self::Missing { id, .. } => Some(*id),
            Self::Nothing | Self::Seeking | Self::Awaited { .. } => None,
        }
    }

    pub fn update(&mut self, sources: &mut Sources, branch: &Branch, exec: Exec) {
        let id = branch.state_id(exec);
        if self.id() == Some(id) {
            return;
        }
        let progress = Progress::within(SEEK_TIME_PER_FRAME);
        let why = match sources.of(branch).and_then(|source| source.pair(branch, exec, &progress)) {
            Ok(mut pair) => {
                if let Self::Ready(old) = std::mem::replace(self, Self::Nothing) {
                    pair.reuse_trees(old);
                }
                return *self = Self::Ready(pair);
            }
            Err(StateError::Halt(Halt::Cancelled)) => return *self = Self::Seeking,
            Err(StateError::Halt(halt)) => format!("The game cannot replay this far: {halt}"),
            Err(StateError::NoGame(_)) if branch.info.has_reported_steps => {
                "This step is in a gap: its state was not captured.".into()
            }
            Err(StateError::NoGame(why)) => {
                format!("Only the game can rebuild each state, and {why}.")
            }
            Err(StateError::Differs { .. }) => {
                sources.note_mismatch(branch, exec, None);
                "The game no longer replays to the state that was recorded here.".into()
            }
        };
        let stored = branch.results.tree_near(exec);
        let stored = stored.map(|(exec, tree)| (branch.lanes.exec(exec).step.into(), tree));
        *self = Self::Missing { why, stored, id };
    }
}
