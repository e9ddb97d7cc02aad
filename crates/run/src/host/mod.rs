//! A game with its types erased, so that the layers above are compiled only once, and need not know
//! in which process it runs. Every call into a game goes through [`guard`], which catches panics.

mod accepted_config;
mod bindings;
mod input_map;
mod state;
mod typed;

use std::{any::Any, fmt::Display, sync::Arc};

use tickscope_engine::sim::Game;
use tickscope_format::{
    config::RonError,
    game::{ActionIndex, Fault, GameInfo, guard},
    tree::{Path, Value},
};

use self::typed::TypedFactory;
pub use self::{
    accepted_config::Config,
    state::{GameState, State},
};
use crate::{
    config::{self, ConfigRepairs, Setting},
    runner::Abilities,
};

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
    /// False after [`unread`](Self::unread).
    pub(crate) is_read: bool,
    factory: Arc<dyn GameFactory>,
}

impl Host {
    /// # Panics
    /// If the game declares more than the limits allow, which is a bug in it.
    pub fn of<G: Game>() -> Self {
        let bind =
            |&(key, action): &(&'static str, G::Action)| Some((key, ActionIndex::of(action)?));
        Self {
            can_restore: G::RESTORE.is_some(),
            built_in_config: G::CONFIG,
            examples: G::EXAMPLES,
            keys: G::KEYS.iter().filter_map(bind).collect(),
            key_map: G::KEY_MAP,
            ..Self::new(GameInfo::of::<G>().into(), Arc::new(TypedFactory::<G>::declared()))
        }
    }

    /// A game with an empty config, and no examples or keys.
    pub fn new(info: Arc<GameInfo>, factory: Arc<dyn GameFactory>) -> Self {
        Self {
            declared: info.clone(),
            info,
            can_restore: false,
            built_in_config: "()",
            examples: &[],
            keys: Vec::new(),
            key_map: "",
            is_read: true,
            factory,
        }
    }

    /// The game of this name, or else the external game that the person chose, whose name may
    /// differ with its folder's.
    pub fn chosen<'a>(hosts: &'a [Self], name: Option<&str>) -> Result<&'a Self, String> {
        let external = hosts.iter().find(|host| host.info.is_external());
        match name {
            Some(name) if external.is_none_or(|it| it.info.name != name) => {
                Self::named(hosts, name).or_else(|unknown| external.ok_or(unknown))
            }
            _ => Ok(external.unwrap_or(&hosts[0])),
        }
    }

    pub fn abilities(&self, seed: u64) -> Abilities {
        // `Game::reconfigure` tells only by its result whether a game has it.
        let reconfigure = self.parse_config(self.built_in_config).is_ok_and(|config| {
            self.start(&config, seed).and_then(|mut it| it.reconfigure(&config)) == Ok(true)
        });
        Abilities { reconfigure, ..self.factory.abilities() }
    }

    pub fn named<'a>(hosts: &'a [Self], name: &str) -> Result<&'a Self, String> {
        hosts.iter().find(|host| host.info.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
            let names: Vec<&str> = hosts.iter().map(|host| host.info.name.as_str()).collect();
            format!("there is no sim called {name}; this build has {}", names.join(", "))
        })
    }

    /// This game as a recording knows it. Actions, axes, channels and flags are matched by name, so a
    /// game may add, remove and reorder them. An external game shares no process with `self`.
    pub fn matching(&self, recorded: &Arc<GameInfo>) -> Self {
        let extended = recorded.extended_by(&self.declared);
        let index_of = |action: ActionIndex| {
            let name = self.info.action_name(action);
            Some(ActionIndex(extended.actions.iter().position(|it| it == name)? as u8))
        };
        let keys =
            self.keys.iter().filter_map(|&(key, action)| Some((key, index_of(action)?))).collect();
        let factory = self.factory.matching(recorded, &self.declared);
        Self { info: recorded.clone(), keys, factory, ..self.clone() }
    }

    /// As it is now, with the actions, axes, channels and flags that this build has added.
    pub fn extended(&self) -> Self {
        self.matching(&self.info.extended_by(&self.declared).into())
    }

    /// A faster host, if the game has one, whose states are read only on request. Its branches have
    /// no true hashes and no stored states, so they must never be saved or compared.
    pub fn unread(&self) -> Option<Self> {
        Some(Self { factory: self.factory.unread()?, is_read: false, ..self.clone() })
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
        guard(|| self.factory.restore(tree, config))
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
        let keys = path.parse::<Path>().map_err(|error| refused(&error))?;
        guard(|| self.factory.set_value(state, &keys, text, config)).map_err(|it| refused(&it))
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
    let Some(external) = &recorded.external else {
        let host = hosts.iter().find(|host| !host.info.is_external() && host.info.name == *name);
        let host = host.ok_or_else(|| format!("this build does not have the game {name}"))?;
        return Ok(host.matching(recorded));
    };
    let found = hosts.iter().find_map(|host| Some((host, host.info.external.as_ref()?)));
    let (host, given) =
        found.ok_or_else(|| format!("{name} is a program of its own: name it with --game"))?;
    if given.arguments != external.arguments {
        return Err(match &external.arguments[..] {
            [] => "it was recorded with no arguments for the game".into(),
            list => format!("it was recorded with arguments: add `-- {}`", list.join(" ")),
        });
    }
    Ok(host.matching(recorded))
}

/// The functions of a game that need no state, with its types erased.
pub trait GameFactory: Send + Sync {
    /// All but `reconfigure`, which a state tells.
    fn abilities(&self) -> Abilities;
    fn parse(&self, text: &str) -> Result<Arc<dyn Any + Send + Sync>, RonError>;
    fn settings(&self, text: &str) -> Result<Vec<Setting>, RonError>;
    fn path_as_written(&self, text: &str, path: &str) -> String;
    fn start(&self, config: &Config, seed: u64) -> State;
    fn restore(&self, tree: &Value, config: &Config) -> Result<State, Fault>;
    fn set_value(
        &self,
        of: &State,
        path: &Path,
        text: &str,
        config: &Config,
    ) -> Result<State, Fault>;
    fn matching(&self, recorded: &Arc<GameInfo>, declared: &GameInfo) -> Arc<dyn GameFactory>;
    fn unread(&self) -> Option<Arc<dyn GameFactory>> {
        None
    }
}
