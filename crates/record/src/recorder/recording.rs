//! What a recorder's own thread does to record: it fills the backlog of the background writer.

use std::{io, path::Path, sync::Arc};

use tickscope_engine::{sim::Game, state_hash};
use tickscope_format::{
    chunks::{Chunk, header_chunks},
    config,
    entry::{Entry, StateChange},
    files::{atomic, error::FileError},
    game::{Fault, GameChannels, GameInfo, ReadableState, copy_of, event_names, guard},
    limits::Limit,
};

use super::{
    chunk::{Continuation, KeptStates, LinkedLoad},
    pending::PendingChunks,
    run_sender::RunSender,
    writer::RecordingWriter,
};
use crate::{background::BackgroundWriter, link::protocol::Note};

pub struct Recording<G: Game> {
    writer: BackgroundWriter<PendingChunks<G>>,
    channels: Arc<GameChannels<G>>,
    /// The text of the config in force.
    config: Arc<str>,
    /// A copy of the state after the last frame, since `finish` is not given the game.
    last_state: Option<G>,
}

impl<G: Game> Recording<G> {
    /// Step 0 is in the file when this returns. With no `path`, the file is a temporary one.
    pub fn begin(
        path: Option<&Path>,
        game: &G,
        config: &G::Config,
        seed: u64,
        kept: KeptStates,
    ) -> io::Result<Self> {
        // Validate first, so that an error leaves the existing file intact.
        let (info, channels) = (GameInfo::of::<G>(), Arc::new(GameChannels::declared()));
        let (config, as_read) = config_text::<G>(config)?;
        let mut pending = PendingChunks::begin(game, &channels, kept).map_err(io::Error::other)?;
        let start = guard(|| Ok(state_hash(&G::start(&as_read, seed)).ok()));
        if start != Ok(Some(channels.on(game).hash().map_err(io::Error::other)?)) {
            if G::RESTORE.is_some() {
                pending.add_entry(load_entry(&channels, game).map_err(io::Error::other)?)?;
            } else {
                log::warn!(
                    "this recording will not replay: its step 0 is not what Game::start makes"
                );
            }
        }
        let mut first = header_chunks(seed, &info);
        first.extend([
            Chunk::Streamed,
            Chunk::Root { name: "Original".into(), config: config.clone() },
        ]);
        for chunk in pending.take_all() {
            first.extend(chunk.encode(&channels, kept)?);
        }

        let file = path.map_or_else(tempfile::tempfile, atomic::create)?;
        let writer = RecordingWriter::new(file, &first, channels.clone(), kept)?;
        let writer = BackgroundWriter::start(path.unwrap_or(G::NAME.as_ref()), pending, Ok(writer));
        Ok(Self { writer, channels, config, last_state: None })
    }

    /// Adds a step's results. `ended` is the entry that ran it, if this was that entry's last step.
    #[inline]
    pub fn add_step(&mut self, game: &G, events: &[G::Event], ended: Option<Entry>) {
        // Dropping the old copy first lets the new one use its memory.
        self.last_state = None;
        if ended.is_some() && !self.writer.queue.has_failed() {
            self.last_state = copy_of(game).ok();
        }
        self.writer.queue.add(|pending| {
            let added =
                event_names(events).and_then(|it| pending.add_step(game, &self.channels, it));
            added.map_err(io::Error::other)?;
            ended.map_or(Ok(()), |entry| pending.add_entry(entry))
        });
    }

    pub fn add_entry(&mut self, entry: Entry) {
        self.writer.queue.add(|pending| pending.add_entry(entry));
    }

    /// Stops the recording before a frame that has too many steps to be written.
    #[inline]
    pub fn check_frame(&self, steps: u32) {
        if let Err(limit) = Limit::check_frame(steps.into(), self.channels.channels.len(), 0) {
            self.writer.queue.fail(&io::Error::other(limit));
        }
    }

    pub fn add_config(&mut self, config: &G::Config, text: Option<&str>) {
        match text.map_or_else(|| config_text::<G>(config).map(|it| it.0), |text| Ok(text.into())) {
            Ok(text) => {
                self.config = text;
                self.add_entry(Entry::Config(self.config.clone()));
            }
            Err(error) => self.writer.queue.fail(&error),
        }
    }

    /// Records that a window has replaced the state by `game`, which is now at `step` of the file.
    pub fn add_load(&mut self, game: &G, load: LinkedLoad, step: u64) {
        let (entry, config) = (load_entry(&self.channels, game), self.config.clone());
        self.writer.queue.add(|pending| {
            pending.continue_from(Continuation { load, config, step_in_file: step });
            pending.add_entry(entry.map_err(io::Error::other)?)
        });
    }

    pub fn add_link(&mut self, game: &G, sender: RunSender) {
        self.writer.queue.add(|pending| pending.add_link(game, sender).map_err(io::Error::other));
    }

    pub fn add_note(&mut self, note: Note) {
        self.writer.queue.add(|pending| {
            pending.notes.push(note);
            Ok(())
        });
    }

    pub fn error(&self) -> Option<FileError> {
        self.writer.queue.error()
    }

    pub fn finish(&mut self) {
        if let Some(game) = self.last_state.take() {
            self.writer.queue.add(|pending| {
                pending.add_last_state(game);
                Ok(())
            });
        }
        self.writer.finish();
    }
}

impl<G: Game> Drop for Recording<G> {
    fn drop(&mut self) {
        self.finish();
    }
}

fn load_entry<G: Game>(channels: &GameChannels<G>, game: &G) -> Result<Entry, Fault> {
    Ok(Entry::State(Arc::new(StateChange::Load(
        channels.on(game).tree_to_store()?.to_bytes().into(),
    ))))
}

/// Writes the config as RON, and returns it with what the debugger will read from that.
fn config_text<G: Game>(config: &G::Config) -> io::Result<(Arc<str>, G::Config)> {
    let refused = |cause: &dyn std::fmt::Display| io::Error::other(format!("its config: {cause}"));
    let text = ron::ser::to_string_pretty(config, ron::ser::PrettyConfig::new());
    let text = text.map_err(|error| refused(&error))?;
    let read = guard(|| Ok(config::parse_checked::<G>(&text))).map_err(|fault| refused(&fault))?;
    Ok((text.into(), read.map_err(|error| refused(&error))?))
}
