//! Sends a recorder's run to a window, on the background thread.
//!
//! The window gets the log and the results of every step, so it can replay them. It also gets the
//! states, in case it lacks the game, and only those are left out when it falls behind.

use std::{io, mem, sync::Arc, time::Duration};

use tickscope_engine::sim::Game;
use tickscope_format::{
    chunks::{Chunk, ChunkSize, ChunkWriter, play_chunks},
    entry::Entry,
    game::GameChannels,
    results::StepResults,
};

use super::chunk::{Continuation, PendingChunk};
use crate::link::{
    game::{Client, Sending},
    protocol::Note,
};

/// A long run is sent in messages of about this size.
const MESSAGE_BYTES: usize = 256 << 10;

pub struct RunSender {
    client: Arc<Client>,
    stream: Option<Stream>,
}

/// What one connection has been sent.
struct Stream {
    sending: Sending,
    chunks: ChunkWriter<Vec<u8>>,
    /// These go with the next chunks.
    notes: Vec<Note>,
    /// Entries that ran no step wait for one that does. So the window's branch does not grow while
    /// the game is paused, and what comes just before a load can be left out.
    waiting: Vec<Entry>,
    channels: usize,
    /// How many steps the window's branch has more than the file's, since a later state was loaded.
    steps_ahead: u64,
    left_out: u64,
}

impl RunSender {
    pub fn new(client: Arc<Client>) -> Self {
        Self { client, stream: None }
    }

    pub fn is_sending(&self) -> bool {
        self.client.is_sending()
    }

    pub fn poll_interval(&self) -> Duration {
        self.client.poll_interval()
    }

    /// Notices the end of a connection, or a new one. Returns whether that needs `send_start`.
    pub fn begin_round(&mut self) -> bool {
        let Some(sending) = self.client.sending() else {
            self.stream = None;
            return false;
        };
        if self.stream.as_ref().is_some_and(|stream| stream.sending == sending) {
            return false;
        }
        let chunks = ChunkWriter::new(Vec::new()).expect("a Vec takes any bytes");
        let (notes, waiting, channels, steps_ahead, left_out) = Default::default();
        self.stream =
            Some(Stream { sending, chunks, notes, waiting, channels, steps_ahead, left_out });
        true
    }

    /// `chunks` are the run so far.
    pub fn send_start(&mut self, chunks: impl Iterator<Item = io::Result<Chunk>>) {
        self.with_stream(|stream| {
            for chunk in chunks {
                let chunk = chunk?;
                if !(matches!(chunk, Chunk::States(_)) && stream.sending.is_full()) {
                    stream.chunks.write(&chunk)?;
                }
                if matches!(chunk, Chunk::Play(_) | Chunk::States(_))
                    && stream.chunks.sink.len() >= MESSAGE_BYTES
                {
                    stream.flush()?;
                }
            }
            stream.flush()
        });
    }

    pub fn send<G: Game>(&mut self, chunk: &PendingChunk<G>, channels: &GameChannels<G>) {
        self.with_stream(|stream| {
            stream.add_play(chunk)?;
            let states = if stream.sending.is_full() { 0 } else { chunk.states.len() };
            if states > 0 {
                chunk.encode_states(channels)?.iter().try_for_each(|it| stream.chunks.write(it))?;
            }
            if chunk.was_sending && states < chunk.execs.len() {
                stream.left_out += (chunk.execs.len() - states) as u64;
                stream.notes.push(Note::LeftOut(stream.left_out));
            }
            stream.flush()
        });
    }

    pub fn send_notes(&mut self, notes: Vec<Note>) {
        self.with_stream(|stream| {
            notes.into_iter().try_for_each(|note| stream.sending.send(&[note], &[]))
        });
    }

    /// A run that has reached a limit cannot be sent to any window, so an error ends the link.
    fn with_stream(&mut self, work: impl FnOnce(&mut Stream) -> io::Result<()>) {
        if let Some(Err(error)) = self.stream.as_mut().map(work) {
            Client::report_end(&error);
            self.stream = None;
            self.client.close();
        }
    }
}

impl Drop for RunSender {
    /// After a panic, the last frame holds the presses that repeat it.
    fn drop(&mut self) {
        self.with_stream(|stream| stream.write_waiting().and_then(|()| stream.flush()));
        self.client.close();
    }
}

impl Stream {
    fn add_play<G>(&mut self, chunk: &PendingChunk<G>) -> io::Result<()> {
        self.channels = chunk.results.channels();
        // The file went back with a rewind. The window goes on from the branch that it sent the state of.
        if let Some(Continuation { load, config, step_in_file }) = &chunk.continuation
            && self.sending.is_on(&load.connection)
        {
            self.waiting = vec![Entry::Config(config.clone()), Entry::PauseGame];
            self.notes = vec![Note::Continued { id: load.id, step: load.step }];
            self.steps_ahead = load.step - step_in_file;
        }
        let steps_ahead = self.steps_ahead;
        let mut entries = chunk.entries.iter().cloned().map(|entry| match entry {
            Entry::Rewind { to, kind } => Entry::Rewind { to: to + steps_ahead, kind },
            other => other,
        });
        if let Some(last) = chunk.entries.iter().rposition(|entry| entry.steps() > 0) {
            self.write_waiting()?;
            let mut play =
                play_chunks(entries.by_ref().take(last + 1), &chunk.results, chunk.execs.clone());
            play.try_for_each(|chunk| self.chunks.write(&chunk))?;
        }
        self.waiting.extend(entries);
        Ok(())
    }

    fn write_waiting(&mut self) -> io::Result<()> {
        let (mut entries, no_results) =
            (mem::take(&mut self.waiting).into_iter().peekable(), StepResults::new(self.channels));
        while entries.peek().is_some() {
            let mut size = ChunkSize::default();
            let part = std::iter::from_fn(|| {
                entries.next_if(|_| !size.is_full()).inspect(|it| size.add(it))
            });
            play_chunks(part, &no_results, 0..0).try_for_each(|chunk| self.chunks.write(&chunk))?;
        }
        Ok(())
    }

    fn flush(&mut self) -> io::Result<()> {
        if self.chunks.sink.is_empty() {
            return Ok(());
        }
        self.sending.send(&mem::take(&mut self.notes), &mem::take(&mut self.chunks.sink))
    }
}
