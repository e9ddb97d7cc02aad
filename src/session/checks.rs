//! Runs `verify` and `diff` in the background.

use std::{path::PathBuf, time::Duration};

use super::{context::SessionContext, error::CommandResult, jobs::JobSlot};
use crate::{
    analysis::check::{self, Diff, Divergence, ReplayReport, Verification},
    files::{error::FileError, kind::file_title, recording},
    history::{
        branch::{Branch, StateId},
        cursor::Cursor,
        job::Progress,
        replay::Halt,
        run::Run,
    },
    words::{counted, grouped},
};

#[derive(Clone, Debug, PartialEq)]
pub enum CheckCommand {
    Verify,
    DiffWithGhost,
    DiffWith(PathBuf),
}

#[derive(Default)]
pub struct Checks {
    pub job: JobSlot<CommandResult<CheckResult>>,
    pub result: Option<CheckResult>,
    /// Counts the results, so that a panel knows when there is a new one.
    pub revision: u64,
}

pub struct CheckResult {
    pub headline: String,
    pub notes: Vec<String>,
    pub divergence: Option<Divergence>,
    /// The state that differs. It identifies the step in whichever branch is current.
    state: Option<StateId>,
}

impl CheckResult {
    fn of_verification(run: &Run, Verification { steps, failure, caveat }: Verification) -> Self {
        let Some((index, divergence)) = failure else {
            let steps = counted(steps, "step");
            let note = format!("{steps} matched their hashes, also when run again from a copy.");
            return Self::passed(
                "The run is deterministic".into(),
                [note].into_iter().chain(caveat).collect(),
            );
        };
        let named = &run.branches[index];
        let branch = (run.branches.len() > 1).then(|| format!("In the branch “{}”.", named.name));
        let notes = branch.into_iter().chain(divergence.explanation()).collect();
        Self::failed(named.branch.state_id(divergence.exec), divergence, notes)
    }

    fn of_diff(run: &Run, other: &str, damage: Option<String>, diff: Diff) -> CommandResult<Self> {
        let last = diff.last_shared_step.ok_or("The two runs have no step in common.")?;
        let mut notes = vec![format!("A is this run, and B is {other}.")];
        notes.extend(damage.map(|damage| format!("B is incomplete: {damage}.")));
        notes.extend(diff.explanation());
        Ok(match diff.divergence {
            Some(found) => Self::failed(run.branch().state_id(found.exec), found, notes),
            None => {
                Self::passed(format!("The runs are the same up to step {}", grouped(last)), notes)
            }
        })
    }

    fn passed(headline: String, notes: Vec<String>) -> Self {
        Self { headline, notes, divergence: None, state: None }
    }

    fn failed(state: StateId, divergence: Divergence, mut notes: Vec<String>) -> Self {
        notes.extend(divergence.caveat());
        let headline = divergence.headline();
        Self { headline, notes, divergence: Some(divergence), state: Some(state) }
    }
}

impl Checks {
    pub fn apply(&mut self, cx: &SessionContext, command: CheckCommand) -> CommandResult {
        match command {
            CheckCommand::Verify => {
                let (run, host) = (cx.document.run.clone(), cx.game()?.host);
                self.job.start(&cx.jobs, "Checking", move |progress| {
                    let verified = check::verify(&run, &host, progress).map_err(Halt::from)?;
                    Ok(CheckResult::of_verification(&run, verified))
                });
            }
            CheckCommand::DiffWithGhost => {
                let ghost = cx.document.baseline.clone().ok_or("Make a branch the ghost first.")?;
                let other = Run::new(cx.document.run.seed, ghost.branch);
                self.diff_with(cx, format!("“{}”", ghost.name), move |_| Ok((other, None)));
            }
            CheckCommand::DiffWith(path) => {
                let game = cx.document.game().name.clone();
                self.diff_with(cx, file_title(&path), move |progress| {
                    let recording::OpenedRecording { run: other, warning, .. } =
                        recording::open(&path, progress)?;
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
            cx.notices.say(format!("{}.", result.headline));
            self.result = Some(result);
            self.revision += 1;
        }
        Ok(())
    }

    /// `branch` is the one that the replay made.
    pub fn show_replay(&mut self, branch: &Branch, report: ReplayReport) {
        let (headline, notes, divergence) = (report.headline(), report.notes(), report.divergence);
        let state = divergence.as_ref().map(|it| branch.state_id(it.exec));
        self.result = Some(CheckResult { headline, notes, divergence, state });
        self.revision += 1;
    }

    /// The step that the last check found, if `branch` has it.
    pub fn failed_step(&self, branch: &Branch) -> Option<Cursor> {
        let result = self.result.as_ref()?;
        let exec = result.divergence.as_ref()?.exec;
        branch.has_state(exec, result.state?).then(|| Cursor::on_exec(&branch.lanes, exec))
    }

    /// `other` gives the second run, and why its file is incomplete if it is.
    fn diff_with(
        &mut self,
        cx: &SessionContext,
        name: String,
        other: impl FnOnce(&Progress) -> Result<(Run, Option<String>), FileError> + Send + 'static,
    ) {
        let run = cx.document.run.clone();
        let hosts: Vec<_> = cx.sources.game().iter().map(|game| game.host.clone()).collect();
        self.job.start(&cx.jobs, "Checking", move |progress| {
            let (other, damage) = other(progress)?;
            let diff = check::diff([&run, &other], &hosts, progress).map_err(Halt::from)?;
            CheckResult::of_diff(&run, &name, damage, diff)
        });
    }
}
