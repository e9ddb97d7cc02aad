//! A recording on disk whose content is known.

use std::path::PathBuf;

use tickscope_format::chunks::FilePosition;

use crate::{file_version::FileVersion, run::Run};

/// A recording as it was when it was saved or opened. A journal can start from a copy of its
/// bytes, which is much faster than encoding the run again.
#[derive(Clone)]
pub struct SavedFile {
    pub path: PathBuf,
    pub version: FileVersion,
    pub(super) run: Run,
    /// Just before the index and the `End` chunk, or after the last whole chunk of a file that has no `End`.
    pub(super) position: FilePosition,
}
