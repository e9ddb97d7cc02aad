//! Changing the run: presses, branches and bookmarks.

use std::time::Duration;

use super::{CursorState, Handled, SAME_FRAME_WAIT, Session, undo::Snapshot};
use crate::{
    analysis::{search::Direction, story::EdgeRef},
    history::{
        branch::Branch,
        cursor::Cursor,
        edit::{Edit, PressAt},
        job::{Job, Progress},
        log::Control,
        replay::{Halt, Replayer},
        run::{NamedBranch, Run},
    },
    words::grouped,
};

#[derive(Clone, Debug, PartialEq)]
pub enum EditCommand {
    Apply(Edit),
    RemoveSelected,
    /// Moves the selected press by one frame.
    NudgeSelected(Direction),
    Undo,
    Redo,
    SwitchTo(usize),
    Rename(usize, String),
    Delete(usize),
    /// Shows this branch as the ghost, or none.
    SetBaseline(Option<usize>),
    BookmarkHere,
    Annotate(u64, String),
    DeleteBookmark(u64),
}

/// A branch that a worker has simulated, and what went wrong on the way.
pub type Reworked = Result<(Branch, Option<String>), String>;

#[derive(Default)]
pub struct Edits {
    pub(super) job: Option<Job<Reworked>>,
    plan: Plan,
    /// What made the current branch, if nothing has happened to it since.
    draft: Option<Draft>,
    pub(super) undo: Vec<Snapshot>,
    pub(super) redo: Vec<Snapshot>,
}

/// A series of small changes, each of which replaces the last one's branch rather than adding one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Draft {
    Presses,
    /// One drag of a number in the config panel, which is also one step of undo.
    Drag(u64),
}

/// What to do with the result of the job.
#[derive(Default)]
struct Plan {
    name: String,
    draft: Option<Draft>,
    /// The frame of the press to select.
    select: Option<(Control, usize)>,
}

impl Edits {
    pub(super) fn continues(&self, draft: Option<Draft>) -> bool {
        draft.is_some() && draft == self.draft
    }
}

impl Session {
    pub fn edit(&mut self, command: EditCommand) -> Handled {
        let branches = self.run.branches.len();
        match command {
            EditCommand::Apply(edit) => self.apply(edit)?,
            EditCommand::RemoveSelected => {
                self.edit_selected(|control, press| Edit::Remove { control, press })?
            }
            EditCommand::NudgeSelected(direction) => {
                let last = self.lanes().frame_count();
                self.edit_selected(|control, press| {
                    let to = if direction == Direction::Back {
                        press.frame - 1
                    } else {
                        press.frame + 1
                    };
                    Edit::Move { control, press, to: to.clamp(1, last) }
                })?;
            }
            EditCommand::Undo => self.undo()?,
            EditCommand::Redo => self.redo()?,
            EditCommand::SwitchTo(index)
            | EditCommand::Rename(index, _)
            | EditCommand::Delete(index)
                if index >= branches => {}
            EditCommand::SwitchTo(index) => {
                // A branch is no ghost of itself, so the two change places.
                if self
                    .baseline
                    .as_ref()
                    .is_some_and(|ghost| ghost.name == self.run.branches[index].name)
                {
                    self.baseline = Some(self.run.branches[self.run.current].clone());
                }
                self.change_branch(|run| run.current = index);
            }
            EditCommand::Rename(index, name) => {
                self.checkpoint();
                let old = std::mem::replace(&mut self.run.branches[index].name, name.clone());
                if let Some(baseline) =
                    self.baseline.as_mut().filter(|baseline| baseline.name == old)
                {
                    baseline.name = name;
                }
            }
            EditCommand::Delete(_) if branches == 1 => {
                return Err("A run keeps at least one branch.".into());
            }
            EditCommand::Delete(index) => {
                self.checkpoint();
                self.baseline.take_if(|baseline| baseline.name == self.run.branches[index].name);
                self.change_branch(|run| run.delete(index));
            }
            EditCommand::SetBaseline(index) => {
                self.baseline = index.and_then(|index| self.run.branches.get(index).cloned());
            }
            EditCommand::BookmarkHere
                if self.run.bookmarks.iter().any(|mark| mark.step == self.step()) => {}
            EditCommand::BookmarkHere => {
                self.edit(EditCommand::Annotate(self.step(), String::new()))?
            }
            EditCommand::Annotate(step, note) => {
                self.checkpoint();
                self.run.bookmark(step, note);
            }
            EditCommand::DeleteBookmark(step) => {
                self.checkpoint();
                self.run.bookmarks.retain(|bookmark| bookmark.step != step);
            }
        }
        Ok(())
    }

    /// Makes `branch` current. The old one is kept, and becomes the ghost.
    pub(super) fn fork(&mut self, name: &str, branch: Branch) {
        self.checkpoint();
        // It spoke of the branch that is left behind.
        self.about = None;
        self.baseline = Some(self.run.branches[self.run.current].clone());
        self.change_branch(|run| run.fork(name, branch));
    }

    /// Makes the cursor the end of the current branch, on a new one if need be.
    pub(super) fn take_over(&mut self) -> Handled {
        self.worker()?;
        self.must_be_read()?;
        if matches!(self.sight, CursorState::Missing { .. }) {
            self.must_replay()?;
        }
        if !self.cursor.is_at_end(self.lanes()) {
            let name = format!("From step {}", grouped(self.step()));
            let edges = std::mem::take(&mut self.deck.next_edges);
            self.fork(&name, self.cursor.branch_so_far(self.branch()));
            (self.cursor, self.deck.next_edges) = (Cursor::at_end(self.branch()), edges);
            self.say(format!("New branch “{name}”. The old future is kept under Branches."));
        }
        Ok(())
    }

    /// Something was appended to the current branch.
    pub(super) fn note_play(&mut self) {
        self.cursor = Cursor::at_end(self.branch());
        self.is_unsaved = true;
        (self.edits.draft, self.edits.job) = (None, None);
    }

    /// Simulates a new branch from the current one on a worker. It replaces older such work.
    pub(super) fn rework(
        &mut self,
        name: String,
        draft: Option<Draft>,
        work: impl FnOnce(&mut Replayer, &Branch, &Progress) -> Reworked + Send + 'static,
    ) -> Handled {
        let (mut replayer, old) = (self.worker()?, self.branch().clone());
        self.edits.plan = Plan { name, draft, select: None };
        self.edits.job =
            Some(Job::spawn(&self.wake, move |progress| work(&mut replayer, &old, progress)));
        Ok(())
    }

    pub(super) fn poll_rework(&mut self, patience: Duration) -> Handled {
        let Some(result) = Job::finish(&mut self.edits.job, patience) else { return Ok(()) };
        let (branch, problem) = result.inspect_err(|_| self.tuner.follow(self.run.branch()))?;
        let Plan { name, draft, select } = std::mem::take(&mut self.edits.plan);
        let (motion, queued) = (self.deck.motion, self.tuner.queued.take());
        if self.edits.continues(draft) {
            if draft == Some(Draft::Presses) {
                self.checkpoint();
            }
            self.is_unsaved = true;
            self.change_branch(|run| run.branches[run.current] = NamedBranch { name, branch });
        } else {
            self.fork(&name, branch);
        }
        (self.edits.draft, self.tuner.queued) = (draft, queued);
        self.selected = select.and_then(|(control, frame)| {
            let press = EdgeRef::last_press(self.branch(), control, frame)?;
            (press.get(self.branch())?.frame as usize == frame).then_some(press)
        });
        if let Some(problem) = problem {
            return Err(problem);
        }
        self.deck.motion = motion;
        if self.is_live() {
            self.cursor = Cursor::at_end(self.branch());
        }
        Ok(())
    }

    /// New steps that follow a state other than the recorded one would make a run that never was.
    pub(super) fn must_replay(&self) -> Handled {
        match self.mismatch {
            Some(_) => {
                Err("This run does not replay, so it cannot go on from here. Start a new one."
                    .into())
            }
            None => Ok(()),
        }
    }

    fn edit_selected(&mut self, edit: impl FnOnce(Control, PressAt) -> Edit) -> Handled {
        let selected = self.selected.ok_or("Select a press on the timeline first.")?;
        let press = selected
            .press(self.branch())
            .ok_or("This edge was ignored, so there is no press to change.")?;
        self.apply(edit(selected.control, press))
    }

    fn apply(&mut self, edit: Edit) -> Handled {
        if self.edits.job.is_some() {
            return Err("The last change is still being simulated.".into());
        }
        self.must_replay()?;
        self.pause();
        let select = match &edit {
            Edit::Add { frames, .. } => *frames.start(),
            Edit::Move { to, .. } => *to,
            Edit::Remove { .. } => 0,
        };
        let control = edit.control();
        self.rework(
            format!("Edited {}", self.branch().control_name(control)),
            Some(Draft::Presses),
            move |replayer, old, progress| {
                let mut branch = edit.apply(old).map_err(|limit| limit.to_string())?;
                match replayer.catch_up(&mut branch, progress) {
                    Err(Halt::Cancelled) => Err(Halt::Cancelled.to_string()),
                    result => Ok((
                        branch,
                        result.err().map(|halt| format!("The edited run stops at {halt}")),
                    )),
                }
            },
        )?;
        self.edits.plan.select = Some((control, select));
        self.poll_rework(SAME_FRAME_WAIT)
    }

    /// Carries the cursor over, and drops all that pointed into the old branch.
    pub(super) fn change_branch(&mut self, change: impl FnOnce(&mut Run)) {
        let old = self.branch().clone();
        change(&mut self.run);
        self.cursor = self.cursor.carried(&old, self.branch());
        self.leave_branch();
    }

    pub(super) fn leave_branch(&mut self) {
        self.seek(self.cursor);
        (self.selected, self.finder.job) = (None, None);
        (self.edits.draft, self.edits.job) = (None, None);
        self.tuner.follow(self.run.branch());
    }
}
