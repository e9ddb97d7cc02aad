//! Plays an old branch's input under new code. An external game is slow, so what the person looks at
//! comes first: the picture at the cursor, then the steps up to there, and then the rest.

use std::{
    sync::{
        Arc,
        mpsc::{self, Receiver},
    },
    time::Duration,
};

use tickscope_analysis::check::{self, ReplayReport};
use tickscope_format::exec::Exec;
use tickscope_run::{
    branch::{Branch, StateId},
    cursor::Cursor,
    job::Progress,
    picture::Picture,
    replay::{Halt, Replayer},
};

use crate::session::{
    error::CommandResult,
    jobs::{JobSlot, Jobs},
};

/// The first part goes this far past the cursor, to show what comes of that moment.
const SECONDS_PAST_CURSOR: u64 = 1;
/// A shorter rest than this is not worth a part of its own.
const MIN_STEPS_IN_REST: u64 = 120;

pub struct Replayed {
    /// The game, with whatever actions and channels this build has added.
    pub game: Replayer,
    pub old_end: StateId,
    pub branch: Branch,
    pub report: ReplayReport,
    /// The rest will follow.
    pub is_part: bool,
    /// The first execution of the old branch that has another hash now.
    pub differs_from: Option<Exec>,
    /// If an external game failed in the step after the old branch's end: how it fails there now.
    pub last_fault: Option<Option<Halt>>,
}

#[derive(Default)]
pub struct Replaying {
    job: JobSlot<Result<Replayed, Halt>>,
    part: Option<Receiver<Replayed>>,
    drawing: JobSlot<Option<(Exec, Arc<Picture>)>>,
    /// What the new code shows at the cursor. It needs no state to be read, so it is there first.
    pub picture: Option<(Exec, Arc<Picture>)>,
}

impl Replaying {
    pub fn start(jobs: &Jobs, game: Replayer, old: Branch, step: u64) -> Self {
        let ((sender, part), wake) = (mpsc::channel(), jobs.wake.clone());
        let mut replaying = Self { part: Some(part), ..Self::default() };
        if old.info.is_external() {
            let (mut game, lanes) = (game.clone(), old.lanes.clone());
            replaying.drawing.start(&jobs.unlisted(), "Drawing the picture", move |progress| {
                // The replay itself reports any failure.
                let exec = lanes.exec_of(step);
                let state = game.state_at(&lanes, exec, progress).ok()?;
                state.reach(progress).ok()?;
                Some((exec, state.picture(u32::MAX).ok()??.into()))
            });
        }
        replaying.job.start(jobs, "Replaying under the new code", move |progress| {
            replay(&game, &old, step, progress, |part| _ = sender.send(part).map(|()| wake()))
        });
        replaying
    }

    pub fn is_running(&self) -> bool {
        self.job.is_running()
    }

    pub fn poll(&mut self, wait: Duration) -> CommandResult<Option<Replayed>> {
        if let Some(picture) = self.drawing.poll(Duration::ZERO)? {
            log::debug!("the new code has drawn the cursor's step");
            self.picture = picture;
        }
        let Some(whole) = self.job.poll(wait).transpose() else {
            return Ok(self.part.as_ref().and_then(|part| part.try_recv().ok()));
        };
        *self = Self::default();
        Ok(Some(whole?.map_err(|halt| format!("This build cannot play the run's input: {halt}"))?))
    }
}

fn replay(
    game: &Replayer,
    old: &Branch,
    cursor_step: u64,
    progress: &Progress,
    show: impl FnOnce(Replayed),
) -> Result<Replayed, Halt> {
    let replayed = |branch: Branch, report: ReplayReport, is_part: bool| {
        let is_whole = !is_part && report.halt.is_none();
        let mut execs = (0..branch.results.len().min(old.results.len())).map(Exec::at);
        let differs_from = execs.find(|&it| old.results.hash(it) != branch.results.hash(it));
        let last_fault =
            (old.ends_in_failure() && is_whole).then(|| game.clone().next_fault(&branch));
        let (game, old_end) = (game.clone(), old.tip_id());
        Replayed { game, old_end, branch, report, is_part, differs_from, last_fault }
    };
    let (leniency, steps) = (&Default::default(), old.lanes.steps());
    let first_steps = cursor_step + SECONDS_PAST_CURSOR * u64::from(old.info.steps_per_second);
    if !old.info.is_external() || first_steps + MIN_STEPS_IN_REST > steps {
        let (branch, report) = check::replay(old, game, None, leniency, progress)?;
        return Ok(replayed(branch, report, false));
    }
    let first = Cursor::on_step(&old.lanes, first_steps).branch_so_far(old);
    let share = progress.part(0, steps.div_ceil(first_steps) as usize);
    let (start, report) = check::replay(&first, game, None, leniency, &share)?;
    if report.halt.is_some() {
        return Ok(replayed(start, report, false));
    }
    if !old.continues(&start) {
        show(replayed(start.clone(), report, true));
    }
    let share = progress.rest(first_steps as usize, steps as usize);
    let (branch, report) = check::replay_rest(old, start, game, &share)?;
    Ok(replayed(branch, report, false))
}
