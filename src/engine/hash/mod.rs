//! A hash of any serializable state. Recordings store it, so the encoding is fixed: see
//! `docs/hash.md`.

mod encoder;

use std::{
    cell::Cell,
    fmt::{self, Display},
};

use serde::{Deserialize, Serialize, ser};
use twox_hash::XxHash3_64;

use self::encoder::Encoder;

const MAX_BYTES: usize = 1 << 30;

/// The hash of a state. It shows as 16 hexadecimal digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct StateHash(pub(crate) u64);

impl StateHash {
    /// Stands for a step that a captured game did not report.
    #[cfg(feature = "record")]
    pub(crate) const MISSING: Self = Self(0);

    /// The number itself, to send to another player or to hand to a rollback library.
    pub fn to_u64(self) -> u64 {
        self.0
    }
}

impl Display for StateHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

/// Part of a state could not be serialized. The message names its path.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cannot serialize state{}: {}", .0.path, .0.cause)]
pub struct HashError(Box<ErrorDetails>);

/// Boxed, so that the `Result` of each field stays small.
#[derive(Clone, Debug, PartialEq, Eq)]
struct ErrorDetails {
    path: String,
    cause: String,
}

impl HashError {
    #[cold]
    fn in_field(mut self, name: &str) -> Self {
        self.0.path.insert_str(0, &format!(".{name}"));
        self
    }

    #[cold]
    fn in_item(mut self, kind: &str, index: usize) -> Self {
        self.0.path.insert_str(0, &format!("[{kind}{index}]"));
        self
    }
}

impl ser::Error for HashError {
    fn custom<T: Display>(cause: T) -> Self {
        Self(Box::new(ErrorDetails { path: String::new(), cause: cause.to_string() }))
    }
}

/// Hashes a state, the same in every process and on every platform.
///
/// Floats count by their bits, with one NaN. Maps count in iteration order, which is why game
/// state uses `BTreeMap`.
///
/// ```
/// use tickscope::engine::state_hash;
///
/// assert_eq!(state_hash(&f32::NAN), state_hash(&-f32::NAN));
/// assert_ne!(state_hash(&("ab", "c")), state_hash(&("a", "bc")));
/// ```
pub fn state_hash<T: Serialize + ?Sized>(state: &T) -> Result<StateHash, HashError> {
    Digest::of(state).map(|digest| digest.hash)
}

/// A state's hash, and size figures counted while hashing it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Digest {
    pub hash: StateHash,
    pub data_bytes: usize,
    /// Strings, sequences and maps, each of which is likely an allocation.
    pub collections: usize,
    /// How many structs have a timer's name. This is an upper bound on the number of timers.
    pub timers: usize,
}

impl Digest {
    /// For a state whose hash is already known. It may have any number of timers.
    #[cfg(feature = "record")]
    pub fn of_unknown_size(hash: StateHash) -> Self {
        Self { hash, data_bytes: 0, collections: 0, timers: usize::MAX }
    }

    pub fn of<T: Serialize + ?Sized>(state: &T) -> Result<Self, HashError> {
        thread_local!(static BUFFER: Cell<Vec<u8>> = const { Cell::new(Vec::new()) });
        // The buffer is moved out, because a `Serialize` impl may itself call `state_hash`.
        let mut buffer = BUFFER.try_with(Cell::take).unwrap_or_default();
        loop {
            let mut encoder = Encoder { buffer, ..Encoder::default() };
            state.serialize(&mut encoder)?;
            let Encoder { shape, collections, timers, overflowed, .. } = encoder;
            let data_bytes = encoder.len as usize;
            let len = data_bytes + size_of_val(&shape);
            buffer = encoder.buffer;
            if let Some(encoding) = buffer.get_mut(..len).filter(|_| !overflowed) {
                encoding[data_bytes..].copy_from_slice(&shape.to_le_bytes());
                let hash = StateHash(XxHash3_64::oneshot(encoding));
                _ = BUFFER.try_with(|cell| cell.set(buffer));
                return Ok(Self { hash, data_bytes, collections, timers });
            }
            let capacity = len.max(buffer.len() + 1).next_power_of_two();
            if capacity > MAX_BYTES {
                return Err(ser::Error::custom("it holds more than the limit of 1 GiB"));
            }
            buffer.resize(capacity, 0);
        }
    }
}
