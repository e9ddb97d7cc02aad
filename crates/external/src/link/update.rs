//! What a game has sent at one time.

use tickscope_format::chunks::Chunk;
use tickscope_record::link::protocol::Note;

/// Whole steps, each with its state. The first update of a connection has at least one.
#[derive(Default)]
pub struct Update {
    pub notes: Vec<Note>,
    pub chunks: Vec<Chunk>,
}
