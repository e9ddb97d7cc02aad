//! A step that the person has asked for before its recording has been read that far.

use tickscope_engine::sim::Scene;
use tickscope_format::{limits::MAX_STEPS, tree::Value, words::grouped};
use tickscope_run::{cursor::Cursor, recording::IndexedRecording, source::StepState};

use crate::session::{context::SessionContext, cursor_state::CursorState};

pub struct AwaitedStep {
    pub step: u64,
    /// Where the cursor was. If it moves, the person wants another step.
    pub cursor: Cursor,
}

impl AwaitedStep {
    /// Shows the step's stored state in place of the cursor's, if the file's index leads to one.
    pub fn show(cx: &mut SessionContext, file: Option<&mut IndexedRecording>, step: u64) -> Self {
        let step = file.as_ref().map_or(step, |file| step.min(file.steps));
        let stored = file.and_then(|file| stored_state(cx, file, step));
        let number = grouped(cx.document.lanes().number_of(step));
        let note = match &stored {
            Some(_) => format!("Step {number}. The timeline is still reading up to it."),
            None if step > MAX_STEPS => "Reading the recording to its end…".into(),
            None => format!("Reading the recording up to step {number}…"),
        };
        cx.state = CursorState::Awaited { note, stored };
        Self { step, cursor: cx.document.cursor }
    }
}

fn stored_state(
    cx: &SessionContext,
    file: &mut IndexedRecording,
    step: u64,
) -> Option<(Value, Scene)> {
    let stored = file.stored_step(step)?;
    // A save stores only the player's shapes, so the game draws the scene if it can.
    let game = cx.game().ok().filter(|_| !cx.is_external());
    let state = game.and_then(|mut game| file.restore(&mut game, &stored));
    let scene = state.and_then(|state| state.scene(&state, 1.0).ok());
    Some((stored.tree, scene.unwrap_or(stored.scene)))
}
