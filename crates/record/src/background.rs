//! The thread on which a `Capture` or a `Recorder` encodes and writes, and the queue that feeds it.

use std::{
    io,
    panic::{AssertUnwindSafe, catch_unwind},
    path::{Path, PathBuf},
    sync::{
        Arc, Condvar, Mutex, MutexGuard, OnceLock, PoisonError,
        mpsc::{self, Sender},
    },
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use tickscope_format::{files::error::FileError, panics};

/// Building the tree of a deeply nested state takes several MiB of stack in a debug build.
const STACK_BYTES: usize = 16 << 20;
/// A capture cannot be opened until its file has a step.
const FIRST_FLUSH: Duration = Duration::from_millis(100);

/// What the game's thread has added, and the writer has not taken yet.
pub trait Backlog: Send + 'static {
    fn fill(&self) -> Fill;
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fill {
    /// Waking the writer costs as much as many steps, so this waits for its next round.
    Low,
    /// The writer is woken.
    High,
    /// The game's thread waits.
    Full,
}

impl Fill {
    #[inline]
    pub fn of(amount: usize, high: usize, full: usize) -> Self {
        if amount < high {
            Self::Low
        } else if amount < full {
            Self::High
        } else {
            Self::Full
        }
    }
}

/// How much of what has been taken must be in the file after a round.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Flush {
    /// Only what fills a chunk.
    Full,
    /// The flush interval is over.
    Due,
    /// Somebody waits for it.
    All,
}

/// The work of the thread, which goes in rounds: `take`, and then `write`.
pub trait Writer: Send + 'static {
    type Backlog: Backlog;
    /// A killed game loses about this much. Flushing more often makes the file larger.
    const FLUSH_INTERVAL: Duration;

    /// The longest time between two rounds, if a link needs more of them.
    fn poll_interval(&self) -> Option<Duration>;
    /// The game's thread cannot add meanwhile, so this must be quick.
    fn take(&mut self, backlog: &mut Self::Backlog, flush: Flush);
    fn write(&mut self, queue: &Queue<Self::Backlog>, flush: Flush) -> io::Result<()>;
    /// Writes what is kept only in memory.
    fn save(&self, _path: &Path) -> Result<(), FileError> {
        Ok(())
    }
    /// Ends the file, and waits until it is on the disk.
    fn finish(self) -> io::Result<()>;
}

/// Dropping it finishes the file.
pub struct BackgroundWriter<B: Backlog> {
    pub queue: Arc<Queue<B>>,
    thread: Option<JoinHandle<()>>,
}

pub struct Queue<B> {
    path: PathBuf,
    /// This is not locked while the game steps, so the last frames of a game that hangs are written.
    waiting: Mutex<Waiting<B>>,
    changed: Condvar,
    error: OnceLock<FileError>,
}

struct Waiting<B> {
    backlog: B,
    /// Each is answered once the backlog is in the file.
    saves: Vec<Sender<Result<(), FileError>>>,
    is_closed: bool,
}

impl<B: Backlog> BackgroundWriter<B> {
    /// If there is no writer or no thread for it, that is the queue's error.
    pub fn start(path: &Path, backlog: B, writer: io::Result<impl Writer<Backlog = B>>) -> Self {
        let waiting = Mutex::new(Waiting { backlog, saves: Vec::new(), is_closed: false });
        let (changed, error) = Default::default();
        let queue = Arc::new(Queue { path: path.to_owned(), waiting, changed, error });
        let thread = writer.and_then(|writer| {
            let (queue, thread) = (queue.clone(), thread::Builder::new().name("tickscope".into()));
            thread.stack_size(STACK_BYTES).spawn(move || {
                let result = catch_unwind(AssertUnwindSafe(|| queue.run(writer)))
                    .unwrap_or_else(|panic| Err(io::Error::other(panics::describe(&*panic))));
                result.unwrap_or_else(|error| queue.fail(&error));
                queue.close();
            })
        });
        if let Err(error) = &thread {
            queue.fail(error);
            queue.close();
        }
        Self { queue, thread: thread.ok() }
    }

    pub fn finish(&mut self) {
        self.queue.close();
        // The thread catches its own panics.
        _ = self.thread.take().map(JoinHandle::join);
    }
}

impl<B: Backlog> Drop for BackgroundWriter<B> {
    fn drop(&mut self) {
        self.finish();
    }
}

impl<B: Backlog> Queue<B> {
    /// Lets `add` add to the backlog. After the first failure, it does nothing.
    #[inline]
    pub fn add(&self, add: impl FnOnce(&mut B) -> io::Result<()>) {
        if self.has_failed() {
            return;
        }
        let mut waiting = self.waiting();
        let before = waiting.backlog.fill();
        if let Err(error) = add(&mut waiting.backlog) {
            drop(waiting);
            return self.fail(&error);
        }
        let fill = waiting.backlog.fill();
        if fill > before {
            self.changed.notify_all();
        }
        if fill == Fill::Full {
            let is_full = |it: &mut Waiting<B>| it.backlog.fill() == Fill::Full && !it.is_closed;
            drop(self.changed.wait_while(waiting, is_full));
        }
    }

    /// Asks the writer to bring the file up to date, and waits at most `timeout` for it.
    pub fn save(&self, timeout: Duration) -> Result<(), FileError> {
        let (sender, answer) = mpsc::channel();
        let mut waiting = self.waiting();
        if waiting.is_closed {
            return Ok(());
        }
        waiting.saves.push(sender);
        drop(waiting);
        self.changed.notify_all();
        // Without an answer, the writer has ended and left its error here.
        answer.recv_timeout(timeout).unwrap_or(Ok(()))
    }

    /// Nothing more is added. The writer still writes what came before.
    pub fn fail(&self, error: &io::Error) {
        log::warn!("writing to {:?} has ended: {error}", self.path);
        self.error.get_or_init(|| FileError::from_io(&self.path, error));
    }

    pub fn has_failed(&self) -> bool {
        self.error.get().is_some()
    }

    pub fn error(&self) -> Option<FileError> {
        self.error.get().cloned()
    }

    fn run<W: Writer<Backlog = B>>(&self, mut writer: W) -> io::Result<()> {
        let mut due = Instant::now() + FIRST_FLUSH;
        loop {
            let until_due = due.saturating_duration_since(Instant::now());
            let timeout = writer.poll_interval().map_or(until_due, |poll| poll.min(until_due));
            let waited = self.changed.wait_timeout_while(self.waiting(), timeout, |it| {
                it.backlog.fill() == Fill::Low && it.saves.is_empty() && !it.is_closed
            });
            let (mut waiting, _) = waited.unwrap_or_else(PoisonError::into_inner);
            let (saves, is_closed) = (std::mem::take(&mut waiting.saves), waiting.is_closed);
            let flush = match Instant::now() {
                _ if is_closed || !saves.is_empty() => Flush::All,
                now if now >= due => {
                    due = now + W::FLUSH_INTERVAL;
                    Flush::Due
                }
                _ => Flush::Full,
            };
            writer.take(&mut waiting.backlog, flush);
            drop(waiting);
            self.changed.notify_all();

            // Whoever waits for a save must find the error when the wait ends.
            writer.write(self, flush).inspect_err(|error| self.fail(error))?;
            saves.into_iter().for_each(|answer| _ = answer.send(writer.save(&self.path)));
            if is_closed {
                return writer.finish();
            }
        }
    }

    /// Makes the writer end, and leaves nobody waiting for it.
    fn close(&self) {
        let mut waiting = self.waiting();
        waiting.is_closed = true;
        waiting.saves.clear();
        self.changed.notify_all();
    }

    fn waiting(&self) -> MutexGuard<'_, Waiting<B>> {
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
