//! The folder that holds one unsaved run. Its window keeps it locked.

use std::{
    cmp::Reverse,
    fs::{self, File, TryLockError},
    io,
    path::{Path, PathBuf},
    thread,
    time::{Duration, SystemTime},
};

use serde::{Deserialize, Serialize};
use tickscope_format::files::{atomic, error::FileError};
use tickscope_run::{run::Run, text::read_ron};

const PREFIX: &str = "run-";
const LOCK: &str = "lock";
const RUN: &str = "run.tick";
const LABEL: &str = "label.ron";
const PLACE: &str = "place.ron";
/// A folder of this age that has no run is deleted.
const ABANDONED_AFTER: Duration = Duration::from_hours(24);
/// Another window holds a lock for a moment when it lists the runs.
const LOCK_TRIES: u32 = 10;
const LOCK_PAUSE: Duration = Duration::from_millis(5);

/// A summary for the restore dialog, so that it need not read a long run.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Label {
    pub title: String,
    pub sim: String,
    pub steps: u64,
    pub branches: usize,
}

/// A locked folder. The system releases the lock when the process ends, even after a kill. Dropping
/// this leaves the run on disk for recovery.
#[derive(Debug)]
pub struct RecoveryDir {
    folder: PathBuf,
    lock: File,
}

impl RecoveryDir {
    pub(super) fn create(root: &Path) -> io::Result<Self> {
        fs::create_dir_all(root)?;
        let folder = tempfile::Builder::new().prefix(PREFIX).tempdir_in(root)?;
        let lock = File::create(folder.path().join(LOCK))?;
        lock.lock()?;
        Ok(Self { folder: folder.keep(), lock })
    }

    pub(super) fn exists(&self) -> bool {
        self.folder.join(LOCK).exists()
    }

    pub fn run_path(&self) -> PathBuf {
        self.folder.join(RUN)
    }

    pub(super) fn write_label(&self, run: &Run, title: &str) -> io::Result<()> {
        let label = Label {
            title: title.into(),
            sim: run.branch().info.name.clone(),
            steps: run.branch().lanes.steps(),
            branches: run.branches.len(),
        };
        self.write(LABEL, &ron::to_string(&label).map_err(io::Error::other)?)
    }

    pub(super) fn write_place(&self, text: &str) -> io::Result<()> {
        self.write(PLACE, text)
    }

    /// What the window wrote about the person's place in the run.
    pub fn place(&self) -> Option<String> {
        read_ron(&self.folder.join(PLACE)).ok()
    }

    /// Not `atomic::replace`, which waits for the disk each time.
    fn write(&self, name: &str, text: &str) -> io::Result<()> {
        let path = self.folder.join(name);
        let temporary = path.with_extension("tmp");
        fs::write(&temporary, text)?;
        atomic::rename(&temporary, &path)
    }

    pub fn remove(self) -> Result<(), FileError> {
        // Delete the run under the lock. Windows cannot delete the folder until the lock is closed.
        _ = fs::remove_file(self.run_path());
        drop(self.lock);
        fs::remove_dir_all(&self.folder).map_err(|error| FileError::from_io(&self.folder, &error))
    }
}

/// A run whose window is gone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnsavedRun {
    folder: PathBuf,
    /// This is empty if the label file cannot be read.
    pub label: Label,
    pub written: SystemTime,
}

impl UnsavedRun {
    pub fn claim(&self) -> Result<RecoveryDir, FileError> {
        let taken = || FileError::new(&self.folder, "another window has taken this run");
        let failed = |error: io::Error| match error.kind() {
            io::ErrorKind::NotFound => taken(),
            _ => FileError::from_io(&self.folder, &error),
        };
        let lock = open_lock(&self.folder).map_err(failed)?;
        for _ in 0..LOCK_TRIES {
            match lock.try_lock() {
                Ok(()) => return Ok(RecoveryDir { folder: self.folder.clone(), lock }),
                Err(TryLockError::WouldBlock) => thread::sleep(LOCK_PAUSE),
                Err(TryLockError::Error(error)) => return Err(failed(error)),
            }
        }
        Err(taken())
    }
}

/// Lists the runs, newest first. It also deletes old folders that have no run.
pub fn unsaved_runs(root: &Path) -> Vec<UnsavedRun> {
    let entries = fs::read_dir(root).into_iter().flatten().flatten();
    let ours = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(PREFIX));
    let mut runs: Vec<UnsavedRun> = ours.filter_map(|entry| unsaved_run(entry.path())).collect();
    runs.sort_by_key(|run| Reverse(run.written));
    runs
}

fn unsaved_run(folder: PathBuf) -> Option<UnsavedRun> {
    let lock = open_lock(&folder).ok()?;
    lock.try_lock_shared().ok()?;
    match folder.join(RUN).metadata().and_then(|run| run.modified()) {
        Ok(written) => {
            let label = read_ron(&folder.join(LABEL)).ok();
            let label = label.and_then(|text| ron::from_str(&text).ok()).unwrap_or_default();
            Some(UnsavedRun { folder, label, written })
        }
        Err(error) => {
            let age = lock.metadata().ok()?.modified().ok()?.elapsed().ok()?;
            if error.kind() == io::ErrorKind::NotFound && age > ABANDONED_AFTER {
                _ = RecoveryDir { folder, lock }.remove();
            }
            None
        }
    }
}

fn open_lock(folder: &Path) -> io::Result<File> {
    File::options().read(true).write(true).open(folder.join(LOCK))
}
