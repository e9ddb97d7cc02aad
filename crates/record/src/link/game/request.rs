//! What a game is asked to do.

use std::{fmt, sync::Arc};

use serde::de::{DeserializeOwned, DeserializeSeed};
use tickscope_format::{
    config,
    tree::{Path, TreeReader, Value},
};

use super::client::{Client, Orders, Pace};
use crate::link::protocol::{Load, Note};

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

impl Client {
    /// The config and the state to load, if any, and then the pace of this frame.
    pub fn requests(self: &Arc<Self>) -> [Option<Request>; 3] {
        let Orders { pace, load, config } = self.take_orders();
        let pace = match pace {
            Pace::Running { speed } => Request::Run { speed },
            Pace::Paused { steps_due: 0 } => Request::Pause,
            Pace::Paused { .. } => Request::Step,
        };
        let config = config.map(|text| NewConfig { text, client: self.clone() });
        let load = load.map(|load| StateToLoad { load, client: self.clone() });
        [config.map(Request::Config), load.map(Request::Load), Some(pace)]
    }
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
