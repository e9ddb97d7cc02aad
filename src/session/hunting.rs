//! Hunts for failing input, or shrinks the open run, in the background. Both end in a short
//! scenario, which changes the run only when the person keeps it.

use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use tickscope_analysis::{
    experiment::{Finding, Script, Target},
    hunt::{Hunt, HuntStatus},
    scenario::write_shrunk,
    search::Query,
    shrink::{FoundBy, Shrunk, shrink},
    sweep::trail_of,
};
use tickscope_run::{branch::Branch, expression::Checked, job::Progress, replay::Replayer};

use super::{
    context::SessionContext,
    error::{CommandResult, SessionError},
    jobs::JobSlot,
    notices::Topic,
    search::condition_of,
    transport::Transport,
};

#[derive(Clone, Debug, PartialEq)]
pub enum HuntCommand {
    /// It looks for a panic, and for `until` or else a number that is not finite.
    Start {
        until: Option<Checked>,
        budget_steps: u64,
        seed: u64,
    },
    /// Shrinks the current branch. `None` keeps its panic, or its number that is not finite.
    Shrink(Option<Query>),
    Stop,
    /// Makes the result the current branch.
    Keep,
    Clear,
}

/// A short scenario, and the branch that replaying its text made.
pub struct Found {
    pub shrunk: Shrunk,
    pub scenario: String,
    pub trail: Vec<[f32; 2]>,
    branch: Branch,
}

#[derive(Clone, Default)]
pub struct HuntProgress {
    /// `None` for a shrink of the open run.
    pub hunt: Option<HuntStatus>,
    /// The steps and presses of the shortest script so far, once the shrink has begun.
    pub best: Option<(u64, usize)>,
}

#[derive(Default)]
pub struct Hunting {
    pub target: Option<Target>,
    pub progress: HuntProgress,
    /// `Ok(None)` if the budget ran out first.
    pub result: Option<CommandResult<Option<Found>>>,
    /// A banner says that the game stopped, and one more step would panic.
    pub has_panic: bool,
    /// The result's scenario can still be saved, but its branch is of other code.
    is_of_old_code: bool,
    checked_revision: Option<u64>,
    /// Tries that step.
    trying: JobSlot<bool>,
    shared: SharedProgress,
    job: JobSlot<CommandResult<Option<Found>>>,
}

#[derive(Clone, Default)]
struct SharedProgress(Arc<Mutex<HuntProgress>>);

impl SharedProgress {
    fn lock(&self) -> MutexGuard<'_, HuntProgress> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Hunting {
    pub fn fraction(&self) -> Option<f32> {
        self.job.fraction()
    }

    pub fn found(&self) -> Option<&Found> {
        self.result.as_ref()?.as_ref().ok()?.as_ref()
    }

    pub fn apply(
        &mut self,
        cx: &mut SessionContext,
        transport: &mut Transport,
        command: HuntCommand,
    ) -> CommandResult {
        match command {
            HuntCommand::Start { until, budget_steps, seed } => {
                let (replayer, config) = (cx.game()?, cx.document.lanes().config().clone());
                let (target, shared) = self.reset(until);
                shared.lock().hunt = Some(HuntStatus::default());
                self.job.start(&cx.jobs, "Hunting", move |progress| {
                    let hunt =
                        Hunt { runner: &replayer, config, target: &target, budget_steps, seed };
                    let show = |status: &HuntStatus| shared.lock().hunt = Some(status.clone());
                    let (script, status) = hunt.run(progress, &show)?;
                    show(&status);
                    script
                        .map(|it| shorten(&replayer, it, FoundBy::Hunt, &target, &shared, progress))
                        .transpose()
                });
            }
            HuntCommand::Shrink(query) => {
                let (replayer, branch) = (cx.game()?, cx.document.branch().clone());
                let until = query.map(condition_of).transpose()?;
                let ((target, shared), baseline) = (self.reset(until), cx.baseline());
                self.job.start(&cx.jobs, "Shrinking", move |progress| {
                    baseline.check(u64::MAX, progress)?;
                    let script = Script::for_target(&branch, &target)?;
                    shorten(&replayer, script, FoundBy::Play, &target, &shared, progress).map(Some)
                });
            }
            HuntCommand::Stop => self.job.cancel(),
            HuntCommand::Keep => self.keep(cx, transport)?,
            HuntCommand::Clear => *self = Self::default(),
        }
        self.update(cx);
        Ok(())
    }

    pub fn update(&mut self, cx: &SessionContext) {
        if self.job.is_running() {
            let result = self.job.poll(Duration::ZERO).map_err(SessionError::from);
            let result = result.and_then(Option::transpose).transpose();
            self.result = result.filter(|it| !it.as_ref().is_err_and(SessionError::is_cancelled));
            self.progress = self.shared.lock().clone();
        }
        let has_stopped = cx.notices.banners().iter().any(|it| it.topic == Topic::GameStopped);
        let revision = has_stopped.then(|| cx.document.revision());
        if std::mem::replace(&mut self.checked_revision, revision) != revision {
            (self.has_panic, self.trying) = Default::default();
            if let (Ok(mut game), true) = (cx.game(), has_stopped) {
                let (branch, jobs) = (cx.document.branch().clone(), cx.jobs.unlisted());
                self.trying.start(&jobs, "Stepping", move |_| game.next_fault(&branch).is_some());
            }
        }
        let wait = if cx.is_external() { Duration::ZERO } else { Duration::MAX };
        self.has_panic |= self.trying.poll(wait) == Ok(Some(true));
    }

    pub(super) fn note_new_code(&mut self) {
        self.job.cancel();
        self.is_of_old_code = true;
    }

    fn reset(&mut self, until: Option<Checked>) -> (Target, SharedProgress) {
        let target = until.map_or(Target::Crash, Target::Condition);
        (self.target, self.result) = (Some(target.clone()), None);
        (self.shared, self.is_of_old_code) = Default::default();
        (target, self.shared.clone())
    }

    fn keep(&self, cx: &mut SessionContext, transport: &mut Transport) -> CommandResult {
        let Found { shrunk, branch, .. } = self.found().ok_or("Nothing has been found yet.")?;
        if self.is_of_old_code || branch.info != cx.document.branch().info {
            return Err("The game has changed since this was found.".into());
        }
        let name = if self.progress.hunt.is_some() { "Found by a hunt" } else { "Shrunk" };
        cx.document.fork(name, branch.clone());
        cx.document.move_to_end();
        // The pilot would add presses to those that a failing step is waiting with.
        transport.pilot_plays = false;
        cx.notices.say(match shrunk.finding {
            Finding::Panic(_) => "A step forward repeats the panic. The old run is under Branches.",
            _ => "The old run is kept under Branches.",
        });
        Ok(())
    }
}

fn shorten(
    replayer: &Replayer,
    script: Script,
    found_by: FoundBy,
    target: &Target,
    shared: &SharedProgress,
    progress: &Progress,
) -> CommandResult<Found> {
    let show = |best: &Script| shared.lock().best = Some((best.steps(), best.presses()));
    let shrunk = shrink(replayer, script, found_by, target, progress, &show)?;
    let (scenario, branch) = write_shrunk(replayer, &shrunk, target, progress)?;
    Ok(Found { shrunk, scenario, trail: trail_of(&branch), branch })
}
