//! The chunks of a recording. Format 3 is written, and only adds to formats 2 and 1.
//!
//! `types` defines the bytes and imports nothing from this crate. `convert` and `step_block`
//! make those types from the runtime's. Trees and blocks of states are opaque bytes
//! here: `tree/bytes.rs` and `stored/types.rs` define them.

mod budget;
mod container;
mod convert;
pub mod error;
mod format_1;
mod parts;
mod payload;
mod step_block;
pub mod types;

pub use container::{
    ChunkReader, ChunkWriter, FilePosition, HEADER_BYTES, is_recording, read_array, read_payload,
};
pub use convert::store_entries;
pub use parts::{ChunkSize, STEPS_PER_CHUNK, header_chunks, play_chunks, states_chunk};
pub use payload::{compress, decompress, pack, unpack};
pub(crate) use payload::{compress_at, uncompressed};
pub use types::{Chunk, Format, StepBlock};
