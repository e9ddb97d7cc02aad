//! Tells whether a file has changed, without reading it.

use std::{io, path::Path, time::SystemTime};

use file_id::FileId;
#[cfg(any(unix, windows))]
pub use file_id::get_file_id;

/// The web has no files.
#[cfg(not(any(unix, windows)))]
pub fn get_file_id(_: &Path) -> io::Result<FileId> {
    Err(io::ErrorKind::Unsupported.into())
}

/// Two versions of one path are unequal if the file was written to or replaced between them.
///
/// A write in place that keeps the length can be missed, if it comes within one tick of the file
/// system's clock after the last write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FileVersion {
    id: FileId,
    bytes: u64,
    modified: SystemTime,
}

impl FileVersion {
    /// Follows links. Call it before reading the file, so that a save during the read is noticed.
    pub fn of(path: &Path) -> io::Result<Self> {
        let metadata = path.metadata()?;
        Ok(Self { id: get_file_id(path)?, bytes: metadata.len(), modified: metadata.modified()? })
    }
}

#[cfg(test)]
mod tests {
    use std::fs::{self, File};

    use super::*;

    #[test]
    fn the_time_the_length_and_a_replacement_each_make_a_new_version() {
        let folder = tempfile::tempdir().unwrap();
        let [path, other] = ["run", "other"].map(|name| folder.path().join(name));
        let write = |path: &Path, text: &str, modified: SystemTime| {
            fs::write(path, text).unwrap();
            File::options().write(true).open(path).unwrap().set_modified(modified).unwrap();
            FileVersion::of(path).unwrap()
        };
        let time = SystemTime::now();
        let first = write(&path, "one", time);
        assert_ne!(write(&path, "one", SystemTime::UNIX_EPOCH), first);
        assert_ne!(write(&path, "three", time), first);
        assert_eq!(write(&path, "one", time), first);

        write(&other, "two", time);
        fs::rename(&other, &path).unwrap();
        assert_ne!(FileVersion::of(&path).unwrap(), first);
    }
}
