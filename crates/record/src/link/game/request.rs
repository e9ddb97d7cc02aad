//! What a game says that it can do, and what it is then asked to do.

use std::{fmt, sync::Arc};

use serde::{
    Serialize,
    de::{DeserializeOwned, DeserializeSeed},
};
use tickscope_format::{
    config,
    tree::{Path, TreeReader, Value},
};

use super::Client;
use crate::link::{
    address::Address,
    protocol::{Load, Note},
};

/// Where a game looks for the window, and what it lets the window do beside pausing and stepping.
///
/// The game never waits for a window. It connects whenever there is one, and again after it is lost.
#[derive(Clone, Debug)]
#[must_use]
pub struct Link {
    pub(super) address: Address,
    pub(super) loads_states: bool,
    /// As RON.
    pub(super) config: Option<String>,
}

impl Link {
    /// Looks where the variable `TICKSCOPE_LINK` says, and otherwise for a window of this user.
    pub fn new() -> Self {
        Self { address: Address::from_environment(), loads_states: false, config: None }
    }

    /// Looks at `address`, which is written as `TICKSCOPE_LINK` is: `tcp://HOST:PORT/TOKEN` as the
    /// window shows it, a folder that the window was also given, or `off`.
    pub fn to(address: &str) -> Self {
        Self { address: Address::parse(address), loads_states: false, config: None }
    }

    /// Says that the game handles [`Request::Load`].
    pub fn loads_states(self) -> Self {
        Self { loads_states: true, ..self }
    }

    /// Says that the game handles [`Request::Config`], and which config it starts with.
    pub fn takes_config<T: Serialize + ?Sized>(self, config: &T) -> Self {
        Self { config: Self::config_text(config), ..self }
    }

    pub fn is_off(&self) -> bool {
        self.address == Address::Off
    }

    fn config_text<T: Serialize + ?Sized>(config: &T) -> Option<String> {
        let text = ron::ser::to_string_pretty(config, ron::ser::PrettyConfig::new());
        text.inspect_err(|error| log::warn!("the link has no config: {error}")).ok()
    }
}

impl Default for Link {
    fn default() -> Self {
        Self::new()
    }
}

/// What the game should do in this frame. A frame's requests end with exactly one of `Run`, `Step`
/// and `Pause`, so the game need not remember any. With no window, it is `Run` at a speed of 1.
#[derive(Debug)]
#[non_exhaustive]
pub enum Request {
    /// Run the steps that are due.
    Run {
        /// Multiply the frame's length by this. It is from 1/16 to 16.
        speed: f64,
    },
    /// Run exactly one step.
    Step,
    /// Run no step, and do not count this frame's time. Go on drawing.
    Pause,
    /// Replace the state with this one.
    Load(StateToLoad),
    /// Use this config from now on.
    Config(NewConfig),
}

/// A state that the game reported earlier, perhaps with a value edited.
pub struct StateToLoad {
    pub(super) load: Load,
    pub(super) client: Arc<Client>,
}

impl StateToLoad {
    /// Its number. A game that numbers its own steps goes on from this one.
    pub fn step(&self) -> u64 {
        self.load.step
    }

    /// The state, as the type that was captured. The game must then use it. If it is not of that
    /// type, the window is told why, and the game keeps the state that it has.
    pub fn read<T: DeserializeOwned>(self) -> Option<T> {
        self.read_by(|reader| reader.read().map_err(|error| error.to_string()))
    }

    /// As [`read`](Self::read), for a state that is rebuilt with the help of other data.
    pub fn read_with<T, S>(self, seed: S) -> Option<T>
    where
        S: for<'de> DeserializeSeed<'de, Value = T>,
    {
        self.read_by(|reader| seed.deserialize(reader).map_err(|error| error.to_string()))
    }

    pub fn read_by<T>(self, read: impl FnOnce(TreeReader<'_>) -> Result<T, String>) -> Option<T> {
        let Load { id, step, tree, edit } = self.load;
        let result = Value::from_bytes(&tree).ok_or("it is damaged".into()).and_then(|tree| {
            let Some((path, value)) = &edit else { return read(TreeReader::new(&tree, None)) };
            let keys = path.parse::<Path>().map_err(|error| error.to_string())?;
            read(TreeReader::new(&tree, Some((&keys, value))))
                .map_err(|cause| format!("{path} cannot be set to {value}: {cause}"))
        });
        self.client.add_note(match &result {
            Ok(_) => Note::Continued { id, step },
            Err(cause) => Note::LoadFailed(cause.clone()),
        });
        result.ok()
    }
}

impl fmt::Debug for StateToLoad {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("StateToLoad").field("step", &self.load.step).finish_non_exhaustive()
    }
}

/// A config that was saved in a file that the window watches.
pub struct NewConfig {
    pub(super) text: String,
    pub(super) client: Arc<Client>,
}

impl NewConfig {
    /// The config, which the game must then use. If it is not valid, the window is told why.
    pub fn read<T: DeserializeOwned>(self) -> Option<T> {
        self.read_by(|text| config::parse(text).map_err(|error| error.to_string()))
    }

    pub fn read_by<T>(self, read: impl FnOnce(&str) -> Result<T, String>) -> Option<T> {
        let result = read(&self.text);
        self.client.add_note(match &result {
            Ok(_) => Note::Config(self.text),
            Err(cause) => Note::ConfigRefused(cause.clone()),
        });
        result.ok()
    }
}

impl fmt::Debug for NewConfig {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("NewConfig").field("text", &self.text).finish_non_exhaustive()
    }
}
