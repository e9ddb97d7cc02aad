//! Formats 2 and 3. The newer only adds chunks and entries, and is the one that is written.
//!
//! `types` defines the bytes and imports nothing from this crate. `convert` and `step_block`
//! translate between those types and the runtime's. Trees and blocks of states are opaque bytes
//! here: `sim/tree/bytes.rs` and `history/stored/types.rs` define them.

mod budget;
mod chunks;
mod convert;
#[cfg(feature = "debugger")]
mod index;
mod payload;
mod step_block;
#[cfg(test)]
mod tests;
pub mod types;

#[cfg(feature = "debugger")]
pub use chunks::Format;
#[cfg(feature = "files")]
pub use chunks::is_recording;
pub use chunks::{ChunkReader, ChunkWriter, FilePosition};
#[cfg(feature = "files")]
pub use convert::load_entries;
pub use convert::store_entries;
#[cfg(feature = "debugger")]
pub use index::ChunkIndex;
pub use payload::decompress;
#[cfg(feature = "debugger")]
pub use payload::{compress, pack};
#[cfg(feature = "files")]
pub use step_block::LoadedBlock;
pub use types::{Chunk, StepBlock};
