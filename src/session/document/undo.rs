//! Undo and redo. Play is never undone: it stays on every branch that remains.

use tickscope_analysis::story::EdgeRef;
use tickscope_run::{
    cursor::Cursor,
    run::{NamedBranch, Run},
};

const UNDO_DEPTH: usize = 200;

pub(super) struct Snapshot {
    pub run: Run,
    pub cursor: Cursor,
    pub selected: Option<EdgeRef>,
    pub chosen_ghost: Option<NamedBranch>,
    pub about: Option<String>,
    pub is_unsaved: bool,
}

#[derive(Default)]
pub struct UndoStack {
    undo: Vec<Snapshot>,
    redo: Vec<Snapshot>,
}

impl UndoStack {
    pub fn can_undo(&self) -> bool {
        !self.undo.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.redo.is_empty()
    }

    pub(super) fn push(&mut self, now: Snapshot) {
        if self.undo.len() == UNDO_DEPTH {
            self.undo.remove(0);
        }
        self.undo.push(now);
        self.redo.clear();
    }

    pub(super) fn undo(&mut self, now: Snapshot) -> Option<Snapshot> {
        swap(now, &mut self.undo, &mut self.redo)
    }

    pub(super) fn redo(&mut self, now: Snapshot) -> Option<Snapshot> {
        swap(now, &mut self.redo, &mut self.undo)
    }

    /// Frees the old versions of a branch whose results were dropped. Undo then goes back only as far
    /// as it can without showing that branch.
    pub(super) fn forget(&mut self, dropped: &NamedBranch) {
        let is_it = |named: &NamedBranch| {
            named.droppable_bytes() > 0
                && named.branch.lanes.configs == dropped.branch.lanes.configs
                && named.name == dropped.name
        };
        for stack in [&mut self.undo, &mut self.redo] {
            let shows_it = |it: &Snapshot| {
                is_it(it.run.current()) || it.chosen_ghost.as_ref().is_some_and(is_it)
            };
            stack.drain(..stack.iter().rposition(shows_it).map_or(0, |last| last + 1));
            let branches = stack.iter_mut().flat_map(|snapshot| &mut snapshot.run.branches);
            branches.filter(|named| is_it(named)).for_each(NamedBranch::drop_results);
        }
    }

    pub(super) fn note_unsaved(&mut self) {
        self.undo.iter_mut().chain(&mut self.redo).for_each(|it| it.is_unsaved = true);
    }
}

/// Takes the newest snapshot of `from`, and puts `now` on `to`.
fn swap(now: Snapshot, from: &mut Vec<Snapshot>, to: &mut Vec<Snapshot>) -> Option<Snapshot> {
    let mut restored = from.pop()?;
    restored.is_unsaved |= copy_later_play(&now.run, &mut restored.run);
    to.push(now);
    Some(restored)
}

/// Extends each branch of `to` with what was played at its end in `from`. Returns whether any grew.
fn copy_later_play(from: &Run, to: &mut Run) -> bool {
    let may_be_renamed = from.branches.len() == to.branches.len();
    let mut has_grown = false;
    for (index, named) in to.branches.iter_mut().enumerate() {
        let by_name = from.branches.iter().find(|other| other.name == named.name);
        let same = if may_be_renamed { from.branches.get(index) } else { by_name };
        if let Some(NamedBranch { branch: played, .. }) = same
            && !named.is_dropped()
            && played.log.len() > named.branch.log.len()
            && played.continues(&named.branch)
        {
            (named.branch, named.recipe, has_grown) = (played.clone(), None, true);
        }
    }
    has_grown
}
