//! Following a recording while its game writes it.

use super::{Handled, RunOrigin, Session};
use crate::{
    files::{
        kind::file_title,
        recording::{FileFollower, FileGrowth},
    },
    history::{branch::Branch, cursor::Cursor, rows::Lineage},
};

/// The file's one branch is the first of the run.
pub struct Following {
    tail: FileFollower,
    /// Of the branch as the file last gave it.
    stamp: (usize, Lineage),
}

fn stamp_of(branch: &Branch) -> (usize, Lineage) {
    (branch.log.len(), branch.lanes.tip_lineage())
}

impl Session {
    pub(super) fn follow(&mut self, tail: FileFollower) {
        self.cursor = Cursor::at_end(self.branch());
        self.following = Some(Following { tail, stamp: stamp_of(self.branch()) });
    }

    pub fn is_following(&self) -> bool {
        self.following.is_some()
    }

    /// The cursor goes along if it is at the end, and otherwise stays where it was put.
    pub(super) fn poll_growth(&mut self) -> Handled {
        let Some(following) = &mut self.following else { return Ok(()) };
        if following.stamp != stamp_of(&self.run.branches[0].branch) {
            let title = file_title(&following.tail.path);
            self.following = None;
            self.say(format!("No longer following {title}, since its run was changed here."));
            return Ok(());
        }
        let Some(FileGrowth { branch, ending }) = following.tail.poll() else { return Ok(()) };
        following.stamp = stamp_of(&branch);
        let path = following.tail.path.clone();

        let goes_along = self.run.current == 0 && self.cursor.is_at_end(self.lanes());
        self.run.branches[0].branch = branch;
        if goes_along {
            self.cursor = Cursor::at_end(self.branch());
        }
        if self.run.current == 0 {
            self.tuner.follow(self.run.branch());
        }
        let Some(ending) = ending else { return Ok(()) };
        self.following = None;
        if let Err(error) = ending {
            // What was read may now be in no file.
            self.note_unsaved();
            return Err(format!("Stopped following {error}."));
        }
        self.say(format!("The game has finished {}.", file_title(&path)));
        if matches!(self.source, RunOrigin::Nowhere) {
            self.source = RunOrigin::Recording(path);
        }
        self.start_check();
        Ok(())
    }
}
