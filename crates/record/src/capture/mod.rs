//! Captures the states of any game from its own loop.

mod flight;
mod link_state;
mod linked;
mod message;
mod panic_hook;
#[cfg(test)]
mod tests;
mod writer;

use std::{
    fmt::Display,
    io::{self, Write},
    panic::{AssertUnwindSafe, catch_unwind},
    path::Path,
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use serde::Serialize;
use tickscope_engine::{Countdown, MAX_SEATS, sim::Scene};
use tickscope_format::{
    files::error::RecordError,
    panics,
    tree::{TapeWriter, Timer},
};

use self::{
    link_state::LinkState,
    message::{Batch, Message, StepExtras},
    writer::{CaptureWriter, Storage},
};
use crate::{background::BackgroundWriter, encoding::one_line};

/// Writes every state of any game to a `.tick` file, which opens in the stock `tickscope`.
///
/// The state only needs `Serialize`. Call [`step`](Self::step) with the first state, and after each
/// step. The methods that describe a step are optional, and come before its call of `step`.
///
/// ```
/// # use tickscope_fixtures as tickscope;
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("ball.tick");
/// #[derive(serde::Serialize)]
/// struct Ball { x: f32, y: f32 }
///
/// let mut ball = Ball { x: 0.0, y: 1.0 };
/// let mut capture = tickscope::Capture::create(path, "ball", 60);
/// for _ in 0..600 {
///     capture.step(&ball);
///     ball.x += 0.1;
/// }
/// capture.finish()?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// The game's thread only copies the state. Another thread compresses it and adds to the file at
/// least once a second. A step waits only if that thread is 16 MiB behind.
///
/// A value whose fields or variants are new to the capture is serialized a second time, for their
/// names. So its `Serialize` must not take anything out of it.
///
/// No error stops the game. The capture ends there, and [`error`](Self::error) and
/// [`finish`](Self::finish) say why. If nobody asked, dropping it prints the error.
pub struct Capture {
    writer: BackgroundWriter<Batch>,
    tape: TapeWriter,
    /// What has been said about the next step.
    extras: Option<Box<StepExtras>>,
    was_error_read: AtomicBool,
    link: LinkState,
}

impl Capture {
    /// Starts a capture, in place of any file at `path`. `name` is the game's.
    pub fn create(path: impl AsRef<Path>, name: &str, steps_per_second: u32) -> Self {
        Self::start(path.as_ref(), name, steps_per_second, Storage::File)
    }

    /// Keeps at least the last `length` of play in memory, and writes it to `path` only on
    /// [`save`](Self::save) or when any thread panics. For that it adds a panic hook, which also
    /// calls the hook that was there before.
    pub fn flight_recorder(
        path: impl AsRef<Path>,
        name: &str,
        steps_per_second: u32,
        length: Duration,
    ) -> Self {
        let capture = Self::start(path.as_ref(), name, steps_per_second, Storage::Recent(length));
        panic_hook::save_on_panic(&capture.writer.queue);
        capture
    }

    /// Adds the state as the next step. The first is step 0.
    pub fn step<T: Serialize + ?Sized>(&mut self, state: &T) {
        self.add_step(None, state);
    }

    /// Adds the state as the step with this number, for a game that counts its own. Steps may be
    /// left out. A number at or below the last one is a rollback, and the steps that it replaces
    /// show as undone.
    pub fn step_at<T: Serialize + ?Sized>(&mut self, number: u64, state: &T) {
        self.add_step(Some(number), state);
    }

    /// The input of the next step. Each bool, enum variant and text in it becomes an action, and
    /// each number an axis. The first 64 actions and 8 axes get lanes.
    pub fn input<T: Serialize + ?Sized>(&mut self, input: &T) {
        self.seat_input(0, input);
    }

    /// As [`input`](Self::input), for one of up to four players, counted from 0.
    pub fn seat_input<T: Serialize + ?Sized>(&mut self, seat: usize, input: &T) {
        if seat < MAX_SEATS {
            self.copy(input);
            self.extras().on_tape.push(message::OnTape::Input { seat });
        }
    }

    /// Says whether the next step ran on predicted input. Such steps get the flag `predicted`.
    pub fn predicted(&mut self, is_predicted: bool) {
        self.extras().is_predicted = is_predicted;
    }

    /// An event of the next step.
    pub fn event<T: Serialize + ?Sized>(&mut self, event: &T) {
        self.copy(event);
        self.extras().on_tape.push(message::OnTape::Event);
    }

    /// A log line of the next step.
    pub fn log(&mut self, line: impl Display) {
        self.extras().log.push(one_line(&line.to_string()));
    }

    /// One of the game's own timers after the next step, in steps. The engine's timers in a state
    /// are found without this.
    pub fn timer(&mut self, name: &str, left: u32, length: u32) {
        let timer = Timer::Countdown(Countdown { length: length.max(left), left });
        self.extras().timers.push((name.into(), timer));
    }

    /// The picture of the next step, to draw in. Without one, each position is drawn as a dot.
    pub fn scene(&mut self) -> &mut Scene {
        self.extras().scene.get_or_insert_default()
    }

    /// Starts a rendered frame of this length, which holds the steps that follow. Without any,
    /// each step is shown as a frame.
    pub fn frame(&mut self, length: Duration) {
        if self.link.keeps_frames() {
            let dt_ns = length.as_nanos().try_into().unwrap_or(u64::MAX);
            self.writer.queue.push(Message::Frame { dt_ns });
        }
    }

    /// How far past its last step the current frame is drawn, from 0 to 1.
    pub fn alpha(&mut self, alpha: f32) {
        if self.link.keeps_frames() {
            self.writer.queue.push(Message::Alpha(alpha));
        }
    }

    /// Waits until the file holds every step so far, or for a flight recorder the last of them.
    ///
    /// # Errors
    /// If the file could not be written, or the capture has ended early.
    pub fn save(&mut self) -> Result<(), RecordError> {
        self.writer.queue.save(Duration::MAX).map_err(RecordError)?;
        self.error().map_or(Ok(()), Err)
    }

    /// Why the capture has ended early, such as a full disk. The steps before that are kept.
    pub fn error(&self) -> Option<RecordError> {
        let error = self.writer.queue.error()?;
        self.was_error_read.store(true, Ordering::Relaxed);
        Some(RecordError(error))
    }

    /// Ends the file and waits until it is on the disk, as dropping the capture does. A flight
    /// recorder writes nothing here.
    ///
    /// # Errors
    /// If the capture ended early.
    pub fn finish(mut self) -> Result<(), RecordError> {
        self.writer.finish();
        self.error().map_or(Ok(()), Err)
    }

    fn start(path: &Path, name: &str, steps_per_second: u32, storage: Storage) -> Self {
        let writer = CaptureWriter::new(path, name, steps_per_second, storage);
        let writer = BackgroundWriter::start(path, Batch::default(), writer);
        let (tape, extras, was_error_read) = Default::default();
        let link = LinkState::new(name, steps_per_second, storage != Storage::None);
        Self { writer, tape, extras, was_error_read, link }
    }

    fn add_step<T: Serialize + ?Sized>(&mut self, number: Option<u64>, state: &T) {
        let number = Some(self.number_step(number));
        self.copy(state);
        let step = Message::Step { number, extras: self.extras.take() };
        if !self.is_idle() {
            self.writer.queue.push_with_tape(step, Some(&mut self.tape));
        }
        self.link.update_idle();
    }

    fn copy<T: Serialize + ?Sized>(&mut self, value: &T) {
        if self.is_idle() || self.writer.queue.has_failed() {
            return;
        }
        match catch_unwind(AssertUnwindSafe(|| self.tape.write(value))) {
            Ok(Ok(())) => {}
            Ok(Err(error)) => self.writer.queue.fail(&io::Error::other(error)),
            Err(panic) => self.writer.queue.fail(&io::Error::other(panics::describe(&*panic))),
        }
    }

    fn extras(&mut self) -> &mut StepExtras {
        self.extras.get_or_insert_default()
    }
}

impl Drop for Capture {
    fn drop(&mut self) {
        self.writer.finish();
        if let Some(error) = self.writer.queue.error().filter(|_| !*self.was_error_read.get_mut()) {
            _ = writeln!(io::stderr(), "tickscope: the capture ended early: {error}");
        }
    }
}
