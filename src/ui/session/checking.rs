//! Checks of determinism, run behind the window's back.

use std::{path::PathBuf, time::Duration};

use super::{Handled, Session};
use crate::{
    analysis::check::{self, Diff, Divergence, Verification},
    files::{error::FileError, kind::file_title, recording},
    history::{
        cursor::Cursor,
        job::{Job, Progress},
        replay::Halt,
        rows::Lineage,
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
pub struct Checker {
    pub job: Option<Job<Result<CheckResult, String>>>,
    pub finding: Option<CheckResult>,
    /// Counts the findings, so that a panel knows when there is a new one.
    pub revision: u64,
}

pub struct CheckResult {
    pub headline: String,
    pub notes: Vec<String>,
    pub divergence: Option<Divergence>,
    /// Of the step that differs, by which it is known again in whatever branch is current.
    lineage: Option<Lineage>,
}

impl CheckResult {
    fn of_verification(run: &Run, Verification { steps, failure }: Verification) -> Self {
        let Some((index, divergence)) = failure else {
            let steps = counted(steps, "step");
            let note = format!("{steps} matched their hashes, also when run again from a copy.");
            return Self::passed("The run is deterministic".into(), vec![note]);
        };
        let named = &run.branches[index];
        let branch = (run.branches.len() > 1).then(|| format!("In the branch “{}”.", named.name));
        let notes = branch.into_iter().chain(divergence.explanation()).collect();
        Self::failed(named.branch.lanes.exec(divergence.exec).lineage, divergence, notes)
    }

    fn of_diff(run: &Run, other: &str, diff: Diff) -> Self {
        let mut notes = vec![format!("A is this run, and B is {other}.")];
        notes.extend(diff.explanation());
        match diff.divergence {
            Some(found) => Self::failed(run.branch().lanes.exec(found.exec).lineage, found, notes),
            None => {
                let last = grouped(diff.steps[0].min(diff.steps[1]));
                Self::passed(format!("The runs are the same up to step {last}"), notes)
            }
        }
    }

    fn passed(headline: String, notes: Vec<String>) -> Self {
        Self { headline, notes, divergence: None, lineage: None }
    }

    fn failed(lineage: Lineage, divergence: Divergence, mut notes: Vec<String>) -> Self {
        notes.extend(divergence.caveat());
        let headline = divergence.headline();
        Self { headline, notes, divergence: Some(divergence), lineage: Some(lineage) }
    }
}

impl Session {
    pub fn check(&mut self, command: CheckCommand) -> Handled {
        match command {
            CheckCommand::Verify => {
                let (run, host) = (self.run.clone(), self.worker()?.host);
                self.checker.job = Some(Job::spawn(&self.wake, move |progress| {
                    let verified = check::verify(&run, &host, progress).map_err(Halt::from);
                    Ok(CheckResult::of_verification(
                        &run,
                        verified.map_err(|halt| halt.to_string())?,
                    ))
                }));
            }
            CheckCommand::DiffWithGhost => {
                let ghost = self.baseline.clone().ok_or("Make a branch the ghost first.")?;
                let other = Run::new(self.run.seed, ghost.branch);
                self.diff_with(format!("“{}”", ghost.name), move |_| Ok(other));
            }
            CheckCommand::DiffWith(path) => {
                let game = self.game().name.clone();
                self.diff_with(file_title(&path), move |progress| {
                    let other = recording::open(&path, progress)?.run;
                    match &other.branch().info.name {
                        name if *name == game => Ok(other),
                        name => Err(FileError::new(&path, format!("a run of {name}, not {game}"))),
                    }
                });
            }
        }
        Ok(())
    }

    /// The step that the last check found, if the current branch has it.
    pub fn bad_step(&self) -> Option<Cursor> {
        let finding = self.checker.finding.as_ref()?;
        let exec = finding.divergence.as_ref()?.exec;
        (Some(self.lanes().execs.get(exec.index())?.lineage) == finding.lineage)
            .then(|| Cursor::on_exec(self.lanes(), exec))
    }

    pub(super) fn poll_checker(&mut self) -> Handled {
        if let Some(finding) = Job::finish(&mut self.checker.job, Duration::ZERO).transpose()? {
            self.say(format!("{}.", finding.headline));
            self.checker.finding = Some(finding);
            self.checker.revision += 1;
        }
        Ok(())
    }

    fn diff_with(
        &mut self,
        name: String,
        other: impl FnOnce(&Progress) -> Result<Run, FileError> + Send + 'static,
    ) {
        let run = self.run.clone();
        let hosts: Vec<_> = self.replayer.iter().map(|game| game.host.clone()).collect();
        self.checker.job = Some(Job::spawn(&self.wake, move |progress| {
            let other = other(progress).map_err(|error| error.to_string())?;
            let diff = check::diff([&run, &other], &hosts, progress).map_err(Halt::from);
            Ok(CheckResult::of_diff(&run, &name, diff.map_err(|halt| halt.to_string())?))
        }));
    }
}
