//! Reads and writes runs as `.tick` files. `docs/recordings.md` describes the format.

mod error;
mod follow;
mod journal;
mod read;
mod recorder;
mod saved_file;
pub mod test_files;
#[cfg(test)]
mod tests;
mod v1;
mod write;

pub use follow::{FileFollower, FileGrowth};
pub use journal::Journal;
pub use read::{OpenedRecording, open, open_watched};
pub use recorder::{RecordError, Recorder};
pub use saved_file::SavedFile;
pub use v1::is_recording;
pub use write::save;

pub const EXTENSION: &str = "tick";
