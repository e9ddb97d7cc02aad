//! Captures a game that handles [GGRS](ggrs) requests, with its rollbacks and predicted input.
//!
//! ```
//! use ggrs::{Config, GgrsRequest};
//! use tickscope_ggrs::{Capture, GgrsCapture};
//!
//! # #[derive(serde::Serialize)]
//! # struct Game;
//! # impl Game { fn handle<C: Config>(&mut self, _: GgrsRequest<C>) {} }
//! fn start(game: &Game) -> GgrsCapture {
//!     GgrsCapture::new(Capture::create("peer.tick", "duel", 60), game)
//! }
//!
//! fn handle<C: Config>(game: &mut Game, capture: &mut GgrsCapture, all: Vec<GgrsRequest<C>>) {
//!     for request in all {
//!         capture.before(&request);
//!         game.handle(request);
//!         capture.after(game);
//!     }
//! }
//! ```

#![warn(missing_docs)]

#[cfg(test)]
mod tests;

use std::ops::{Deref, DerefMut};

use ggrs::{Config, Frame, GgrsRequest, InputStatus};
use serde::Serialize;
pub use tickscope::{Capture, RecordError, link};

/// A [`Capture`] that follows a session's requests. Step N is the state that GGRS calls frame N.
///
/// It derefs to the `Capture`. Call [`frame`](Capture::frame) once for each rendered frame, and add
/// events, log lines and shapes while the game handles an `AdvanceFrame`.
pub struct GgrsCapture {
    capture: Capture,
    /// The GGRS frame that the game is at.
    step: u64,
    /// Whether the request that the game is handling is an `AdvanceFrame`.
    is_advancing: bool,
    /// The players whose disconnection has been logged.
    disconnected: Vec<usize>,
    /// Whether that request has predicted input.
    is_predicted: bool,
    /// The highest step that has run.
    newest: u64,
    /// The last step whose input is confirmed. It may still await its rollback.
    input_confirmed: u64,
    /// The last step that is known to have run on its true input.
    settled: u64,
    /// The last step that was passed on as confirmed.
    confirmed: u64,
}

impl GgrsCapture {
    /// Adds the state before the first request, as step 0.
    pub fn new<T: Serialize + ?Sized>(mut capture: Capture, first_state: &T) -> Self {
        capture.step_at(0, first_state);
        let (step, is_advancing, disconnected, is_predicted) = Default::default();
        let (newest, input_confirmed, settled, confirmed) = Default::default();
        Self {
            capture,
            step,
            is_advancing,
            disconnected,
            is_predicted,
            newest,
            input_confirmed,
            settled,
            confirmed,
        }
    }

    /// Call this before the game handles each request. The first four players' input gets lanes.
    pub fn before<C: Config>(&mut self, request: &GgrsRequest<C>) {
        self.before_with(request, |input| input);
    }

    /// As [`before`](Self::before), but stores what `unpack` makes of each input. Use it for input
    /// that is packed into the bits of a number, which would otherwise show as one axis.
    pub fn before_with<C: Config, T: Serialize>(
        &mut self,
        request: &GgrsRequest<C>,
        unpack: impl Fn(C::Input) -> T,
    ) {
        self.is_advancing = matches!(request, GgrsRequest::AdvanceFrame { .. });
        match request {
            GgrsRequest::SaveGameState { .. } => {}
            GgrsRequest::LoadGameState { frame, .. } => {
                self.step = u64::try_from(*frame).expect("GGRS loads only frames that it saved");
            }
            GgrsRequest::AdvanceFrame { inputs } => {
                for (player, &(input, status)) in inputs.iter().enumerate() {
                    self.capture.seat_input(player, &unpack(input));
                    if status == InputStatus::Disconnected && !self.disconnected.contains(&player) {
                        self.disconnected.push(player);
                        self.capture.log(format_args!("player {player} is disconnected"));
                    }
                }
                self.is_predicted = inputs.iter().any(|input| input.1 == InputStatus::Predicted);
                self.capture.predicted(self.is_predicted);
            }
        }
    }

    /// Call this after the game has handled each request. It copies the state only after an
    /// `AdvanceFrame`.
    pub fn after<T: Serialize + ?Sized>(&mut self, state: &T) {
        if std::mem::take(&mut self.is_advancing) {
            self.step += 1;
            self.capture.step_at(self.step, state);
            if !self.is_predicted {
                self.settled = self.settled.max(self.step);
            }
            // GGRS mends every wrong prediction that it knows of before it runs a new frame.
            if self.step > self.newest {
                self.newest = self.step;
                self.settled = self.settled.max(self.input_confirmed.min(self.step));
            }
        }
    }

    /// Give it the session's `confirmed_frame()` once a frame. A window to which two peers are
    /// linked then compares them up to there, as soon as any rollback that is due has run.
    pub fn confirm_frame(&mut self, confirmed_frame: Frame) {
        // The input of a frame makes the state of the next one.
        self.input_confirmed = u64::try_from(confirmed_frame + 1).unwrap_or(0);
        self.confirmed = self.input_confirmed.min(self.settled);
        self.capture.confirm(self.confirmed);
    }

    /// Ends the file, as dropping the capture does.
    ///
    /// # Errors
    /// If the capture ended early.
    pub fn finish(self) -> Result<(), RecordError> {
        self.capture.finish()
    }
}

impl Deref for GgrsCapture {
    type Target = Capture;

    fn deref(&self) -> &Capture {
        &self.capture
    }
}

impl DerefMut for GgrsCapture {
    fn deref_mut(&mut self) -> &mut Capture {
        &mut self.capture
    }
}
