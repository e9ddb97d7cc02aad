//! The chunks of a recording. Format 3 is written, and only adds to formats 2 and 1.
//!
//! `types` defines the bytes and imports nothing from this crate. `convert` and `step_block`
//! translate between those types and the runtime's. Trees and blocks of states are opaque bytes
//! here: `tree/bytes.rs` and `stored/types.rs` define them.

mod budget;
mod container;
mod convert;
pub mod error;
mod format_1;
mod index;
mod parts;
mod payload;
mod step_block;
pub mod types;

pub use container::{ChunkReader, ChunkWriter, FilePosition, Format, is_recording};
pub use convert::{load_entries, store_entries};
pub use index::ChunkIndex;
pub use parts::{ChunkSize, STEPS_PER_CHUNK, header_chunks, play_chunks, states_chunk};
pub use payload::{compress, decompress, pack};
pub use step_block::LoadedBlock;
pub use types::{Chunk, StepBlock};
