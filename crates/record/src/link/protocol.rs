//! The messages between a Rust game and the window. `docs/reference/link-protocol.md` describes
//! them.
//!
//! Postcard encodes fields and variants by position, so any change needs a new `VERSION`.
//! `Order::Refused` must stay as it is, since it is what another version is told.

use std::{
    io::{self, Read},
    time::Duration,
};

use serde::{Deserialize, Serialize, de::DeserializeOwned};

/// A connection starts with these two, and then a `Hello`.
pub const SIGNATURE: &[u8; 8] = b"TICKLINK";
pub const VERSION: u32 = 2;
pub const MAX_MESSAGE_BYTES: usize = 64 << 20;
/// The window writes at least this often, so that a game can tell when a network has failed.
pub const PING_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hello {
    pub token: String,
    pub name: String,
    pub loads_states: bool,
    pub takes_config: bool,
}

impl Hello {
    pub fn to_bytes(&self) -> Vec<u8> {
        [&SIGNATURE[..], &VERSION.to_le_bytes(), &message(self, &[])].concat()
    }
}

/// From the window to the game. The first `Run` or `Pause` accepts the game.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Order {
    Refused(String),
    Ping,
    Run {
        speed: f64,
    },
    /// It also cancels the steps that have not run.
    Pause,
    /// One more step, and then a pause.
    Step,
    /// It also pauses.
    Load(Load),
    Config(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Load {
    pub id: u64,
    pub step: u64,
    /// From `Value::to_bytes`.
    pub tree: Vec<u8>,
    /// A path, and the RON value that replaces what is there.
    pub edit: Option<(String, String)>,
}

/// From the game to the window. Each message is a list of these, and then whole chunks of format 3.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Note {
    /// The steps of this message follow the state of that `Load`.
    Continued {
        id: u64,
        step: u64,
    },
    LoadFailed(String),
    /// The config in force from the steps of this message on.
    Config(String),
    ConfigRefused(String),
    /// No rollback will replace this step or an earlier one.
    Confirmed(u64),
    /// How many steps the game has left out in all, because the window was behind.
    LeftOut(u64),
    /// What could not be read of some steps. The window's own reader of JSON Lines makes these.
    Unread(String),
}

/// A length, and then `value` and `tail`.
pub fn message(value: &impl Serialize, tail: &[u8]) -> Vec<u8> {
    let value = postcard::to_stdvec(value).expect("a Vec takes any bytes");
    let length = u32::try_from(value.len() + tail.len()).unwrap_or(u32::MAX);
    [&length.to_le_bytes()[..], &value, tail].concat()
}

/// Returns the value and the tail. A message that is malformed or too long is `InvalidData`.
pub fn read_message<T: DeserializeOwned>(
    source: &mut impl Read,
    max_bytes: usize,
) -> io::Result<(T, Vec<u8>)> {
    let (mut length, mut bytes) = ([0; 4], Vec::new());
    source.read_exact(&mut length)?;
    let length = u32::from_le_bytes(length) as usize;
    if length > max_bytes {
        return Err(invalid(format!("a message has {length} bytes, and the limit is {max_bytes}")));
    }
    // The buffer grows only as bytes arrive, so a false length costs nothing.
    if source.take(length as u64).read_to_end(&mut bytes)? < length {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    let (value, tail) =
        postcard::take_from_bytes(&bytes).map_err(|_| invalid("a message is malformed"))?;
    Ok((value, tail.to_vec()))
}

pub fn invalid(cause: impl ToString) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, cause.to_string())
}
