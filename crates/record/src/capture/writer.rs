//! Builds a capture's trees, compresses them and writes the file, on the background thread.

use std::{
    fs::File,
    io::{self, BufWriter},
    path::Path,
    time::Duration,
};

use tickscope_format::{
    chunks::ChunkWriter,
    files::{
        atomic::{self, check_replaceable},
        error::FileError,
    },
    tree::TapeReader,
};

use super::{
    flight::RecentChunks,
    message::{Batch, Message},
};
use crate::{
    background::{Flush, Queue, Writer},
    encoding::CaptureEncoder,
    link::{game::StepSender, protocol::Note},
};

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

pub struct CaptureWriter {
    /// It is swapped with the one that is filling, so that the memory of both is used again.
    batch: Batch,
    encoder: CaptureEncoder,
    destination: Destination,
    link: Option<Box<StepSender>>,
    tape: TapeReader,
    /// Taken from the queue, and not yet encoded.
    messages: Vec<Message>,
    /// Set once the run has reached a limit.
    is_full: bool,
}

impl Writer for CaptureWriter {
    type Backlog = Batch;
    const FLUSH_INTERVAL: Duration = Duration::from_millis(800);

    fn poll_interval(&self) -> Option<Duration> {
        self.link.as_ref().map(|link| link.poll_interval())
    }

    fn take(&mut self, backlog: &mut Batch, _: Flush) {
        self.batch.bytes = 0;
        std::mem::swap(backlog, &mut self.batch);
    }

    fn write(&mut self, queue: &Queue<Batch>, flush: Flush) -> io::Result<()> {
        self.link.iter_mut().for_each(|link| link.begin_round());
        self.tape.load(&mut self.batch.tape);
        self.messages.append(&mut self.batch.messages);
        let written = self.write_messages(queue, flush);
        self.link.iter_mut().for_each(|link| link.end_round());
        written
    }

    fn save(&self, path: &Path) -> Result<(), FileError> {
        match &self.destination {
            Destination::File(_) | Destination::None => Ok(()),
            Destination::Memory(recent) => recent.save(path),
        }
    }

    fn finish(mut self) -> io::Result<()> {
        let Destination::File(chunks) = &mut self.destination else { return Ok(()) };
        chunks.finish(0, Vec::new())?;
        atomic::sync(chunks.flush()?.get_ref())
    }
}

impl CaptureWriter {
    pub fn new(
        path: &Path,
        name: &str,
        steps_per_second: u32,
        storage: Storage,
    ) -> io::Result<Self> {
        // Validate first, so that an error leaves the existing file intact.
        let mut encoder = CaptureEncoder::new(name, steps_per_second).map_err(io::Error::other)?;
        let destination = match storage {
            Storage::None => Destination::None,
            Storage::Recent(length) => {
                check_replaceable(path)?;
                Destination::Memory(RecentChunks::new(&mut encoder, length, steps_per_second))
            }
            Storage::File => {
                let file = BufWriter::new(atomic::create(path)?);
                Destination::File(Box::new(ChunkWriter::new(file)?))
            }
        };
        let (batch, tape, messages) = Default::default();
        Ok(Self { batch, encoder, destination, link: None, tape, messages, is_full: false })
    }

    fn write_messages(&mut self, queue: &Queue<Batch>, flush: Flush) -> io::Result<()> {
        let (is_due, needs_all) = (flush == Flush::Due, flush == Flush::All);
        // A flush ends the open frame. The newest frame may still be running, so it waits once.
        let newest_frame = self.messages.iter().rposition(|it| matches!(it, Message::Frame { .. }));
        let end = newest_frame.filter(|&start| start > 0 && !needs_all);
        let later = self.messages.split_off(end.unwrap_or(self.messages.len()));
        for message in std::mem::replace(&mut self.messages, later) {
            self.encode(queue, message);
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

    fn encode(&mut self, queue: &Queue<Batch>, message: Message) {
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
                let mut step = extras.into_step(number, &mut self.tape);
                match (link.zip(number), encoder) {
                    (Some((link, number)), None) => return link.add_step(number, || step),
                    (link, encoder) => {
                        link.into_iter()
                            .for_each(|(link, number)| link.add_step(number, || step.clone()));
                        encoder.map_or(Ok(()), |encoder| encoder.add_step(&mut step))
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
            queue.fail(&io::Error::other(limit));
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
}
