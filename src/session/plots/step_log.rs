//! What each step logs and how long it takes. Both come from a replay, which starts on request. A
//! run with no game, or of an external one, has the lines that were stored with it.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use tickscope_engine::sim::log;
use tickscope_format::{exec::Exec, shared_vec::SharedVec, words::grouped};
use tickscope_run::{
    branch::{Branch, StateId},
    job::Progress,
    replay::{Halt, Replayer},
    series::StepSeries,
    source::StateError,
};

use crate::session::{
    context::SessionContext,
    error::CommandResult,
    jobs::{JobError, JobSlot},
};

const MAX_LINES: usize = 1_000_000;
const MAX_LINE_BYTES: usize = 500;
/// Up to this many new steps are replayed at once, as in live play. More go to a worker.
const MAX_STEPS_AT_ONCE: u64 = 32;

#[derive(Clone, Debug, PartialEq)]
pub struct LogLine {
    pub step: u64,
    pub text: Arc<str>,
}

#[derive(Clone, Default)]
pub struct LoggedSteps {
    pub cost_us: StepSeries,
    /// In the order in which they were written.
    pub lines: SharedVec<LogLine>,
    /// Why the replay ended before the branch does.
    stopped: Option<StateError>,
}

#[derive(Default)]
pub struct StepLog {
    pub is_wanted: bool,
    pub shows_cost: bool,
    /// Shared, so that a worker can copy it off the window's thread.
    pub replayed: Arc<LoggedSteps>,
    job: JobSlot<LoggedSteps>,
    /// The branch's last state when work last began. Work that fails is not repeated until this
    /// changes.
    tried_at: Option<StateId>,
    seen_replays: u64,
}

impl StepLog {
    pub fn fraction(&self) -> Option<f32> {
        self.job.fraction()
    }

    /// Why later lines are missing, if any are.
    pub fn why_incomplete(&self) -> Option<String> {
        match &self.replayed.stopped {
            Some(error) => Some(format!("The log ends at {error}.")),
            None => (self.replayed.lines.len() == MAX_LINES)
                .then(|| format!("Only the first {} lines are kept.", grouped(MAX_LINES))),
        }
    }

    pub(super) fn update(&mut self, cx: &mut SessionContext) -> CommandResult {
        match self.job.poll(Duration::ZERO) {
            Ok(None) => {}
            Ok(Some(replayed)) => self.replayed = Arc::new(replayed),
            Err(JobError::Cancelled) => {
                (self.is_wanted, self.shows_cost, self.tried_at) = (false, false, None);
            }
            Err(error) => return Err(error.into()),
        }
        // New code may print other lines in the same states.
        if std::mem::replace(&mut self.seen_replays, cx.replays) != cx.replays {
            (self.replayed, self.job, self.tried_at) = Default::default();
        }
        let branch = cx.document.branch();
        let has_stale_failure =
            self.replayed.stopped.is_some() && self.tried_at != Some(branch.tip_id());
        if has_stale_failure || !self.replayed.cost_us.belongs_to(branch) {
            Arc::make_mut(&mut self.replayed).keep_only(branch);
            self.tried_at = None;
        }
        let game = cx.sources.simulator(branch, Exec::START).ok();
        let game = game.filter(|_| !branch.info.is_external());
        let is_due = match game {
            Some(_) => self.is_wanted || self.shows_cost,
            None => !branch.results.log.is_empty(),
        };
        let missing = self.replayed.cost_us.lacking(branch);
        if !is_due
            || missing.is_empty()
            || self.job.is_running()
            || self.tried_at.replace(branch.tip_id()) == Some(branch.tip_id())
        {
            return Ok(());
        }
        if missing.end - missing.start <= MAX_STEPS_AT_ONCE {
            Arc::make_mut(&mut self.replayed).extend(game, branch, &Progress::default());
            return Ok(());
        }
        let (replayed, branch, mut game) = (self.replayed.clone(), branch.clone(), game.cloned());
        self.job.start(&cx.jobs, "Replaying for the log", move |progress| {
            let mut replayed = Arc::unwrap_or_clone(replayed);
            replayed.extend(game.as_mut(), &branch, progress);
            replayed
        });
        Ok(())
    }
}

impl LoggedSteps {
    /// Drops what belongs to another line of steps, or to a step that failed.
    fn keep_only(&mut self, branch: &Branch) {
        let end = self.cost_us.missing(branch).start;
        self.lines.truncate(self.lines.partition_point(|line| line.step < end));
        self.stopped = None;
    }

    fn extend(&mut self, game: Option<&mut Replayer>, branch: &Branch, progress: &Progress) {
        self.keep_only(branch);
        match game {
            Some(game) => self.stopped = self.replay_rest(game, branch, progress).err(),
            None => self.copy_captured(branch),
        }
    }

    fn copy_captured(&mut self, branch: &Branch) {
        for step in self.cost_us.lacking(branch) {
            let exec = branch.lanes.exec_of(step).index();
            let lines = branch.results.log.range(branch.results.log_in(exec..exec + 1));
            for line in lines.take(MAX_LINES - self.lines.len()) {
                self.lines.push(LogLine { step, text: line.text.clone() });
            }
            self.cost_us.push(branch, f64::NAN);
        }
    }

    fn replay_rest(
        &mut self,
        game: &mut Replayer,
        branch: &Branch,
        progress: &Progress,
    ) -> Result<(), StateError> {
        if self.cost_us.lacking(branch).start == 0 {
            self.cost_us.push(branch, f64::NAN);
        }
        let (lanes, steps) = (&branch.lanes, self.cost_us.lacking(branch));
        let before = game.state_at(lanes, lanes.exec_of(steps.start - 1), progress)?;
        let mut state = before.try_clone().map_err(Halt::at(steps.start))?;
        for step in steps.clone() {
            progress.report((step - steps.start) as usize, (steps.end - steps.start) as usize)?;
            let (exec, start) = (lanes.exec_of(step), Instant::now());
            let (stepped, lines) = log::listen(|| game.step(lanes, exec, &mut state));
            let cost = start.elapsed();
            // The lines of a step that panics or differs are kept, since they may say why.
            for mut text in lines.into_iter().take(MAX_LINES - self.lines.len()) {
                text.truncate(text.floor_char_boundary(MAX_LINE_BYTES));
                self.lines.push(LogLine { step, text: text.into() });
            }
            if stepped.and_then(|_| state.hash()).map_err(Halt::at(step))?
                != branch.results.hash(exec)
            {
                return Err(StateError::Differs { step });
            }
            self.cost_us.push(branch, cost.as_secs_f64() * 1e6);
        }
        Ok(())
    }
}
