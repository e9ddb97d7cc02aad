//! Lets long work report its progress and learn that it was cancelled.

use std::{
    io,
    ops::Range,
    sync::{
        Arc, LazyLock,
        atomic::{AtomicBool, AtomicU32, Ordering},
    },
    time::{Duration, Instant},
};

use rayon::{ThreadPool, ThreadPoolBuilder, prelude::*};
use tickscope_format::tree::WORKER_STACK_BYTES;

/// Progress is counted in this many parts.
const WHOLE: f32 = 16_777_216.0;

/// Asks the window to draw again, because a worker has something new.
pub type Wake = Arc<dyn Fn() + Send + Sync>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cancelled;

impl From<Cancelled> for io::Error {
    fn from(_: Cancelled) -> Self {
        Self::other("cancelled")
    }
}

/// The default is never cancelled.
#[derive(Debug)]
pub struct Progress {
    done: Arc<AtomicU32>,
    /// For one of several parallel parts: the count that all of them add to.
    total: Option<Arc<AtomicU32>>,
    cancelled: Arc<AtomicBool>,
    stopping: Arc<AtomicBool>,
    deadline: Option<Instant>,
    /// The part of the whole work that this reports on.
    share: Range<f32>,
}

impl Default for Progress {
    fn default() -> Self {
        let (done, total, cancelled, stopping) = Default::default();
        Self { done, total, cancelled, stopping, deadline: None, share: 0.0..1.0 }
    }
}

impl Progress {
    /// For work on the window's thread, which counts as cancelled after `time`.
    pub fn within(time: Duration) -> Self {
        Self { deadline: Some(Instant::now() + time), ..Self::default() }
    }

    pub fn report(&self, done: usize, total: usize) -> Result<(), Cancelled> {
        let now = (self.fraction_at(done, total) * WHOLE) as u32;
        match &self.total {
            Some(sum) => {
                _ = sum.fetch_add(
                    now.wrapping_sub(self.done.swap(now, Ordering::Relaxed)),
                    Ordering::Relaxed,
                )
            }
            None => self.done.store(now, Ordering::Relaxed),
        }
        self.check()
    }

    /// Reports how many of `size` bytes have been read. Once cancelled, reading fails.
    pub fn reading(&self, bytes: impl io::Read, size: u64) -> impl io::Read {
        struct Reader<'a, R>(R, &'a Progress, [usize; 2]);
        impl<R: io::Read> io::Read for Reader<'_, R> {
            fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
                let Self(bytes, progress, [done, size]) = self;
                progress.report((*done).min(*size), *size)?;
                bytes.read(buffer).inspect(|count| *done += count)
            }
        }
        Reader(bytes, self, [0, size as usize])
    }

    pub fn check(&self) -> Result<(), Cancelled> {
        let late = self.deadline.is_some_and(|deadline| Instant::now() > deadline);
        if late || self.cancelled.load(Ordering::Relaxed) { Err(Cancelled) } else { Ok(()) }
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    /// Asks work that can end early, such as a search, to do so with what it has.
    pub fn stop(&self) {
        self.stopping.store(true, Ordering::Relaxed);
    }

    pub fn is_stopping(&self) -> bool {
        self.stopping.load(Ordering::Relaxed)
    }

    pub fn fraction(&self) -> f32 {
        self.done.load(Ordering::Relaxed) as f32 / WHOLE
    }

    /// For one of `count` equal stages of the work.
    pub fn part(&self, stage: usize, count: usize) -> Self {
        Self {
            share: self.fraction_at(stage, count)..self.fraction_at(stage + 1, count),
            ..self.rest(stage, count)
        }
    }

    /// For side work, which is cancelled with the rest but does not move the bar.
    pub fn unreported(&self) -> Self {
        Self { done: Arc::default(), total: None, ..self.rest(0, 1) }
    }

    /// For that stage and all after it.
    pub fn rest(&self, stage: usize, count: usize) -> Self {
        Self {
            done: self.done.clone(),
            total: self.total.clone(),
            cancelled: self.cancelled.clone(),
            stopping: self.stopping.clone(),
            deadline: self.deadline,
            share: self.fraction_at(stage, count)..self.share.end,
        }
    }

    /// Does `work` on every item, on all cores, and returns the results in order.
    pub fn map_parallel<I: Sync, T: Send>(
        &self,
        items: &[I],
        work: impl Fn(&I, &Self) -> T + Sync,
    ) -> Vec<T> {
        // A pool of our own, since the game may have configured the global one.
        static POOL: LazyLock<ThreadPool> = LazyLock::new(|| {
            ThreadPoolBuilder::new()
                .stack_size(WORKER_STACK_BYTES)
                .build()
                .expect("threads can start")
        });
        let part = || Self {
            done: Arc::default(),
            total: Some(self.done.clone()),
            share: 0.0..self.fraction_at(1, items.len()) - self.share.start,
            ..self.rest(0, 1)
        };
        POOL.install(|| items.par_iter().map(|item| work(item, &part())).collect())
    }

    fn fraction_at(&self, done: usize, total: usize) -> f32 {
        let Range { start, end } = self.share;
        start + (end - start) * done as f32 / total.max(1) as f32
    }
}
