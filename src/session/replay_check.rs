//! Replays a newly opened branch in the background. That finds a mismatch, and builds keyframes.

use std::time::Duration;

use super::{
    checks::{CheckCommand, Checks},
    context::SessionContext,
    error::{CommandResult, SessionError},
    jobs::JobSlot,
    notices::Topic,
    transport::Transport,
};
use crate::{
    history::{replay::Halt, source::Mismatch},
    words::grouped,
};

enum Replayed {
    AsRecorded,
    /// It is as recorded, and the step after its end fails.
    UpToFault(Halt),
    Differently,
}

#[derive(Default)]
pub struct ReplayCheck {
    job: JobSlot<Replayed>,
    /// The mismatch that the banner was last raised for.
    shown: Option<Mismatch>,
}

impl ReplayCheck {
    pub fn start(&mut self, cx: &SessionContext) {
        let Ok(mut replayer) = cx.game() else { return };
        let (sources, branch) = (cx.sources.clone(), cx.document.branch().clone());
        self.job.start(&cx.jobs, "Checking the recording", move |progress| {
            match replayer.first_mismatch(&branch, progress) {
                Ok(Some(exec)) => sources.note_mismatch(&branch, exec, None),
                Err(halt @ Halt::Fault { step, .. }) => {
                    sources.note_mismatch(&branch, branch.lanes.exec_of(step), Some(halt));
                }
                Ok(None) => {
                    return replayer
                        .next_fault(&branch)
                        .map_or(Replayed::AsRecorded, Replayed::UpToFault);
                }
                // It was cancelled, so no one reads the result.
                Err(_) => {}
            }
            Replayed::Differently
        });
    }

    pub fn poll(
        &mut self,
        cx: &SessionContext,
        transport: &mut Transport,
        checks: &mut Checks,
    ) -> CommandResult {
        match self.job.poll(Duration::ZERO)? {
            None | Some(Replayed::AsRecorded) => Ok(()),
            // The Check panel then names the fields.
            Some(Replayed::Differently) => checks.apply(cx, CheckCommand::Verify),
            Some(Replayed::UpToFault(halt)) => {
                // The pilot would add presses to those that the failed step is waiting with.
                transport.pilot_plays &= transport.is_live();
                Err(SessionError::GameStopped(format!(
                    "This run ends just before {halt}.\nA step forward from its end repeats that."
                )))
            }
        }
    }

    /// Shows a banner while the current branch has a known mismatch.
    pub fn update_banner(&mut self, cx: &mut SessionContext) {
        let mismatch = cx.sources.mismatch(cx.document.branch());
        if mismatch != self.shown {
            match &mismatch {
                Some(mismatch) => cx.notices.raise(Topic::Mismatch, describe(mismatch)),
                None => cx.notices.clear(Topic::Mismatch),
            }
            self.shown = mismatch;
        }
    }
}

fn describe(mismatch: &Mismatch) -> String {
    match &mismatch.halt {
        Some(halt) => format!("This run no longer replays: {halt}"),
        None => format!(
            "This run does not replay: step {} differs from what was recorded. The game has \
             changed, or is not deterministic. The timeline and the channels still show the \
             original, and Check names the fields.",
            grouped(mismatch.step)
        ),
    }
}
