//! How a game is rebuilt from its serialized state.

use serde::de::DeserializeOwned;

use super::Game;

/// Says that a game can be rebuilt from its serialized state. See [`Game::RESTORE`].
pub struct Restore<G: Game> {
    /// The deserializer's type is erased, since the engine knows nothing of state trees.
    #[doc(hidden)]
    pub read: fn(&mut dyn erased_serde::Deserializer<'_>) -> erased_serde::Result<G>,
    #[doc(hidden)]
    pub finish: fn(G, &G::Config) -> G,
}

impl<G: Game + DeserializeOwned> Restore<G> {
    /// `finish` is given the deserialized state, and fills in what `#[serde(skip)]` left out: usually
    /// only the config.
    pub const fn new(finish: fn(G, &G::Config) -> G) -> Self {
        Self { read: |source| erased_serde::deserialize(source), finish }
    }
}
