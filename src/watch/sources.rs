//! Notices that one of a program's source files has been saved.

use std::{
    collections::BTreeMap,
    mem,
    path::PathBuf,
    sync::mpsc::{self, Receiver},
    time::Instant,
};

use tickscope_run::{file_version::FileVersion, job::Wake};

use super::{ERROR_DELAY, SETTLE_TIME, Watch, Writes};

/// The version of each file. A missing file has none.
#[derive(Clone, Default, PartialEq)]
pub struct Versions(pub BTreeMap<PathBuf, Option<FileVersion>>);

impl Versions {
    /// Adds those that are new, as they are now.
    pub fn add(&mut self, files: impl IntoIterator<Item = PathBuf>) {
        for path in files {
            self.0.entry(path).or_insert_with_key(|path| FileVersion::of(path).ok());
        }
    }

    /// The same files as they are now.
    pub fn now(&self) -> Self {
        let mut now = Self::default();
        now.add(self.0.keys().cloned());
        now
    }
}

/// It watches until it is dropped.
pub struct SourceWatch {
    saves: Receiver<()>,
    _watch: Watch,
}

impl SourceWatch {
    /// Calls `wake` once a file differs from `known`, and its save is over.
    pub fn start(known: &Versions, wake: Wake) -> Result<Self, String> {
        let (saved, saves) = mpsc::channel();
        let (files, known) = (known.0.keys(), known.clone());
        let (mut seen, mut changed_at) = (known.clone(), Instant::now());
        let watch = Watch::start(files, Writes::Saves, move || {
            let now = known.now();
            if mem::replace(&mut seen, now) != seen {
                changed_at = Instant::now();
            }
            let mut changed = seen.0.iter().filter(|(path, it)| known.0[*path] != **it).peekable();
            changed.peek()?;
            // An editor may remove or empty a file before it writes it.
            let is_whole = changed.all(|(path, _)| path.metadata().is_ok_and(|it| it.len() > 0));
            let wait = if is_whole { SETTLE_TIME } else { ERROR_DELAY };
            let rest = wait.checked_sub(changed_at.elapsed());
            if rest.is_none() && saved.send(()).is_ok() {
                wake();
            }
            rest
        });
        let watch = watch.map_err(|error| format!("The source cannot be watched: {error}."))?;
        Ok(Self { saves, _watch: watch })
    }

    pub fn has_seen_save(&self) -> bool {
        self.saves.try_recv().is_ok()
    }
}
