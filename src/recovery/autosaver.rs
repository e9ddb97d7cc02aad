//! Keeps one window's unsaved run on disk, from a thread of its own.

use std::{
    io,
    path::{Path, PathBuf},
    sync::{
        Arc, Mutex, Weak,
        mpsc::{self, Receiver, RecvTimeoutError, Sender},
    },
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use tickscope_format::files::error::FileError;
use tickscope_run::{
    job::{Progress, Wake},
    recording::{Journal, SavedFile},
    run::Run,
};

use super::dir::RecoveryDir;

/// Each snapshot makes the next frame copy the last block of every list, so they are spaced.
const SNAPSHOT_INTERVAL: Duration = Duration::from_millis(250);
/// After a failure the whole run has to be written, which is too slow to try at every snapshot.
const RETRY_INTERVAL: Duration = Duration::from_secs(5);

/// Dropping it waits until the last snapshot is written, and leaves it on disk for recovery.
pub struct Autosaver {
    /// The folder that holds every window's recovery folder.
    pub root: PathBuf,
    writer: Option<(Sender<Request>, JoinHandle<()>)>,
    failures: Receiver<FileError>,
    /// The last snapshot, and when it was taken.
    kept: Option<(Run, Instant)>,
    /// The progress of writing the current run. `forget` cancels it.
    progress: Arc<Progress>,
    /// The last snapshot, until the writer takes it.
    queued: Weak<Slot>,
}

/// Emptied when a newer snapshot is sent. A queue of whole snapshots behind a busy writer would
/// keep every branch that the window has dropped since.
type Slot = Mutex<Option<Snapshot>>;

fn take(slot: &Slot) -> Option<Snapshot> {
    slot.lock().ok()?.take()
}

enum Request {
    Keep(Arc<Slot>),
    Place(String),
    Adopt(RecoveryDir),
    Forget,
}

struct Snapshot {
    run: Run,
    title: String,
    base: Option<SavedFile>,
    progress: Arc<Progress>,
}

impl Autosaver {
    /// Nothing is written, and no folder made, until there is a run to keep.
    pub fn new(root: &Path, wake: Wake) -> Self {
        let ((requests, received), (failure_sender, failures)) = (mpsc::channel(), mpsc::channel());
        let writer = Writer { root: root.to_owned(), ..Writer::default() };
        let thread = thread::spawn(move || {
            writer.run(&received, |failure| {
                _ = failure_sender.send(failure);
                wake();
            });
        });
        let (root, writer) = (root.to_owned(), Some((requests, thread)));
        Self { root, writer, failures, kept: None, progress: Arc::default(), queued: Weak::new() }
    }

    /// Sends `run` to the writer thread if it has changed. `base` is the file that it was opened
    /// from or last saved to. This never waits for the disk. Returns whether it had changed.
    pub fn keep(&mut self, run: &Run, title: &str, base: Option<&SavedFile>) -> bool {
        let has_changed = self.kept.as_ref().is_none_or(|(kept, _)| !kept.is_same_as(run));
        if has_changed {
            let (base, progress) = (base.cloned(), self.progress.clone());
            let snapshot = Snapshot { run: run.clone(), title: title.into(), base, progress };
            let slot = Arc::new(Mutex::new(Some(snapshot)));
            let older = std::mem::replace(&mut self.queued, Arc::downgrade(&slot));
            self.send(Request::Keep(slot));
            drop(older.upgrade().and_then(|older| take(&older)));
            self.kept = Some((run.clone(), Instant::now()));
        }
        has_changed
    }

    /// Keeps `text` beside the run, until that is forgotten.
    pub fn keep_place(&self, text: String) {
        self.send(Request::Place(text));
    }

    /// How long a run that changes in every frame should wait for its next [`keep`](Self::keep).
    pub fn time_to_next(&self) -> Duration {
        let since = self.kept.as_ref().map_or(Duration::MAX, |(_, taken)| taken.elapsed());
        SNAPSHOT_INTERVAL.saturating_sub(since)
    }

    /// Deletes the recovery file. Call it when the run was saved or discarded.
    pub fn forget(&mut self) {
        if self.kept.take().is_some() {
            std::mem::take(&mut self.progress).cancel();
            self.send(Request::Forget);
        }
    }

    /// Takes over the folder that `run` was restored from.
    pub fn adopt(&mut self, dir: RecoveryDir, run: &Run) {
        self.forget();
        self.send(Request::Adopt(dir));
        self.kept = Some((run.clone(), Instant::now()));
    }

    /// Returns a write error once for each run, however often writing fails.
    pub fn failure(&self) -> Option<FileError> {
        self.failures.try_recv().ok()
    }

    fn send(&self, request: Request) {
        if let Some((requests, _)) = &self.writer {
            _ = requests.send(request);
        }
    }
}

impl Drop for Autosaver {
    fn drop(&mut self) {
        if let Some((requests, thread)) = self.writer.take() {
            drop(requests);
            _ = thread.join();
        }
    }
}

#[derive(Default)]
struct Writer {
    root: PathBuf,
    dir: Option<RecoveryDir>,
    journal: Option<Journal>,
    /// The newest snapshot, if it is not on disk yet.
    waiting: Option<Snapshot>,
    /// The newest place, if it is not on disk yet.
    place: Option<String>,
    /// Set while writing fails.
    retry_at: Option<Instant>,
    has_reported: bool,
}

impl Writer {
    fn run(mut self, requests: &Receiver<Request>, report: impl Fn(FileError)) {
        loop {
            let until_retry = |at: Instant| at.saturating_duration_since(Instant::now());
            let retry_at = self.retry_at.filter(|_| self.waiting.is_some());
            let first = requests.recv_timeout(retry_at.map_or(Duration::MAX, until_retry));
            let is_last = matches!(first, Err(RecvTimeoutError::Disconnected));
            first.into_iter().chain(requests.try_iter()).for_each(|request| self.handle(request));

            if is_last || self.retry_at.is_none_or(|at| at <= Instant::now()) {
                self.write_waiting(&report);
            }
            if let Some(dir) = &self.dir
                && let Some(Err(error)) = self.place.take().map(|text| dir.write_place(&text))
            {
                log::warn!("the place in the run is not kept in {:?}: {error}", self.root);
            }
            if is_last {
                return;
            }
        }
    }

    fn handle(&mut self, request: Request) {
        match request {
            Request::Keep(slot) => self.waiting = take(&slot),
            Request::Place(text) => self.place = Some(text),
            Request::Adopt(dir) => self.dir = Some(dir),
            Request::Forget => {
                (self.waiting, self.journal, self.has_reported) = (None, None, false);
                self.place = None;
                if let Some(Err(error)) = self.dir.take().map(RecoveryDir::remove) {
                    log::warn!("a saved run may be offered for recovery: {:?}", error.to_string());
                }
            }
        }
    }

    fn write_waiting(&mut self, report: impl Fn(FileError)) {
        let Some(snapshot) = self.waiting.take() else { return };
        match self.write(&snapshot) {
            Ok(()) => self.retry_at = None,
            Err(_) if snapshot.progress.check().is_err() => {}
            Err(error) => {
                log::warn!("cannot write a recovery file in {:?}: {error}", self.root);
                self.waiting = Some(snapshot);
                self.retry_at = Some(Instant::now() + RETRY_INTERVAL);
                if !std::mem::replace(&mut self.has_reported, true) {
                    report(FileError::from_io(&self.root, &error));
                }
            }
        }
    }

    fn write(&mut self, Snapshot { run, title, base, progress }: &Snapshot) -> io::Result<()> {
        // Someone may have cleared the folder.
        self.dir.take_if(|it| !it.exists());
        self.journal.take_if(|_| self.dir.as_ref().is_none_or(|it| !it.run_path().exists()));
        let dir = match self.dir.take() {
            Some(dir) => self.dir.insert(dir),
            None => self.dir.insert(RecoveryDir::create(&self.root)?),
        };
        self.journal = Some(match self.journal.take() {
            Some(journal) => journal.update(run, progress)?,
            None => Journal::create(&dir.run_path(), run, base.as_ref(), progress)?,
        });
        dir.write_label(run, title)
    }
}

#[cfg(test)]
mod tests {
    use tickscope_fixtures::{piloted, toy};

    use super::*;

    #[test]
    fn only_the_newest_snapshot_waits_for_a_busy_writer() {
        let folder = tempfile::tempdir().unwrap();
        let mut autosaver = Autosaver::new(folder.path(), Arc::new(|| {}));
        let (requests, unread) = mpsc::channel();
        autosaver.writer = Some((requests, thread::spawn(|| {})));
        for steps in 1..=3 {
            let run = Run::new(0, piloted(toy(), 0, steps, "60").1);
            autosaver.keep(&run, &steps.to_string(), None);
        }
        let title = |request| match request {
            Request::Keep(slot) => take(&slot).map(|snapshot| snapshot.title),
            _ => None,
        };
        assert_eq!(unread.try_iter().filter_map(title).collect::<Vec<_>>(), ["3"]);
    }
}
