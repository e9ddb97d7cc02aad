//! Reads and writes runs as `.tick` files. `docs/recording-format.md` describes the format.

pub mod captured;
mod error;
#[cfg(feature = "files")]
mod follow;
#[cfg(feature = "debugger")]
mod indexed;
#[cfg(feature = "debugger")]
mod journal;
#[cfg(feature = "files")]
mod log_file;
#[cfg(feature = "debugger")]
mod pack;
#[cfg(feature = "files")]
mod read;
mod recipes;
#[cfg(feature = "files")]
mod run_builder;
mod saved_file;
#[cfg(feature = "debugger")]
pub mod test_files;
#[cfg(test)]
mod tests;
mod trace_writer;
mod v1;
mod v2;
mod write;

#[cfg(feature = "debugger")]
pub use follow::{FileGrowth, FileTail};
#[cfg(feature = "debugger")]
pub use indexed::{IndexedRecording, RecordedStep};
#[cfg(feature = "debugger")]
pub use journal::Journal;
#[cfg(feature = "debugger")]
pub use pack::pack;
#[cfg(feature = "files")]
pub use read::open;
#[cfg(feature = "debugger")]
pub use read::{OpenedRecording, open_watched};
#[cfg(feature = "files")]
pub use run_builder::RunBuilder;
#[cfg(feature = "debugger")]
pub use saved_file::SavedFile;
pub use trace_writer::save_trace;
#[cfg(feature = "debugger")]
pub use v2::is_recording;
#[cfg(feature = "files")]
pub use v2::types::{Entry as StoredEntry, States};
pub use v2::{Chunk, ChunkReader, ChunkWriter, StepBlock};
#[cfg(feature = "debugger")]
pub use write::save;
pub use write::{ChunkSize, STEPS_PER_CHUNK, header_chunks, play_chunks, states_chunk};

pub const EXTENSION: &str = "tick";
