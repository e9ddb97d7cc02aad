//! A game with its types erased, so that all above this compiles once. Every call into a game
//! passes through [`guard`].

mod fault;
mod info;
mod reading;
mod state;

use std::{any::Any, sync::Arc};

use self::fault::guard;
pub use self::{
    fault::Fault,
    info::{ActionIndex, ChannelInfo, GameInfo},
    reading::{GameChannels, ReadableState, copy_of, event_names},
    state::State,
};
pub use super::axis::AxisInfo;
use super::{
    Channel, Game,
    config::{self, RonError, Setting},
};
use crate::engine::ActionSet;

/// A config that the game has accepted.
#[derive(Clone)]
pub struct Config {
    pub text: Arc<str>,
    parsed: Arc<dyn Any + Send + Sync>,
}

impl Config {
    fn parsed<G: Game>(&self) -> &G::Config {
        self.parsed.downcast_ref().expect("a config is only given to the game that parsed it")
    }
}

/// One game that this build can run.
#[derive(Clone)]
pub struct Host {
    pub info: Arc<GameInfo>,
    pub built_in_config: &'static str,
    pub examples: &'static [&'static str],
    pub keys: Vec<(&'static str, ActionIndex)>,
    pub key_map: &'static str,
    rules: Arc<dyn Rules>,
}

impl Host {
    /// # Panics
    /// If the game declares more than the limits allow, which is a bug in it.
    pub fn of<G: Game>() -> Self {
        let probes = GameChannels::<G>::declared();
        let describe = |channel: &Channel<G>| ChannelInfo {
            name: channel.name.into(),
            unit: channel.unit.into(),
            role: channel.role,
        };
        let info = GameInfo {
            name: G::NAME.into(),
            steps_per_second: G::STEPS_PER_SECOND,
            actions: G::Action::ALL.iter().map(|action| action.name().into()).collect(),
            axes: G::AXES.iter().map(AxisInfo::of).collect(),
            channels: probes.channels.iter().map(describe).collect(),
            flags: probes.flags.iter().map(|flag| flag.name.into()).collect(),
        };
        if let Err(problem) = info.check() {
            panic!("the game {} declares {problem}", G::NAME);
        }
        let bind =
            |&(key, action): &(&'static str, G::Action)| Some((key, ActionIndex::of(action)?));
        Self {
            info: Arc::new(info),
            built_in_config: G::CONFIG,
            examples: G::EXAMPLES,
            keys: G::KEYS.iter().filter_map(bind).collect(),
            key_map: G::KEY_MAP,
            rules: Arc::new(RulesOf { probes: Arc::new(probes) }),
        }
    }

    pub fn named<'a>(hosts: &'a [Self], name: &str) -> Result<&'a Self, String> {
        hosts.iter().find(|host| host.info.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
            let names: Vec<&str> = hosts.iter().map(|host| host.info.name.as_str()).collect();
            format!("there is no sim called {name}; this build has {}", names.join(", "))
        })
    }

    /// This game as a recording knows it, or why it cannot replay that recording. Channels and flags
    /// go by name, so a game may add, drop and reorder them and still continue its old runs.
    pub fn matching(&self, recorded: &Arc<GameInfo>) -> Result<Self, String> {
        if !self.info.actions.starts_with(&recorded.actions) {
            return Err(format!("its actions were {}", recorded.actions.join(", ")));
        }
        let rules = self.rules.probing(recorded);
        Ok(Self { info: recorded.clone(), rules, ..self.clone() })
    }

    pub fn parse_config(&self, text: &str) -> Result<Config, RonError> {
        let parsed = guard(|| Ok(self.rules.parse(text))).map_err(config_fault)??;
        Ok(Config { text: text.into(), parsed })
    }

    pub fn settings(&self, text: &str) -> Result<Vec<Setting>, RonError> {
        guard(|| Ok(self.rules.settings(text))).map_err(config_fault)?
    }

    pub fn start(&self, config: &Config, seed: u64) -> Result<State, Fault> {
        guard(|| Ok(self.rules.start(config, seed)))
    }
}

/// The game among `hosts` that can replay a recording, or why there is none.
pub fn host_for(hosts: &[Host], recorded: &Arc<GameInfo>) -> Result<Host, String> {
    let name = &recorded.name;
    let host = hosts.iter().find(|host| host.info.name == *name);
    host.ok_or_else(|| format!("this build does not have the game {name}"))?
        .matching(recorded)
        .map_err(|why| format!("the game {name} has changed since this was recorded: {why}"))
}

fn config_fault(fault: Fault) -> RonError {
    RonError { line: None, column: None, field: None, cause: fault.0 }
}

trait Rules: Send + Sync {
    fn parse(&self, text: &str) -> Result<Arc<dyn Any + Send + Sync>, RonError>;
    fn settings(&self, text: &str) -> Result<Vec<Setting>, RonError>;
    fn start(&self, config: &Config, seed: u64) -> State;
    fn probing(&self, info: &GameInfo) -> Arc<dyn Rules>;
}

struct RulesOf<G> {
    probes: Arc<GameChannels<G>>,
}

impl<G: Game> Rules for RulesOf<G> {
    fn parse(&self, text: &str) -> Result<Arc<dyn Any + Send + Sync>, RonError> {
        let parsed: G::Config = config::parse(text)?;
        G::check(&parsed).map_err(|rejection| config::rejected(text, &rejection))?;
        Ok(Arc::new(parsed))
    }

    fn settings(&self, text: &str) -> Result<Vec<Setting>, RonError> {
        config::settings::<G::Config>(text)
    }

    fn start(&self, config: &Config, seed: u64) -> State {
        State::of(G::start(config.parsed::<G>(), seed), self.probes.clone())
    }

    fn probing(&self, info: &GameInfo) -> Arc<dyn Rules> {
        Arc::new(Self { probes: Arc::new(self.probes.matching(info)) })
    }
}
