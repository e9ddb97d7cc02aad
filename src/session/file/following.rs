//! Follows a recording while its game is still writing it.

use std::path::PathBuf;

use tickscope_run::{branch::Branch, file_kind::file_title, recording::FileGrowth, rows::Lineage};

use crate::{
    session::{context::SessionContext, error::CommandResult},
    watch::FileFollower,
};

/// The file has one branch, which is the first of the run.
pub struct Following {
    follower: FileFollower,
    /// How that branch ended when the file last grew.
    end: (usize, Lineage),
}

pub enum Followed {
    StillGrowing,
    /// The branch was changed in the window, so it no longer matches the file.
    Detached,
    Finished(PathBuf),
}

fn end_of(branch: &Branch) -> (usize, Lineage) {
    (branch.log.len(), branch.lanes.tip_lineage())
}

impl Following {
    pub fn new(follower: FileFollower, branch: &Branch) -> Self {
        Self { follower, end: end_of(branch) }
    }

    /// The cursor moves along if it is at the end, and otherwise stays.
    pub fn poll(&mut self, cx: &mut SessionContext) -> CommandResult<Followed> {
        let (document, title) = (&mut cx.document, file_title(&self.follower.path));
        if self.end != end_of(&document.run.branches[0].branch) {
            cx.notices.say(format!("No longer following {title}, since its run was changed here."));
            return Ok(Followed::Detached);
        }
        let Some(FileGrowth { branch, ending }) = self.follower.poll() else {
            return Ok(Followed::StillGrowing);
        };
        self.end = end_of(&branch);
        let moves_along = document.run.current == 0 && document.is_at_end();
        document.run.branches[0].branch = branch;
        if moves_along {
            document.move_to_end();
        }
        match ending {
            None => Ok(Followed::StillGrowing),
            Some(Ok(())) => {
                cx.notices.say(format!("The game has finished {title}."));
                Ok(Followed::Finished(self.follower.path.clone()))
            }
            Some(Err(error)) => {
                // What was read may now be in no file.
                document.note_unsaved();
                Err(format!("Stopped following {error}.").into())
            }
        }
    }
}
