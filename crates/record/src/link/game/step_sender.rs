//! Encodes steps for the window, on a capture's writer thread.
//!
//! It has an encoder of its own. The window wants each step at once and can do without some, while
//! a file wants every step, in large blocks.

use std::{
    io, mem,
    sync::Arc,
    time::{Duration, Instant},
};

use tickscope_format::chunks::ChunkWriter;

use super::{Client, Link, Sending};
use crate::{
    encoding::{CaptureEncoder, CapturedStep},
    link::protocol::{Note, invalid},
};

/// Steps are left out once a round has taken this long, so that the writer thread catches up.
const MAX_ROUND: Duration = Duration::from_millis(500);
const MAX_STEPS_PER_MESSAGE: usize = 128;
/// Sending ends the open frame, so a frame that may still be running gets this long to finish.
const FRAME_WAIT: Duration = Duration::from_millis(8);

pub struct StepSender {
    client: Arc<Client>,
    name: String,
    steps_per_second: u32,
    config: Option<String>,
    stream: Option<Stream>,
    round_start: Instant,
}

/// What one connection has been sent.
struct Stream {
    sending: Sending,
    encoder: CaptureEncoder,
    chunks: ChunkWriter<Vec<u8>>,
    /// At most one of each kind.
    notes: Vec<Note>,
    unsent_steps: usize,
    first_unsent: Instant,
    has_alpha: bool,
    /// The lowest step that was left out since the last one that was encoded.
    gap_start: Option<u64>,
    left_out: u64,
}

impl StepSender {
    pub fn new(client: Arc<Client>, link: Link, name: &str, steps_per_second: u32) -> Self {
        let (name, config, round_start) = (name.into(), link.config, Instant::now());
        Self { client, name, steps_per_second, config, stream: None, round_start }
    }

    /// How long the writer thread may wait before its next round.
    pub fn poll_interval(&self) -> Duration {
        self.client.poll_interval()
    }

    /// Notices a new connection, or the end of one.
    pub fn begin_round(&mut self) {
        self.round_start = Instant::now();
        let Some(sending) = self.client.sending() else { return self.stream = None };
        if self.stream.as_ref().is_none_or(|stream| stream.sending != sending) {
            self.stream = Stream::new(sending, &self.name, self.steps_per_second).ok();
            self.config.clone().into_iter().for_each(|text| self.add_note(Note::Config(text)));
        }
    }

    pub fn begin_frame(&mut self, dt_ns: u64) {
        self.with_stream(|stream| match stream.gap_start {
            Some(_) => Ok(()),
            None => {
                stream.has_alpha = false;
                stream.encoder.begin_frame(dt_ns).map_err(invalid)
            }
        });
    }

    pub fn set_alpha(&mut self, alpha: f32) {
        if let Some(stream) = self.stream.as_mut().filter(|stream| stream.gap_start.is_none()) {
            stream.has_alpha = true;
            stream.encoder.set_alpha(alpha);
        }
    }

    /// `step` is called only if the step will be sent.
    pub fn add_step(&mut self, number: u64, step: impl FnOnce() -> CapturedStep) {
        let round_start = self.round_start;
        self.with_stream(|stream| {
            if stream.sending.is_full() || round_start.elapsed() > MAX_ROUND {
                stream.gap_start = Some(stream.gap_start.map_or(number, |start| start.min(number)));
                stream.left_out += 1;
                return Ok(());
            }
            stream.add_step(CapturedStep { number: Some(number), ..step() })
        });
    }

    pub fn add_note(&mut self, note: Note) {
        if let Note::Config(text) = &note {
            self.config = Some(text.clone());
        }
        self.with_stream(|stream| {
            match note {
                // It answers an earlier connection.
                Note::Continued { .. } if stream.encoder.execs() == 0 => return Ok(()),
                Note::Continued { step, .. } => {
                    stream.send_steps()?;
                    stream.encoder.continue_after(step);
                    stream.gap_start = None;
                }
                Note::Config(_) => stream.send_steps()?,
                _ => {}
            }
            stream.keep(note);
            Ok(())
        });
    }

    pub fn end_round(&mut self) {
        self.with_stream(|stream| {
            let is_running = stream.encoder.is_in_frame() && !stream.has_alpha;
            match stream.unsent_steps {
                0 => stream.send_notes(),
                _ if is_running && stream.first_unsent.elapsed() < FRAME_WAIT => Ok(()),
                _ => stream.send_steps(),
            }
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

impl Drop for StepSender {
    fn drop(&mut self) {
        self.with_stream(Stream::send_steps);
        self.client.close();
    }
}

impl Stream {
    fn new(sending: Sending, name: &str, steps_per_second: u32) -> io::Result<Self> {
        Ok(Self {
            sending,
            encoder: CaptureEncoder::new(name, steps_per_second).map_err(invalid)?,
            chunks: ChunkWriter::new(Vec::new())?,
            notes: Vec::new(),
            unsent_steps: 0,
            first_unsent: Instant::now(),
            has_alpha: false,
            gap_start: None,
            left_out: 0,
        })
    }

    fn keep(&mut self, note: Note) {
        self.notes.retain(|old| mem::discriminant(old) != mem::discriminant(&note));
        self.notes.push(note);
    }

    fn add_step(&mut self, mut step: CapturedStep) -> io::Result<()> {
        if let Some(start) = self.gap_start.take() {
            // A rollback that was left out has still undone steps that the window has.
            self.encoder.undo_from(start);
            self.keep(Note::LeftOut(self.left_out));
        }
        self.encoder.add_step(&mut step).map_err(invalid)?;
        if self.unsent_steps == 0 {
            self.first_unsent = Instant::now();
        }
        self.unsent_steps += 1;
        if self.unsent_steps == MAX_STEPS_PER_MESSAGE { self.send_steps() } else { Ok(()) }
    }

    fn send_steps(&mut self) -> io::Result<()> {
        if mem::take(&mut self.unsent_steps) == 0 {
            return Ok(());
        }
        self.encoder.flush();
        self.encoder.take_chunks().iter().try_for_each(|chunk| self.chunks.write(chunk))?;
        let (notes, chunks) = (self.take_notes(true), mem::take(&mut self.chunks.sink));
        self.sending.send(&notes, &chunks)
    }

    fn send_notes(&mut self) -> io::Result<()> {
        if self.encoder.execs() == 0 || self.sending.is_full() {
            return Ok(());
        }
        let notes = self.take_notes(false);
        if notes.is_empty() { Ok(()) } else { self.sending.send(&notes, &[]) }
    }

    fn take_notes(&mut self, has_steps: bool) -> Vec<Note> {
        let is_in_gap = self.gap_start.is_some();
        let is_due = |note: &mut Note| match note {
            // Scrubbing loads many states, and only one that is played on from starts a branch.
            Note::Continued { .. } => has_steps,
            Note::Confirmed(_) => !is_in_gap,
            _ => true,
        };
        self.notes.extract_if(.., is_due).collect()
    }
}
