//! Long work, off the window's thread, with progress and a way to stop it.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU32, Ordering},
        mpsc::{self, Receiver, RecvTimeoutError},
    },
    time::{Duration, Instant},
};

/// Tells whoever waits that there is something new.
pub type Wake = Arc<dyn Fn() + Send + Sync>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cancelled;

/// The default is never cancelled.
#[derive(Debug, Default)]
pub struct Progress {
    fraction_bits: AtomicU32,
    cancelled: AtomicBool,
    deadline: Option<Instant>,
}

impl Progress {
    /// For work on the window's thread, which gives up after `patience`.
    pub fn within(patience: Duration) -> Self {
        Self { deadline: Some(Instant::now() + patience), ..Self::default() }
    }

    pub fn report(&self, done: usize, total: usize) -> Result<(), Cancelled> {
        let fraction = done as f32 / total.max(1) as f32;
        self.fraction_bits.store(fraction.to_bits(), Ordering::Relaxed);
        self.check()
    }

    pub fn check(&self) -> Result<(), Cancelled> {
        let late = self.deadline.is_some_and(|deadline| Instant::now() > deadline);
        if late || self.cancelled.load(Ordering::Relaxed) { Err(Cancelled) } else { Ok(()) }
    }

    pub fn fraction(&self) -> f32 {
        f32::from_bits(self.fraction_bits.load(Ordering::Relaxed))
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
        self.progress.cancelled.store(true, Ordering::Relaxed);
    }
}
