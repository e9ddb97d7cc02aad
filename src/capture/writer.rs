//! The thread that builds trees, compresses them and writes the file.

use std::{
    fs::File,
    io::{self, BufWriter},
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use super::{
    flight::RecentChunks,
    message::Message,
    queue::{Batch, Queue},
};
use crate::{
    files::{
        atomic::check_replaceable,
        error::FileError,
        recording::{ChunkWriter, captured::CaptureEncoder},
    },
    history::job::WORKER_STACK_BYTES,
    sim::{panics, tree::TapeReader},
};

/// A killed game loses at most a second. Flushing more often would make blocks smaller, and so
/// the file larger.
const FLUSH_INTERVAL: Duration = Duration::from_millis(800);
/// The file cannot be opened until it has a step.
const FIRST_FLUSH: Duration = Duration::from_millis(100);

enum Destination {
    File(Box<ChunkWriter<BufWriter<File>>>),
    Memory(RecentChunks),
}

struct Writer {
    queue: Arc<Queue>,
    encoder: CaptureEncoder,
    destination: Destination,
    tape: TapeReader,
    /// Taken from the queue, and not yet encoded.
    messages: Vec<Message>,
    /// Set once the run has reached a limit.
    is_full: bool,
}

/// With `keep`, only that much is kept, and in memory.
pub fn spawn(
    queue: &Arc<Queue>,
    name: &str,
    steps_per_second: u32,
    keep: Option<Duration>,
) -> io::Result<JoinHandle<()>> {
    let started = Writer::new(queue, name, steps_per_second, keep).and_then(|writer| {
        let (queue, thread) = (queue.clone(), thread::Builder::new().name("capture".into()));
        thread.stack_size(WORKER_STACK_BYTES).spawn(move || {
            let result = catch_unwind(AssertUnwindSafe(|| writer.run()))
                .unwrap_or_else(|panic| Err(io::Error::other(panics::describe(&*panic))));
            result.unwrap_or_else(|error| queue.fail(&error));
            queue.close();
        })
    });
    started.inspect_err(|_| queue.close())
}

impl Writer {
    fn new(
        queue: &Arc<Queue>,
        name: &str,
        steps_per_second: u32,
        keep: Option<Duration>,
    ) -> io::Result<Self> {
        // Validate first, so that an error leaves the existing file intact.
        let mut encoder = CaptureEncoder::new(name, steps_per_second).map_err(io::Error::other)?;
        check_replaceable(&queue.path)?;
        let destination = match keep {
            Some(length) => {
                Destination::Memory(RecentChunks::new(&mut encoder, length, steps_per_second))
            }
            None => {
                let file = BufWriter::new(File::create(&queue.path)?);
                Destination::File(Box::new(ChunkWriter::new(file)?))
            }
        };
        let (queue, tape, messages) = (queue.clone(), TapeReader::default(), Vec::new());
        Ok(Self { queue, encoder, destination, tape, messages, is_full: false })
    }

    fn run(mut self) -> io::Result<()> {
        let (mut batch, mut due) = (Batch::default(), Instant::now() + FIRST_FLUSH);
        while !batch.is_closed {
            self.queue.take(&mut batch, due);
            let is_due = Instant::now() >= due;
            if is_due {
                due = Instant::now() + FLUSH_INTERVAL;
            }
            self.tape.load(&mut batch.tape);
            self.messages.append(&mut batch.messages);
            let written = self.write(is_due, !batch.saves.is_empty() || batch.is_closed);
            // Whoever waits for a save must find the error when the wait ends.
            written.inspect_err(|error| self.queue.fail(error))?;
            batch.saves.drain(..).for_each(|answer| _ = answer.send(self.save()));
        }
        match &mut self.destination {
            Destination::File(chunks) => {
                chunks.finish(0, Vec::new())?;
                chunks.flush()?.get_ref().sync_all()
            }
            Destination::Memory(_) => Ok(()),
        }
    }

    fn write(&mut self, is_due: bool, needs_all: bool) -> io::Result<()> {
        // A flush ends the open frame. The newest frame may still be running, so it waits once.
        let newest_frame = self.messages.iter().rposition(|it| matches!(it, Message::Frame { .. }));
        let end = newest_frame.filter(|&start| start > 0 && !needs_all);
        let later = self.messages.split_off(end.unwrap_or(self.messages.len()));
        for message in std::mem::replace(&mut self.messages, later) {
            self.encode(message);
            self.pass_on_chunks()?;
        }
        if needs_all || (is_due && matches!(self.destination, Destination::File(_))) {
            self.encoder.flush();
            self.pass_on_chunks()?;
        }
        match &mut self.destination {
            Destination::File(chunks) => chunks.flush().map(drop),
            Destination::Memory(_) => Ok(()),
        }
    }

    fn encode(&mut self, message: Message) {
        let starts_frame = matches!(message, Message::Frame { .. }) || !self.encoder.is_in_frame();
        if let (Destination::Memory(recent), true) = (&mut self.destination, starts_frame) {
            recent.drop_old(&mut self.encoder);
        }
        let encoded = match message {
            _ if self.is_full => Ok(()),
            Message::Frame { dt_ns } => self.encoder.begin_frame(dt_ns),
            Message::Alpha(alpha) => return self.encoder.set_alpha(alpha),
            Message::Step { number, extras } => {
                let extras = extras.map(|extras| *extras).unwrap_or_default();
                self.encoder.add_step(extras.into_step(number, &mut self.tape))
            }
        };
        if let Err(limit) = encoded {
            self.is_full = true;
            self.queue.fail(&io::Error::other(limit));
        }
    }

    fn pass_on_chunks(&mut self) -> io::Result<()> {
        let chunks = self.encoder.take_chunks();
        match &mut self.destination {
            Destination::File(file) => chunks.iter().try_for_each(|chunk| file.write(chunk))?,
            Destination::Memory(recent) => recent.extend(chunks),
        }
        Ok(())
    }

    fn save(&self) -> Result<(), FileError> {
        match &self.destination {
            Destination::File(_) => Ok(()),
            Destination::Memory(recent) => recent.save(&self.queue.path),
        }
    }
}
