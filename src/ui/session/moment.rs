//! The game's states at the cursor.

use std::{cell::OnceCell, sync::Arc, time::Duration};

use super::{Session, mismatch_at};
use crate::{
    history::{
        branch::{Branch, StateId},
        job::Progress,
        replay::{Halt, Replayer},
        rows::Exec,
    },
    sim::{
        host::{Fault, State},
        tree::Value,
    },
};

/// A far seek is spread over frames of the window, this much in each.
const SEEK_SLICE: Duration = Duration::from_millis(25);

pub enum CursorState {
    Nothing,
    Seeking,
    Ready(StatePair),
    /// The true state is not to be had. The recording may hold the tree of an earlier step.
    Missing {
        why: String,
        stored: Option<(u64, Value)>,
        state_id: StateId,
    },
}

/// The state after a step, and the one before it.
pub struct StatePair {
    pub previous: Arc<State>,
    pub current: Arc<State>,
    state_id: StateId,
    trees: OnceCell<Result<[Value; 2], Fault>>,
}

impl StatePair {
    /// Of the previous state and the current one. Built only if a panel asks.
    pub fn trees(&self) -> &Result<[Value; 2], Fault> {
        self.trees.get_or_init(|| Ok([self.previous.tree()?, self.current.tree()?]))
    }
}

impl CursorState {
    pub fn moment(&self) -> Option<&StatePair> {
        match self {
            Self::Ready(moment) => Some(moment),
            _ => None,
        }
    }

    /// Returns false on finding that the game does not replay to the recorded state.
    pub fn look(
        &mut self,
        replayer: Result<&mut Replayer, &String>,
        branch: &Branch,
        exec: Exec,
    ) -> bool {
        let state_id = branch.state_id(exec);
        if let Self::Ready(StatePair { state_id: shown, .. })
        | Self::Missing { state_id: shown, .. } = self
            && *shown == state_id
        {
            return true;
        }
        let missing = |why: String| {
            let stored = branch.results.tree_near(exec);
            let stored = stored.map(|(exec, tree)| (branch.lanes.exec(exec).step.into(), tree));
            Self::Missing { why, stored, state_id }
        };
        let seen = match replayer {
            Ok(replayer) => replayer.seek(branch, exec, &Progress::within(SEEK_SLICE)),
            Err(why) => {
                *self = missing(format!("Only the game can rebuild each state, and {why}."));
                return true;
            }
        };
        let replays = !matches!(seen, Ok(None));
        *self = match seen {
            Ok(Some([previous, current])) => {
                Self::Ready(StatePair { previous, current, state_id, trees: OnceCell::new() })
            }
            Ok(None) => {
                missing("The game no longer replays to the state that was recorded here.".into())
            }
            Err(Halt::Cancelled) => Self::Seeking,
            Err(halt) => missing(format!("The game cannot replay this far: {halt}")),
        };
        replays
    }
}

impl Session {
    pub(super) fn look(&mut self) {
        let step = self.step();
        let replayer = self.replayer.as_mut().map_err(|why| &*why);
        if !self.sight.look(replayer, self.run.branch(), self.cursor.exec) {
            self.mismatch.get_or_insert_with(|| mismatch_at(step));
        }
        match (&self.baseline, &mut self.ghost_replayer) {
            (Some(baseline), Some(replayer)) if step <= baseline.branch.lanes.steps() => {
                let branch = &baseline.branch;
                self.ghost.look(Ok(replayer), branch, branch.lanes.exec_of(step));
            }
            _ => self.ghost = CursorState::Nothing,
        }
    }
}
