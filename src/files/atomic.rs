//! Saves a file so that it is either the old one or the new one, never a part of either.

use std::{
    fs::{self, File},
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
};

use tempfile::NamedTempFile;

use super::{
    error::{FileError, require_file},
    links::{folder_of, link_chain},
};
use crate::history::job::Progress;

/// Makes what `write` writes the content of `path`, or of the file that it links to.
///
/// The file keeps its permissions. After a failure it is as it was, with nothing left beside it.
pub fn replace(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), FileError> {
    write_and_rename(path, write).map_err(|error| FileError::from_io(path, &error))
}

/// As [`replace`], for a text of about `lines` lines that takes a while and may be cancelled.
pub fn replace_lines(
    path: &Path,
    lines: usize,
    progress: &Progress,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), FileError> {
    replace(path, |sink| write(&mut LineCounter { sink, done: 0, lines, progress }))
}

/// Fails as [`replace`] would before its first byte, so that long work is not begun in vain.
pub fn check_writable(path: &Path) -> Result<(), FileError> {
    draft_for(path).map(drop).map_err(|error| FileError::from_io(path, &error))
}

/// An empty file to write, and the path that it is to take.
fn draft_for(path: &Path) -> io::Result<(NamedTempFile, PathBuf)> {
    let old_permissions = match fs::metadata(path) {
        Ok(old) => require_file(&old).map(|()| Some(old.permissions()))?,
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    let target = link_chain(path).last().expect("a chain starts with its path");

    // Created as any file is: tempfile's own files are private to their owner.
    let draft = tempfile::Builder::new()
        .prefix(".tickscope-")
        .suffix(".tmp")
        .make_in(folder_of(&target), |path| File::create_new(path))?;
    if let Some(permissions) = old_permissions {
        draft.as_file().set_permissions(permissions)?;
    }
    Ok((draft, target))
}

fn write_and_rename(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let (draft, target) = draft_for(path)?;
    let mut buffered = BufWriter::new(draft.as_file());
    write(&mut buffered)?;
    buffered.into_inner()?.sync_all()?;
    draft.persist(&target)?;

    // This makes the rename outlast a power cut. Not every system can, and the save is done.
    let _ = File::open(folder_of(&target)).and_then(|folder| folder.sync_all());
    Ok(())
}

struct LineCounter<'a> {
    sink: &'a mut dyn Write,
    done: usize,
    lines: usize,
    progress: &'a Progress,
}

impl Write for LineCounter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.progress.report(self.done.min(self.lines), self.lines)?;
        let written = self.sink.write(bytes)?;
        self.done += bytes[..written].iter().filter(|&&byte| byte == b'\n').count();
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.sink.flush()
    }
}

#[cfg(test)]
mod tests;
