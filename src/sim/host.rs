//! A game with its types erased, so that all above this compiles once. Every call into a game
//! passes through [`guard`].

use std::{
    any::Any,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
};

use serde::{Deserialize, Serialize};

pub use super::axis::AxisInfo;
use super::{
    Channel, Flag, Game, Role, Scene,
    config::{self, RonError, Setting},
    panics,
    tree::{self, Path, Timer, Value},
};
use crate::engine::{ActionSet, MAX_ACTIONS, StateHash, TickInput, encode_state, state_hash};

pub const MAX_CHANNELS: usize = 1024;
pub const MAX_FLAGS: usize = 8;
/// A name is repeated wherever its action or channel shows, so a long one would multiply.
const MAX_NAME_BYTES: usize = 256;

/// An action of any game, as its place in `ActionSet::ALL`. That is all a `TickInput` holds of it,
/// so a `TickDriver<Slot>` can drive any game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slot(pub u8);

impl Slot {
    pub fn bit(self) -> u64 {
        1 << self.0
    }

    pub fn of<A: ActionSet>(action: A) -> Option<Self> {
        A::ALL.iter().position(|&listed| listed == action).map(|index| Self(index as u8))
    }
}

impl ActionSet for Slot {
    const ALL: &'static [Self] = &{
        let mut all = [Self(0); MAX_ACTIONS];
        let mut index = 0;
        while index < MAX_ACTIONS {
            all[index] = Self(index as u8);
            index += 1;
        }
        all
    };

    fn name(self) -> &'static str {
        "slot"
    }
}

/// What can be known of a game without its code. A recording carries it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GameInfo {
    pub name: String,
    pub steps_per_second: u32,
    pub actions: Vec<String>,
    pub axes: Vec<AxisInfo>,
    pub channels: Vec<ChannelInfo>,
    pub flags: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ChannelInfo {
    pub name: String,
    pub unit: String,
    pub role: Option<Role>,
}

impl GameInfo {
    pub fn check(&self) -> Result<(), String> {
        let channels = self.channels.iter().flat_map(|channel| [&channel.name, &channel.unit]);
        let axes = self.axes.iter().map(|axis| &axis.name);
        let names = self.actions.iter().chain(&self.flags).chain(channels).chain(axes);
        let longest_name = names.chain([&self.name]).map(String::len).max().unwrap_or(0);
        let limits = [
            ("bytes in one name", longest_name, MAX_NAME_BYTES),
            ("actions", self.actions.len(), MAX_ACTIONS),
            ("channels", self.channels.len(), MAX_CHANNELS),
            ("flags", self.flags.len(), MAX_FLAGS),
        ];
        match limits.into_iter().find(|(_, count, limit)| count > limit) {
            Some((what, count, limit)) => Err(format!("{count} {what}, and the limit is {limit}")),
            None if self.steps_per_second == 0 => Err("a step rate of 0".into()),
            None => AxisInfo::check(&self.axes),
        }
    }

    pub fn slots(&self) -> impl Iterator<Item = Slot> + use<> {
        (0..self.actions.len() as u8).map(Slot)
    }

    pub fn action_name(&self, slot: Slot) -> &str {
        self.actions.get(usize::from(slot.0)).map_or("?", String::as_str)
    }

    /// The channels of the player's x and y.
    pub fn position_channels(&self) -> Option<[usize; 2]> {
        Some([self.channel_with(Role::PositionX)?, self.channel_with(Role::PositionY)?])
    }

    pub fn channel_with(&self, role: Role) -> Option<usize> {
        self.channels.iter().position(|channel| channel.role == Some(role))
    }
}

/// The game panicked, or its state refused to be serialized.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Fault(pub String);

fn guard<T>(call: impl FnOnce() -> Result<T, Fault>) -> Result<T, Fault> {
    // Whoever gets a fault drops the state that it came from, so none is seen half changed.
    catch_unwind(AssertUnwindSafe(call))
        .unwrap_or_else(|panic| Err(Fault(panics::describe(&*panic))))
}

fn fault(error: impl ToString) -> Fault {
    Fault(error.to_string())
}

pub fn event_names<E: Serialize>(events: &[E]) -> Result<Vec<Arc<str>>, Fault> {
    let name = |event| Ok(tree::tree_of(event).map_err(fault)?.to_string().into());
    guard(|| events.iter().map(name).collect())
}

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
    pub keys: Vec<(&'static str, Slot)>,
    pub key_map: &'static str,
    rules: Arc<dyn Rules>,
}

impl Host {
    /// # Panics
    /// If the game declares more than the limits allow, which is a bug in it.
    pub fn of<G: Game>() -> Self {
        let probes = Probes { channels: G::channels(), flags: G::flags() };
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
        let bind = |&(key, action): &(&'static str, G::Action)| Some((key, Slot::of(action)?));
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
        guard(|| Ok(State(self.rules.start(config, seed))))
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

/// A game's state at one step.
pub struct State(Box<dyn AnyState>);

impl State {
    /// Takes in states that a game's own loop made.
    pub fn eraser<G: Game>() -> impl Fn(G) -> Self + Send {
        let probes = Arc::new(Probes { channels: G::channels(), flags: G::flags() });
        move |game| Self(Box::new(StateOf { game, probes: probes.clone() }))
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

    pub fn hash(&self) -> Result<StateHash, Fault> {
        guard(|| self.0.hash())
    }

    /// A guess at the memory it takes: the struct, and twice its encoding for what it points to.
    pub fn estimated_bytes(&self) -> Result<usize, Fault> {
        guard(|| Ok(size_of_val(&*self.0) + 2 * self.0.encoded_len()?))
    }

    /// Its channels and flags.
    pub fn sample(&self) -> Result<(Vec<f32>, u8), Fault> {
        guard(|| Ok(self.0.sample()))
    }

    pub fn for_each_timer(&self, visit: &mut dyn FnMut(&str, Timer)) -> Result<(), Fault> {
        guard(|| self.0.for_each_timer(visit))
    }

    pub fn tree(&self) -> Result<Value, Fault> {
        guard(|| self.0.tree())
    }

    pub fn value_at(&self, path: &Path) -> Result<Option<Value>, Fault> {
        guard(|| Ok(self.0.value_at(path)))
    }

    /// What the pilot would hold, one bit an action.
    pub fn pilot(&self) -> Result<Option<u64>, Fault> {
        guard(|| Ok(self.0.pilot()))
    }

    pub fn draw(&self, previous: &Self, alpha: f32) -> Result<Scene, Fault> {
        guard(|| Ok(self.0.draw(&*previous.0, alpha)))
    }
}

trait Rules: Send + Sync {
    fn parse(&self, text: &str) -> Result<Arc<dyn Any + Send + Sync>, RonError>;
    fn settings(&self, text: &str) -> Result<Vec<Setting>, RonError>;
    fn start(&self, config: &Config, seed: u64) -> Box<dyn AnyState>;
    fn probing(&self, info: &GameInfo) -> Arc<dyn Rules>;
}

struct Probes<G> {
    channels: Vec<Channel<G>>,
    flags: Vec<Flag<G>>,
}

struct RulesOf<G> {
    probes: Arc<Probes<G>>,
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

    fn start(&self, config: &Config, seed: u64) -> Box<dyn AnyState> {
        let game = G::start(config.parsed::<G>(), seed);
        Box::new(StateOf { game, probes: self.probes.clone() })
    }

    fn probing(&self, info: &GameInfo) -> Arc<dyn Rules> {
        let channel = |wanted: &ChannelInfo| {
            let found = self.probes.channels.iter().find(|channel| channel.name == wanted.name);
            found.cloned().unwrap_or(Channel::new("", "", |_| f32::NAN))
        };
        let flag = |wanted: &String| {
            let found = self.probes.flags.iter().find(|flag| flag.name == wanted);
            found.cloned().unwrap_or(Flag::new("", |_| false))
        };
        let channels = info.channels.iter().map(channel).collect();
        let flags = info.flags.iter().map(flag).collect();
        Arc::new(Self { probes: Arc::new(Probes { channels, flags }) })
    }
}

trait AnyState: Any + Send + Sync {
    fn boxed_clone(&self) -> Box<dyn AnyState>;
    fn step(&mut self, input: &TickInput) -> Result<Vec<Arc<str>>, Fault>;
    fn reconfigure(&mut self, config: &Config) -> bool;
    fn hash(&self) -> Result<StateHash, Fault>;
    fn encoded_len(&self) -> Result<usize, Fault>;
    fn sample(&self) -> (Vec<f32>, u8);
    fn for_each_timer(&self, visit: &mut dyn FnMut(&str, Timer)) -> Result<(), Fault>;
    fn tree(&self) -> Result<Value, Fault>;
    fn value_at(&self, path: &Path) -> Option<Value>;
    fn pilot(&self) -> Option<u64>;
    fn draw(&self, previous: &dyn AnyState, alpha: f32) -> Scene;
}

#[derive(Clone)]
struct StateOf<G> {
    game: G,
    probes: Arc<Probes<G>>,
}

impl<G: Game> AnyState for StateOf<G> {
    fn boxed_clone(&self) -> Box<dyn AnyState> {
        Box::new(self.clone())
    }

    fn step(&mut self, input: &TickInput) -> Result<Vec<Arc<str>>, Fault> {
        event_names(&self.game.step(input))
    }

    fn reconfigure(&mut self, config: &Config) -> bool {
        self.game.reconfigure(config.parsed::<G>())
    }

    fn hash(&self) -> Result<StateHash, Fault> {
        state_hash(&self.game).map_err(fault)
    }

    fn encoded_len(&self) -> Result<usize, Fault> {
        let mut bytes = Vec::new();
        encode_state(&self.game, &mut bytes).map_err(fault)?;
        Ok(bytes.len())
    }

    fn sample(&self) -> (Vec<f32>, u8) {
        let channels = self.probes.channels.iter().map(|channel| (channel.read)(&self.game));
        let flags = self.probes.flags.iter().map(|flag| u8::from((flag.read)(&self.game)));
        (channels.collect(), flags.rev().fold(0, |byte, flag| byte << 1 | flag))
    }

    fn for_each_timer(&self, visit: &mut dyn FnMut(&str, Timer)) -> Result<(), Fault> {
        tree::for_each_timer(&self.game, visit).map_err(fault)
    }

    fn tree(&self) -> Result<Value, Fault> {
        tree::tree_of(&self.game).map_err(fault)
    }

    fn value_at(&self, path: &Path) -> Option<Value> {
        tree::value_at(&self.game, path)
    }

    fn pilot(&self) -> Option<u64> {
        let held = self.game.pilot()?.into_iter().filter_map(Slot::of);
        Some(held.fold(0, |mask, slot| mask | slot.bit()))
    }

    fn draw(&self, previous: &dyn AnyState, alpha: f32) -> Scene {
        let previous = (previous as &dyn Any).downcast_ref::<Self>().unwrap_or(self);
        let mut scene = Scene::default();
        self.game.draw(&previous.game, alpha, &mut scene);
        scene
    }
}
