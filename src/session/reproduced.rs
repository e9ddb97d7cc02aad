//! Which recorded states the game has reached again, and the check that comes before an experiment.

use std::{
    ops::ControlFlow,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use tickscope_format::exec::Exec;
use tickscope_run::{
    branch::{Branch, StateId},
    job::Progress,
    replay::{CONTINUE, Halt},
    runner::{Reads, Runner},
    source::Sources,
};

use super::error::CommandResult;

pub const DOES_NOT_REPLAY: &str =
    "This branch does not replay, so an experiment on it would prove nothing.";
/// A branch that parts from a checked one has at most this many steps checked twice.
const MARK_SPACING: u32 = 256;

/// States that were reproduced with all before them, in order of execution. Clones share them.
#[derive(Clone, Default)]
pub struct Reproduced(Arc<Mutex<Vec<(Exec, StateId)>>>);

impl Reproduced {
    /// How many of the first executions of `branch` need no check.
    pub fn count(&self, branch: &Branch) -> usize {
        let mark = self.marks().iter().rfind(|&&(exec, id)| branch.has_state(exec, id)).copied();
        let loaded = branch.lanes.last_load(branch.lanes.tip()).index();
        mark.map_or(0, |(exec, _)| exec.index() + 1).max(loaded)
    }

    /// Replays what has not been checked up to `last`, and notes any mismatch in `sources`.
    pub fn check(
        &self,
        sources: &mut Sources,
        branch: &Branch,
        last: Exec,
        progress: &Progress,
    ) -> Result<(), Halt> {
        let Ok(game) = sources.simulator(branch, last) else { return Ok(()) };
        let mut execs = (self.count(branch)..last.index() + 1).map(Exec::at);
        let (mut differs, reads) = (None, Reads { hash: true, ..Reads::default() });
        let walked = Runner::walk(
            game,
            &branch.lanes,
            &mut execs,
            reads,
            progress,
            &mut |exec, state, _| {
                if state.hash()? != branch.results.hash(exec) {
                    differs = Some(exec);
                    return Ok(ControlFlow::Break(()));
                }
                if exec == last || exec.0.is_multiple_of(MARK_SPACING) {
                    let mut marks = self.marks();
                    let index = marks.partition_point(|mark| mark.0 <= exec);
                    marks.insert(index, (exec, branch.state_id(exec)));
                }
                CONTINUE
            },
        );
        match (walked, differs) {
            (_, Some(exec)) => sources.note_mismatch(branch, exec, None),
            (Err(halt @ Halt::Fault { step, .. }), _) => {
                sources.note_mismatch(branch, branch.lanes.exec_of(step), Some(halt))
            }
            (walked, None) => walked?,
        }
        Ok(())
    }

    fn marks(&self) -> MutexGuard<'_, Vec<(Exec, StateId)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The branch that a job builds on. `None` for a hosted game, whose every state is checked as it is read.
pub struct Baseline(pub(super) Option<(Reproduced, Sources, Branch)>);

impl Baseline {
    /// Fails unless the branch replays up to `step`, and is not known to differ after that.
    pub fn check(self, step: u64, progress: &Progress) -> CommandResult {
        let Some((reproduced, mut sources, branch)) = self.0 else { return Ok(()) };
        reproduced.check(&mut sources, &branch, branch.lanes.exec_of(step), progress)?;
        sources.mismatch(&branch).map_or(Ok(()), |_| Err(DOES_NOT_REPLAY.into()))
    }
}
