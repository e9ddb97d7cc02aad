//! What a recorder keeps of its link.

use std::sync::Arc;

use tickscope_engine::sim::Game;
use tickscope_format::panics;

use super::chunk::LinkedLoad;
use crate::link::{StateToLoad, game::Client};

pub struct RecorderLink<G: Game> {
    pub client: Arc<Client>,
    pub config: G::Config,
    /// A state that was loaded, until the game plays on from it.
    pub loaded: Option<LinkedLoad>,
}

impl<G: Game> RecorderLink<G> {
    pub fn load(&self, game: &mut G, state: StateToLoad) {
        let Some(restore) = G::RESTORE else { return };
        state.read_by(|reader| {
            let saved = reader.read_game(&restore).map_err(|error| error.to_string())?;
            // An edited value may be one that the game does not expect.
            let finish = std::panic::AssertUnwindSafe(|| (restore.finish)(saved, &self.config));
            *game = std::panic::catch_unwind(finish).map_err(|panic| panics::describe(&*panic))?;
            Ok(())
        });
    }
}
