//! Long work, off the window's thread, with progress and a way to stop it.

use std::{
    num::NonZeroUsize,
    ops::Range,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU32, AtomicUsize, Ordering},
        mpsc::{self, Receiver, RecvTimeoutError},
    },
    time::{Duration, Instant},
};

/// Tells whoever waits that there is something new.
pub type Wake = Arc<dyn Fn() + Send + Sync>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cancelled;

impl From<Cancelled> for std::io::Error {
    fn from(_: Cancelled) -> Self {
        Self::other("cancelled")
    }
}

/// The default is never cancelled.
#[derive(Debug)]
pub struct Progress {
    fraction_bits: Arc<AtomicU32>,
    cancelled: Arc<AtomicBool>,
    deadline: Option<Instant>,
    /// The stretch of the whole work that this reports on.
    share: Range<f32>,
}

impl Default for Progress {
    fn default() -> Self {
        let (fraction_bits, cancelled) = Default::default();
        Self { fraction_bits, cancelled, deadline: None, share: 0.0..1.0 }
    }
}

impl Progress {
    /// For work on the window's thread, which gives up after `patience`.
    pub fn within(patience: Duration) -> Self {
        Self { deadline: Some(Instant::now() + patience), ..Self::default() }
    }

    pub fn report(&self, done: usize, total: usize) -> Result<(), Cancelled> {
        let fraction = self.fraction_at(done, total);
        self.fraction_bits.store(fraction.to_bits(), Ordering::Relaxed);
        self.check()
    }

    pub fn check(&self) -> Result<(), Cancelled> {
        let late = self.deadline.is_some_and(|deadline| Instant::now() > deadline);
        if late || self.cancelled.load(Ordering::Relaxed) { Err(Cancelled) } else { Ok(()) }
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    pub fn fraction(&self) -> f32 {
        f32::from_bits(self.fraction_bits.load(Ordering::Relaxed))
    }

    /// For one of `count` equal stages of the work.
    pub fn part(&self, stage: usize, count: usize) -> Self {
        Self {
            share: self.fraction_at(stage, count)..self.fraction_at(stage + 1, count),
            ..self.rest(stage, count)
        }
    }

    /// For that stage and all after it.
    pub fn rest(&self, stage: usize, count: usize) -> Self {
        Self {
            fraction_bits: self.fraction_bits.clone(),
            cancelled: self.cancelled.clone(),
            deadline: self.deadline,
            share: self.fraction_at(stage, count)..self.share.end,
        }
    }

    /// Does `work` on every item, a thread to a core, and returns the results in order.
    pub fn on_all_cores<I: Sync, T: Send>(
        &self,
        items: &[I],
        work: impl Fn(&I, &Self) -> T + Sync,
    ) -> Vec<T> {
        let own = |_| Self { cancelled: self.cancelled.clone(), ..Self::default() };
        let (parts, next) = (items.iter().map(own).collect::<Vec<_>>(), AtomicUsize::new(0));
        let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let (sender, receiver) = mpsc::channel();
        let worker = |sender: mpsc::Sender<_>| {
            let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            for index in indices.take_while(|&index| index < items.len()) {
                _ = sender.send((index, work(&items[index], &parts[index])));
                _ = parts[index].report(1, 1);
            }
        };
        let mut results = Vec::new();
        std::thread::scope(|scope| {
            for sender in vec![sender; cores.min(items.len())] {
                scope.spawn(|| worker(sender));
            }
            loop {
                match receiver.recv_timeout(Duration::from_millis(30)) {
                    Err(RecvTimeoutError::Disconnected) => break,
                    result => results.extend(result),
                }
                let percents = parts.iter().map(|part| (100.0 * part.fraction()) as usize);
                // The workers see a cancel for themselves.
                _ = self.report(percents.sum(), 100 * items.len());
            }
        });
        results.sort_by_key(|(index, _)| *index);
        results.into_iter().map(|(_, result)| result).collect()
    }

    fn fraction_at(&self, done: usize, total: usize) -> f32 {
        let Range { start, end } = self.share;
        start + (end - start) * done as f32 / total.max(1) as f32
    }
}

/// Work on a thread of its own. Dropping this cancels it.
pub struct Job<T> {
    progress: Arc<Progress>,
    result: Receiver<T>,
}

impl<T: Send + 'static> Job<T> {
    pub fn spawn(wake: &Wake, work: impl FnOnce(&Progress) -> T + Send + 'static) -> Self {
        let (sender, result) = mpsc::channel();
        let progress = Arc::new(Progress::default());
        let (wake, shared) = (wake.clone(), progress.clone());
        std::thread::spawn(move || {
            if sender.send(work(&shared)).is_ok() {
                wake();
            }
        });
        Self { progress, result }
    }

    pub fn fraction(&self) -> f32 {
        self.progress.fraction()
    }

    /// Asks it to stop. Unlike after a drop, its result still arrives.
    pub fn cancel(&self) {
        self.progress.cancel();
    }

    /// Takes the job out of `slot` if it ends within `patience`, and returns its result.
    pub fn finish(slot: &mut Option<Self>, patience: Duration) -> Option<T> {
        let result = slot.as_ref()?.result.recv_timeout(patience);
        if !matches!(result, Err(RecvTimeoutError::Timeout)) {
            *slot = None;
        }
        result.ok()
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        self.progress.cancel();
    }
}
