//! Simulates a changed version of the current branch in the background, and makes it current.

use std::{sync::Arc, time::Duration};

use tickscope_analysis::story::EdgeRef;
use tickscope_format::entry::Control;
use tickscope_run::{
    branch::Branch,
    cursor::Cursor,
    job::Progress,
    recipe::Recipe,
    replay::{Halt, Replayer},
    run::NamedBranch,
};

use super::{
    context::SessionContext,
    document::Document,
    error::{CommandResult, SessionError},
    jobs::JobSlot,
    notices::Topic,
    transport::Transport,
};

/// The memory for the results of earlier configs, besides the current branch and the ghost.
const OLD_RESULTS_BYTES: usize = 128 << 20;

/// A series of small changes. Each one replaces the branch of the one before, instead of adding one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Series {
    Presses,
    /// One drag of a number in the Config panel. The whole drag is one step of undo.
    Drag(u64),
    /// The lines of one list in Why. Each is applied to the run that was asked about.
    Answers(u64),
}

/// What to do with the new branch.
#[derive(Default)]
pub struct Plan {
    pub name: String,
    pub series: Option<Series>,
    /// The ghost stays, instead of giving way to the branch that was current.
    pub keeps_ghost: bool,
    /// The press to select, by its control and frame.
    pub select: Option<(Control, usize)>,
    pub recipe: Option<Recipe>,
    /// The result replaces the branch with this index, whose results were dropped.
    pub rebuilds: Option<usize>,
    /// Where to move the cursor, instead of leaving it at the same moment.
    pub step: Option<u64>,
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

    /// Plays `recipe` from the start under `config`.
    pub fn start_recipe(
        &mut self,
        cx: &SessionContext,
        plan: Plan,
        recipe: Recipe,
        config: Arc<str>,
    ) -> CommandResult {
        let plan = Plan { recipe: Some(recipe.clone()), topic: Some(Topic::Config), ..plan };
        self.start(cx, plan, move |replayer, _, progress| {
            let stops = |halt: Halt| format!("Under the new config, the run stops at {halt}");
            let (branch, halt) = replayer
                .replay_under(&recipe.log, config, recipe.pilot_again, progress)
                .map_err(stops)?;
            Ok(Resimulated { branch, problem: halt.map(stops) })
        })
    }

    /// A branch whose results were dropped is simulated again first. So if that fails or is
    /// cancelled, the current branch stays.
    pub fn switch_to(&mut self, cx: &mut SessionContext, index: usize) -> CommandResult {
        let NamedBranch { branch, recipe, .. } = &cx.document.run.branches[index];
        let Some(recipe) = recipe.clone().filter(|recipe| recipe.is_dropped) else {
            cx.document.switch_to(index);
            return Ok(());
        };
        let plan = Plan { rebuilds: Some(index), ..Plan::default() };
        self.start_recipe(cx, plan, recipe, branch.lanes.config().clone())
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
        let Plan { name, series, keeps_ghost, select, recipe, rebuilds, step, .. } =
            std::mem::take(&mut self.plan);
        let recipe =
            recipe.map(|it| Recipe { steps: branch.lanes.steps(), is_dropped: false, ..it });
        if let Some(index) = rebuilds {
            document.run.branches[index].branch = branch;
            document.switch_to(index);
        } else if self.continues(series) {
            if series == Some(Series::Presses) {
                document.checkpoint();
            }
            document.is_unsaved = true;
            document.change_branch(|run| {
                *run.branch_mut() = branch;
                run.rename(run.current, &name);
            });
        } else {
            let kept = document.chosen_ghost.clone().filter(|_| keeps_ghost);
            document.fork(&name, branch);
            document.chosen_ghost = kept.or(document.chosen_ghost.take());
        }
        document.run.branches[document.run.current].recipe = recipe;
        document.drop_old_results(OLD_RESULTS_BYTES);
        if let Some(step) = step {
            document.cursor = Cursor::on_step(document.lanes(), step);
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
