//! Finds the line that changed a value, in the background, and opens source in an editor.

use std::time::Duration;

use tickscope_analysis::blame::{Blame, blame};
use tickscope_format::tree::Path;
use tickscope_run::{branch::StateId, runner::SourcePlace};

use super::{context::SessionContext, editor, error::CommandResult, jobs::JobSlot};

#[derive(Clone, Debug, PartialEq)]
pub enum BlameCommand {
    /// Looks back from the cursor.
    Ask(Path),
    Close,
    OpenInEditor(SourcePlace),
}

#[derive(Default)]
pub struct Blaming {
    question: Option<Question>,
    /// `None` while it is being worked out.
    pub answer: Option<Result<Blame, String>>,
    job: JobSlot<Result<Blame, String>>,
}

struct Question {
    path: Path,
    step: u64,
    /// The answer holds for as long as the branch has this state there, and the code is the same.
    state: StateId,
    game_version: u64,
}

impl Blaming {
    pub fn path(&self) -> Option<&Path> {
        self.question.as_ref().map(|question| &question.path)
    }

    pub fn apply(&mut self, cx: &SessionContext, command: BlameCommand) -> CommandResult {
        match command {
            BlameCommand::Ask(path) => self.ask(cx, path),
            BlameCommand::Close => *self = Self::default(),
            BlameCommand::OpenInEditor(place) => editor::open(&place)?,
        }
        Ok(())
    }

    fn ask(&mut self, cx: &SessionContext, path: Path) {
        let (branch, mut sources) = (cx.document.branch().clone(), cx.sources.clone());
        let step = cx.document.step().min(branch.lanes.steps());
        let (state, game_version) = (branch.state_id(branch.lanes.exec_of(step)), cx.game_version);
        self.question = Some(Question { path: path.clone(), step, state, game_version });
        self.answer = None;
        self.job.start(&cx.jobs, "Finding the line", move |progress| {
            let found = blame(&branch, &mut sources, &path, step, progress);
            found.map_err(|it| it.to_string())?.ok_or_else(|| format!("The state has no {path}."))
        });
    }

    pub fn update(&mut self, cx: &SessionContext) -> CommandResult {
        let branch = cx.document.branch();
        let holds = |it: &Question| {
            it.game_version == cx.game_version
                && it.step <= branch.lanes.steps()
                && branch.has_state(branch.lanes.exec_of(it.step), it.state)
        };
        if !self.question.as_ref().is_some_and(holds) {
            *self = Self::default();
        }
        let answer = self.job.poll(Duration::ZERO).inspect_err(|_| self.question = None)?;
        self.answer = answer.or(self.answer.take());
        Ok(())
    }
}
