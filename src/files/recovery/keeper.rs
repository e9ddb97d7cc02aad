//! Keeps one window's unsaved run on disk, from a thread of its own.

use std::{
    io,
    path::{Path, PathBuf},
    sync::{
        Arc,
        mpsc::{self, Receiver, RecvTimeoutError, Sender},
    },
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use super::RecoveryDir;
use crate::{
    files::{error::FileError, recording::Journal},
    history::{
        job::{Progress, Wake},
        run::Run,
    },
};

/// Each snapshot makes the next frame copy the last block of every list, so they are spaced.
const SNAPSHOT_INTERVAL: Duration = Duration::from_millis(250);
/// After a failure the whole run has to be written, which is not worth trying at every snapshot.
const RETRY_INTERVAL: Duration = Duration::from_secs(5);

/// Dropping it waits until the last snapshot is written, and leaves that to be offered.
pub struct Autosaver {
    /// The folder that holds every window's locker.
    pub shelf: PathBuf,
    writer: Option<(Sender<Order>, JoinHandle<()>)>,
    failures: Receiver<FileError>,
    /// The last snapshot, and when it was taken.
    kept: Option<(Run, Instant)>,
    /// Of writing the present run. Forgetting that cancels it.
    progress: Arc<Progress>,
}

enum Order {
    Keep(Snapshot),
    Adopt(RecoveryDir),
    Forget,
}

struct Snapshot {
    run: Run,
    title: String,
    progress: Arc<Progress>,
}

impl Autosaver {
    /// Nothing is written, and no folder made, until there is a run to keep.
    pub fn new(shelf: &Path, wake: Wake) -> Self {
        let ((orders, inbox), (outbox, failures)) = (mpsc::channel(), mpsc::channel());
        let writer = Writer { shelf: shelf.to_owned(), ..Writer::default() };
        let thread = thread::spawn(move || {
            writer.serve(&inbox, |failure| {
                _ = outbox.send(failure);
                wake();
            });
        });
        let (shelf, writer) = (shelf.to_owned(), Some((orders, thread)));
        Self { shelf, writer, failures, kept: None, progress: Arc::default() }
    }

    /// Has `run` written if it has changed. It never waits for the disk.
    pub fn keep(&mut self, run: &Run, title: &str) {
        if self.kept.as_ref().is_none_or(|(kept, _)| !kept.is_same_as(run)) {
            let progress = self.progress.clone();
            self.send(Order::Keep(Snapshot { run: run.clone(), title: title.into(), progress }));
            self.kept = Some((run.clone(), Instant::now()));
        }
    }

    /// How long a run that changes in every frame should wait for its next [`keep`](Self::keep).
    pub fn time_to_next(&self) -> Duration {
        let since = self.kept.as_ref().map_or(Duration::MAX, |(_, taken)| taken.elapsed());
        SNAPSHOT_INTERVAL.saturating_sub(since)
    }

    /// The run was saved or given up.
    pub fn forget(&mut self) {
        if self.kept.take().is_some() {
            std::mem::take(&mut self.progress).cancel();
            self.send(Order::Forget);
        }
    }

    /// Goes on with the run that was read from `locker`.
    pub fn adopt(&mut self, locker: RecoveryDir, run: &Run) {
        self.forget();
        self.send(Order::Adopt(locker));
        self.kept = Some((run.clone(), Instant::now()));
    }

    /// Given once for each run, however often writing fails.
    pub fn failure(&self) -> Option<FileError> {
        self.failures.try_recv().ok()
    }

    fn send(&self, order: Order) {
        if let Some((orders, _)) = &self.writer {
            _ = orders.send(order);
        }
    }
}

impl Drop for Autosaver {
    fn drop(&mut self) {
        if let Some((orders, thread)) = self.writer.take() {
            drop(orders);
            _ = thread.join();
        }
    }
}

#[derive(Default)]
struct Writer {
    shelf: PathBuf,
    locker: Option<RecoveryDir>,
    journal: Option<Journal>,
    /// The newest, if it is not on disk yet.
    waiting: Option<Snapshot>,
    /// Set while writing fails.
    retry_at: Option<Instant>,
    has_told: bool,
}

impl Writer {
    fn serve(mut self, orders: &Receiver<Order>, tell: impl Fn(FileError)) {
        loop {
            let until_retry = |at: Instant| at.saturating_duration_since(Instant::now());
            let retry_at = self.retry_at.filter(|_| self.waiting.is_some());
            let first = orders.recv_timeout(retry_at.map_or(Duration::MAX, until_retry));
            let is_last = matches!(first, Err(RecvTimeoutError::Disconnected));
            first.into_iter().chain(orders.try_iter()).for_each(|order| self.take(order));

            if is_last || self.retry_at.is_none_or(|at| at <= Instant::now()) {
                self.write_waiting(&tell);
            }
            if is_last {
                return;
            }
        }
    }

    fn take(&mut self, order: Order) {
        match order {
            Order::Keep(snapshot) => self.waiting = Some(snapshot),
            Order::Adopt(locker) => self.locker = Some(locker),
            Order::Forget => {
                (self.waiting, self.journal, self.has_told) = (None, None, false);
                // At worst, a run that was saved is offered once more.
                _ = self.locker.take().map(RecoveryDir::remove);
            }
        }
    }

    fn write_waiting(&mut self, tell: impl Fn(FileError)) {
        let Some(snapshot) = self.waiting.take() else { return };
        match self.write(&snapshot) {
            Ok(()) => self.retry_at = None,
            Err(_) if snapshot.progress.check().is_err() => {}
            Err(error) => {
                self.waiting = Some(snapshot);
                self.retry_at = Some(Instant::now() + RETRY_INTERVAL);
                if !std::mem::replace(&mut self.has_told, true) {
                    tell(FileError::from_io(&self.shelf, &error));
                }
            }
        }
    }

    fn write(&mut self, Snapshot { run, title, progress }: &Snapshot) -> io::Result<()> {
        // Someone may have cleared the folder.
        self.locker.take_if(|it| !it.exists());
        self.journal.take_if(|_| self.locker.as_ref().is_none_or(|it| !it.run_path().exists()));
        let locker = match self.locker.take() {
            Some(locker) => self.locker.insert(locker),
            None => self.locker.insert(RecoveryDir::create(&self.shelf)?),
        };
        self.journal = Some(match self.journal.take() {
            Some(journal) => journal.update(run, progress)?,
            None => Journal::create(&locker.run_path(), run, progress)?,
        });
        locker.label(run, title)
    }
}
