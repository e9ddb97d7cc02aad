//! Encodes and writes what a recorder has recorded, on the background thread.

use std::{
    fs::File,
    io::{self, BufReader, BufWriter, Read, Seek, SeekFrom},
    mem,
    sync::Arc,
    time::Duration,
};

use tickscope_engine::sim::Game;
use tickscope_format::{
    chunks::{Chunk, ChunkReader, ChunkWriter},
    files::atomic,
    game::GameChannels,
};

use super::{
    chunk::{KeptStates, PendingChunk},
    pending::PendingChunks,
    run_sender::RunSender,
};
use crate::{
    background::{Flush, Queue, Writer},
    link::protocol::Note,
};

pub struct RecordingWriter<G> {
    file: ChunkWriter<BufWriter<File>>,
    channels: Arc<GameChannels<G>>,
    kept: KeptStates,
    link: Option<RunSender>,
    taken: Vec<PendingChunk<G>>,
    notes: Vec<Note>,
    /// A link gets each few steps at once. The file gets them together, which makes it smaller.
    unwritten: Option<PendingChunk<G>>,
}

impl<G: Game> RecordingWriter<G> {
    /// `file` must be empty, and open for reading too.
    pub fn new(
        file: File,
        first: &[Chunk],
        channels: Arc<GameChannels<G>>,
        kept: KeptStates,
    ) -> io::Result<Self> {
        let mut file = ChunkWriter::new(BufWriter::new(file))?;
        first.iter().try_for_each(|chunk| file.write(chunk))?;
        file.flush()?;
        let (link, taken, notes, unwritten) = Default::default();
        Ok(Self { file, channels, kept, link, taken, notes, unwritten })
    }

    fn write_unwritten(&mut self) -> io::Result<()> {
        let Some(pending) = self.unwritten.take() else { return Ok(()) };
        pending.encode(&self.channels, self.kept)?.iter().try_for_each(|it| self.file.write(it))
    }

    /// A window that has just linked first gets all that the file has.
    fn send_file(&mut self) -> io::Result<()> {
        self.write_unwritten()?;
        let length = self.file.position.offset();
        let mut file = self.file.flush()?.get_ref();
        file.rewind()?;
        let mut reader =
            ChunkReader::new(BufReader::new(file.take(length))).map_err(io::Error::other)?;
        let chunks = std::iter::from_fn(|| {
            (reader.position.offset() < length).then(|| reader.read().map_err(io::Error::other))
        });
        if let Some(link) = &mut self.link {
            link.send_start(chunks);
        }
        file.seek(SeekFrom::Start(length)).map(drop)
    }
}

impl<G: Game> Writer for RecordingWriter<G> {
    type Backlog = PendingChunks<G>;
    const FLUSH_INTERVAL: Duration = Duration::from_millis(500);

    fn poll_interval(&self) -> Option<Duration> {
        self.link.as_ref().map(RunSender::poll_interval)
    }

    fn take(&mut self, pending: &mut PendingChunks<G>, flush: Flush) {
        self.link = pending.new_link.take().or(self.link.take());
        let is_sending = self.link.as_ref().is_some_and(RunSender::is_sending);
        let takes_all = is_sending || flush > Flush::Full;
        self.taken = if takes_all { pending.take_all() } else { pending.take_full() };
        self.notes = mem::take(&mut pending.notes);
        pending.set_sending(is_sending);
    }

    fn write(&mut self, _: &Queue<PendingChunks<G>>, flush: Flush) -> io::Result<()> {
        if self.link.as_mut().is_some_and(RunSender::begin_round) {
            self.send_file()?;
        }
        for mut chunk in mem::take(&mut self.taken) {
            chunk.store_rows();
            self.link.iter_mut().for_each(|link| link.send(&chunk, &self.channels));
            match &mut self.unwritten {
                Some(start) if chunk.is_rest => start.append(chunk),
                _ => {
                    self.write_unwritten()?;
                    self.unwritten = Some(chunk);
                }
            }
        }
        self.link.iter_mut().for_each(|link| link.send_notes(mem::take(&mut self.notes)));
        if flush > Flush::Full || !self.link.as_ref().is_some_and(RunSender::is_sending) {
            self.write_unwritten()?;
        }
        self.file.flush().map(drop)
    }

    fn finish(mut self) -> io::Result<()> {
        self.file.finish(0, Vec::new())?;
        atomic::sync(self.file.flush()?.get_ref())
    }
}
