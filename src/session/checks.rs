//! Runs `verify` and `diff` in the background.

use std::{path::PathBuf, time::Duration};

use tickscope_analysis::check::{
    self, Diff, Divergence, FirstStep, Leniency, ReplayReport, Verification,
};
use tickscope_format::{files::error::FileError, words::counted};
use tickscope_laps::step_table::open_any;
use tickscope_run::{
    branch::{Branch, StateId},
    cursor::Cursor,
    file_kind::file_title,
    job::Progress,
    recording,
    replay::Halt,
    run::Run,
};

use super::{context::SessionContext, error::CommandResult, jobs::JobSlot};

#[derive(Clone, Debug, PartialEq)]
pub enum CheckCommand {
    Verify,
    DiffWithGhost,
    DiffWith(PathBuf),
    /// Sets what may differ, and repeats the last check that takes it.
    Allow(Leniency),
}

#[derive(Default)]
pub struct Checks {
    pub job: JobSlot<CommandResult<CheckResult>>,
    pub result: Option<CheckResult>,
    /// Counts the results, so that a panel knows when there is a new one.
    pub revision: u64,
    leniency: Leniency,
    last_lenient: Option<CheckCommand>,
}

#[derive(Default)]
pub struct CheckResult {
    pub headline: String,
    pub notes: Vec<String>,
    pub divergence: Option<Divergence>,
    pub first_steps: Vec<FirstStep>,
    /// Some steps could not be read, so it has not passed even with no divergence.
    pub is_incomplete: bool,
    /// The state that differs. It identifies the step in whichever branch is current.
    state: Option<StateId>,
}

impl CheckResult {
    fn of_verification(run: &Run, Verification { steps, failure, caveat }: Verification) -> Self {
        let Some((index, divergence)) = failure else {
            let (steps, is_replayable) = (counted(steps, "step"), run.branch().info.is_replayable);
            let (headline, how) = match is_replayable {
                _ if run.branch().info.is_external() => {
                    ("The run is deterministic", "matched their hashes in new processes")
                }
                false => ("The rollbacks agree", "ran again with the same result"),
                true => (
                    "The run is deterministic",
                    "matched their hashes, also when run again from a copy",
                ),
            };
            let is_incomplete = !is_replayable && caveat.is_some();
            let notes = [format!("{steps} {how}.")].into_iter().chain(caveat).collect();
            return Self { headline: headline.into(), notes, is_incomplete, ..Self::default() };
        };
        let named = &run.branches[index];
        let branch = (run.branches.len() > 1).then(|| format!("In the branch “{}”.", named.name));
        let notes = branch.into_iter().chain(divergence.explanation()).collect();
        Self::of(&named.branch, divergence.headline(), notes, Some(divergence))
    }

    /// `run` is B, as it is beside a ghost in Compare.
    fn of_diff(run: &Run, other: &str, mut diff: Diff) -> CommandResult<Self> {
        diff.shared.ok_or("The two runs have no step in common that can be compared.")?;
        if let Some(divergence) = &mut diff.divergence {
            let lanes = &run.branch().lanes;
            divergence.exec = lanes.exec_of(lanes.step_near(divergence.step));
        }
        let mut notes = vec![format!("A is {other}, and B is this run.")];
        notes.extend(diff.explanation());
        let result = Self::of(run.branch(), diff.headline(), notes, diff.divergence);
        Ok(Self { first_steps: diff.first_steps.list, is_incomplete: diff.unread > 0, ..result })
    }

    fn of(
        branch: &Branch,
        headline: String,
        mut notes: Vec<String>,
        divergence: Option<Divergence>,
    ) -> Self {
        notes.extend(divergence.as_ref().and_then(Divergence::caveat));
        let state = divergence.as_ref().map(|it| branch.state_id(it.exec));
        Self { headline, notes, divergence, state, ..Self::default() }
    }

    /// `damage` says why only a part of the run called `name` was read.
    fn with_damage(mut self, name: &str, damage: Option<String>) -> Self {
        self.is_incomplete |= damage.is_some();
        self.notes.extend(damage.map(|damage| format!("{name} is incomplete: {damage}.")));
        self
    }
}

impl Checks {
    pub fn apply(&mut self, cx: &SessionContext, command: CheckCommand) -> CommandResult {
        if !matches!(command, CheckCommand::Allow(_)) {
            let is_lenient = command != CheckCommand::Verify || !cx.document.game().is_replayable;
            self.last_lenient = is_lenient.then(|| command.clone());
        }
        let (run, damage) = (cx.document.run.clone(), cx.damage.clone());
        match command {
            CheckCommand::Allow(leniency) => {
                self.leniency = leniency;
                return self.last_lenient.clone().map_or(Ok(()), |last| self.apply(cx, last));
            }
            CheckCommand::Verify if !run.branch().info.is_replayable => {
                let leniency = self.leniency.clone();
                self.job.start(&cx.jobs, "Checking", move |progress| {
                    let verified =
                        check::verify_rollbacks(&run, &leniency, progress).map_err(Halt::from)?;
                    if verified.steps == 0 && verified.failure.is_none() {
                        return Err(format!("Not checked: {}.", check::NOTHING_RAN_TWICE).into());
                    }
                    Ok(CheckResult::of_verification(&run, verified).with_damage("The run", damage))
                });
            }
            CheckCommand::Verify => {
                let host = cx.game()?.host;
                self.job.start(&cx.jobs, "Checking", move |progress| {
                    let verified = check::verify(&run, &host, progress).map_err(Halt::from)?;
                    Ok(CheckResult::of_verification(&run, verified).with_damage("The run", damage))
                });
            }
            CheckCommand::DiffWithGhost => {
                let ghost =
                    cx.document.chosen_ghost.clone().ok_or("Make a branch the ghost first.")?;
                let other = Run::new(cx.document.run.seed, ghost.branch);
                self.diff_with(cx, format!("“{}”", ghost.name), move |_| Ok((other, None)));
            }
            CheckCommand::DiffWith(path) => {
                let (game, options) = (cx.document.game().name.clone(), cx.log_options.clone());
                self.diff_with(cx, file_title(&path), move |progress| {
                    let recording::OpenedRecording { run: other, warning, .. } =
                        open_any(&path, &options, progress, &mut |_| {})?;
                    match &other.branch().info.name {
                        name if *name == game => Ok((other, warning)),
                        name => Err(FileError::new(&path, format!("a run of {name}, not {game}"))),
                    }
                });
            }
        }
        Ok(())
    }

    pub fn poll(&mut self, cx: &mut SessionContext) -> CommandResult {
        if let Some(result) = self.job.poll(Duration::ZERO)?.transpose()? {
            let part = if result.is_incomplete { ", as far as could be read" } else { "" };
            cx.notices.say(format!("{}{part}.", result.headline));
            self.result = Some(result);
            self.revision += 1;
        }
        Ok(())
    }

    /// `branch` is the one that the replay made.
    pub fn show_replay(&mut self, branch: &Branch, report: ReplayReport) {
        let (headline, notes, divergence) = (report.headline(), report.notes(), report.divergence);
        let state = divergence.as_ref().map(|it| branch.state_id(it.exec));
        self.result =
            Some(CheckResult { headline, notes, divergence, state, ..CheckResult::default() });
        self.revision += 1;
    }

    /// The step that the last check found, if `branch` has it.
    pub fn failed_step(&self, branch: &Branch) -> Option<Cursor> {
        let result = self.result.as_ref()?;
        let exec = result.divergence.as_ref()?.exec;
        branch.has_state(exec, result.state?).then(|| Cursor::on_exec(&branch.lanes, exec))
    }

    /// `other` gives run A, and why its file is incomplete if it is.
    fn diff_with(
        &mut self,
        cx: &SessionContext,
        name: String,
        other: impl FnOnce(&Progress) -> Result<(Run, Option<String>), FileError> + Send + 'static,
    ) {
        let (run, own_damage, leniency) =
            (cx.document.run.clone(), cx.damage.clone(), self.leniency.clone());
        let hosts: Vec<_> = cx.sources.game().iter().map(|game| game.host.clone()).collect();
        self.job.start(&cx.jobs, "Checking", move |progress| {
            let (other, damage) = other(progress)?;
            let diff =
                check::diff([&other, &run], &hosts, &leniency, progress).map_err(Halt::from)?;
            Ok(CheckResult::of_diff(&run, &name, diff)?
                .with_damage("A", damage)
                .with_damage("B", own_damage))
        });
    }
}
