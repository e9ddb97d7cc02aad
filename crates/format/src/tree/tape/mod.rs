//! Copies a state out of the game quickly, so that another thread can build its tree.
//!
//! The tape holds the calls that the state made to serde, and the reader repeats them. So the rules
//! that make a tree stay in one place, and map keys are formatted off the game's thread.
//!
//! A value is its *data*, which is the bytes of its leaves, and its *shape*, which is all the rest:
//! types, names and variants. The game's thread writes the data, and only a hash of the shape,
//! which for most types is a constant. A shape that is new to it is spelled out once, as tokens.
//!
//! The shape of a list or a map leaves out its items, and each of those has its own. Its data is
//! the length of its items' data, that data, and then the [`Run`]s of their shapes, with their count
//! first. A map has the runs of its keys, and then those of its values.
//!
//! The bytes never leave the process.

mod reader;
mod serializer;
mod shapes;
#[cfg(test)]
mod tests;
mod writer;

pub use reader::TapeReader;
pub use writer::TapeWriter;

use self::shapes::Description;

/// Items in a row that have one shape: its hash, and how many they are.
type Run = [u8; size_of::<u64>() + size_of::<u32>()];

/// What the reader must know before it reads a state.
#[derive(Clone, Copy)]
struct StateStart {
    /// Whether the writer had forgotten all the earlier shapes.
    forgets_shapes: bool,
    new_shapes: usize,
    shape: u64,
}

/// Any number of states, end to end.
#[derive(Default)]
pub struct Tape {
    states: Vec<StateStart>,
    data: Vec<u8>,
    new_shapes: Vec<Description>,
    shape_bytes: usize,
}

impl Tape {
    /// About the memory that it takes.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.states[..]) + self.data.len() + self.shape_bytes
    }
}
