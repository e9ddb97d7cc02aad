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
        atomic::{self, check_replaceable},
        error::FileError,
        recording::{ChunkWriter, captured::CaptureEncoder},
    },
    history::job::WORKER_STACK_BYTES,
    link::{game::StepSender, protocol::Note},
    sim::{panics, tree::TapeReader},
};

/// A killed game loses at most a second. Flushing more often would make blocks smaller, and so
/// the file larger.
const FLUSH_INTERVAL: Duration = Duration::from_millis(800);
/// The file cannot be opened until it has a step.
const FIRST_FLUSH: Duration = Duration::from_millis(100);

/// Where the steps are kept, beside any link.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Storage {
    File,
    /// Only this much, and in memory.
    Recent(Duration),
    None,
}

enum Destination {
    File(Box<ChunkWriter<BufWriter<File>>>),
    Memory(RecentChunks),
    None,
}

struct Writer {
    queue: Arc<Queue>,
    encoder: CaptureEncoder,
    destination: Destination,
    link: Option<Box<StepSender>>,
    tape: TapeReader,
    /// Taken from the queue, and not yet encoded.
    messages: Vec<Message>,
    /// Set once the run has reached a limit.
    is_full: bool,
}

pub fn spawn(
    queue: &Arc<Queue>,
    name: &str,
    steps_per_second: u32,
    storage: Storage,
) -> io::Result<JoinHandle<()>> {
    let started = Writer::new(queue, name, steps_per_second, storage).and_then(|writer| {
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
        storage: Storage,
    ) -> io::Result<Self> {
        // Validate first, so that an error leaves the existing file intact.
        let mut encoder = CaptureEncoder::new(name, steps_per_second).map_err(io::Error::other)?;
        if storage != Storage::None {
            check_replaceable(&queue.path)?;
        }
        let destination = match storage {
            Storage::None => Destination::None,
            Storage::Recent(length) => {
                Destination::Memory(RecentChunks::new(&mut encoder, length, steps_per_second))
            }
            Storage::File => {
                let file = BufWriter::new(atomic::create(&queue.path)?);
                Destination::File(Box::new(ChunkWriter::new(file)?))
            }
        };
        let (queue, tape, messages) = (queue.clone(), TapeReader::default(), Vec::new());
        Ok(Self { queue, encoder, destination, link: None, tape, messages, is_full: false })
    }

    fn run(mut self) -> io::Result<()> {
        let (mut batch, mut due) = (Batch::default(), Instant::now() + FIRST_FLUSH);
        while !batch.is_closed {
            let next_poll = self.link.as_ref().map(|link| Instant::now() + link.poll_interval());
            self.queue.take(&mut batch, next_poll.map_or(due, |poll| poll.min(due)));
            self.link.iter_mut().for_each(|link| link.begin_round());
            let is_due = Instant::now() >= due;
            if is_due {
                due = Instant::now() + FLUSH_INTERVAL;
            }
            self.tape.load(&mut batch.tape);
            self.messages.append(&mut batch.messages);
            let written = self.write(is_due, !batch.saves.is_empty() || batch.is_closed);
            self.link.iter_mut().for_each(|link| link.end_round());
            // Whoever waits for a save must find the error when the wait ends.
            written.inspect_err(|error| self.queue.fail(error))?;
            batch.saves.drain(..).for_each(|answer| _ = answer.send(self.save()));
        }
        match &mut self.destination {
            Destination::File(chunks) => {
                chunks.finish(0, Vec::new())?;
                atomic::sync(chunks.flush()?.get_ref())
            }
            Destination::Memory(_) | Destination::None => Ok(()),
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
            Destination::Memory(_) | Destination::None => Ok(()),
        }
    }

    fn encode(&mut self, message: Message) {
        let starts_frame = matches!(message, Message::Frame { .. }) || !self.encoder.is_in_frame();
        if let (Destination::Memory(recent), true) = (&mut self.destination, starts_frame) {
            recent.drop_old(&mut self.encoder);
        }
        let mut encoder =
            (!matches!(self.destination, Destination::None)).then_some(&mut self.encoder);
        let link = self.link.as_mut();
        let encoded = match message {
            _ if self.is_full => Ok(()),
            Message::Frame { dt_ns } => {
                link.into_iter().for_each(|link| link.begin_frame(dt_ns));
                encoder.map_or(Ok(()), |encoder| encoder.begin_frame(dt_ns))
            }
            Message::Alpha(alpha) => {
                link.into_iter().for_each(|link| link.set_alpha(alpha));
                return encoder.iter_mut().for_each(|encoder| encoder.set_alpha(alpha));
            }
            Message::Step { number, extras } => {
                let extras = extras.map(|extras| *extras).unwrap_or_default();
                let step = extras.into_step(number, &mut self.tape);
                match (link.zip(number), encoder) {
                    (Some((link, number)), None) => return link.add_step(number, || step),
                    (link, encoder) => {
                        link.into_iter()
                            .for_each(|(link, number)| link.add_step(number, || step.clone()));
                        encoder.map_or(Ok(()), |encoder| encoder.add_step(step))
                    }
                }
            }
            Message::Link(link) => return self.link.insert(link).begin_round(),
            Message::LinkNote(note) => return link.map_or((), |link| link.add_note(*note)),
            Message::Confirmed(step) => {
                return link.map_or((), |link| link.add_note(Note::Confirmed(step)));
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
            Destination::None => {}
        }
        Ok(())
    }

    fn save(&self) -> Result<(), FileError> {
        match &self.destination {
            Destination::File(_) | Destination::None => Ok(()),
            Destination::Memory(recent) => recent.save(&self.queue.path),
        }
    }
}
