//! Notices when a text file is saved.
//!
//! It polls the path. File system events would miss a parent folder that is renamed, a link that is
//! pointed elsewhere, and any save on a network mount.

use std::{
    mem,
    path::{self, Path, PathBuf},
    sync::{Arc, Mutex, MutexGuard, PoisonError, Weak},
    thread,
    time::{Duration, Instant},
};

use super::{error::FileError, links::folder_of, text::read_ron, version::FileVersion};

/// A changed file is read once it has had the same version at two polls in a row.
const POLL_INTERVAL: Duration = Duration::from_millis(15);
/// An unchanged file is read this often, because modification times can be coarse or cached.
const REREAD_INTERVAL: Duration = Duration::from_secs(1);
/// How long a file may be missing or empty in the middle of a save before that is an error.
const ERROR_DELAY: Duration = Duration::from_millis(300);

type FileContent = Result<String, FileError>;

/// Watches one RON file until it is dropped.
pub struct FileWatcher {
    path: PathBuf,
    contents: Arc<Mutex<Contents>>,
}

struct Contents {
    /// What the watcher's owner last saw or saved.
    known: FileContent,
    /// Newer content, which the owner has not polled yet.
    changed: Option<FileContent>,
    /// Counts the owner's saves. A read that began before one of them is out of date.
    own_saves: u64,
}

impl FileWatcher {
    /// Starts watching. Another thread calls `wake` when [`poll`](Self::poll) has a change.
    ///
    /// The present content is not reported. Read the file after this call, so that no save is
    /// missed. The file need not exist yet, but its folder must.
    pub fn new(path: &Path, wake: impl Fn() + Send + Sync + 'static) -> Result<Self, FileError> {
        let from_io = |error| FileError::from_io(path, &error);
        let absolute = path::absolute(path).map_err(from_io)?;
        folder_of(&absolute).metadata().map_err(from_io)?;

        let file = WatchedFile { absolute, as_given: path.to_owned() };
        let contents = Contents { known: file.read(), changed: None, own_saves: 0 };
        let contents = Arc::new(Mutex::new(contents));
        let (thread, shared) = (thread::Builder::new(), Arc::downgrade(&contents));
        thread
            .name("file watcher".into())
            .spawn(move || file.watch(&shared, wake))
            .map_err(from_io)?;
        Ok(Self { path: path.to_owned(), contents })
    }

    /// The file's text or error, if that has changed since the last call. It never waits for the
    /// disk.
    pub fn poll(&mut self) -> Option<Result<String, FileError>> {
        let mut contents = lock(&self.contents);
        contents.known = contents.changed.take()?;
        Some(contents.known.clone())
    }

    /// Call this after saving `text` to the file, so that it is not reported as a change.
    pub fn note_own_save(&mut self, text: &str) {
        let mut contents = lock(&self.contents);
        let own_saves = contents.own_saves + 1;
        *contents = Contents { known: Ok(text.to_owned()), changed: None, own_saves };
    }

    /// The path as it was given.
    pub fn path(&self) -> &Path {
        &self.path
    }
}

fn lock(contents: &Mutex<Contents>) -> MutexGuard<'_, Contents> {
    contents.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Contents {
    /// Takes a read that began after `own_saves` saves. Returns whether to wake the owner.
    fn update(&mut self, content: FileContent, own_saves: u64) -> bool {
        if self.own_saves != own_saves || self.changed.as_ref() == Some(&content) {
            return false;
        }
        self.changed = Some(content).filter(|content| *content != self.known);
        self.changed.is_some()
    }
}

struct WatchedFile {
    /// This stays right if the working folder changes.
    absolute: PathBuf,
    as_given: PathBuf,
}

impl WatchedFile {
    fn read(&self) -> FileContent {
        read_ron(&self.absolute).map_err(|error| FileError::new(&self.as_given, error.cause))
    }

    fn version(&self) -> Option<FileVersion> {
        FileVersion::of(&self.absolute).ok()
    }

    fn watch(&self, contents: &Weak<Mutex<Contents>>, wake: impl Fn()) {
        let (mut version, mut next_read, mut was_error) = (None, Instant::now(), false);
        loop {
            thread::sleep(POLL_INTERVAL);
            let Some(contents) = contents.upgrade() else { return };
            if mem::replace(&mut version, self.version()) != version {
                (next_read, was_error) = (Instant::now(), false);
            } else if Instant::now() >= next_read {
                let own_saves = lock(&contents).own_saves;
                let content = self.read();
                let is_new_error = !mem::replace(&mut was_error, content.is_err()) && was_error;
                next_read =
                    Instant::now() + if is_new_error { ERROR_DELAY } else { REREAD_INTERVAL };
                let is_settled = !is_new_error && self.version() == version;
                if is_settled && lock(&contents).update(content, own_saves) {
                    log::debug!("{:?} has changed", self.absolute);
                    wake();
                }
            }
        }
    }
}

#[cfg(test)]
mod tests;
