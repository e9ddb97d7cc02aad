//! Reads and writes runs as `.tick` files. `docs/reference/recording-format.md` describes the
//! format.

pub mod chunk_index;
mod follow;
mod indexed;
mod journal;
pub mod load;
mod log_file;
mod pack;
mod read;
mod recipes;
mod run_builder;
mod saved_file;
pub mod test_files;
mod write;

pub use follow::{FileGrowth, FileTail};
pub use indexed::{IndexedRecording, RecordedStep};
pub use journal::Journal;
pub(crate) use log_file::LogTail;
pub use pack::pack;
pub(crate) use read::is_log;
pub use read::{OpenedRecording, open, open_watched};
pub use run_builder::RunBuilder;
pub use saved_file::SavedFile;
pub use write::save;

pub const EXTENSION: &str = "tick";
