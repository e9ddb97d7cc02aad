//! Lets a second process reproduce the current branch, a little behind live play.

use std::time::{Duration, Instant};

use tickscope_format::exec::Exec;
use tickscope_run::{branch::Branch, replay::Halt, run::Run};

use crate::session::{
    checks::{CheckCommand, Checks},
    context::SessionContext,
    error::CommandResult,
    jobs::JobSlot,
};

/// Between checks, during live play.
const INTERVAL: Duration = Duration::from_secs(1);
/// A long branch is checked in pieces, between which other work goes first.
const MAX_STEPS_AT_ONCE: usize = 512;
/// The check may be this far behind before the status bar says so.
const USUAL_LAG_SECONDS: usize = 4;
/// Trials are got ready this far behind live play, since most questions are about the last moments.
const TRIALS_LAG_SECONDS: u64 = 15;

/// Whether a second process has reproduced the current branch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trust {
    /// It has up to this step, and is at most a few seconds from the end.
    Replays(u64),
    /// It has up to this step.
    Checking(u64),
    /// This step is the first that differs.
    Differs(u64),
}

#[derive(Default)]
pub struct Follower {
    job: JobSlot<Result<(), Halt>>,
    started: Option<Instant>,
    readying_trials: JobSlot<Result<(), Halt>>,
    /// The branches as they were when the game was opened. Other code may have made their steps.
    older: Vec<Branch>,
}

impl Follower {
    pub fn new(run: &Run) -> Self {
        let older = run.branches.iter().map(|named| named.branch.clone());
        Self { older: older.filter(|branch| !branch.log.is_empty()).collect(), ..Self::default() }
    }

    pub fn is_running(&self) -> bool {
        self.job.is_running()
    }

    pub fn is_older(&self, branch: &Branch, exec: Exec) -> bool {
        self.older.iter().any(|old| old.has_state(exec, branch.state_id(exec)))
    }

    pub fn cancel(&mut self) {
        self.job.cancel();
        self.readying_trials.cancel();
    }
}

pub fn of(cx: &SessionContext) -> Trust {
    let branch = cx.document.branch();
    let count = cx.reproduced.count(branch);
    let step = branch.lanes.number_at(Exec::at(count.saturating_sub(1)));
    let usual_lag = USUAL_LAG_SECONDS * branch.info.steps_per_second as usize;
    match cx.sources.mismatch(branch) {
        Some(mismatch) => Trust::Differs(mismatch.step),
        None if count > 0 && branch.results.len() - count <= usual_lag => Trust::Replays(step),
        None => Trust::Checking(step),
    }
}

pub fn update(cx: &mut SessionContext, checks: &mut Checks, is_live: bool) -> CommandResult {
    let (branch, follower) = (cx.document.branch(), &mut cx.external.follower);
    // A trial will meet the same fault, and report it.
    _ = follower.readying_trials.poll(Duration::ZERO)?;
    let mismatch = || cx.sources.mismatch(branch);
    if follower.job.poll(Duration::ZERO)?.transpose()?.is_some()
        && mismatch().is_some_and(|it| !follower.is_older(branch, it.exec))
    {
        // That names the fields and the likely cause.
        return checks.apply(cx, CheckCommand::Verify);
    }
    if follower.is_running() || cx.jobs.oldest().is_some() || mismatch().is_some() {
        return Ok(());
    }
    let count = cx.reproduced.count(branch);
    let lag = branch.results.len() - count;
    let is_early = is_live && follower.started.is_some_and(|it| it.elapsed() < INTERVAL);
    if lag == 0 || (is_early && lag < MAX_STEPS_AT_ONCE) {
        return Ok(());
    }
    let lag_of_trials = TRIALS_LAG_SECONDS * u64::from(branch.info.steps_per_second);
    if let Some(step) = branch.lanes.steps().checked_sub(lag_of_trials)
        && is_live
        && !follower.readying_trials.is_running()
        && let Ok(mut game) = cx.sources.game().cloned()
    {
        let (exec, branch) = (branch.lanes.exec_of(step), branch.clone());
        follower.readying_trials.start(&cx.jobs.unlisted(), "Readying trials", move |progress| {
            game.state_at(&branch.lanes, exec, progress)?.expect_trials(progress)
        });
    }
    let (reproduced, mut sources, branch) =
        (cx.reproduced.clone(), cx.sources.clone(), branch.clone());
    let last = Exec::at(count + lag.min(MAX_STEPS_AT_ONCE) - 1);
    follower.started = Some(Instant::now());
    follower.job.start(&cx.jobs.unlisted(), "Checking the replay", move |progress| {
        reproduced.check(&mut sources, &branch, last, progress)
    });
    Ok(())
}
