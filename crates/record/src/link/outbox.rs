//! Holds messages for a thread that writes them, so that no sender ever waits for a socket.

use std::{
    collections::VecDeque,
    io::{self, Write},
    sync::{Condvar, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use super::protocol::PING_INTERVAL;

#[derive(Default)]
pub struct Outbox {
    waiting: Mutex<Waiting>,
    changed: Condvar,
}

#[derive(Default)]
struct Waiting {
    messages: VecDeque<Vec<u8>>,
    /// It includes the message that is being written.
    bytes: usize,
    is_last_replaceable: bool,
    is_closed: bool,
    /// Nothing is written until the first ping is due.
    is_held: bool,
}

impl Outbox {
    /// Holds back what is waiting, at most until the first ping is due, or lets it go.
    pub fn hold(&self, is_held: bool) {
        self.waiting().is_held = is_held;
        self.changed.notify_all();
    }

    pub fn bytes(&self) -> usize {
        self.waiting().bytes
    }

    /// A replaceable message takes the place of another that is the last one waiting.
    pub fn push(&self, message: Vec<u8>, is_replaceable: bool) {
        let mut waiting = self.waiting();
        if waiting.is_closed {
            return;
        }
        if std::mem::replace(&mut waiting.is_last_replaceable, is_replaceable) && is_replaceable {
            waiting.bytes -= waiting.messages.pop_back().map_or(0, |old| old.len());
        }
        waiting.bytes += message.len();
        waiting.messages.push_back(message);
        self.changed.notify_all();
    }

    /// What is waiting is still written.
    pub fn close(&self) {
        self.waiting().is_closed = true;
        self.changed.notify_all();
    }

    /// Writes until it is closed and empty. `ping` is written whenever nothing else has been for a while.
    pub fn write_to(&self, mut sink: impl Write, ping: Option<&[u8]>) -> io::Result<()> {
        let timeout = ping.map_or(Duration::MAX, |_| PING_INTERVAL);
        loop {
            let is_idle =
                |it: &mut Waiting| (it.messages.is_empty() || it.is_held) && !it.is_closed;
            let waited = self.changed.wait_timeout_while(self.waiting(), timeout, is_idle);
            let (mut waiting, _) = waited.unwrap_or_else(PoisonError::into_inner);
            let (message, is_closed) = (waiting.messages.pop_front(), waiting.is_closed);
            waiting.is_held = false;
            drop(waiting);
            match message {
                Some(message) => {
                    sink.write_all(&message)?;
                    self.waiting().bytes -= message.len();
                }
                None if is_closed => return Ok(()),
                None => sink.write_all(ping.unwrap_or_default())?,
            }
        }
    }

    fn waiting(&self) -> MutexGuard<'_, Waiting> {
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
