//! Any serializable state as a tree that can be shown, searched and stored.

mod bytes;
mod deserialize;
mod json;
mod key_guesses;
mod links;
mod names;
mod parts;
mod path;
mod pattern;
mod read;
mod sink;
mod tape;
#[cfg(test)]
mod tests;
mod timer;
mod value;
mod walk;

pub use deserialize::{ReadError, TreeReader};
pub use links::ThroughLinks;
pub use names::lasting_name;
pub use path::{Key, Path, SyntaxError};
pub use path::{is_name_char, split_quoted};
pub use pattern::{Member, Pattern, members_at};
pub use read::{count_fields, for_each_timer, tree_of, value_at};
pub(crate) use sink::{SerdeKey, Sink, WalkPosition};
pub use tape::{Tape, TapeReader, TapeWriter};
pub use timer::Timer;
pub use value::{Group, GroupKind, Value};
pub(crate) use walk::walk_whole;

/// Reading a deeply nested state recurses, and a debug build uses several KiB for each level.
pub const WORKER_STACK_BYTES: usize = 16 << 20;
/// How many keys the path to any part of a state may have. The limit keeps the code that recurses
/// into a tree from overflowing the stack.
const MAX_DEPTH: usize = 1024;
