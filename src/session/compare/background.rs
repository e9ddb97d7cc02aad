//! A value that a worker computes again whenever its inputs change.

use std::time::{Duration, Instant};

use crate::session::jobs::{JobError, JobSlot, Jobs, SAME_FRAME_WAIT};

/// In live play the run changes every frame, but the value is updated only this often.
const LIVE_INTERVAL: Duration = Duration::from_millis(200);

pub struct BackgroundValue<Key, T> {
    /// The key of the latest work, and when it started.
    started: Option<(Key, Instant)>,
    job: JobSlot<T>,
}

impl<Key, T> Default for BackgroundValue<Key, T> {
    fn default() -> Self {
        Self { started: None, job: JobSlot::default() }
    }
}

impl<Key: PartialEq, T: Send + 'static> BackgroundValue<Key, T> {
    /// Returns a new result if there is one. Work for a new key starts when the last has ended, and
    /// only then is `prepare` called.
    pub fn follow<Work: FnOnce() -> T + Send + 'static>(
        &mut self,
        key: Key,
        is_live: bool,
        jobs: &Jobs,
        prepare: impl FnOnce() -> Work,
    ) -> Result<Option<T>, JobError> {
        let finished = self.job.poll(Duration::ZERO)?;
        let is_due = self
            .started
            .as_ref()
            .is_none_or(|(last, at)| *last != key && (!is_live || at.elapsed() >= LIVE_INTERVAL));
        if self.job.is_running() || !is_due {
            return Ok(finished);
        }
        let work = prepare();
        // Keeping up with live play shows no progress bar.
        let jobs = if is_live { &jobs.unlisted() } else { jobs };
        self.job.start(jobs, "Comparing", move |_| work());
        self.started = Some((key, Instant::now()));
        Ok(self.job.poll(if is_live { Duration::ZERO } else { SAME_FRAME_WAIT })?.or(finished))
    }
}
