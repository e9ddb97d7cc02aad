//! Replays a run that was opened behind the window's back, which also builds its keyframes.

use std::time::Duration;

use super::{CheckCommand, Session, mismatch_at};
use crate::{
    history::{job::Job, replay::Halt},
    ui::notice::Notice,
};

pub enum Replayed {
    Whole,
    /// It is as recorded, and the step after its end panics.
    UpToFault(Halt),
    DiffersAt(u64),
}

impl Session {
    pub(super) fn start_check(&mut self) {
        let (Ok(mut replayer), branch) = (self.replayer.clone(), self.branch().clone()) else {
            return;
        };
        self.checking = Some(Job::spawn(&self.wake, move |progress| {
            Ok(match replayer.first_mismatch(&branch, progress)? {
                Some(exec) => Replayed::DiffersAt(branch.lanes.exec(exec).step.into()),
                None => replayer.next_fault(&branch).map_or(Replayed::Whole, Replayed::UpToFault),
            })
        }));
    }

    pub(super) fn poll_check(&mut self) {
        self.mismatch = Some(match Job::finish(&mut self.checking, Duration::ZERO) {
            Some(Ok(Replayed::DiffersAt(step))) => mismatch_at(step),
            Some(Err(halt)) => format!("This run no longer replays: {halt}"),
            Some(Ok(Replayed::UpToFault(halt))) => {
                // The pilot would add presses to those that wait.
                self.deck.pilot_plays &= self.is_live();
                return self.notices.push(Notice::error(format!(
                    "This run ends just before {halt}.\nA step forward from its end meets that again."
                )));
            }
            Some(Ok(Replayed::Whole)) | None => return,
        });
        // There is a game, or it could not have failed to replay.
        _ = self.check(CheckCommand::Verify);
    }
}
