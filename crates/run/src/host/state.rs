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

/// The estimated overhead of a collection: its pointer, its capacity and the allocator's header.
const BYTES_PER_COLLECTION: usize = 48;

/// A game's state at one step.
pub struct State(Box<dyn AnyState>);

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

    pub fn reconfigure(&mut self, config: &Config) -> Result<bool, Fault> {
        guard(|| Ok(self.0.reconfigure(config)))
    }

    /// Estimates its memory: the struct, plus the serialized data and a quarter more for padding.
    pub fn estimated_bytes(&self) -> Result<usize, Fault> {
        let digest = self.digest()?;
        let seen = digest.data_bytes + digest.collections * BYTES_PER_COLLECTION;
        Ok(size_of_val(&*self.0) + seen + seen / 4)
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

trait AnyState: ReadableState + Any + Send + Sync {
    fn boxed_clone(&self) -> Box<dyn AnyState>;
    fn step(&mut self, input: &TickInput) -> Result<Vec<Arc<str>>, Fault>;
    fn reconfigure(&mut self, config: &Config) -> bool;
    fn pilot(&self) -> Option<u64>;
    fn draw(&self, previous: &dyn AnyState, alpha: f32, scene: Scene) -> Scene;
}

impl<G: Game> AnyState for GameWithChannels<G, Bindings<G>> {
    fn boxed_clone(&self) -> Box<dyn AnyState> {
        Box::new(self.clone())
    }

    fn step(&mut self, input: &TickInput) -> Result<Vec<Arc<str>>, Fault> {
        event_names(&self.game.step(&self.channels.input().to_build(input)))
    }

    fn reconfigure(&mut self, config: &Config) -> bool {
        self.game.reconfigure(config.parsed::<G>())
    }

    fn pilot(&self) -> Option<u64> {
        let held = self.game.pilot()?.into_iter().filter_map(ActionIndex::of);
        let held = held.filter_map(|action| self.channels.input().to_recorded(action.0));
        Some(held.fold(0, |mask, action| mask | 1 << action))
    }

    fn draw(&self, previous: &dyn AnyState, alpha: f32, mut scene: Scene) -> Scene {
        let previous = (previous as &dyn Any).downcast_ref::<Self>().unwrap_or(self);
        self.game.draw(&previous.game, alpha, &mut scene);
        scene
    }
}
