//! Taking changes back. Play is no change in that sense: it stays on every branch that stays.

use super::{Handled, Session, editing::Edits};
use crate::{
    analysis::story::EdgeRef,
    history::{
        cursor::Cursor,
        run::{NamedBranch, Run},
    },
};

const UNDO_DEPTH: usize = 200;

pub(super) struct Snapshot {
    run: Run,
    cursor: Cursor,
    selected: Option<EdgeRef>,
    baseline: Option<NamedBranch>,
    about: Option<String>,
    is_unsaved: bool,
}

impl Edits {
    pub fn can_undo(&self) -> bool {
        !self.undo.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.redo.is_empty()
    }
}

impl Session {
    pub(super) fn undo(&mut self) -> Handled {
        let snapshot = self.edits.undo.pop().ok_or("There is nothing to undo.")?;
        let now = self.restore(snapshot);
        self.edits.redo.push(now);
        Ok(())
    }

    pub(super) fn redo(&mut self) -> Handled {
        let snapshot = self.edits.redo.pop().ok_or("There is nothing to redo.")?;
        let now = self.restore(snapshot);
        self.edits.undo.push(now);
        Ok(())
    }

    /// The run as it is now is going into a file.
    pub fn note_saving(&mut self) {
        self.note_unsaved();
        self.is_unsaved = false;
    }

    /// No file holds the run, as it is or as undo would make it.
    pub fn note_unsaved(&mut self) {
        self.is_unsaved = true;
        for snapshot in self.edits.undo.iter_mut().chain(&mut self.edits.redo) {
            snapshot.is_unsaved = true;
        }
    }

    fn snapshot(&self) -> Snapshot {
        let Self { run, cursor, selected, baseline, .. } = self;
        Snapshot {
            run: run.clone(),
            cursor: *cursor,
            selected: *selected,
            baseline: baseline.clone(),
            about: self.about.clone(),
            is_unsaved: self.is_unsaved,
        }
    }

    pub(super) fn checkpoint(&mut self) {
        if self.edits.undo.len() == UNDO_DEPTH {
            self.edits.undo.remove(0);
        }
        self.edits.undo.push(self.snapshot());
        self.edits.redo.clear();
        self.is_unsaved = true;
    }

    /// Returns what it replaced.
    fn restore(&mut self, mut snapshot: Snapshot) -> Snapshot {
        let now = self.snapshot();
        snapshot.is_unsaved |= carry_play(&now.run, &mut snapshot.run);
        (self.run, self.cursor, self.baseline) = (snapshot.run, snapshot.cursor, snapshot.baseline);
        self.leave_branch();
        (self.selected, self.about, self.is_unsaved) =
            (snapshot.selected, snapshot.about, snapshot.is_unsaved);
        now
    }
}

/// Gives each branch of `to` what has been played at its end in `from`. Returns whether any had.
fn carry_play(from: &Run, to: &mut Run) -> bool {
    let may_be_renamed = from.branches.len() == to.branches.len();
    let mut has_grown = false;
    for (index, NamedBranch { name, branch }) in to.branches.iter_mut().enumerate() {
        let namesake = from.branches.iter().find(|other| other.name == *name);
        let same = if may_be_renamed { from.branches.get(index) } else { namesake };
        if let Some(NamedBranch { branch: played, .. }) = same
            && played.log.len() > branch.log.len()
            && played.continues(branch)
        {
            (*branch, has_grown) = (played.clone(), true);
        }
    }
    has_grown
}
