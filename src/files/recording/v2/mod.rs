//! Format 2, which is the one that is written.
//!
//! `types` defines the bytes and imports nothing from this crate. `convert` and `step_block`
//! translate between those types and the runtime's. Trees and blocks of states are opaque bytes
//! here: `sim/tree/bytes.rs` and `history/stored/types.rs` define them.

mod budget;
mod chunks;
mod convert;
mod payload;
mod step_block;
#[cfg(test)]
mod tests;
pub mod types;

pub use chunks::{ChunkReader, ChunkWriter, FilePosition, Format, is_recording};
pub use convert::{load_entries, store_entries};
pub use payload::{compress, decompress, pack};
pub use types::{Chunk, StepBlock};
