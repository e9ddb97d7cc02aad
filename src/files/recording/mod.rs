//! Reads and writes runs as `.tick` files. `docs/recordings.md` describes the format.

pub mod captured;
mod error;
mod follow;
mod journal;
mod log_file;
mod pack;
mod pager;
mod read;
mod recipes;
mod recorder;
mod run_builder;
mod saved_file;
pub mod test_files;
#[cfg(test)]
mod tests;
mod v1;
mod v2;
mod write;

pub use follow::{FileFollower, FileGrowth};
pub use journal::Journal;
pub use pack::pack;
pub use read::{OpenedRecording, open, open_watched};
pub use recorder::{RecordError, Recorder};
pub use run_builder::RunBuilder;
pub use saved_file::SavedFile;
pub use v2::{Chunk, ChunkWriter, is_recording};
pub use write::save;

pub const EXTENSION: &str = "tick";
