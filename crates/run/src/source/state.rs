//! What every source of states offers.

use std::{
    any::Any,
    cell::OnceCell,
    ops::{ControlFlow, Deref},
    sync::Arc,
};

use tickscope_engine::sim::Scene;
use tickscope_format::{
    exec::Exec,
    game::{Fault, ReadableState},
    tree::{Path, Value},
    words::grouped,
};

use crate::{
    branch::{Branch, StateId},
    job::{Cancelled, Progress},
    replay::Halt,
};

/// The game's state after one step. It can be read and drawn, but not stepped.
pub trait StepState: Deref<Target = dyn ReadableState> + Any + Send + Sync {
    /// Draws the moment `alpha` of the way from `previous` to this state.
    fn scene(&self, previous: &dyn StepState, alpha: f32) -> Result<Scene, Fault>;
}

/// Why a recorded state cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum StateError {
    #[error("only the game can rebuild each state, and {0}")]
    NoGame(String),
    #[error("step {}: the game no longer replays to the recorded state", grouped(*.step))]
    Differs { step: u64 },
    #[error(transparent)]
    Halt(#[from] Halt),
}

impl From<Cancelled> for StateError {
    fn from(_: Cancelled) -> Self {
        Self::Halt(Halt::Cancelled)
    }
}

/// Called for each step of a scan. The state is `None` where the recorded one cannot be read.
pub type ScanVisit<'a> =
    dyn FnMut(Exec, Option<&dyn StepState>) -> Result<ControlFlow<()>, Fault> + 'a;

/// Gives the states of a branch exactly as they were recorded, or an error. It never substitutes
/// another state.
pub trait StateSource {
    /// The state after `exec`. After a cancel, the next call continues the same work.
    fn state(
        &mut self,
        branch: &Branch,
        exec: Exec,
        progress: &Progress,
    ) -> Result<Arc<dyn StepState>, StateError>;

    /// Visits the states after `execs`, in order. This is faster than asking for each one.
    fn scan(
        &mut self,
        branch: &Branch,
        execs: &mut dyn ExactSizeIterator<Item = Exec>,
        progress: &Progress,
        visit: &mut ScanVisit<'_>,
    ) -> Result<(), Halt>;

    /// Tells the source which step the person is looking at, so that it keeps nearby ones cached.
    fn focus(&mut self, _step: u32) {}

    /// The whole state at a step of the line.
    fn tree(
        &mut self,
        branch: &Branch,
        step: u64,
        progress: &Progress,
    ) -> Result<Value, StateError> {
        let state = self.state(branch, branch.lanes.exec_of(step), progress)?;
        Ok(state.tree().map_err(Halt::at(step))?)
    }

    /// One field at a step of the line, or `None` if the state has no such field.
    fn value(
        &mut self,
        branch: &Branch,
        step: u64,
        path: &Path,
        progress: &Progress,
    ) -> Result<Option<Value>, StateError> {
        let state = self.state(branch, branch.lanes.exec_of(step), progress)?;
        Ok(state.value_at(path).map_err(Halt::at(step))?)
    }

    /// The states before and after `exec`, to show in the window.
    fn pair(
        &mut self,
        branch: &Branch,
        exec: Exec,
        progress: &Progress,
    ) -> Result<StatePair, StateError> {
        let row = branch.lanes.exec(exec);
        self.focus(row.step);
        let previous = match self.state(branch, row.parent, progress) {
            Err(StateError::Halt(halt)) => return Err(halt.into()),
            previous => previous.ok(),
        };
        // Only one step is left, so the deadline no longer applies.
        let current = self.state(branch, exec, &Progress::default())?;
        let (previous, before) = previous.map_or((current.clone(), exec), |it| (it, row.parent));
        let [previous_id, id] = [before, exec].map(|exec| branch.state_id(exec));
        Ok(StatePair { previous, current, id, previous_id, trees: Default::default() })
    }
}

/// The state after a step, and the one before it.
pub struct StatePair {
    pub previous: Arc<dyn StepState>,
    pub current: Arc<dyn StepState>,
    /// Identifies `current`.
    pub id: StateId,
    previous_id: StateId,
    /// Of `previous` and of `current`, each built on first use.
    trees: [OnceCell<Result<Value, Fault>>; 2],
}

impl StatePair {
    pub fn tree(&self) -> Result<&Value, &Fault> {
        self.trees[1].get_or_init(|| self.current.tree()).as_ref()
    }

    /// The previous tree and the current one.
    pub fn trees(&self) -> Result<[&Value; 2], &Fault> {
        Ok([self.trees[0].get_or_init(|| self.previous.tree()).as_ref()?, self.tree()?])
    }

    /// Neighbouring steps have a state in common, so a step either way builds only one new tree.
    pub fn reuse_trees(&mut self, old: Self) {
        for (id, tree) in [old.previous_id, old.id].into_iter().zip(old.trees) {
            if let Some(index) = [self.previous_id, self.id].iter().position(|own| *own == id) {
                self.trees[index] = tree;
            }
        }
    }

    /// The scene `alpha` of the way through the step, or exactly at its end.
    pub fn scene(&self, alpha: Option<f32>) -> Result<Scene, Fault> {
        match alpha {
            Some(alpha) => self.current.scene(&*self.previous, alpha),
            None => self.current.scene(&*self.current, 1.0),
        }
    }

    pub fn previous_scene(&self) -> Result<Scene, Fault> {
        self.previous.scene(&*self.previous, 1.0)
    }
}
