//! The recorder's two threads. The game's fills a notebook, and the other empties it into the file.

use std::{
    fs::File,
    io::{self, BufWriter},
    path::{Path, PathBuf},
    sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock, PoisonError},
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use super::{
    chunks::ChunkWriter,
    format::Chunk,
    notebook::{PendingChunk, PendingChunks},
};
use crate::{
    files::error::{FileError, require_file},
    history::log::Entry,
    sim::{
        Game,
        host::{Fault, GameChannels, Host, event_names},
    },
};

const FLUSH_INTERVAL: Duration = Duration::from_millis(500);
/// Waking a thread costs as much as dozens of steps, so it is woken early only for this many pages.
const PAGES_TO_WAKE: usize = 16;
/// The writer holds as many again.
const MAX_PAGES_WAITING: usize = 32;

/// The game's side.
pub struct BackgroundWriter<G: Game> {
    shared: Arc<Shared<G>>,
    host: Host,

    /// Until it is finished.
    writer: Option<JoinHandle<()>>,
}

struct Shared<G> {
    path: PathBuf,
    probes: GameChannels<G>,
    /// Never held while the game steps, so a game that hangs still gets its last frames written.
    desk: Mutex<WriterState<G>>,
    changed: Condvar,
    error: OnceLock<FileError>,
}

struct WriterState<G> {
    notebook: PendingChunks<G>,
    is_closed: bool,
}

impl<G: Game> BackgroundWriter<G> {
    /// Step 0 is in the file when this returns.
    pub fn begin(path: &Path, game: &G, config: &G::Config, seed: u64) -> io::Result<Self> {
        // All that can be refused is, before an older recording is lost.
        let (host, probes) = (Host::of::<G>(), GameChannels::declared());
        let config = config_text::<G>(&host, config)?;
        let mut notebook = PendingChunks::begin(game, &probes, host.info.channels.len())
            .map_err(io::Error::other)?;
        let first = chunks_of(notebook.take_all(), &probes)?;
        path.metadata().map_or(Ok(()), |old| require_file(&old))?;

        let mut chunks = ChunkWriter::new(BufWriter::new(File::create(path)?))?;
        chunks.write(&Chunk::Run { seed, game: (*host.info).clone() })?;
        chunks.write(&Chunk::Streamed)?;
        chunks.write(&Chunk::Root { name: "Original".into(), config })?;
        first.iter().try_for_each(|chunk| chunks.write(chunk))?;
        chunks.flush()?;

        let shared = Arc::new(Shared {
            path: path.to_owned(),
            probes,
            desk: Mutex::new(WriterState { notebook, is_closed: false }),
            changed: Condvar::new(),
            error: OnceLock::new(),
        });
        let theirs = shared.clone();
        let writer = thread::Builder::new().name("recorder".into()).spawn(move || {
            theirs.write_until_closed(chunks).unwrap_or_else(|error| theirs.fail(&error));
        })?;
        Ok(Self { shared, host, writer: Some(writer) })
    }

    /// Takes down what a step left, and the entry that ran it if this was its last step.
    pub fn note_step(&mut self, game: &G, events: &[G::Event], ended: Option<Entry>) {
        self.attempt(ended, |notebook, probes| {
            notebook.note_step(game, probes, event_names(events)?)
        });
    }

    pub fn note(&mut self, entry: Entry) {
        self.attempt(Some(entry), |_, _| Ok(()));
    }

    pub fn note_config(&mut self, config: &G::Config) {
        match config_text::<G>(&self.host, config) {
            Ok(text) => self.note(Entry::Config(text)),
            Err(error) => self.shared.fail(&error),
        }
    }

    pub fn error(&self) -> Option<FileError> {
        self.shared.error.get().cloned()
    }

    pub fn finish(&mut self) {
        let Some(writer) = self.writer.take() else { return };
        self.shared.close();
        if let (Err(panic), false) = (writer.join(), thread::panicking()) {
            std::panic::resume_unwind(panic);
        }
    }

    /// After the first failure, nothing more is noted.
    fn attempt(
        &mut self,
        entry: Option<Entry>,
        before: impl FnOnce(&mut PendingChunks<G>, &GameChannels<G>) -> Result<(), Fault>,
    ) {
        let shared = &*self.shared;
        if shared.error.get().is_some() {
            return;
        }
        let mut desk = shared.desk();
        let noted = before(&mut desk.notebook, &shared.probes).map_err(io::Error::other);
        let filled = noted.and_then(|()| match entry {
            Some(entry) => desk.notebook.note(entry).map_err(io::Error::other),
            None => Ok(false),
        });
        match filled {
            Ok(true) if desk.notebook.full_pages() >= PAGES_TO_WAKE => {
                shared.changed.notify_all();
                drop(shared.changed.wait_while(desk, |desk| {
                    desk.notebook.full_pages() >= MAX_PAGES_WAITING && !desk.is_closed
                }));
            }
            Ok(_) => {}
            Err(error) => {
                drop(desk);
                shared.fail(&error);
            }
        }
    }
}

impl<G: Game> Drop for BackgroundWriter<G> {
    fn drop(&mut self) {
        self.finish();
    }
}

impl<G: Game> Shared<G> {
    fn desk(&self) -> MutexGuard<'_, WriterState<G>> {
        self.desk.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn close(&self) {
        self.desk().is_closed = true;
        self.changed.notify_all();
    }

    fn fail(&self, error: &io::Error) {
        self.error.get_or_init(|| FileError::from_io(&self.path, error));
        self.close();
    }

    fn write_until_closed(&self, mut chunks: ChunkWriter<BufWriter<File>>) -> io::Result<()> {
        let mut due = Instant::now() + FLUSH_INTERVAL;
        loop {
            let patience = due.saturating_duration_since(Instant::now());
            let waited = self.changed.wait_timeout_while(self.desk(), patience, |desk| {
                desk.notebook.full_pages() < PAGES_TO_WAKE && !desk.is_closed
            });
            let (mut desk, _) = waited.unwrap_or_else(PoisonError::into_inner);
            let is_closed = desk.is_closed;
            let pages = if is_closed || Instant::now() >= due {
                due = Instant::now() + FLUSH_INTERVAL;
                desk.notebook.take_all()
            } else {
                desk.notebook.take_full()
            };
            drop(desk);
            self.changed.notify_all();

            chunks_of(pages, &self.probes)?.iter().try_for_each(|chunk| chunks.write(chunk))?;
            chunks.flush()?;
            if is_closed {
                chunks.write(&Chunk::End { current: 0, bookmarks: Vec::new() })?;
                return chunks.flush()?.get_ref().sync_all();
            }
        }
    }
}

fn chunks_of<G: Game>(
    pages: Vec<PendingChunk<G>>,
    probes: &GameChannels<G>,
) -> io::Result<Vec<Chunk>> {
    let stretches = pages.into_iter().map(|page| page.into_stretches(probes));
    let stretches = stretches.collect::<Result<Vec<_>, _>>().map_err(io::Error::other)?;
    Ok(stretches.into_iter().flatten().map(Chunk::Play).collect())
}

/// As RON that the debugger is sure to read back.
fn config_text<G: Game>(host: &Host, config: &G::Config) -> io::Result<Arc<str>> {
    let refused = |cause: &dyn std::fmt::Display| io::Error::other(format!("its config: {cause}"));
    let text = ron::ser::to_string_pretty(config, ron::ser::PrettyConfig::new());
    let text = text.map_err(|error| refused(&error))?;
    Ok(host.parse_config(&text).map_err(|error| refused(&error))?.text)
}
