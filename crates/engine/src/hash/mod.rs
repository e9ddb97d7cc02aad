//! A hash of any serializable state. Recordings store it, so the encoding is fixed: see
//! `docs/reference/hash.md`.

mod encoder;
mod error;
mod symbols;

use std::{
    cell::Cell,
    fmt::{self, Display},
    mem::take,
};

use serde::{Deserialize, Serialize, ser};
use twox_hash::XxHash3_64;

use self::encoder::{Encoder, Output};
pub use self::error::HashError;
#[doc(hidden)]
pub use self::symbols::name_hash;
use crate::byte_buffer::End;

/// The hash of a state. It shows as 16 hexadecimal digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct StateHash(#[doc(hidden)] pub u64);

impl StateHash {
    /// Stands for a step that a captured game did not report.
    #[doc(hidden)]
    pub const MISSING: Self = Self(0);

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

/// Hashes a state, the same in every process and on every platform.
///
/// Floats count by their bits, with one NaN. Maps count in iteration order, which is why game
/// state uses `BTreeMap`.
///
/// ```
/// # use tickscope_fixtures as tickscope;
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
#[doc(hidden)]
pub struct Digest {
    pub hash: StateHash,
    pub data_bytes: usize,
    /// Strings, sequences and maps, each of which is likely an allocation.
    pub collections: usize,
    /// How many structs have a timer's name. This is an upper bound on the number of timers.
    pub timers: usize,
}

impl Digest {
    /// For a state whose hash is already known. It may have any number of timers.
    pub fn of_unknown_size(hash: StateHash) -> Self {
        Self { hash, data_bytes: 0, collections: 0, timers: usize::MAX }
    }

    pub fn of<T: Serialize + ?Sized>(state: &T) -> Result<Self, HashError> {
        // The output is moved out, because a `Serialize` impl may itself call `state_hash`.
        let mut output = take_output();
        let (end, symbols) = state.serialize(Encoder { output: &mut output, end: End::EMPTY })?;
        Self::of_output(output, end, symbols.shape())
    }

    fn of_output(mut output: Box<Output>, end: End, shape: u64) -> Result<Self, HashError> {
        let data_bytes = output.data.len(end);
        let end = output.data.push(end, shape.to_le_bytes());
        output.data.check_limit().map_err(<HashError as ser::Error>::custom)?;
        let hash = StateHash(output.data.take(end, XxHash3_64::oneshot));
        let (collections, timers) = (take(&mut output.collections), take(&mut output.timers));
        _ = OUTPUT.try_with(|cell| cell.set(Some(output)));
        Ok(Self { hash, data_bytes, collections, timers })
    }
}

thread_local!(static OUTPUT: Cell<Option<Box<Output>>> = const { Cell::new(None) });

/// Not inlined, since making a new one takes much stack.
#[inline(never)]
fn take_output() -> Box<Output> {
    OUTPUT.try_with(Cell::take).ok().flatten().unwrap_or_default()
}
