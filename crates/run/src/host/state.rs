//! A state that the debugger owns, and can step, copy and draw.

use std::{any::Any, ops::Deref, sync::Arc};

use tickscope_engine::{
    TickInput,
    sim::{Game, Scene},
};
use tickscope_format::game::{
    ActionIndex, Fault, guard,
    readable::{GameWithChannels, ReadableState, event_names},
};

use super::{Config, bindings::Bindings};
use crate::{
    job::Progress,
    replay::Halt,
    runner::{LinesRun, LinesWanted},
};

/// The estimated overhead of a collection: its pointer, its capacity and the allocator's header.
const BYTES_PER_COLLECTION: usize = 48;

/// A game's state at one step.
pub struct State(pub Box<dyn GameState>);

impl Deref for State {
    type Target = dyn ReadableState;

    fn deref(&self) -> &Self::Target {
        &*self.0
    }
}

impl State {
    pub(super) fn of<G: Game>(game: G, channels: Bindings<G>) -> Self {
        Self(Box::new(GameWithChannels { game, channels }))
    }

    pub fn try_clone(&self) -> Result<Self, Fault> {
        guard(|| Ok(Self(self.0.boxed_clone())))
    }

    /// Returns the step's events as text.
    pub fn step(&mut self, input: &TickInput) -> Result<Vec<Arc<str>>, Fault> {
        guard(|| self.0.step(input))
    }

    /// As `step`, for a step whose events nobody reads.
    pub fn skip(&mut self, input: &TickInput) -> Result<(), Fault> {
        guard(|| self.0.skip(input))
    }

    /// Says whether pictures will be asked of the states that follow. It only changes their speed.
    pub fn set_drawn(&mut self, is_drawn: bool) {
        self.0.set_drawn(is_drawn);
    }

    /// Runs the steps that were put off. Reading does so too, but cannot be cancelled.
    pub fn reach(&self, progress: &Progress) -> Result<(), Halt> {
        self.0.reach(false, progress)
    }

    /// As `reach`, for a state that many copies may step from.
    pub fn begin_trials(&self, progress: &Progress) -> Result<(), Halt> {
        self.0.reach(true, progress)
    }

    /// Gets ready for trials that begin at some later step, if the game cannot copy itself.
    pub fn expect_trials(&self, progress: &Progress) -> Result<(), Halt> {
        self.0.expect_trials(progress)
    }

    pub fn reconfigure(&mut self, config: &Config) -> Result<bool, Fault> {
        guard(|| Ok(self.0.reconfigure(config)))
    }

    pub fn with_input(&self, words: &str) -> Result<Self, Fault> {
        self.0.with_input(words)
    }

    pub fn estimated_bytes(&self) -> Result<usize, Fault> {
        self.0.estimated_bytes()
    }

    /// The actions that the pilot would hold, one bit for each.
    pub fn pilot(&self) -> Result<Option<u64>, Fault> {
        guard(|| Ok(self.0.pilot()))
    }

    pub fn draw(&self, previous: &Self, alpha: f32) -> Result<Scene, Fault> {
        guard(|| Ok(self.0.draw(&*previous.0, alpha, Scene::default())))
    }

    /// Only the player's shapes, which is much cheaper.
    pub fn draw_player(&self) -> Result<Scene, Fault> {
        let scene = Scene { is_player_only: true, ..Scene::default() };
        guard(|| Ok(self.0.draw(&*self.0, 1.0, scene)))
    }
}

/// What [`State`] holds. Most of its methods are described there.
pub trait GameState: ReadableState + Any + Send + Sync {
    fn boxed_clone(&self) -> Box<dyn GameState>;
    fn step(&mut self, input: &TickInput) -> Result<Vec<Arc<str>>, Fault>;
    fn reconfigure(&mut self, config: &Config) -> bool;
    fn estimated_bytes(&self) -> Result<usize, Fault>;

    fn skip(&mut self, input: &TickInput) -> Result<(), Fault> {
        self.step(input).map(drop)
    }

    fn set_drawn(&mut self, _is_drawn: bool) {}

    /// As of the last `step`.
    fn has_quit(&self) -> bool {
        false
    }

    fn reach(&self, _begins_trials: bool, _progress: &Progress) -> Result<(), Halt> {
        Ok(())
    }

    fn expect_trials(&self, _progress: &Progress) -> Result<(), Halt> {
        Ok(())
    }

    fn with_input(&self, words: &str) -> Result<State, Fault> {
        Err(Fault(format!("only an external game takes input such as `{words}`")))
    }

    /// The paths of the config that the steps since `earlier` may have read, if it can tell.
    fn settings_read_since(
        &self,
        _earlier: &dyn GameState,
        _: &Progress,
    ) -> Result<Option<Vec<String>>, Halt> {
        Ok(None)
    }

    /// The lines of source that the next step runs, if it can tell. The state is of no use after it.
    fn lines_of_step(
        &mut self,
        _input: &TickInput,
        _: LinesWanted<'_>,
        _: &Progress,
    ) -> Result<Option<LinesRun>, Halt> {
        Ok(None)
    }

    fn pilot(&self) -> Option<u64> {
        None
    }

    fn draw(&self, _previous: &dyn GameState, _alpha: f32, scene: Scene) -> Scene {
        scene
    }
}

impl<G: Game> GameState for GameWithChannels<G, Bindings<G>> {
    fn boxed_clone(&self) -> Box<dyn GameState> {
        Box::new(self.clone())
    }

    /// The struct, plus the serialized data and a quarter more for padding.
    fn estimated_bytes(&self) -> Result<usize, Fault> {
        let digest = self.digest()?;
        let seen = digest.data_bytes + digest.collections * BYTES_PER_COLLECTION;
        Ok(size_of::<Self>() + seen + seen / 4)
    }

    fn step(&mut self, input: &TickInput) -> Result<Vec<Arc<str>>, Fault> {
        event_names(&self.game.step(&self.channels.input().to_build(input)))
    }

    fn reconfigure(&mut self, config: &Config) -> bool {
        self.game.reconfigure(config.parsed())
    }

    fn pilot(&self) -> Option<u64> {
        let held = self.game.pilot()?.into_iter().filter_map(ActionIndex::of);
        let held = held.filter_map(|action| self.channels.input().to_recorded(action.0));
        Some(held.fold(0, |mask, action| mask | 1 << action))
    }

    fn draw(&self, previous: &dyn GameState, alpha: f32, mut scene: Scene) -> Scene {
        let previous = (previous as &dyn Any).downcast_ref::<Self>().unwrap_or(self);
        self.game.draw(&previous.game, alpha, &mut scene);
        scene
    }
}
