//! The open run and the person's place in it: cursor, selection, ghost and undo. It needs no game.

#[cfg(test)]
mod tests;
mod undo;

use std::{ops::RangeInclusive, sync::Arc};

use tickscope_analysis::story::EdgeRef;
use tickscope_format::{entry::Control, game::GameInfo, tree::Path};
use tickscope_run::{
    branch::Branch,
    cursor::{Cursor, TimeAxis},
    lanes::{Lanes, Revision},
    run::{NamedBranch, Run},
};

use self::undo::{Snapshot, UndoStack};
use super::error::CommandResult;

/// A version of the run that plays as the ghost while the person points at it. It is no branch of
/// the run, and is never saved.
pub struct Preview {
    pub named: NamedBranch,
    /// It plays these again and again.
    pub steps: RangeInclusive<u64>,
}

pub struct Document {
    pub run: Run,
    pub title: String,
    /// A scenario's description of what to look at.
    pub about: Option<String>,
    pub is_unsaved: bool,
    /// The rest of the recording is still being read.
    pub is_loading: bool,
    pub cursor: Cursor,
    pub axis: TimeAxis,
    pub selected: Option<EdgeRef>,
    /// The selected part of the state. It stays selected at steps where it does not exist.
    pub selected_part: Option<Path>,
    /// The branch that the current one is compared with. It is drawn as the ghost, and is run A.
    pub chosen_ghost: Option<NamedBranch>,
    pub preview: Option<Preview>,
    pub undo_stack: UndoStack,
    switches: u64,
    revision: u64,
}

impl Document {
    pub fn new(run: Run, title: String) -> Self {
        Self {
            cursor: Cursor::on_step(&run.branch().lanes, 0),
            run,
            title,
            about: None,
            is_unsaved: false,
            is_loading: false,
            axis: TimeAxis::default(),
            selected: None,
            selected_part: None,
            chosen_ghost: None,
            preview: None,
            undo_stack: UndoStack::default(),
            switches: 0,
            revision: 0,
        }
    }

    pub fn branch(&self) -> &Branch {
        self.run.branch()
    }

    /// What is drawn as the ghost: the preview, or else the chosen one.
    pub fn ghost_branch(&self) -> Option<&NamedBranch> {
        self.preview.as_ref().map(|preview| &preview.named).or(self.chosen_ghost.as_ref())
    }

    pub fn lanes(&self) -> &Lanes {
        &self.branch().lanes
    }

    pub fn game(&self) -> &GameInfo {
        &self.branch().info
    }

    /// An external game has every key. Only those that were pressed, or that its code names, are shown.
    pub fn shows_control(&self, control: Control) -> bool {
        self.lanes().edges.contains_key(&control)
            || self.declares_input(self.game().action_name(control.action))
    }

    pub fn declares_input(&self, name: &str) -> bool {
        self.game().external.as_ref().is_none_or(|it| it.inputs_read.iter().any(|it| it == name))
    }

    /// The number of the cursor's step.
    pub fn number(&self) -> u64 {
        self.lanes().number_at(self.cursor.exec)
    }

    pub fn step(&self) -> u64 {
        self.cursor.step(self.lanes())
    }

    pub fn is_at_end(&self) -> bool {
        self.cursor.is_at_end(self.lanes())
    }

    pub fn is_game_paused(&self) -> bool {
        let lanes = self.lanes();
        if self.is_at_end() {
            lanes.is_game_paused
        } else {
            lanes.frames.at(self.cursor.frame).is_game_paused
        }
    }

    /// Counts how often another branch has become the current one. Parts of the session compare it
    /// with the count that they last saw, and drop what belonged to the old branch.
    pub fn switches(&self) -> u64 {
        self.switches
    }

    /// As `switches`, but it also counts play at the end of the current branch.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// The next part of the file would overwrite any change.
    pub fn must_be_loaded(&self) -> CommandResult {
        match self.is_loading {
            true => Err("The recording is still being read. Wait, or cancel that.".into()),
            false => Ok(()),
        }
    }

    /// Ignores a cursor outside the branch, which a panel may send just after the branch changed.
    pub fn move_cursor(&mut self, cursor: Cursor) {
        let lanes = self.lanes();
        if cursor.frame <= lanes.frame_count() && cursor.exec.index() < lanes.execs.len() {
            self.cursor = cursor;
        }
    }

    pub fn move_to_end(&mut self) {
        self.cursor = Cursor::at_end(self.branch());
    }

    /// Call this after appending to the current branch.
    pub fn note_played(&mut self) {
        self.move_to_end();
        self.run.branches[self.run.current].recipe = None;
        self.is_unsaved = true;
        self.revision += 1;
    }

    /// The index of the current or else the newest branch whose lanes are as at `revision`.
    pub fn index_of(&self, revision: Revision) -> Option<usize> {
        let newest =
            || self.run.branches.iter().rposition(|it| it.branch.lanes.revision == revision);
        (self.lanes().revision == revision).then_some(self.run.current).or_else(newest)
    }

    /// Puts a branch that has grown elsewhere at `index`, and in the ghost if it is that.
    pub fn replace_grown(&mut self, index: usize, branch: Branch) {
        if let (true, Some(ghost)) = (self.is_ghost(index), &mut self.chosen_ghost) {
            ghost.branch = branch.clone();
        }
        let named = &mut self.run.branches[index];
        (named.branch, named.recipe) = (branch, None);
    }

    /// Takes the same run, hashed another way.
    pub fn take_hashes(&mut self, run: Run) {
        if let Some(ghost) = self.chosen_ghost.take() {
            self.chosen_ghost = run.branches.iter().find(|it| it.name == ghost.name).cloned();
        }
        // Undo would bring back the old hashes.
        (self.run, self.undo_stack) = (run, UndoStack::default());
        self.note_switched();
    }

    /// Makes `branch` the current one. The old one is kept, and becomes the ghost.
    pub fn fork(&mut self, name: &str, branch: Branch) {
        self.checkpoint();
        // The description was of the old branch.
        self.about = None;
        self.chosen_ghost = Some(self.run.current().clone());
        self.change_branch(|run| run.fork(name, branch));
    }

    /// Lets `change` make another branch current, and moves the cursor to the same moment in it.
    pub fn change_branch(&mut self, change: impl FnOnce(&mut Run)) {
        let old = self.branch().clone();
        change(&mut self.run);
        (self.cursor, self.selected) = (self.cursor.carried(&old, self.branch()), None);
        self.note_switched();
    }

    pub fn switch_to(&mut self, index: usize) {
        // A branch cannot be its own ghost, so the two swap.
        if self.is_ghost(index) {
            self.chosen_ghost = Some(self.run.current().clone());
        }
        self.change_branch(|run| run.current = index);
    }

    pub fn rename(&mut self, index: usize, name: String) {
        self.checkpoint();
        let is_ghost = self.is_ghost(index);
        self.run.rename(index, &name);
        if let Some(ghost) = self.chosen_ghost.as_mut().filter(|_| is_ghost) {
            ghost.name.clone_from(&self.run.branches[index].name);
        }
    }

    pub fn delete(&mut self, index: usize) -> CommandResult {
        if self.run.branches.len() == 1 {
            return Err("A run keeps at least one branch.".into());
        }
        if self.run.whole_branches().all(|(other, _)| other == index) {
            return Err("Switch to another branch first: each must be simulated again.".into());
        }
        self.checkpoint();
        if self.is_ghost(index) {
            self.chosen_ghost = None;
        }
        self.change_branch(|run| run.delete(index));
        Ok(())
    }

    /// Gives every branch the actions and channels that a new build has added to `info`.
    pub fn extend_game(&mut self, info: &Arc<GameInfo>) {
        for NamedBranch { branch, .. } in self.run.branches.iter_mut().chain(&mut self.chosen_ghost)
        {
            branch.extend_game(info);
        }
        // Undo would bring back branches with the old lists.
        self.undo_stack = UndoStack::default();
    }

    /// Gives every branch the actions and axes that a linked game has now.
    pub fn change_inputs(&mut self, info: &Arc<GameInfo>) {
        for NamedBranch { branch, .. } in self.run.branches.iter_mut().chain(&mut self.chosen_ghost)
        {
            branch.change_inputs(info.clone());
        }
        // Undo would bring back branches with the old lists.
        self.undo_stack = UndoStack::default();
    }

    /// Drops the results of the oldest branches that can be simulated again, until the rest fit in
    /// `budget_bytes`. The current branch and the ghost always stay.
    pub fn drop_old_results(&mut self, budget_bytes: usize) {
        let mut kept_bytes = 0;
        for index in (0..self.run.branches.len()).rev() {
            let bytes = self.run.branches[index].droppable_bytes();
            if bytes > 0 && index != self.run.current && !self.is_ghost(index) {
                kept_bytes += bytes;
                if kept_bytes > budget_bytes {
                    self.run.branches[index].drop_results();
                    self.undo_stack.forget(&self.run.branches[index]);
                }
            }
        }
    }

    /// Call this before a change that can be undone.
    pub fn checkpoint(&mut self) {
        self.undo_stack.push(self.snapshot());
        self.is_unsaved = true;
    }

    pub fn undo(&mut self) -> CommandResult {
        let earlier = self.undo_stack.undo(self.snapshot()).ok_or("There is nothing to undo.")?;
        self.restore(earlier);
        Ok(())
    }

    pub fn redo(&mut self) -> CommandResult {
        let later = self.undo_stack.redo(self.snapshot()).ok_or("There is nothing to redo.")?;
        self.restore(later);
        Ok(())
    }

    /// The run is being saved as it is now. Any other version of it is then in no file.
    pub fn note_saving(&mut self) {
        self.undo_stack.note_unsaved();
        self.is_unsaved = false;
    }

    /// No file holds the run, now or after any undo.
    pub fn note_unsaved(&mut self) {
        self.undo_stack.note_unsaved();
        self.is_unsaved = true;
    }

    fn is_ghost(&self, index: usize) -> bool {
        self.chosen_ghost.as_ref().is_some_and(|ghost| ghost.name == self.run.branches[index].name)
    }

    fn note_switched(&mut self) {
        self.preview = None;
        self.switches += 1;
        self.revision += 1;
    }

    fn snapshot(&self) -> Snapshot {
        Snapshot {
            run: self.run.clone(),
            cursor: self.cursor,
            selected: self.selected,
            chosen_ghost: self.chosen_ghost.clone(),
            about: self.about.clone(),
            is_unsaved: self.is_unsaved,
        }
    }

    fn restore(&mut self, snapshot: Snapshot) {
        Snapshot {
            run: self.run,
            cursor: self.cursor,
            selected: self.selected,
            chosen_ghost: self.chosen_ghost,
            about: self.about,
            is_unsaved: self.is_unsaved,
        } = snapshot;
        self.note_switched();
    }
}
