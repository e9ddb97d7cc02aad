//! The source that rebuilds states by running this build's game, and checks their hashes.

use std::{any::Any, sync::Arc};

use tickscope_engine::sim::Scene;
use tickscope_format::{exec::Exec, game::Fault};

use super::state::{ScanVisit, StateError, StateSource, StepState};
use crate::{
    branch::Branch,
    host::State,
    job::Progress,
    replay::{Halt, Replayer},
};

impl StepState for State {
    fn scene(&self, previous: &dyn StepState, alpha: f32) -> Result<Scene, Fault> {
        self.draw((previous as &dyn Any).downcast_ref().unwrap_or(self), alpha)
    }
}

impl StateSource for Replayer {
    fn state(
        &mut self,
        branch: &Branch,
        exec: Exec,
        progress: &Progress,
    ) -> Result<Arc<dyn StepState>, StateError> {
        match self.recorded_state(branch, exec, progress)? {
            Some(state) => Ok(state),
            None => Err(StateError::Differs { step: branch.lanes.exec(exec).step.into() }),
        }
    }

    fn scan(
        &mut self,
        branch: &Branch,
        execs: &mut dyn ExactSizeIterator<Item = Exec>,
        progress: &Progress,
        visit: &mut ScanVisit<'_>,
    ) -> Result<(), Halt> {
        self.walk(&branch.lanes, execs, progress, &mut |exec, state, _| {
            let is_recorded = state.hash()? == branch.results.hash(exec);
            visit(exec, is_recorded.then_some(state))
        })
    }

    fn focus(&mut self, step: u32) {
        self.keyframes().focus = step;
    }
}
