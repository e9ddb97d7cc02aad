//! Where the states of a branch come from, and whether the branch can be simulated.
//!
//! Code that only reads states asks [`Sources::of`] for a [`StateSource`]. Code that makes new steps
//! asks [`Sources::simulator`].

mod combined;
mod replayed;
mod snapshots;
mod state;
mod store;
mod stored;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tickscope_format::{exec::Exec, picture::Picture};

pub(crate) use self::stored::{FieldReader, StoredSource};
pub use self::{
    snapshots::{MIN_STEPS_SAVED, Snapshots},
    state::{StateError, StatePair, StateSource, StepState},
    store::store_states,
    stored::TreeCursor,
};
use crate::{
    branch::{Branch, StateId},
    host::{Host, host_for},
    job::Progress,
    replay::{Halt, Replayer},
};

/// A recorded state that this build's game does not reproduce.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mismatch {
    pub step: u64,
    /// Set if the game stopped here, rather than reaching a different state.
    pub halt: Option<Halt>,
    pub exec: Exec,
    id: StateId,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CannotSimulate {
    #[error("That needs the game, and {0}.")]
    NoGame(String),
    #[error("This branch does not replay, so it cannot go on from here.")]
    Mismatch,
}

/// The sources of one run. A clone shares its keyframes and known mismatches, so give one to each
/// worker.
#[derive(Clone)]
pub struct Sources {
    /// The error says why this build has no game for the run.
    game: Result<Replayer, String>,
    snapshots: Snapshots,
    stored: StoredSource,
    /// A mismatch applies to every branch that contains its state, and to no other.
    mismatches: Arc<Mutex<Vec<Mismatch>>>,
}

impl From<Replayer> for Sources {
    fn from(replayer: Replayer) -> Self {
        Self {
            game: Ok(replayer),
            snapshots: Snapshots::default(),
            stored: StoredSource::default(),
            mismatches: Arc::default(),
        }
    }
}

impl Sources {
    /// Finds the game of `branch` among `hosts`.
    pub fn new(hosts: &[Host], seed: u64, branch: &Branch, keyframe_bytes: usize) -> Self {
        let host = host_for(hosts, &branch.info);
        let game = host.map(|host| Replayer::new(host, seed, keyframe_bytes));
        Self {
            game,
            snapshots: Snapshots::default(),
            stored: StoredSource::default(),
            mismatches: Arc::default(),
        }
    }

    /// The source of this branch's states: replay where it gives the recorded state, and stored
    /// states elsewhere. When a stored state stands in for the game's, the mismatch is noted.
    pub fn of(&mut self, branch: &Branch) -> Result<&mut dyn StateSource, StateError> {
        match &self.game {
            Err(why) if branch.results.states.is_empty() => Err(StateError::NoGame(why.clone())),
            _ => Ok(self),
        }
    }

    /// This build's game, for work that starts from step 0 and so depends on no recorded state.
    pub fn game(&self) -> Result<&Replayer, CannotSimulate> {
        self.game.as_ref().map_err(|why| CannotSimulate::NoGame(why.clone()))
    }

    /// `game` is this build's game for the same run, with more actions or channels.
    pub fn replace_game(&mut self, game: Replayer) {
        self.game = Ok(game);
    }

    /// The game, if it can continue from the state after `exec`. Steps that followed any other
    /// state than the recorded one would make a run that never happened.
    pub fn simulator(
        &mut self,
        branch: &Branch,
        exec: Exec,
    ) -> Result<&mut Replayer, CannotSimulate> {
        self.can_simulate(branch, exec)?;
        self.game.as_mut().map_err(|why| CannotSimulate::NoGame(why.clone()))
    }

    pub fn can_simulate(&self, branch: &Branch, exec: Exec) -> Result<(), CannotSimulate> {
        self.game()?;
        self.mismatch_up_to(branch, exec).map_or(Ok(()), |_| Err(CannotSimulate::Mismatch))
    }

    /// The earliest known mismatch that keeps `branch` from going on at its end.
    pub fn mismatch(&self, branch: &Branch) -> Option<Mismatch> {
        self.mismatch_up_to(branch, branch.lanes.last_exec())
    }

    /// A loaded state ends the effect of every mismatch before it.
    fn mismatch_up_to(&self, branch: &Branch, exec: Exec) -> Option<Mismatch> {
        let (known, execs) = (self.mismatches(), branch.lanes.last_load(exec)..=exec);
        let applies = |it: &&Mismatch| execs.contains(&it.exec) && branch.has_state(it.exec, it.id);
        known.iter().filter(applies).min_by_key(|known| known.exec).cloned()
    }

    /// The screen of an external game after `exec`, at its full size. It may take seconds.
    pub fn picture(
        &mut self,
        branch: &Branch,
        exec: Exec,
        progress: &Progress,
    ) -> Result<Option<Picture>, StateError> {
        let game = self.game.as_mut().map_err(|why| StateError::NoGame(why.clone()))?;
        let step = u64::from(branch.lanes.exec(exec).step);
        let state = game.recorded_state(branch, exec, progress)?;
        Ok(state.ok_or(StateError::Differs { step })?.picture(u32::MAX).map_err(Halt::at(step))?)
    }

    /// Replays to `exec` now, and notes a mismatch if that does not give the recorded state.
    pub fn check(&mut self, branch: &Branch, exec: Exec) {
        if let Ok(replayer) = &mut self.game
            && let Ok(None) = replayer.recorded_state(branch, exec, &Progress::default())
        {
            self.note_mismatch(branch, exec, None);
        }
    }

    pub fn note_mismatch(&self, branch: &Branch, exec: Exec, halt: Option<Halt>) {
        if self.mismatch_up_to(branch, exec).is_none() {
            let (step, id) = (branch.lanes.exec(exec).step.into(), branch.state_id(exec));
            let mut known = self.mismatches();
            let start = branch.lanes.last_load(exec);
            known.retain(|it| {
                !branch.has_state(it.exec, it.id) || branch.lanes.last_load(it.exec) != start
            });
            known.push(Mismatch { step, halt, exec, id });
        }
    }

    fn mismatches(&self) -> MutexGuard<'_, Vec<Mismatch>> {
        self.mismatches.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
