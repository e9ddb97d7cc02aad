//! Runs in `.tick` files. `docs/recordings.md` describes the format.

mod budget;
mod chunks;
mod format;
mod journal;
mod notebook;
mod read;
mod recorder;
mod scribe;
mod stretch;
mod tail;
pub mod test_files;
#[cfg(test)]
mod tests;
mod write;

pub use chunks::is_recording;
pub use journal::Journal;
pub use read::{OpenedRecording, open, open_watched};
pub use recorder::{RecordError, Recorder};
pub use tail::{FileFollower, FileGrowth};
pub use write::save;

pub const EXTENSION: &str = "tick";
