//! The recorder's thread. It keeps only the chunk that it is filling.

use std::{
    fs::File,
    io::{self, BufWriter},
    path::Path,
    sync::{
        Arc, OnceLock,
        mpsc::{self, Receiver, RecvTimeoutError, SyncSender},
    },
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use super::{
    chunks::ChunkWriter,
    format::{Chunk, Stretch},
    write::{ENTRIES_PER_CHUNK, STEPS_PER_CHUNK},
};
use crate::{
    files::error::{FileError, require_file},
    history::{branch::Limit, evidence::Evidence, log::Entry},
    sim::{
        Game,
        host::{Host, State, event_names},
    },
};

const FLUSH_INTERVAL: Duration = Duration::from_millis(500);
const QUEUE_LEN: usize = 512;

/// What one step left.
pub struct Stepped<G: Game> {
    pub state: G,
    pub events: Vec<G::Event>,
}

pub enum Note<G: Game> {
    Entry(Entry, Vec<Stepped<G>>),
    Config(G::Config),
}

pub struct Scribe<G: Game> {
    /// Until it is finished.
    running: Option<(SyncSender<Note<G>>, JoinHandle<()>)>,
    error: Arc<OnceLock<FileError>>,
}

impl<G: Game> Scribe<G> {
    /// Step 0 is in the file when this returns.
    pub fn begin(path: &Path, game: &G, config: &G::Config, seed: u64) -> Result<Self, FileError> {
        let from_io = |error| FileError::from_io(path, &error);
        let book = Book::begin(path, game, config, seed).map_err(from_io)?;

        let (queue, notes) = mpsc::sync_channel(QUEUE_LEN);
        let error: Arc<OnceLock<FileError>> = Arc::default();
        let (path_kept, failure) = (path.to_owned(), error.clone());
        let thread = thread::Builder::new().name("recorder".into()).spawn(move || {
            if let Err(error) = book.fill(&notes) {
                failure.get_or_init(|| FileError::from_io(&path_kept, &error));
            }
        });
        Ok(Self { running: Some((queue, thread.map_err(from_io)?)), error })
    }

    pub fn send(&self, note: Note<G>) {
        if let Some((queue, _)) = self.running.as_ref().filter(|_| self.is_writing()) {
            // This fails only once the thread has said why it stopped.
            let _ = queue.send(note);
        }
    }

    pub fn is_writing(&self) -> bool {
        self.error.get().is_none()
    }

    pub fn error(&self) -> Option<FileError> {
        self.error.get().cloned()
    }

    pub fn finish(&mut self) {
        let Some((queue, thread)) = self.running.take() else { return };
        drop(queue);
        if let (Err(panic), false) = (thread.join(), thread::panicking()) {
            std::panic::resume_unwind(panic);
        }
    }
}

impl<G: Game> Drop for Scribe<G> {
    fn drop(&mut self) {
        self.finish();
    }
}

/// The open file, and what is not in it yet.
struct Book<G> {
    host: Host,
    erase: Box<dyn Fn(G) -> State + Send>,
    chunks: ChunkWriter<BufWriter<File>>,
    entries: Vec<Entry>,
    evidence: Evidence,
    /// Of the whole run.
    steps_noted: u64,
    entries_noted: u64,
}

impl<G: Game> Book<G> {
    fn begin(path: &Path, game: &G, config: &G::Config, seed: u64) -> io::Result<Self> {
        // All that can be refused is, before an older recording is lost.
        let (host, erase) = (Host::of::<G>(), Box::new(State::eraser::<G>()));
        let config = config_text::<G>(&host, config)?;
        let mut evidence = Evidence::new(host.info.channels.len());
        evidence.observe(&erase(game.clone()), Vec::new()).map_err(io::Error::other)?;
        path.metadata().map_or(Ok(()), |old| require_file(&old))?;

        let mut chunks = ChunkWriter::new(BufWriter::new(File::create(path)?))?;
        chunks.write(&Chunk::Run { seed, game: (*host.info).clone() })?;
        chunks.write(&Chunk::Streamed)?;
        chunks.write(&Chunk::Root { name: "Original".into(), config })?;
        let entries = Vec::new();
        let mut book =
            Self { host, erase, chunks, entries, evidence, steps_noted: 0, entries_noted: 0 };
        book.flush()?;
        Ok(book)
    }

    fn fill(mut self, notes: &Receiver<Note<G>>) -> io::Result<()> {
        let mut due = Instant::now() + FLUSH_INTERVAL;
        let outcome = loop {
            match notes.recv_timeout(due.saturating_duration_since(Instant::now())) {
                Ok(note) => match self.take(note) {
                    Ok(()) => {}
                    refusal => break refusal,
                },
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break Ok(()),
            }
            let is_full =
                self.entries.len() >= ENTRIES_PER_CHUNK || self.evidence.len() >= STEPS_PER_CHUNK;
            if is_full || Instant::now() >= due {
                self.flush()?;
                due = Instant::now() + FLUSH_INTERVAL;
            }
        };
        self.flush()?;
        self.chunks.write(&Chunk::End { current: 0, bookmarks: Vec::new() })?;
        self.chunks.flush()?.get_ref().sync_all()?;
        outcome
    }

    /// Takes all of a note or none of it.
    fn take(&mut self, note: Note<G>) -> io::Result<()> {
        let (entry, steps) = match note {
            Note::Entry(entry, steps) => (entry, steps),
            Note::Config(config) => (Entry::Config(config_text::<G>(&self.host, &config)?), vec![]),
        };
        self.steps_noted += steps.len() as u64;
        self.entries_noted += 1;
        Limit::check(self.steps_noted, self.entries_noted, self.evidence.channels())
            .map_err(io::Error::other)?;

        let before = self.evidence.len();
        let observed = steps.into_iter().try_for_each(|Stepped { state, events }| {
            self.evidence.observe(&(self.erase)(state), event_names(&events)?)
        });
        observed.inspect_err(|_| self.evidence.truncate(before)).map_err(io::Error::other)?;
        self.entries.push(entry);
        Ok(())
    }

    fn flush(&mut self) -> io::Result<()> {
        if self.entries.is_empty() && self.evidence.len() == 0 {
            return Ok(());
        }
        let stretch =
            Stretch::of_parts(self.entries.iter(), &self.evidence, 0..self.evidence.len());
        self.chunks.write(&Chunk::Play(stretch))?;
        self.entries.clear();
        self.evidence = self.evidence.sequel();
        self.chunks.flush().map(drop)
    }
}

/// As RON that the debugger is sure to read back.
fn config_text<G: Game>(host: &Host, config: &G::Config) -> io::Result<Arc<str>> {
    let refused = |cause: &dyn std::fmt::Display| io::Error::other(format!("its config: {cause}"));
    let text = ron::ser::to_string_pretty(config, ron::ser::PrettyConfig::new());
    let text = text.map_err(|error| refused(&error))?;
    Ok(host.parse_config(&text).map_err(|error| refused(&error))?.text)
}
