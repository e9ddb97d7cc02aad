//! How a game is rebuilt from its serialized state.

use serde::de::DeserializeOwned;

use super::Game;
#[cfg(feature = "record")]
use super::tree::{ReadError, TreeReader};

/// Says that a game can be rebuilt from its serialized state. See [`Game::RESTORE`].
#[cfg_attr(not(feature = "record"), expect(dead_code, reason = "only a replay restores a game"))]
pub struct Restore<G: Game> {
    #[cfg(feature = "record")]
    pub(crate) read: fn(TreeReader<'_>) -> Result<G, ReadError>,
    pub(crate) finish: fn(G, &G::Config) -> G,
}

impl<G: Game + DeserializeOwned> Restore<G> {
    /// `finish` is given the deserialized state, and fills in what `#[serde(skip)]` left out: usually
    /// only the config.
    pub const fn new(finish: fn(G, &G::Config) -> G) -> Self {
        Self {
            #[cfg(feature = "record")]
            read: |reader| reader.read(),
            finish,
        }
    }
}
