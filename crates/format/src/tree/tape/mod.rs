//! Copies a state out of the game quickly, so that another thread can build its tree.
//!
//! The tape holds the calls that the state made to serde, and the reader repeats them. So the rules
//! that make a tree stay in one place, and map keys are formatted off the game's thread.
//!
//! A value is a *token* of two bytes, and its *data*. The token holds its `Kind` and, for a field,
//! the slot of its name. Tokens are kept apart from data, because most are the same in every step
//! and need no copy. The bytes never leave the process.

mod reader;
mod serializer;
#[cfg(test)]
mod tests;
mod writer;

pub use reader::TapeReader;
pub use writer::TapeWriter;

const KIND_BITS: u32 = 5;
const NAME_SLOTS: usize = 1 << (u16::BITS - KIND_BITS);

macro_rules! kinds {
    ($($(#[$doc:meta])* $kind:ident,)*) => {
        #[derive(Clone, Copy, PartialEq, Eq)]
        enum Kind { $($(#[$doc])* $kind,)* }

        impl Kind {
            const ALL: &[Self] = &[$(Self::$kind,)*];
        }
    };
}

kinds! {
    Unit,
    Bool,
    U8,
    I32,
    U32,
    I64,
    U64,
    I128,
    U128,
    F32,
    F64,
    /// Its data is its length, then its UTF-8.
    Text,
    None,
    /// One value follows each of these two.
    Some,
    Newtype,
    /// The children of these three follow, then `End`. In a map, keys and values take turns.
    List,
    Map,
    Struct,
    /// These three are as `List` and `Struct`, but the slot of their own name comes first.
    ListVariant,
    StructVariant,
    /// A struct with a timer's name and number of fields.
    Timer,
    /// Only the slot of its name follows.
    UnitVariant,
    End,
}

/// From this byte of the tokens on, the slot stands for the name.
struct NewName {
    position: u64,
    slot: u16,
    name: &'static str,
}

/// The tokens of one move to the tape, as a change to those of the move before. All are bytes.
struct TokenChange {
    same_start: usize,
    new: usize,
    same_end: usize,
}

/// Any number of states, end to end.
#[derive(Default)]
pub struct Tape {
    data: Vec<u8>,
    changes: Vec<TokenChange>,
    new_tokens: Vec<u8>,
    /// Their positions count from the first token that the writer ever wrote.
    new_names: Vec<NewName>,
    /// What the reader will make of `changes`.
    token_bytes: usize,
}

impl Tape {
    /// About the memory that it takes once a reader has loaded it.
    pub fn bytes(&self) -> usize {
        self.data.len() + self.token_bytes + size_of_val(&self.new_names[..])
    }
}
