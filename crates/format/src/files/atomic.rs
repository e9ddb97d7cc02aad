//! Saves a file so that it is either the old one or the new one, never a part of either.

use std::{
    fs::{self, File, Permissions},
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
    sync::{Mutex, MutexGuard, PoisonError},
    thread,
    time::Duration,
};

use tempfile::NamedTempFile;

use super::{
    error::{FileError, require_file},
    links::{folder_of, link_chain},
};

/// Windows' error codes for access denied, a sharing violation and a lock violation.
const FILE_IN_USE: &[i32] = if cfg!(windows) { &[5, 32, 33] } else { &[] };
const RETRY_DELAYS_MS: [u64; 6] = [10, 20, 50, 120, 300, 500];

/// The temporary files that exist now.
static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Replaces the content of `path`, or of the file that it links to, with what `write` writes.
///
/// The file keeps its permissions. A failure leaves it unchanged, and leaves no temporary file.
pub fn replace<T>(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<T>,
) -> Result<T, FileError> {
    write_and_rename(path, write).map_err(|error| FileError::from_io(path, &error))
}

/// Puts a new, empty file in the place of `path`, for a writer that adds to it as it goes.
///
/// The old file is not emptied, since a window that has it open still reads states from it.
pub fn create(path: &Path) -> io::Result<File> {
    let temporary = Temporary::beside(path)?;
    let file = temporary.file.as_file().try_clone()?;
    temporary.put_in_place().map(|()| file)
}

/// Waits until `file` is on its disk, as far as its file system can promise that.
pub fn sync(file: &File) -> io::Result<()> {
    // On macOS `sync_all` asks the drive to empty its cache, which a network share refuses.
    #[cfg(unix)]
    {
        use rustix::io::Errno;
        let is_refused = |error: &io::Error| {
            let refusals = [Errno::NOTSUP, Errno::OPNOTSUPP, Errno::NOTTY, Errno::INVAL];
            Errno::from_io_error(error).is_some_and(|code| refusals.contains(&code))
        };
        let synced = match file.sync_all() {
            Err(error) if is_refused(&error) => rustix::fs::fsync(file).map_err(io::Error::from),
            synced => synced,
        };
        synced.or_else(|error| if is_refused(&error) { Ok(()) } else { Err(error) })
    }
    #[cfg(not(unix))]
    file.sync_all()
}

/// Deletes the temporary file of each save that is under way, and then calls `exit`. No save can
/// start meanwhile.
pub fn abandon_saves(exit: impl FnOnce()) {
    let unfinished = unfinished();
    unfinished.iter().for_each(|path| _ = fs::remove_file(path));
    exit();
}

/// Fails if [`replace`] could not start. Call it before long work whose result goes to `path`.
pub fn check_writable(path: &Path) -> Result<(), FileError> {
    Temporary::beside(path).map(drop).map_err(|error| FileError::from_io(path, &error))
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

/// A file that is deleted unless it is put in the place of its target.
struct Temporary {
    file: NamedTempFile,
    target: PathBuf,
}

impl Temporary {
    fn beside(path: &Path) -> io::Result<Self> {
        let old_permissions = check_replaceable(path)?;
        let target = link_chain(path).last().expect("a chain starts with its path");

        let mut unfinished = unfinished();
        // Use the default permissions: tempfile's own files are private to their owner.
        let file = tempfile::Builder::new()
            .prefix(".tickscope-")
            .suffix(".tmp")
            .make_in(folder_of(&target), |path| File::create_new(path))?;
        if let Some(permissions) = old_permissions {
            file.as_file().set_permissions(permissions)?;
        }
        unfinished.push(file.path().to_owned());
        Ok(Self { file, target })
    }

    fn put_in_place(mut self) -> io::Result<()> {
        rename(self.file.path(), &self.target).map(|()| self.file.disable_cleanup(true))
    }
}

impl Drop for Temporary {
    fn drop(&mut self) {
        unfinished().retain(|path| path != self.file.path());
    }
}

fn unfinished() -> MutexGuard<'static, Vec<PathBuf>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

fn write_and_rename<T>(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<T>,
) -> io::Result<T> {
    let temporary = Temporary::beside(path)?;
    let mut buffered = BufWriter::new(temporary.file.as_file());
    let result = write(&mut buffered)?;
    sync(buffered.into_inner()?)?;
    let target = temporary.target.clone();
    temporary.put_in_place()?;
    log::debug!("saved {target:?}");

    // This makes the rename survive a power cut. Some systems cannot do it, which is no error.
    let _ = File::open(folder_of(&target)).and_then(|folder| sync(&folder));
    Ok(result)
}

/// On Windows, a rename fails while another program, such as a virus scanner, has either file open.
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    retry_on(FILE_IN_USE, || fs::rename(from, to)).or_else(|error| {
        let is_in_use = error.raw_os_error().is_some_and(|code| FILE_IN_USE.contains(&code));
        if is_in_use && rename_in_two_steps(from, to).is_ok() { Ok(()) } else { Err(error) }
    })
}

/// FAT drives, network shares and Wine cannot replace a file that a window still reads, but they can
/// move it. The old file is deleted only once the new one is in its place.
fn rename_in_two_steps(from: &Path, to: &Path) -> io::Result<()> {
    let mut name = tempfile::Builder::new();
    name.prefix(".tickscope-").suffix(".old").disable_cleanup(true);
    let old = name.make_in(folder_of(to), |aside| fs::rename(to, aside))?;
    match fs::rename(from, to) {
        Ok(()) => _ = fs::remove_file(old.path()),
        Err(error) => return fs::rename(old.path(), to).and(Err(error)),
    }
    Ok(())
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

#[cfg(test)]
mod tests;
