//! Timers that a run has too many of to store. They are read from the states in view.

use std::{ops::Range, time::Duration};

use tickscope_format::{exec::Exec, timers::TimerLanes};
use tickscope_run::{
    branch::{Branch, StateId},
    replay::CONTINUE,
};

use crate::session::{context::SessionContext, error::CommandResult, jobs::JobSlot};

/// Whole blocks of executions are read, so that panning seldom starts new work.
const BLOCK_LEN: usize = 256;
pub const MAX_TIMER_EXECS: usize = 4096;

#[derive(Clone, PartialEq)]
pub struct TimerWindow {
    pub execs: Range<usize>,
    last: StateId,
}

impl TimerWindow {
    fn around(execs: &Range<usize>, branch: &Branch) -> Option<Self> {
        let end = execs.end.next_multiple_of(BLOCK_LEN).min(branch.lanes.execs.len());
        let execs = execs.start.saturating_sub(1) / BLOCK_LEN * BLOCK_LEN..end;
        Some(Self { last: branch.state_id(Exec::at(execs.clone().last()?)), execs })
    }

    pub fn belongs_to(&self, branch: &Branch) -> bool {
        branch.has_state(Exec::at(self.execs.end - 1), self.last)
    }
}

#[derive(Default)]
pub struct AllTimers {
    pub computed: Option<(TimerWindow, TimerLanes)>,
    job: JobSlot<Option<(TimerWindow, TimerLanes)>>,
    requested: Option<TimerWindow>,
}

impl AllTimers {
    /// Whether a request for `execs` would start any work.
    pub fn lacks(&self, execs: &Range<usize>, branch: &Branch) -> bool {
        !self.job.is_running() && self.requested != TimerWindow::around(execs, branch)
    }

    pub(super) fn request(&mut self, cx: &SessionContext, execs: &Range<usize>) {
        let (mut sources, branch) = (cx.sources.clone(), cx.document.branch().clone());
        self.requested = TimerWindow::around(execs, &branch);
        let Some(window) = self.requested.clone() else { return };
        self.job.start(&cx.jobs, "Plotting", move |progress| {
            let (mut timers, mut is_whole) = (TimerLanes::default(), true);
            let mut execs = window.execs.clone().map(Exec::at);
            let source = sources.of(&branch).ok()?;
            let scanned = source.scan(&branch, &mut execs, progress, &mut |exec, state| {
                match state {
                    Some(state) => timers.observe(exec, &**state, usize::MAX, usize::MAX)?,
                    None => is_whole = false,
                }
                CONTINUE
            });
            (scanned.is_ok() && is_whole).then_some((window, timers))
        });
    }

    pub(super) fn poll(&mut self) -> CommandResult {
        if let Some(computed) = self.job.poll(Duration::ZERO)? {
            self.computed = computed;
        }
        Ok(())
    }
}
