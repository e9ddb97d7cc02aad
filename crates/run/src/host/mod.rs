//! A game with its types erased, so that the layers above are compiled only once. Every call into a
//! game goes through [`guard`], which catches panics.

mod accepted_config;
mod bindings;
mod input_map;
mod state;

use std::{any::Any, fmt::Display, sync::Arc};

use tickscope_engine::sim::Game;
use tickscope_format::{
    config::RonError,
    game::{ActionIndex, Fault, GameInfo, guard},
    tree::{Path, TreeReader, Value},
};

pub use self::{accepted_config::Config, state::State};
use self::{bindings::Bindings, input_map::InputMap};
use crate::config::{self, ConfigRepairs, Setting};

/// One game that this build can run.
#[derive(Clone)]
pub struct Host {
    /// As its run knows it, which may be from an older build.
    pub info: Arc<GameInfo>,
    /// As this build declares it.
    pub declared: Arc<GameInfo>,
    /// Whether it sets [`Game::RESTORE`].
    pub can_restore: bool,
    pub built_in_config: &'static str,
    pub examples: &'static [&'static str],
    pub keys: Vec<(&'static str, ActionIndex)>,
    pub key_map: &'static str,
    factory: Arc<dyn GameFactory>,
}

impl Host {
    /// # Panics
    /// If the game declares more than the limits allow, which is a bug in it.
    pub fn of<G: Game>() -> Self {
        let (info, channels) = (GameInfo::of::<G>(), Bindings::<G>::declared());
        let bind =
            |&(key, action): &(&'static str, G::Action)| Some((key, ActionIndex::of(action)?));
        Self {
            declared: Arc::new(info.clone()),
            info: Arc::new(info),
            can_restore: G::RESTORE.is_some(),
            built_in_config: G::CONFIG,
            examples: G::EXAMPLES,
            keys: G::KEYS.iter().filter_map(bind).collect(),
            key_map: G::KEY_MAP,
            factory: Arc::new(TypedFactory { channels }),
        }
    }

    pub fn named<'a>(hosts: &'a [Self], name: &str) -> Result<&'a Self, String> {
        hosts.iter().find(|host| host.info.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
            let names: Vec<&str> = hosts.iter().map(|host| host.info.name.as_str()).collect();
            format!("there is no sim called {name}; this build has {}", names.join(", "))
        })
    }

    /// This game as a recording knows it. Actions, axes, channels and flags are matched by name, so a
    /// game may add, remove and reorder them.
    pub fn matching(&self, recorded: &Arc<GameInfo>) -> Self {
        let extended = recorded.extended_by(&self.declared);
        let index_of = |action: ActionIndex| {
            let name = self.info.action_name(action);
            Some(ActionIndex(extended.actions.iter().position(|it| it == name)? as u8))
        };
        let keys =
            self.keys.iter().filter_map(|&(key, action)| Some((key, index_of(action)?))).collect();
        let factory = self.factory.matching(recorded, InputMap::between(&extended, &self.declared));
        Self { info: recorded.clone(), keys, factory, ..self.clone() }
    }

    /// As it is now, with the actions, axes, channels and flags that this build has added.
    pub fn extended(&self) -> Self {
        self.matching(&self.info.extended_by(&self.declared).into())
    }

    /// `old` as this build accepts it. What had to change is added to `repairs`.
    pub fn upgrade_config(
        &self,
        old: &str,
        repairs: &mut ConfigRepairs,
    ) -> Result<String, RonError> {
        config::upgrade(old, self.built_in_config, repairs, |text| {
            self.parse_config(text).map(drop)
        })
    }

    /// Rebuilds a state from its tree.
    pub fn restore(&self, tree: &Value, config: &Config) -> Result<State, Fault> {
        guard(|| self.factory.restore(TreeReader::new(tree, None), config))
    }

    /// A copy of `state` with the RON value `text` at `path`. A timer also takes its steps to go.
    pub fn set_value(
        &self,
        state: &State,
        path: &str,
        text: &str,
        config: &Config,
    ) -> Result<State, Fault> {
        let refused =
            |cause: &dyn Display| Fault(format!("{path} cannot be set to {text}: {cause}"));
        let (tree, keys) = (state.tree()?, path.parse::<Path>().map_err(|error| refused(&error))?);
        let text =
            match (state.value_at(&keys)?.filter(|_| !keys.0.is_empty()), text.trim().parse()) {
                (Some(Value::Timer(timer)), Ok(steps)) => {
                    timer.text_with_steps_to_go(steps).map_err(|why| refused(&why))?
                }
                (Some(_), _) => text.to_owned(),
                (None, _) => return Err(refused(&"the state has no such field")),
            };
        guard(|| self.factory.restore(TreeReader::new(&tree, Some((&keys, &text))), config))
            .map_err(|fault| refused(&fault))
    }

    pub fn parse_config(&self, text: &str) -> Result<Config, RonError> {
        let parsed = guard(|| Ok(self.factory.parse(text))).map_err(RonError::new)??;
        Ok(Config { text: text.into(), parsed })
    }

    pub fn settings(&self, text: &str) -> Result<Vec<Setting>, RonError> {
        guard(|| Ok(self.factory.settings(text))).map_err(RonError::new)?
    }

    /// [`config::set`], where `path` and `text` may use different aliases of a field.
    pub fn set_in_config(&self, text: &str, path: &str, value: &str) -> Result<String, RonError> {
        let path = guard(|| Ok(self.factory.path_as_written(text, path))).map_err(RonError::new)?;
        config::set(text, &path, value)
    }

    pub fn start(&self, config: &Config, seed: u64) -> Result<State, Fault> {
        guard(|| Ok(self.factory.start(config, seed)))
    }
}

/// Finds the game in `hosts` that can replay a recording, or says why there is none.
pub fn host_for(hosts: &[Host], recorded: &Arc<GameInfo>) -> Result<Host, String> {
    let name = &recorded.name;
    if !recorded.is_replayable {
        return Err("a captured run has only the states that its game reported".into());
    }
    let host = hosts.iter().find(|host| host.info.name == *name);
    Ok(host.ok_or_else(|| format!("this build does not have the game {name}"))?.matching(recorded))
}

/// The functions of a game that need no state, with its types erased.
trait GameFactory: Send + Sync {
    fn parse(&self, text: &str) -> Result<Arc<dyn Any + Send + Sync>, RonError>;
    fn settings(&self, text: &str) -> Result<Vec<Setting>, RonError>;
    fn path_as_written(&self, text: &str, path: &str) -> String;
    fn start(&self, config: &Config, seed: u64) -> State;
    fn restore(&self, reader: TreeReader<'_>, config: &Config) -> Result<State, Fault>;
    fn matching(&self, info: &GameInfo, input: InputMap) -> Arc<dyn GameFactory>;
}

struct TypedFactory<G> {
    channels: Bindings<G>,
}

impl<G: Game> GameFactory for TypedFactory<G> {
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
        State::of(G::start(config.parsed::<G>(), seed), self.channels.clone())
    }

    fn restore(&self, reader: TreeReader<'_>, config: &Config) -> Result<State, Fault> {
        let restore = G::RESTORE
            .ok_or_else(|| Fault(format!("the game {} does not set Game::RESTORE", G::NAME)))?;
        let saved = reader.read_game(&restore).map_err(|error| Fault(error.to_string()))?;
        Ok(State::of((restore.finish)(saved, config.parsed::<G>()), self.channels.clone()))
    }

    fn matching(&self, info: &GameInfo, input: InputMap) -> Arc<dyn GameFactory> {
        Arc::new(Self { channels: Bindings::matching(info, input) })
    }
}
