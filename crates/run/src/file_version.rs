//! Tells whether a file has changed, without reading it, and whether two paths are one file.

use std::{io, path::Path, time::SystemTime};

use file_id::{FileId, get_file_id};
use tickscope_format::files::error::FileError;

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

/// Fails if `output` is one of `inputs`, under any name or through any link.
pub fn check_not_input<'a>(
    output: &Path,
    inputs: impl IntoIterator<Item = &'a Path>,
) -> Result<(), FileError> {
    let Ok(output_id) = get_file_id(output) else { return Ok(()) };
    match inputs.into_iter().find(|input| get_file_id(input).is_ok_and(|id| id == output_id)) {
        Some(input) => {
            let input = input.display();
            Err(FileError::new(
                output,
                format!("this would replace the input {input}; choose another file"),
            ))
        }
        None => Ok(()),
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
