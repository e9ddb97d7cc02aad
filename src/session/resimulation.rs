//! Simulates a changed version of the current branch in the background, and makes it current.

use std::time::Duration;

use super::{
    context::SessionContext,
    document::Document,
    error::{CommandResult, SessionError},
    jobs::JobSlot,
    notices::Topic,
    transport::Transport,
};
use crate::{
    analysis::story::EdgeRef,
    history::{branch::Branch, job::Progress, log::Control, replay::Replayer, run::NamedBranch},
};

/// A series of small changes. Each one replaces the branch of the one before, instead of adding one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Series {
    Presses,
    /// One drag of a number in the Config panel. The whole drag is one step of undo.
    Drag(u64),
}

/// What to do with the new branch.
#[derive(Default)]
pub struct Plan {
    pub name: String,
    pub series: Option<Series>,
    /// The press to select, by its control and frame.
    pub select: Option<(Control, usize)>,
    /// The topic of the banner if the work fails, where that is not the run itself.
    pub topic: Option<Topic>,
}

pub struct Resimulated {
    pub branch: Branch,
    /// Why the branch ends early or fails its expectations.
    pub problem: Option<String>,
}

#[derive(Default)]
pub struct Resimulation {
    job: JobSlot<CommandResult<Resimulated>>,
    plan: Plan,
    /// The last job made the current branch, and nothing has happened to that since.
    made_current: bool,
    series: Option<Series>,
    seen_revision: u64,
}

impl Resimulation {
    pub fn is_running(&self) -> bool {
        self.job.is_running()
    }

    pub fn topic(&self) -> Topic {
        self.plan.topic.unwrap_or(Topic::Run)
    }

    pub fn made_current_branch(&self) -> bool {
        self.made_current
    }

    /// Whether a change in `series` would replace the current branch.
    pub fn continues(&self, series: Option<Series>) -> bool {
        self.made_current && series.is_some() && series == self.series
    }

    /// Cancels the job if the branch that it started from has changed.
    pub fn sync(&mut self, document: &Document) {
        if std::mem::replace(&mut self.seen_revision, document.revision()) != document.revision() {
            self.job.cancel();
            self.made_current = false;
        }
    }

    /// Replaces any job that is still running. `work` is given the current branch.
    pub fn start(
        &mut self,
        cx: &SessionContext,
        plan: Plan,
        work: impl FnOnce(&mut Replayer, &Branch, &Progress) -> CommandResult<Resimulated>
        + Send
        + 'static,
    ) -> CommandResult {
        let (mut replayer, old) = (cx.game()?, cx.document.branch().clone());
        self.sync(&cx.document);
        self.plan = plan;
        self.job.start(&cx.jobs, "Simulating again", move |progress| {
            work(&mut replayer, &old, progress)
        });
        Ok(())
    }

    pub fn poll(
        &mut self,
        document: &mut Document,
        transport: &mut Transport,
        wait: Duration,
    ) -> CommandResult {
        let result = self.job.poll(wait).map_err(SessionError::from).and_then(Option::transpose);
        let Some(Resimulated { branch, problem }) =
            result.inspect_err(|_| self.made_current = false)?
        else {
            return Ok(());
        };
        let Plan { name, series, select, .. } = std::mem::take(&mut self.plan);
        if self.continues(series) {
            if series == Some(Series::Presses) {
                document.checkpoint();
            }
            document.is_unsaved = true;
            document.change_branch(|run| run.branches[run.current] = NamedBranch { name, branch });
        } else {
            document.fork(&name, branch);
        }
        (self.made_current, self.series, self.seen_revision) = (true, series, document.revision());
        document.selected = select.and_then(|(control, frame)| {
            let press = EdgeRef::last_press(document.branch(), control, frame)?;
            (press.get(document.branch())?.frame as usize == frame).then_some(press)
        });
        match problem {
            Some(problem) => return Err(SessionError::GameStopped(problem)),
            None => transport.continue_on(document),
        }
        Ok(())
    }
}
