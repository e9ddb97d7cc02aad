//! The folder in which the server was started. It writes nowhere else.

use std::{
    env, fs,
    path::{Component, Path, PathBuf},
};

use tickscope_format::files::{atomic, error::FileError};
use tickscope_run::{file_kind::FileKind, recording};

use crate::cli::output::Failure;

pub const SCENARIO_EXTENSION: &str = "ron";

pub struct Folder(PathBuf);

impl Folder {
    pub fn current() -> Result<Self, Failure> {
        env::current_dir().and_then(fs::canonicalize).map(Self).map_err(Failure::input)
    }

    /// Refuses a path that leads outside, also by a link.
    pub fn check(&self, path: &Path) -> Result<(), FileError> {
        let whole = self.0.join(path);
        let existing = whole.ancestors().find(|it| it.is_symlink() || it.exists());
        // A link that leads nowhere has no real path.
        let real = existing.and_then(|it| it.canonicalize().ok());
        let climbs = path.components().any(|it| it == Component::ParentDir);
        match !climbs && real.is_some_and(|it| it.starts_with(&self.0)) {
            true => Ok(()),
            false => Err(FileError::new(
                path,
                format!(
                    "this server writes only below {}; give a path in there, with no `..`",
                    self.0.display()
                ),
            )),
        }
    }

    /// Makes the folders for a file with one of these extensions. It may replace only its own kind.
    pub fn prepare(&self, path: &Path, extensions: &[&str]) -> Result<(), FileError> {
        self.check(path)?;
        let extension = path.extension().and_then(|it| it.to_str()).unwrap_or_default();
        if !extensions.contains(&extension) {
            return Err(FileError::new(
                path,
                format!("its name must end in .{}", extensions.join(" or .")),
            ));
        }
        let is_same_kind = || match extension {
            recording::EXTENSION => tickscope_format::chunks::is_recording(path),
            _ => matches!(FileKind::of(path), Ok(FileKind::Scenario(_))),
        };
        if path.exists() && !is_same_kind() {
            return Err(FileError::new(
                path,
                "this would replace another kind of file; choose another name",
            ));
        }
        let folder = self.0.join(path).with_file_name("");
        fs::create_dir_all(folder).map_err(|error| FileError::from_io(path, &error))?;
        atomic::check_writable(path)
    }
}
