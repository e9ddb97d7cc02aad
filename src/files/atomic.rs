//! Saves a file so that it is either the old one or the new one, never a part of either.

use std::{
    fs::{self, File, Permissions},
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
    thread,
    time::Duration,
};

use file_id::get_file_id;
use tempfile::NamedTempFile;

use super::{
    error::{FileError, require_file},
    links::{folder_of, link_chain},
};
use crate::history::job::Progress;

/// Windows' error codes for access denied, a sharing violation and a lock violation.
const FILE_IN_USE: &[i32] = if cfg!(windows) { &[5, 32, 33] } else { &[] };
const RETRY_DELAYS_MS: [u64; 6] = [10, 20, 50, 120, 300, 500];

/// Replaces the content of `path`, or of the file that it links to, with what `write` writes.
///
/// The file keeps its permissions. A failure leaves it unchanged, and leaves no temporary file.
pub fn replace<T>(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<T>,
) -> Result<T, FileError> {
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

/// Fails if [`replace`] could not start. Call it before long work whose result goes to `path`.
pub fn check_writable(path: &Path) -> Result<(), FileError> {
    temporary_for(path).map(drop).map_err(|error| FileError::from_io(path, &error))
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

/// Fails unless `path` is free, or is a regular file that may be written. Returns that file's
/// permissions.
pub fn check_replaceable(path: &Path) -> io::Result<Option<Permissions>> {
    let old = match fs::metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        old => old?,
    };
    require_file(&old)?;
    // A rename ignores the file's permissions, and so does opening it as root.
    let opened = File::options().append(true).open(path);
    let is_denied = opened.is_err_and(|error| error.kind() == io::ErrorKind::PermissionDenied);
    if is_denied || old.permissions().readonly() {
        return Err(io::Error::other("the file is write-protected"));
    }
    Ok(Some(old.permissions()))
}

/// Creates the temporary file, and returns it with the path that it will be renamed to.
fn temporary_for(path: &Path) -> io::Result<(NamedTempFile, PathBuf)> {
    let old_permissions = check_replaceable(path)?;
    let target = link_chain(path).last().expect("a chain starts with its path");

    // Use the default permissions: tempfile's own files are private to their owner.
    let temporary = tempfile::Builder::new()
        .prefix(".tickscope-")
        .suffix(".tmp")
        .make_in(folder_of(&target), |path| File::create_new(path))?;
    if let Some(permissions) = old_permissions {
        temporary.as_file().set_permissions(permissions)?;
    }
    Ok((temporary, target))
}

fn write_and_rename<T>(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<T>,
) -> io::Result<T> {
    let (mut temporary, target) = temporary_for(path)?;
    let mut buffered = BufWriter::new(temporary.as_file());
    let result = write(&mut buffered)?;
    buffered.into_inner()?.sync_all()?;
    rename(temporary.path(), &target)?;
    temporary.disable_cleanup(true);
    log::debug!("saved {target:?}");

    // This makes the rename survive a power cut. Some systems cannot do it, which is no error.
    let _ = File::open(folder_of(&target)).and_then(|folder| folder.sync_all());
    Ok(result)
}

/// On Windows, a rename fails while another program, such as a virus scanner, has either file open.
pub(super) fn rename(from: &Path, to: &Path) -> io::Result<()> {
    retry_on(FILE_IN_USE, || fs::rename(from, to))
}

fn retry_on(codes: &[i32], mut attempt: impl FnMut() -> io::Result<()>) -> io::Result<()> {
    for delay_ms in RETRY_DELAYS_MS {
        match attempt() {
            Err(error) if error.raw_os_error().is_some_and(|code| codes.contains(&code)) => {
                log::debug!("trying again in {delay_ms} ms: {error}");
                thread::sleep(Duration::from_millis(delay_ms));
            }
            result => return result,
        }
    }
    attempt()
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
