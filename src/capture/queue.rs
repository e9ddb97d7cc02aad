//! Carries messages from the game's thread to the writer thread.

use std::{
    io, mem,
    path::{Path, PathBuf},
    sync::{
        Condvar, Mutex, MutexGuard, OnceLock, PoisonError,
        mpsc::{self, Sender},
    },
    time::{Duration, Instant},
};

use super::message::Message;
use crate::{
    files::error::FileError,
    sim::tree::{Tape, TapeWriter},
};

/// Waking the writer costs as much as many steps, so it is woken early only for this much.
const BYTES_TO_WAKE: usize = 1 << 20;
/// At this much, the game's thread waits.
const MAX_BYTES_WAITING: usize = 16 << 20;

pub struct Queue {
    pub path: PathBuf,
    waiting: Mutex<Batch>,
    changed: Condvar,
    error: OnceLock<FileError>,
}

#[derive(Default)]
pub struct Batch {
    pub messages: Vec<Message>,
    pub tape: Tape,
    /// Each is answered once the messages are in the file.
    pub saves: Vec<Sender<Result<(), FileError>>>,
    pub is_closed: bool,
    bytes: usize,
}

impl Queue {
    pub fn new(path: &Path) -> Self {
        let (waiting, changed, error) = Default::default();
        Self { path: path.to_owned(), waiting, changed, error }
    }

    pub fn push(&self, message: Message) {
        self.push_with_tape(message, None);
    }

    /// Empties `tape`. After a failure, it does nothing.
    pub fn push_with_tape(&self, message: Message, tape: Option<&mut TapeWriter>) {
        if self.has_failed() {
            return;
        }
        let mut batch = self.waiting();
        let (before, tape_before) = (batch.bytes, batch.tape.bytes());
        if let Some(tape) = tape {
            tape.move_to(&mut batch.tape);
        }
        batch.bytes += message.bytes() + batch.tape.bytes() - tape_before;
        batch.messages.push(message);
        if before < BYTES_TO_WAKE && batch.bytes >= BYTES_TO_WAKE {
            self.changed.notify_all();
        }
        if batch.bytes >= MAX_BYTES_WAITING {
            let is_full = |batch: &mut Batch| batch.bytes >= MAX_BYTES_WAITING && !batch.is_closed;
            drop(self.changed.wait_while(batch, is_full));
        }
    }

    /// Waits until there is much to write or `deadline` comes. Then it swaps what is waiting with
    /// `empty`, so that the memory of both is used again.
    pub fn take(&self, empty: &mut Batch, deadline: Instant) {
        let timeout = deadline.saturating_duration_since(Instant::now());
        let waited = self.changed.wait_timeout_while(self.waiting(), timeout, |batch| {
            batch.bytes < BYTES_TO_WAKE && batch.saves.is_empty() && !batch.is_closed
        });
        let (mut batch, _) = waited.unwrap_or_else(PoisonError::into_inner);
        (empty.bytes, empty.is_closed) = (0, batch.is_closed);
        mem::swap(&mut *batch, empty);
        self.changed.notify_all();
    }

    /// Asks the writer to bring the file up to date, and waits at most `timeout` for it.
    pub fn save(&self, timeout: Duration) -> Result<(), FileError> {
        let (sender, answer) = mpsc::channel();
        let mut batch = self.waiting();
        if batch.is_closed {
            return Ok(());
        }
        batch.saves.push(sender);
        drop(batch);
        self.changed.notify_all();
        // Without an answer, the writer has ended and left its error here.
        answer.recv_timeout(timeout).unwrap_or(Ok(()))
    }

    /// Makes the writer end, and leaves nobody waiting for it.
    pub fn close(&self) {
        let mut batch = self.waiting();
        batch.is_closed = true;
        batch.saves.clear();
        self.changed.notify_all();
    }

    /// No more messages are taken. The writer still writes those before.
    pub fn fail(&self, error: &io::Error) {
        log::warn!("the capture to {:?} has ended: {error}", self.path);
        self.error.get_or_init(|| FileError::from_io(&self.path, error));
    }

    pub fn has_failed(&self) -> bool {
        self.error.get().is_some()
    }

    pub fn error(&self) -> Option<FileError> {
        self.error.get().cloned()
    }

    fn waiting(&self) -> MutexGuard<'_, Batch> {
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
