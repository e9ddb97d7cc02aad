//! Writes a recording from a second thread, so that the game's thread never waits for the disk.

use std::{
    fs::File,
    io::{self, BufWriter},
    path::{Path, PathBuf},
    sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock, PoisonError},
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use super::pending::{KeptStates, PendingChunk, PendingChunks};
use crate::{
    files::{
        atomic,
        error::FileError,
        recording::{
            v2::{Chunk, ChunkWriter},
            write::header_chunks,
        },
    },
    history::{
        limits::Limit,
        log::{Entry, StateChange},
    },
    sim::{
        Game,
        host::{Fault, GameChannels, Host, ReadableState, copy_of, event_names},
    },
};

/// Building the tree of a deeply nested state takes several MiB of stack in a debug build.
const STACK_BYTES: usize = 16 << 20;
const FLUSH_INTERVAL: Duration = Duration::from_millis(500);

/// The handle that the game's thread uses.
pub struct BackgroundWriter<G: Game> {
    shared: Arc<Shared<G>>,
    host: Host,
    /// `None` after `finish`.
    writer: Option<JoinHandle<()>>,
    /// A copy of the state after the last frame, since `finish` is not given the game.
    last_state: Option<G>,
}

struct Shared<G> {
    path: PathBuf,
    channels: GameChannels<G>,
    /// The writer is woken early for this many chunks. At twice as many, the game's thread waits.
    chunks_to_wake: usize,
    /// This is not locked while the game steps, so the last frames of a game that hangs are written.
    state: Mutex<WriterState<G>>,
    changed: Condvar,
    error: OnceLock<FileError>,
}

struct WriterState<G> {
    pending: PendingChunks<G>,
    is_closed: bool,
}

impl<G: Game> BackgroundWriter<G> {
    /// Step 0 is in the file when this returns.
    pub fn begin(
        path: &Path,
        game: &G,
        config: &G::Config,
        seed: u64,
        kept: KeptStates,
    ) -> io::Result<Self> {
        // Validate first, so that an error leaves the existing file intact.
        let (host, channels) = (Host::of::<G>(), GameChannels::declared());
        let config = config_text::<G>(&host, config)?;
        let mut pending = PendingChunks::begin(game, &channels, host.info.channels.len(), kept)
            .map_err(io::Error::other)?;
        let load = load_entry(&host, &channels.on(game), &config, seed);
        if let Some(load) = load.map_err(io::Error::other)? {
            pending.add_entry(load).map_err(io::Error::other)?;
        }
        let first = encode(pending.take_all(), &channels)?;

        let mut chunks = ChunkWriter::new(BufWriter::new(atomic::create(path)?))?;
        header_chunks(seed, &host.info).iter().try_for_each(|chunk| chunks.write(chunk))?;
        chunks.write(&Chunk::Streamed)?;
        chunks.write(&Chunk::Root { name: "Original".into(), config })?;
        first.iter().try_for_each(|chunk| chunks.write(chunk))?;
        chunks.flush()?;

        let shared = Arc::new(Shared {
            path: path.to_owned(),
            channels,
            // Waking the writer costs as much as dozens of steps, but copies of states take memory.
            chunks_to_wake: if kept == KeptStates::All { 1 } else { 16 },
            state: Mutex::new(WriterState { pending, is_closed: false }),
            changed: Condvar::new(),
            error: OnceLock::new(),
        });
        let thread_shared = shared.clone();
        let writer = thread::Builder::new().name("recorder".into()).stack_size(STACK_BYTES).spawn(
            move || {
                thread_shared
                    .write_until_closed(chunks)
                    .unwrap_or_else(|error| thread_shared.fail(&error));
            },
        )?;
        Ok(Self { shared, host, writer: Some(writer), last_state: None })
    }

    /// Adds a step's results. `ended` is the entry that ran it, if this was that entry's last step.
    #[inline]
    pub fn add_step(&mut self, game: &G, events: &[G::Event], ended: Option<Entry>) {
        // Dropping the old copy first lets the new one use its memory.
        self.last_state = None;
        if ended.is_some() && self.shared.error.get().is_none() {
            self.last_state = copy_of(game).ok();
        }
        self.add(ended, |pending, channels| pending.add_step(game, channels, event_names(events)?));
    }

    pub fn add_entry(&mut self, entry: Entry) {
        self.add(Some(entry), |_, _| Ok(()));
    }

    /// Stops the recording before a frame that has too many steps to be written.
    #[inline]
    pub fn check_frame(&self, steps: u32) {
        if let Err(limit) = Limit::check_frame(steps.into(), self.host.info.channels.len(), 0) {
            self.shared.fail(&io::Error::other(limit));
        }
    }

    pub fn add_config(&mut self, config: &G::Config) {
        match config_text::<G>(&self.host, config) {
            Ok(text) => self.add_entry(Entry::Config(text)),
            Err(error) => self.shared.fail(&error),
        }
    }

    /// Records that the state was replaced by `game`.
    pub fn add_load(&mut self, game: &G) {
        let tree = self.shared.channels.on(game).tree();
        match tree.map(|tree| StateChange::Load(tree.to_bytes().into())) {
            Ok(load) => self.add_entry(Entry::State(Arc::new(load))),
            Err(fault) => self.shared.fail(&io::Error::other(fault)),
        }
    }

    pub fn error(&self) -> Option<FileError> {
        self.shared.error.get().cloned()
    }

    pub fn finish(&mut self) {
        let Some(writer) = self.writer.take() else { return };
        if let Some(game) = self.last_state.take().filter(|_| self.error().is_none()) {
            self.shared.state().pending.add_last_state(game);
        }
        self.shared.close();
        if let (Err(panic), false) = (writer.join(), thread::panicking()) {
            std::panic::resume_unwind(panic);
        }
    }

    /// Runs `before`, then adds `entry`. After the first failure, it does nothing.
    #[inline]
    fn add(
        &mut self,
        entry: Option<Entry>,
        before: impl FnOnce(&mut PendingChunks<G>, &GameChannels<G>) -> Result<(), Fault>,
    ) {
        let shared = &*self.shared;
        if shared.error.get().is_some() {
            return;
        }
        let mut state = shared.state();
        let added = before(&mut state.pending, &shared.channels).map_err(io::Error::other);
        let filled = added.and_then(|()| match entry {
            Some(entry) => state.pending.add_entry(entry).map_err(io::Error::other),
            None => Ok(false),
        });
        match filled {
            Ok(true) if state.pending.full_chunks() >= shared.chunks_to_wake => {
                shared.changed.notify_all();
                drop(shared.changed.wait_while(state, |state| {
                    state.pending.full_chunks() >= 2 * shared.chunks_to_wake && !state.is_closed
                }));
            }
            Ok(_) => {}
            Err(error) => {
                drop(state);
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
    fn state(&self) -> MutexGuard<'_, WriterState<G>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn close(&self) {
        self.state().is_closed = true;
        self.changed.notify_all();
    }

    fn fail(&self, error: &io::Error) {
        log::warn!("recording to {:?} has stopped: {error}", self.path);
        self.error.get_or_init(|| FileError::from_io(&self.path, error));
        self.close();
    }

    fn write_until_closed(&self, mut chunks: ChunkWriter<BufWriter<File>>) -> io::Result<()> {
        let mut due = Instant::now() + FLUSH_INTERVAL;
        loop {
            let timeout = due.saturating_duration_since(Instant::now());
            let waited = self.changed.wait_timeout_while(self.state(), timeout, |state| {
                state.pending.full_chunks() < self.chunks_to_wake && !state.is_closed
            });
            let (mut state, _) = waited.unwrap_or_else(PoisonError::into_inner);
            let is_closed = state.is_closed;
            let taken = if is_closed || Instant::now() >= due {
                due = Instant::now() + FLUSH_INTERVAL;
                state.pending.take_all()
            } else {
                state.pending.take_full()
            };
            drop(state);
            self.changed.notify_all();

            encode(taken, &self.channels)?.iter().try_for_each(|chunk| chunks.write(chunk))?;
            chunks.flush()?;
            if is_closed {
                chunks.finish(0, Vec::new())?;
                return atomic::sync(chunks.flush()?.get_ref());
            }
        }
    }
}

fn encode<G: Game>(
    pending: Vec<PendingChunk<G>>,
    channels: &GameChannels<G>,
) -> io::Result<Vec<Chunk>> {
    let chunks = pending.into_iter().map(|chunk| chunk.encode(channels));
    Ok(chunks.collect::<io::Result<Vec<_>>>()?.into_iter().flatten().collect())
}

/// The entry that starts the log if `game` is not what the config and seed make.
fn load_entry(
    host: &Host,
    game: &dyn ReadableState,
    config: &str,
    seed: u64,
) -> Result<Option<Entry>, Fault> {
    let config = host.parse_config(config).map_err(|error| Fault(error.to_string()))?;
    if host.start(&config, seed).and_then(|start| start.hash()) == Ok(game.hash()?) {
        return Ok(None);
    }
    if !host.can_restore {
        log::warn!("this recording will not replay: its step 0 is not what Game::start makes");
        return Ok(None);
    }
    Ok(Some(Entry::State(Arc::new(StateChange::Load(game.tree()?.to_bytes().into())))))
}

/// Writes the config as RON, and checks that the debugger can read it back.
fn config_text<G: Game>(host: &Host, config: &G::Config) -> io::Result<Arc<str>> {
    let refused = |cause: &dyn std::fmt::Display| io::Error::other(format!("its config: {cause}"));
    let text = ron::ser::to_string_pretty(config, ron::ser::PrettyConfig::new());
    let text = text.map_err(|error| refused(&error))?;
    Ok(host.parse_config(&text).map_err(|error| refused(&error))?.text)
}
