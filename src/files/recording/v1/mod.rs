//! Format 1. It is released, so its bytes must never change.
//!
//! `types` defines the bytes and imports nothing from this crate. `convert` and `step_block`
//! translate between those types and the runtime's. State trees are opaque bytes here, and
//! `sim/tree/bytes.rs` defines them.

mod budget;
mod chunks;
mod convert;
mod step_block;
#[cfg(test)]
mod tests;
pub mod types;

pub use chunks::{ChunkReader, ChunkWriter, FilePosition, compress, is_recording};
pub use types::{Chunk, StepBlock};
