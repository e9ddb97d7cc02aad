//! Reads hashes, channels, timers and trees from a state, which the debugger or a game's loop owns.

use std::{
    borrow::Borrow,
    ops::{ControlFlow, Deref},
    sync::Arc,
};

use serde::{Serialize, Serializer};
use tickscope_engine::{
    Digest, StateHash,
    sim::{Channel, Flag, Game, Scene},
};

use super::fault::{Fault, fault, guard};
use crate::{
    limits::Limit,
    picture::Picture,
    stored::FlatState,
    tree::{self, Member, Path, Pattern, Timer, Value},
};

pub type TimerVisit<'a> = dyn FnMut(&str, Timer) -> ControlFlow<()> + 'a;

pub trait ReadableState {
    fn digest(&self) -> Result<Digest, Fault>;
    /// Fills `values` with the state's channel values, and returns its flags as bits.
    fn sample(&self, values: &mut Vec<f32>) -> Result<u8, Fault>;
    fn for_each_timer(&self, visit: &mut TimerVisit<'_>) -> Result<(), Fault>;
    fn tree(&self) -> Result<Value, Fault>;
    fn value_at(&self, path: &Path) -> Result<Option<Value>, Fault>;

    fn members_at(&self, pattern: &Pattern) -> Result<Vec<Member>, Fault> {
        let collection = self.value_at(&pattern.fixed_start())?;
        Ok(collection.map_or(Vec::new(), |collection| pattern.members_in(&collection)))
    }

    fn hash(&self) -> Result<StateHash, Fault> {
        self.digest().map(|digest| digest.hash)
    }

    /// Whether its tree would be too large to store. This builds none.
    fn has_too_many_fields(&self) -> Result<bool, Fault> {
        // What is a tree already has passed the limit.
        Ok(false)
    }

    /// As `tree`, but one that is too large to store is refused unbuilt.
    fn tree_to_store(&self) -> Result<Value, Fault> {
        if self.has_too_many_fields()? { Err(fault(Limit::Fields)) } else { self.tree() }
    }

    /// As `tree`, with no copy where the state holds one.
    fn shared_tree(&self) -> Result<Arc<Value>, Fault> {
        self.tree().map(Arc::new)
    }

    /// As `tree_to_store`, for a caller that reads many states and keeps none.
    fn flatten(&self, flat: &mut FlatState) -> Result<(), Fault> {
        *flat = FlatState::of_tree(self.tree_to_store()?);
        Ok(())
    }

    /// The lines that a game in another process printed in this step.
    fn printed(&self) -> Result<Vec<Arc<str>>, Fault> {
        Ok(Vec::new())
    }

    /// The screen of a game that draws its own pixels, scaled down to at most this width.
    fn picture(&self, _max_width: u32) -> Result<Option<Picture>, Fault> {
        Ok(None)
    }
}

/// A game's channels and flags.
pub struct GameChannels<G> {
    pub channels: Vec<Channel<G>>,
    pub flags: Vec<Flag<G>>,
}

impl<G: Game> GameChannels<G> {
    pub fn declared() -> Self {
        Self { channels: G::channels(), flags: G::flags() }
    }

    pub fn on<'a>(&'a self, game: &'a G) -> impl ReadableState + 'a {
        GameWithChannels { game, channels: self }
    }
}

/// A game's state with its channels. Each of the two may be owned or borrowed.
#[derive(Clone)]
pub struct GameWithChannels<GameRef, ChannelsRef> {
    pub game: GameRef,
    pub channels: ChannelsRef,
}

impl<G: Game, GameRef: Borrow<G>, ChannelsRef: Deref<Target = GameChannels<G>>> ReadableState
    for GameWithChannels<GameRef, ChannelsRef>
{
    fn digest(&self) -> Result<Digest, Fault> {
        guard(|| Digest::of(self.game.borrow()).map_err(fault))
    }

    fn sample(&self, values: &mut Vec<f32>) -> Result<u8, Fault> {
        let game = self.game.borrow();
        guard(|| {
            values.clear();
            values.extend(self.channels.channels.iter().map(|channel| (channel.read)(game)));
            let flags = self.channels.flags.iter().map(|flag| u8::from((flag.read)(game)));
            Ok(flags.rev().fold(0, |byte, flag| byte << 1 | flag))
        })
    }

    fn for_each_timer(&self, visit: &mut TimerVisit<'_>) -> Result<(), Fault> {
        guard(|| tree::for_each_timer(&Shown(self.game.borrow()), visit).map_err(fault))
    }

    fn has_too_many_fields(&self) -> Result<bool, Fault> {
        let fields = guard(|| tree::count_fields(&Shown(self.game.borrow())).map_err(fault))?;
        Ok(Limit::check_fields(fields).is_err())
    }

    fn tree(&self) -> Result<Value, Fault> {
        guard(|| tree::tree_of(&Shown(self.game.borrow())).map_err(fault))
    }

    fn flatten(&self, flat: &mut FlatState) -> Result<(), Fault> {
        guard(|| flat.fill(&Shown(self.game.borrow())))
    }

    fn value_at(&self, path: &Path) -> Result<Option<Value>, Fault> {
        guard(|| Ok(tree::value_at(&Shown(self.game.borrow()), path)))
    }

    fn members_at(&self, pattern: &Pattern) -> Result<Vec<Member>, Fault> {
        guard(|| Ok(tree::members_at(&Shown(self.game.borrow()), pattern)))
    }
}

/// Serializes as the game's view if it has one, and otherwise as the game.
struct Shown<'a, G>(&'a G);

impl<G: Game> Serialize for Shown<'_, G> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match G::RESTORE.is_none().then(|| self.0.view()).flatten() {
            Some(view) => view.serialize(serializer),
            None => self.0.serialize(serializer),
        }
    }
}

pub fn copy_of<G: Clone>(game: &G) -> Result<G, Fault> {
    guard(|| Ok(game.clone()))
}

/// The picture at the end of a step.
pub fn scene_of<G: Game>(game: &G) -> Result<Scene, Fault> {
    let mut scene = Scene::default();
    guard(|| {
        game.draw(game, 1.0, &mut scene);
        Ok(())
    })?;
    Ok(scene)
}

pub fn event_names<E: Serialize>(events: &[E]) -> Result<Vec<Arc<str>>, Fault> {
    if events.is_empty() {
        return Ok(Vec::new());
    }
    let name = |event| Ok(tree::tree_of(event).map_err(fault)?.into_event_name().into());
    guard(|| events.iter().map(name).collect())
}
