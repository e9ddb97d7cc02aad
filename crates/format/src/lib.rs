//! What is stored of a game: state trees, config text, log entries, step results, blocks and chunks.
//!
//! Every game that records compiles this, so what only the debugger runs belongs in `tickscope-run`:
//! reading blocks, editing configs, comparing trees. It knows nothing of branches, of replay or of
//! threads, and never steps a game.

pub mod chunks;
pub mod clock;
pub mod config;
pub mod entry;
pub mod exact_inputs;
pub mod exec;
pub mod files;
pub mod game;
pub mod hashes;
pub mod hashing;
pub mod limits;
pub mod packed;
pub mod panics;
pub mod picture;
pub mod results;
pub mod shared_vec;
pub mod sorted;
pub mod spelling;
pub mod stored;
pub mod timers;
pub mod tree;
pub mod words;
