//! Records from a game's own loop.

mod chunk;
mod link_state;
mod linked;
mod pending;
mod recording;
mod run_sender;
mod writer;

use std::{path::Path, sync::Arc};

use tickscope_engine::{
    Edge, FrameInput, Levels, MAX_SEATS, NANOS_PER_SECOND, ReadEdge, TickDriver, TickInput,
    TickSim, sim::Game,
};
use tickscope_format::{
    entry::{Entry, Frame, RewindKind},
    files::error::{FileError, RecordError},
    game::ActionIndex,
};

use self::{chunk::KeptStates, link_state::RecorderLink, recording::Recording};

/// A [`TickDriver`] that also writes all that it does to a `.tick` file.
///
/// A step costs the game's thread a hash of the state and a read of its channels and timers, and a
/// frame costs a clone, so that the file can end with the last state. Another
/// thread adds to the file twice a second, so the debugger can follow it and a crash loses little. A
/// frame waits only if that thread is over 8,000 steps behind. Memory does not grow with the run.
///
/// If writing fails, the game goes on unrecorded: see [`error`](Self::error). The recorder installs
/// no signal handler, so under `ulimit -f` the game must ignore `SIGXFSZ` to get that error.
///
/// ```
/// # use tickscope_fixtures as tickscope;
/// # use tickscope::{engine::{TickInput, TickSim}, sim::Game};
/// # tickscope::actions! { enum Action { Jump } }
/// # #[derive(Clone, serde::Serialize)]
/// # struct Hopper(u32);
/// # impl TickSim for Hopper {
/// #     type Event = ();
/// #     fn step(&mut self, input: &TickInput) -> Vec<()> {
/// #         self.0 += u32::from(input.pressed(Action::Jump));
/// #         Vec::new()
/// #     }
/// # }
/// # impl Game for Hopper {
/// #     type Action = Action;
/// #     type Config = ();
/// #     const NAME: &'static str = "hopper";
/// #     fn start(_: &(), _: u64) -> Self { Self(0) }
/// # }
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("hopper.tick");
/// use tickscope::{Recorder, engine::FrameInput};
///
/// let (config, seed) = ((), 7);
/// let mut game = Hopper::start(&config, seed);
/// let mut recorder = Recorder::create(&path, &game, &config, seed)?;
///
/// recorder.update(&mut game, &FrameInput::new(3));
/// let saved = game.clone();
/// recorder.update(&mut game, &FrameInput::new(2));
///
/// // A rollback: restore the state, say so, and run the steps again.
/// game = saved;
/// recorder.rewind_to(3);
/// recorder.update(&mut game, &FrameInput::new(2).with_press(Action::Jump));
/// assert_eq!(recorder.driver().steps(), 5);
///
/// recorder.finish()?;
/// tickscope::testing::assert_replays::<Hopper>(&path);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Recorder<G: Game> {
    driver: TickDriver<G::Action>,
    writer: Option<Recording<G>>,
    link: Option<RecorderLink<G>>,
    /// The log stores a clear as a pause of the game, which ends at the next frame.
    is_game_paused: bool,
    /// The last frame's levels. The next frame shares them if they are unchanged.
    levels: Arc<[Levels; MAX_SEATS]>,
}

impl<G: Game> Recorder<G> {
    /// Begins a recording, in place of any file at `path`. `game` is what [`Game::start`] made of
    /// `config` and `seed`, from which the debugger will build it again. A game that sets
    /// [`Game::RESTORE`] may also pass any other state, such as a loaded save. Without that, a
    /// recording of another state opens but does not replay.
    ///
    /// # Errors
    /// If the file is write-protected or cannot be written, the state cannot be serialized, or the game refuses `config`.
    ///
    /// # Panics
    /// If `G` declares more than 64 actions, 1,024 channels or 8 flags, two axes with one number or
    /// name, a name of over 256 bytes, or a step rate of 0.
    pub fn create(
        path: impl AsRef<Path>,
        game: &G,
        config: &G::Config,
        seed: u64,
    ) -> Result<Self, RecordError> {
        Self::begin(path.as_ref(), game, config, seed, KeptStates::Few)
    }

    /// As [`create`](Self::create), but the file also holds the state and scene of every step, so
    /// it opens whole without the game. Each step then costs the game's thread a clone.
    ///
    /// # Errors
    /// As for `create`.
    ///
    /// # Panics
    /// As for `create`.
    pub fn create_with_states(
        path: impl AsRef<Path>,
        game: &G,
        config: &G::Config,
        seed: u64,
    ) -> Result<Self, RecordError> {
        Self::begin(path.as_ref(), game, config, seed, KeptStates::All)
    }

    fn begin(
        path: &Path,
        game: &G,
        config: &G::Config,
        seed: u64,
        kept: KeptStates,
    ) -> Result<Self, RecordError> {
        let writer = Recording::begin(Some(path), game, config, seed, kept)
            .map_err(|error| RecordError(FileError::from_io(path, &error)))?;
        Ok(Self::of(Some(writer)))
    }

    fn of(writer: Option<Recording<G>>) -> Self {
        let (link, is_game_paused, levels) = Default::default();
        Self { driver: TickDriver::new(), writer, link, is_game_paused, levels }
    }

    /// As [`TickDriver::update`]. The timeline shows the frame's `dt`, alpha and dropped steps. A
    /// frame with no `dt` is given the length of its steps.
    pub fn update(&mut self, game: &mut G, input: &FrameInput<G::Action>) -> Vec<(u64, G::Event)> {
        self.writer.iter().for_each(|writer| writer.check_frame(input.ticks()));
        if input.ticks() > 0 {
            self.add_load(game);
        }
        self.resume(input.resumed());
        if *self.levels != input.levels {
            self.levels = Arc::new(input.levels);
        }
        let entry = Entry::Frame(frame_of::<G>(input, self.levels.clone()));
        self.driver.update(&mut RecordedGame::new(game, entry, &mut self.writer), input)
    }

    /// As [`TickDriver::step`].
    pub fn step(&mut self, game: &mut G, input: &TickInput) -> Vec<(u64, G::Event)> {
        self.add_load(game);
        self.resume(false);
        let entry = Entry::Step(Arc::new(input.clone()));
        self.driver.step(&mut RecordedGame::new(game, entry, &mut self.writer), input)
    }

    /// As [`TickDriver::clear`].
    pub fn clear(&mut self) {
        self.driver.clear();
        if !std::mem::replace(&mut self.is_game_paused, true) {
            self.add_entry(Entry::PauseGame);
        }
    }

    /// As [`TickDriver::rewind_to`]: the caller restores the game.
    pub fn rewind_to(&mut self, step: u64) {
        self.add_rewind(step, RewindKind::HoldEvents);
        self.driver.rewind_to(step);
    }

    /// As [`TickDriver::rewind_and_forget`].
    pub fn rewind_and_forget(&mut self, step: u64) {
        self.add_rewind(step, RewindKind::ResendEvents);
        self.driver.rewind_and_forget(step);
    }

    /// Calls [`Game::reconfigure`], and records the config if the game takes it. A replay keeps the
    /// newest config across a rewind, so call this again after restoring an older state.
    pub fn reconfigure(&mut self, game: &mut G, config: &G::Config) -> bool {
        self.reconfigure_as(game, config, None)
    }

    /// `text` is the config as a person wrote it.
    fn reconfigure_as(&mut self, game: &mut G, config: &G::Config, text: Option<&str>) -> bool {
        let is_taken = G::check(config).is_ok() && game.reconfigure(config);
        if is_taken {
            self.writer.iter_mut().for_each(|writer| writer.add_config(config, text));
            self.link.iter_mut().for_each(|link| link.config = config.clone());
        }
        is_taken
    }

    /// The wrapped driver, which counts the steps.
    pub fn driver(&self) -> &TickDriver<G::Action> {
        &self.driver
    }

    /// Why nothing is being written any more, such as a full disk. The file holds what came before.
    pub fn error(&self) -> Option<RecordError> {
        self.writer.as_ref()?.error().map(RecordError)
    }

    /// Ends the file and waits until it is on the disk. Dropping the recorder does the same, also
    /// in a panic, but cannot report an error.
    ///
    /// # Errors
    /// If any part of the run was not written.
    pub fn finish(mut self) -> Result<(), RecordError> {
        self.writer.iter_mut().for_each(Recording::finish);
        self.error().map_or(Ok(()), Err)
    }

    /// A resumed frame clears the driver, which changes nothing just after a clear.
    fn resume(&mut self, is_resumed: bool) {
        if std::mem::take(&mut self.is_game_paused) || is_resumed {
            self.add_entry(Entry::Resume);
        }
    }

    fn add_rewind(&mut self, to: u64, kind: RewindKind) {
        if to < self.driver.steps() {
            self.add_entry(Entry::Rewind { to, kind });
        }
    }

    fn add_entry(&mut self, entry: Entry) {
        if let Some(writer) = &mut self.writer {
            writer.add_entry(entry);
        }
    }
}

fn frame_of<G: Game>(input: &FrameInput<G::Action>, levels: Arc<[Levels; MAX_SEATS]>) -> Frame {
    let dt_ns = if input.dt() > 0.0 && input.dt().is_finite() {
        (f64::from(input.dt()) * NANOS_PER_SECOND as f64).round() as u64
    } else {
        (u64::from(input.ticks()) * NANOS_PER_SECOND).div_ceil(G::STEPS_PER_SECOND.into())
    };
    let erase = |&ReadEdge { edge: Edge { seat, action, kind }, swallowed }| {
        Some(ReadEdge { edge: Edge { seat, action: ActionIndex::of(action)?, kind }, swallowed })
    };
    Frame {
        dt_ns,
        steps: input.ticks(),
        dropped: input.dropped,
        alpha: input.alpha,
        by_pilot: false,
        // Most frames have none, and collecting nothing is not free.
        edges: if input.edges.is_empty() {
            Vec::new()
        } else {
            input.edges.iter().filter_map(erase).collect()
        },
        levels,
    }
}

/// Wraps the game during one entry of the log, and records each step's results.
struct RecordedGame<'a, G: Game> {
    game: &'a mut G,
    entry: Option<Entry>,
    steps: u32,
    writer: &'a mut Option<Recording<G>>,
}

impl<'a, G: Game> RecordedGame<'a, G> {
    fn new(game: &'a mut G, entry: Entry, writer: &'a mut Option<Recording<G>>) -> Self {
        Self { game, entry: Some(entry), steps: 0, writer }
    }
}

impl<G: Game> TickSim for RecordedGame<'_, G> {
    type Event = G::Event;

    fn step(&mut self, input: &TickInput) -> Vec<G::Event> {
        let events = self.game.step(input);
        self.steps += 1;
        let ended = self.entry.take_if(|entry| entry.steps() == self.steps);
        if let Some(writer) = self.writer {
            writer.add_step(self.game, &events, ended);
        }
        events
    }
}

/// Records a frame that has no steps, or whose step panicked. After a panic, the frame's presses
/// wait at the end of the recording, so one step in the debugger repeats the panic.
impl<G: Game> Drop for RecordedGame<'_, G> {
    fn drop(&mut self) {
        if let (Some(Entry::Frame(frame)), Some(writer)) = (self.entry.take(), &mut self.writer) {
            writer.add_entry(Entry::Frame(Frame { steps: self.steps, ..frame }));
        }
    }
}

#[cfg(test)]
mod tests;
