//! Reads a socket as fast as it fills, whatever the pace of the window.
//!
//! When a game closes a TCP socket with requests unread, its system drops all that it has not sent
//! yet. So nothing should be left waiting on the game's side.

use std::{
    collections::VecDeque,
    io::{self, Read},
    sync::{Condvar, Mutex, MutexGuard, PoisonError},
    thread,
};

use super::connection::READ_BUFFER_BYTES;

/// At this much, reading stops until the window has caught up.
const MAX_BYTES_WAITING: usize = 64 << 20;

#[derive(Default)]
pub struct ReadAhead {
    waiting: Mutex<Waiting>,
    changed: Condvar,
}

#[derive(Default)]
struct Waiting {
    bytes: VecDeque<u8>,
    /// Set once the source has ended, or nobody wants more of it.
    end: Option<io::Result<()>>,
}

impl ReadAhead {
    /// Gives `consume` all that `source` has. It returns once the source has ended as well.
    pub fn run(source: impl Read + Send, consume: impl FnOnce(&Self)) -> io::Result<()> {
        let ahead = Self::default();
        thread::scope(|scope| {
            let filler = thread::Builder::new().name("link reader".into());
            filler.spawn_scoped(scope, || ahead.fill(source))?;
            consume(&ahead);
            ahead.end(Ok(()));
            Ok(())
        })
    }

    fn fill(&self, mut source: impl Read) {
        let mut piece = vec![0; READ_BUFFER_BYTES];
        loop {
            let length = match source.read(&mut piece) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Ok(length @ 1..) => length,
                ended => return self.end(ended.map(drop)),
            };
            let mut waiting = self.wait_while(|it| it.bytes.len() >= MAX_BYTES_WAITING);
            if waiting.end.is_some() {
                return;
            }
            waiting.bytes.extend(&piece[..length]);
            self.changed.notify_all();
        }
    }

    fn end(&self, result: io::Result<()>) {
        self.wait_while(|_| false).end = Some(result);
        self.changed.notify_all();
    }

    /// An end stops any wait.
    fn wait_while(&self, must_wait: impl Fn(&Waiting) -> bool) -> MutexGuard<'_, Waiting> {
        let waiting = self.waiting.lock().unwrap_or_else(PoisonError::into_inner);
        let waited = self.changed.wait_while(waiting, |it| it.end.is_none() && must_wait(it));
        waited.unwrap_or_else(PoisonError::into_inner)
    }
}

impl Read for &ReadAhead {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut waiting = self.wait_while(|it| it.bytes.is_empty());
        self.changed.notify_all();
        match waiting.bytes.read(buffer)? {
            0 => waiting.end.replace(Ok(())).unwrap_or(Ok(())).map(|()| 0),
            length => Ok(length),
        }
    }
}
