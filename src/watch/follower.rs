//! Follows a recording or a log that its game is still writing.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
};

use tickscope_run::{
    job::Wake,
    recording::{FileGrowth, FileTail},
};

use super::{Watch, Writes};

/// Follows a file until it ends or this is dropped.
pub struct FileFollower {
    pub path: PathBuf,
    newest: Arc<Mutex<Option<FileGrowth>>>,
    _watch: Watch,
}

impl FileFollower {
    pub fn follow(path: &Path, tail: FileTail, wake: Wake) -> Self {
        let newest = Arc::new(Mutex::new(None));
        let (file, shared, mut tail) = (path.to_owned(), newest.clone(), Some(tail));
        let watch = Watch::start([path], Writes::Appends, move || {
            let growth = tail.as_mut()?.read_on(&file)?;
            tail.take_if(|_| growth.ending.is_some());
            *shared.lock().unwrap_or_else(PoisonError::into_inner) = Some(growth);
            wake();
            None
        });
        Self { path: path.to_owned(), newest, _watch: watch.expect("a thread can start") }
    }

    /// The growth since the last call. It never waits for the disk.
    pub fn poll(&self) -> Option<FileGrowth> {
        self.newest.lock().unwrap_or_else(PoisonError::into_inner).take()
    }
}
