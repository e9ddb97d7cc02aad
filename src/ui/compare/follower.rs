//! Keeps a result that a worker computes up to date with what it is computed from.

use std::time::{Duration, Instant};

use crate::history::job::{Job, Wake};

/// Work that ends this soon is shown in the same frame.
const SAME_FRAME_WAIT: Duration = Duration::from_millis(12);
/// A run in live play changes every frame, which is more often than a curve needs to.
const LIVE_INTERVAL: Duration = Duration::from_millis(200);

pub struct BackgroundValue<Key, T> {
    /// Of the latest work, and when that began.
    begun: Option<(Key, Instant)>,
    job: Option<Job<T>>,
    is_live: bool,
}

impl<Key, T> Default for BackgroundValue<Key, T> {
    fn default() -> Self {
        Self { begun: None, job: None, is_live: false }
    }
}

impl<Key: PartialEq, T: Send + 'static> BackgroundValue<Key, T> {
    /// Returns a new result if there is one. Work for a new key starts when the last has ended, and
    /// only then is `prepare` called.
    pub fn follow<Work: FnOnce() -> T + Send + 'static>(
        &mut self,
        key: Key,
        is_live: bool,
        wake: &Wake,
        prepare: impl FnOnce() -> Work,
    ) -> Option<T> {
        self.is_live = is_live;
        let finished = Job::finish(&mut self.job, Duration::ZERO);
        let is_due = self
            .begun
            .as_ref()
            .is_none_or(|(last, at)| *last != key && (!is_live || at.elapsed() >= LIVE_INTERVAL));
        if self.job.is_some() || !is_due {
            return finished;
        }
        let work = prepare();
        self.job = Some(Job::spawn(wake, move |_| work()));
        self.begun = Some((key, Instant::now()));
        Job::finish(&mut self.job, if is_live { Duration::ZERO } else { SAME_FRAME_WAIT })
            .or(finished)
    }

    /// Keeping up with live play does not count.
    pub fn is_working(&self) -> bool {
        self.job.is_some() && !self.is_live
    }

    /// Gives up until the key changes.
    pub fn cancel(&mut self) {
        self.job = None;
    }
}
