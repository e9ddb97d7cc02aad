//! Hunts for failing input, or shrinks the open run, in the background. Both end in a short
//! scenario, which changes the run only when the person keeps it.

use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use tickscope_analysis::{
    experiment::{ExperimentError, Finding, Script, Target},
    hunt::{Furthest, HANG, Hunt, HuntStatus, News, script_up_to},
    scenario::{play_text, write_script, write_shrunk},
    search::Query,
    shrink::{FoundBy, shrink},
    sweep::trail_of,
};
use tickscope_format::words::grouped;
use tickscope_run::{
    branch::{Branch, StateId},
    expression::Checked,
    job::Progress,
    replay::Replayer,
};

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
    Start(HuntPlan),
    /// Shrinks the current branch. `None` keeps its panic, or its number that is not finite.
    Shrink(Option<Query>),
    /// Ends with what it has. A second time, it does not wait for that.
    Stop,
    /// Shows the result of this index.
    Choose(usize),
    /// Makes the result the current branch.
    Keep,
    Clear,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct HuntPlan {
    /// It looks for a panic, and for this or else a number that is not finite.
    pub until: Option<Checked>,
    pub toward: Option<Checked>,
    pub budget_steps: u64,
    pub seed: u64,
    pub is_from_cursor: bool,
    pub goes_on: bool,
}

/// A scenario, and the branch that replaying its text made.
pub struct Found {
    pub kind: FoundKind,
    pub title: String,
    pub summary: String,
    /// The lines of a crash after its first.
    pub trace: Option<String>,
    pub scenario: String,
    pub trail: Vec<[f32; 2]>,
    /// A hang cannot be played.
    pub branch: Option<Branch>,
    /// What the branch ends in, if it was shrunk.
    pub finding: Option<Finding>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FoundKind {
    Shrunk { is_panic: bool, is_finished: bool },
    Hang,
    Furthest,
}

#[derive(Clone, Default)]
pub struct HuntProgress {
    /// `None` for a shrink of the open run.
    pub hunt: Option<HuntStatus>,
    /// The steps and presses of the shortest script so far, while a shrink runs.
    pub best: Option<(u64, usize)>,
    /// What a hunt has found and is shrinking.
    pub shrinking: Option<String>,
    /// The failures, and last the furthest state of a hunt that did not end at one.
    pub results: Vec<Arc<Found>>,
}

#[derive(Default)]
pub struct Hunting {
    pub target: Option<Target>,
    pub progress: HuntProgress,
    pub chosen: usize,
    /// `None` while it runs, or if it was cancelled.
    pub result: Option<CommandResult>,
    /// A banner says that the game stopped, and one more step would panic.
    pub has_panic: bool,
    /// The result's scenario can still be saved, but its branch is of other code.
    is_of_old_code: bool,
    checked_revision: Option<u64>,
    /// Tries that step.
    trying: JobSlot<bool>,
    shared: SharedProgress,
    job: JobSlot<CommandResult>,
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
        self.progress.results.get(self.chosen).map(|it| &**it)
    }

    /// What a result shows, if that ends in this state.
    pub fn finding_at(&self, state: StateId) -> Option<&Finding> {
        let mut results =
            self.found().into_iter().chain(self.progress.results.iter().map(|it| &**it));
        let found = results.find(|it| it.branch.as_ref().is_some_and(|it| it.tip_id() == state));
        found?.finding.as_ref()
    }

    pub fn is_stopping(&self) -> bool {
        self.job.is_stopping()
    }

    pub fn apply(
        &mut self,
        cx: &mut SessionContext,
        transport: &mut Transport,
        command: HuntCommand,
    ) -> CommandResult {
        match command {
            HuntCommand::Start(plan) => {
                let (replayer, branch) = (cx.game()?, cx.document.branch().clone());
                let cursor = cx.document.cursor.exec;
                if plan.is_from_cursor && !branch.lanes.is_on_line(cursor) {
                    return Err("A rewind has undone the step at the cursor.".into());
                }
                let step = plan.is_from_cursor.then(|| branch.lanes.exec(cursor).step.into());
                let (target, shared) = self.reset(plan.until.clone());
                shared.lock().hunt = Some(HuntStatus::default());
                self.job.start(&cx.jobs, "Hunting", move |progress| {
                    let mut hunt = Hunt::new(&replayer, &target, plan.budget_steps, plan.seed);
                    (hunt.toward, hunt.goes_on) = (plan.toward.as_ref(), plan.goes_on);
                    (hunt.from.config, hunt.takes_pictures) = (branch.lanes.config().clone(), true);
                    if let Some(step) = step {
                        hunt.from = script_up_to(&replayer, &branch, step, progress)?;
                    }
                    run(&hunt, &replayer, &shared, progress)
                });
            }
            HuntCommand::Shrink(query) => {
                let (replayer, branch) = (cx.game()?, cx.document.branch().clone());
                let until = query.map(condition_of).transpose()?;
                let ((target, shared), baseline) = (self.reset(until), cx.baseline());
                self.job.start(&cx.jobs, "Shrinking", move |progress| {
                    baseline.check(u64::MAX, progress)?;
                    let script = Script::for_target(&branch, &target)?;
                    Ok(shorten(&replayer, script, FoundBy::Play, &target, &shared, progress)?)
                });
            }
            HuntCommand::Stop => self.job.stop(),
            HuntCommand::Choose(index) => self.chosen = index,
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
            // Its thread will never come back from that step.
            if self.progress.results.iter().any(|it| it.kind == FoundKind::Hang) {
                self.job.cancel();
                self.result = Some(Ok(()));
            }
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
        (self.shared, self.progress, self.chosen, self.is_of_old_code) = Default::default();
        (target, self.shared.clone())
    }

    fn keep(&self, cx: &mut SessionContext, transport: &mut Transport) -> CommandResult {
        let Found { kind, branch, .. } = self.found().ok_or("Nothing has been found yet.")?;
        let branch = branch.as_ref().ok_or("Playing this would hang the window.")?;
        if self.is_of_old_code || branch.info != cx.document.branch().info {
            return Err("The game has changed since this was found.".into());
        }
        let name = match kind {
            FoundKind::Furthest => "Furthest of a hunt",
            _ if self.progress.hunt.is_some() => "Found by a hunt",
            _ => "Shrunk",
        };
        cx.document.fork(name, branch.clone());
        cx.document.move_to_end();
        // The pilot would add presses to those that a failing step is waiting with.
        transport.pilot_plays = false;
        cx.notices.say(match kind {
            FoundKind::Shrunk { is_panic: true, .. } => {
                "A step forward repeats the failure. The old run is under Branches."
            }
            _ => "The old run is kept under Branches.",
        });
        Ok(())
    }
}

fn run(
    hunt: &Hunt<'_>,
    replayer: &Replayer,
    shared: &SharedProgress,
    progress: &Progress,
) -> CommandResult {
    let show = |news: News<'_>| match news {
        News::Status(status) => shared.lock().hunt = Some(status.clone()),
        News::Hang(script) => {
            let summary = format!(
                "In step {} or just before, {HANG}. That keeps a core busy until Tickscope is closed.",
                grouped(script.steps())
            );
            let scenario = write_script(replayer, &script, "Hang", HANG).unwrap_or_else(|why| why);
            let (kind, title) = (FoundKind::Hang, HANG.into());
            let found = Found {
                kind,
                title,
                summary,
                trace: None,
                scenario,
                trail: Vec::new(),
                branch: None,
                finding: None,
            };
            shared.lock().results.push(found.into());
        }
    };
    let status = hunt.run(progress, &show, &mut |found| {
        shared.lock().shrinking = found.finding.to_string().lines().next().map(Into::into);
        shorten(replayer, found.script.clone(), FoundBy::Hunt, hunt.target, shared, progress)
    })?;
    show(News::Status(&status));
    if let Some(furthest) = status.furthest.filter(|_| hunt.goes_on || status.found.is_empty()) {
        let found = play_furthest(replayer, &furthest, progress)?;
        shared.lock().results.push(found.into());
    }
    Ok(())
}

fn play_furthest(
    replayer: &Replayer,
    furthest: &Furthest,
    progress: &Progress,
) -> CommandResult<Found> {
    let (script, ending) = (furthest.script(), furthest.ending());
    let scenario = write_script(replayer, &script, "Furthest", &ending)?;
    let (branch, _) = play_text(replayer, &scenario, &script, progress)?;
    let summary = format!("It came furthest in step {}, where {ending}.", grouped(furthest.step));
    let (kind, title) = (FoundKind::Furthest, "the furthest that it came".into());
    Ok(Found {
        kind,
        title,
        summary,
        trace: None,
        scenario,
        trail: trail_of(&branch),
        branch: Some(branch),
        finding: None,
    })
}

fn shorten(
    replayer: &Replayer,
    script: Script,
    found_by: FoundBy,
    target: &Target,
    shared: &SharedProgress,
    progress: &Progress,
) -> Result<(), ExperimentError> {
    let show = |best: &Script| shared.lock().best = Some((best.steps(), best.presses()));
    let shrunk = shrink(replayer, script, found_by, target, progress, &show)?;
    let written = write_shrunk(replayer, &shrunk, target, progress);
    progress.check()?;
    let (scenario, branch) = written.map_err(ExperimentError::Refused)?;
    let is_panic = matches!(shrunk.finding, Finding::Panic(_));
    let kind = FoundKind::Shrunk { is_panic, is_finished: shrunk.is_finished };
    let (mut title, mut summary) = (shrunk.finding.to_string(), shrunk.summary());
    let trace = title.find('\n').map(|end| title.split_off(end)[1..].to_owned());
    summary.truncate(summary.find('\n').unwrap_or(summary.len()));
    let trail = trail_of(&branch);
    let mut shared = shared.lock();
    shared.results.push(
        Found {
            kind,
            title,
            summary,
            trace,
            scenario,
            trail,
            branch: Some(branch),
            finding: Some(shrunk.finding),
        }
        .into(),
    );
    (shared.best, shared.shrinking) = (None, None);
    Ok(())
}
