//! The factory of a game that is compiled into this program.

use std::{any::Any, sync::Arc};

use tickscope_engine::sim::Game;
use tickscope_format::{
    config::RonError,
    game::{Fault, GameInfo, fault},
    tree::{Path, TreeReader, Value},
};

use super::{Config, GameFactory, State, bindings::Bindings, input_map::InputMap};
use crate::{
    config::{self, Setting},
    runner::Abilities,
};

pub struct TypedFactory<G> {
    channels: Bindings<G>,
}

impl<G: Game> TypedFactory<G> {
    pub fn declared() -> Self {
        Self { channels: Bindings::declared() }
    }

    fn read(&self, reader: TreeReader<'_>, config: &Config) -> Result<State, Fault> {
        let restore = G::RESTORE
            .ok_or_else(|| Fault(format!("the game {} does not set Game::RESTORE", G::NAME)))?;
        let saved = reader.read_game(&restore).map_err(fault)?;
        Ok(State::of((restore.finish)(saved, config.parsed()), self.channels.clone()))
    }
}

impl<G: Game> GameFactory for TypedFactory<G> {
    fn abilities(&self) -> Abilities {
        Abilities { set_value: G::RESTORE.is_some(), snapshots: true, ..Abilities::default() }
    }

    fn parse(&self, text: &str) -> Result<Arc<dyn Any + Send + Sync>, RonError> {
        Ok(Arc::new(config::parse_checked::<G>(text)?))
    }

    fn settings(&self, text: &str) -> Result<Vec<Setting>, RonError> {
        config::settings::<G::Config>(text)
    }

    fn path_as_written(&self, text: &str, path: &str) -> String {
        config::path_as_written::<G::Config>(text, path)
    }

    fn start(&self, config: &Config, seed: u64) -> State {
        State::of(G::start(config.parsed(), seed), self.channels.clone())
    }

    fn restore(&self, tree: &Value, config: &Config) -> Result<State, Fault> {
        self.read(TreeReader::new(tree, None), config)
    }

    fn set_value(
        &self,
        of: &State,
        path: &Path,
        text: &str,
        config: &Config,
    ) -> Result<State, Fault> {
        let text = match (of.value_at(path)?.filter(|_| !path.0.is_empty()), text.trim().parse()) {
            (Some(Value::Timer(timer)), Ok(steps)) => {
                timer.text_with_steps_to_go(steps).map_err(fault)?
            }
            (Some(_), _) => text.to_owned(),
            (None, _) => return Err(fault("the state has no such field")),
        };
        self.read(TreeReader::new(&of.tree()?, Some((path, &text))), config)
    }

    fn matching(&self, recorded: &Arc<GameInfo>, declared: &GameInfo) -> Arc<dyn GameFactory> {
        let input = InputMap::between(&recorded.extended_by(declared), declared);
        Arc::new(Self { channels: Bindings::matching(recorded, input) })
    }
}
