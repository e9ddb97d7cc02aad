//! Notices when files change, and reads a text file each time that it is saved.

mod changes;
mod follower;
mod route;
mod sources;

use std::{
    mem,
    path::{self, Path, PathBuf},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use tickscope_format::files::{error::FileError, links::folder_of};
use tickscope_run::{file_version::FileVersion, text::read_ron};

pub use self::{
    changes::{Watch, Writes},
    follower::FileFollower,
    sources::{SourceWatch, Versions},
};

/// A changed file is read once it has had the same version for this long.
const SETTLE_TIME: Duration = Duration::from_millis(10);
/// How long a file may be missing or empty in the middle of a save before that is an error.
const ERROR_DELAY: Duration = Duration::from_millis(300);

type FileContent = Result<String, FileError>;

/// Watches one RON file until it is dropped.
pub struct FileWatcher {
    path: PathBuf,
    contents: Arc<Mutex<Contents>>,
    watch: Watch,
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
        Self::start(path, false, wake)
    }

    fn start(
        path: &Path,
        always_polls: bool,
        wake: impl Fn() + Send + 'static,
    ) -> Result<Self, FileError> {
        let from_io = |error| FileError::from_io(path, &error);
        let absolute = path::absolute(path).map_err(from_io)?;
        folder_of(&absolute).metadata().map_err(from_io)?;

        let mut file = WatchedFile {
            absolute,
            as_given: path.to_owned(),
            version: None,
            changed_at: Instant::now(),
        };
        let contents = Contents { known: file.read(), changed: None, own_saves: 0 };
        let contents = Arc::new(Mutex::new(contents));
        let shared = contents.clone();
        let look = move || file.look(&shared, &wake);
        let watch =
            Watch::start_with([path], Writes::Saves, always_polls, look).map_err(from_io)?;
        Ok(Self { path: path.to_owned(), contents, watch })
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
        // Another save may have come after it.
        self.watch.look_again();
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
    version: Option<FileVersion>,
    changed_at: Instant,
}

impl WatchedFile {
    fn read(&self) -> FileContent {
        read_ron(&self.absolute).map_err(|error| FileError::new(&self.as_given, error.cause))
    }

    fn version(&self) -> Option<FileVersion> {
        FileVersion::of(&self.absolute).ok()
    }

    /// Returns how long to wait, if the file may be in the middle of a save.
    fn look(&mut self, contents: &Mutex<Contents>, wake: impl Fn()) -> Option<Duration> {
        let version = self.version();
        if mem::replace(&mut self.version, version) != version {
            self.changed_at = Instant::now();
        }
        let age = self.changed_at.elapsed();
        if age < SETTLE_TIME {
            return Some(SETTLE_TIME - age);
        }
        let own_saves = lock(contents).own_saves;
        let content = self.read();
        if content.is_err() && age < ERROR_DELAY {
            return Some(ERROR_DELAY - age);
        }
        if self.version() != version {
            return Some(SETTLE_TIME);
        }
        if lock(contents).update(content, own_saves) {
            log::debug!("{:?} has changed", self.absolute);
            wake();
        }
        None
    }
}

#[cfg(test)]
mod tests;
