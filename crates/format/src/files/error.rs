//! What went wrong with a file.

use std::{
    fmt::Display,
    fs::{File, Metadata},
    io,
    path::{Path, PathBuf},
};

use crate::words::abridged;

/// Shows as `path: cause`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct FileError {
    pub path: PathBuf,
    pub cause: String,
}

impl FileError {
    pub fn new(path: &Path, cause: impl Display) -> Self {
        Self { path: path.to_owned(), cause: abridged(&cause.to_string()) }
    }

    /// Gives the commonest failures the same wording on every system.
    pub fn from_io(path: &Path, error: &io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound => Self::new(path, "no such file or folder"),
            io::ErrorKind::PermissionDenied => Self::new(path, "permission denied"),
            io::ErrorKind::ReadOnlyFilesystem => Self::new(path, "the disk is read-only"),
            io::ErrorKind::StorageFull => Self::new(path, "the disk is full"),
            io::ErrorKind::FileTooLarge => {
                Self::new(path, "the file would be larger than the system allows")
            }
            _ => Self::new(path, error),
        }
    }
}

pub fn open_file(path: &Path) -> io::Result<File> {
    require_file(&path.metadata()?)?;
    File::open(path)
}

/// Refuses a folder, and a pipe or device too: opening one can block, and replacing one does harm.
pub fn require_file(metadata: &Metadata) -> io::Result<()> {
    if metadata.is_file() {
        Ok(())
    } else if metadata.is_dir() {
        Err(io::Error::other("a folder, not a file"))
    } else {
        Err(io::Error::other("not a regular file"))
    }
}

/// Why a recording could not start, or stopped early. It shows as the file's path and the cause.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(transparent)]
pub struct RecordError(pub FileError);
