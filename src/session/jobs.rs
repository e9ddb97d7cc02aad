//! Work on background threads, and the one list that the status bar shows and Cancel stops.

use std::{
    any::Any,
    marker::PhantomData,
    panic::{self, AssertUnwindSafe},
    sync::{
        Arc, Mutex, PoisonError, Weak,
        mpsc::{self, Receiver},
    },
    time::Duration,
};

use tickscope_format::{panics, tree::WORKER_STACK_BYTES};
use tickscope_run::job::{Progress, Wake};

/// How long a command waits for its job, so that a quick result shows in the same frame.
pub const SAME_FRAME_WAIT: Duration = Duration::from_millis(12);

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum JobError {
    #[error("cancelled")]
    Cancelled,
    #[error("“{label}” stopped on a bug in Tickscope: {message}")]
    Panicked { label: &'static str, message: String },
}

/// A job as the status bar shows it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct JobStatus {
    pub label: &'static str,
    pub fraction: f32,
}

struct Entry {
    label: &'static str,
    progress: Arc<Progress>,
}

/// The jobs whose results have not been taken yet, oldest first. Clones share the list.
#[derive(Clone)]
pub struct Jobs {
    /// Called when a job ends.
    pub wake: Wake,
    entries: Arc<Mutex<Vec<Weak<Entry>>>>,
}

impl Jobs {
    pub fn new(wake: Wake) -> Self {
        Self { wake, entries: Arc::default() }
    }

    /// For work that should neither show a progress bar nor be stopped by Cancel.
    pub fn unlisted(&self) -> Self {
        Self::new(self.wake.clone())
    }

    pub fn oldest(&self) -> Option<JobStatus> {
        let entry = self.running().into_iter().next()?;
        Some(JobStatus { label: entry.label, fraction: entry.progress.fraction() })
    }

    pub fn cancel_all(&self) {
        self.running().iter().for_each(|entry| entry.progress.cancel());
    }

    fn running(&self) -> Vec<Arc<Entry>> {
        let entries = self.entries.lock().unwrap_or_else(PoisonError::into_inner);
        entries.iter().filter_map(Weak::upgrade).collect()
    }

    fn add(&self, entry: &Arc<Entry>) {
        let mut entries = self.entries.lock().unwrap_or_else(PoisonError::into_inner);
        entries.retain(|entry| entry.strong_count() > 0);
        entries.push(Arc::downgrade(entry));
    }
}

/// Holds at most one job. Starting another or dropping the slot cancels it.
pub struct JobSlot<T>(Option<Job>, PhantomData<fn() -> T>);

/// It is not generic, since a thread and a channel for each kind of job are slow to compile.
struct Job {
    entry: Arc<Entry>,
    result: Receiver<Result<Outcome, String>>,
}

type Outcome = Box<dyn Any + Send>;
type Work = Box<dyn FnOnce(&Progress) -> Outcome + Send>;

impl<T> Default for JobSlot<T> {
    fn default() -> Self {
        Self(None, PhantomData)
    }
}

impl Job {
    fn start(jobs: &Jobs, label: &'static str, work: Work) -> Self {
        let entry = Arc::new(Entry { label, progress: Arc::default() });
        let (sender, result) = mpsc::channel();
        let (wake, progress) = (jobs.wake.clone(), entry.progress.clone());
        let thread = std::thread::Builder::new().name(label.into()).stack_size(WORKER_STACK_BYTES);
        let started = thread.spawn(move || {
            let result = panic::catch_unwind(AssertUnwindSafe(|| work(&progress)));
            let result = result.map_err(|payload| panics::message(&*payload).to_owned());
            if sender.send(result).is_ok() {
                wake();
            }
        });
        started.expect("a thread can start");
        jobs.add(&entry);
        Self { entry, result }
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        self.entry.progress.cancel();
    }
}

impl<T: Send + 'static> JobSlot<T> {
    pub fn start(
        &mut self,
        jobs: &Jobs,
        label: &'static str,
        work: impl FnOnce(&Progress) -> T + Send + 'static,
    ) {
        self.0 = Some(Job::start(jobs, label, Box::new(|progress| Box::new(work(progress)))));
    }

    pub fn is_running(&self) -> bool {
        self.0.is_some()
    }

    /// How far the job has got, from 0 to 1.
    pub fn fraction(&self) -> Option<f32> {
        self.0.as_ref().map(|job| job.entry.progress.fraction())
    }

    /// Asks the job to end with what it has, and cancels one that has been asked before.
    pub fn stop(&mut self) {
        self.0.take_if(|job| job.entry.progress.is_stopping());
        self.0.iter().for_each(|job| job.entry.progress.stop());
    }

    pub fn is_stopping(&self) -> bool {
        self.0.as_ref().is_some_and(|job| job.entry.progress.is_stopping())
    }

    pub fn cancel(&mut self) {
        self.0 = None;
    }

    /// Takes the result if the job ends within `wait`. A cancelled job is abandoned at once.
    pub fn poll(&mut self, wait: Duration) -> Result<Option<T>, JobError> {
        match self.0.take_if(|job| job.entry.progress.check().is_err()) {
            Some(_) => Err(JobError::Cancelled),
            None => self.poll_even_if_cancelled(wait),
        }
    }

    /// For work such as a save, which may finish although it was cancelled.
    pub fn poll_even_if_cancelled(&mut self, wait: Duration) -> Result<Option<T>, JobError> {
        let Some(job) = &self.0 else { return Ok(None) };
        let Ok(result) = job.result.recv_timeout(wait) else { return Ok(None) };
        let label = job.entry.label;
        self.0 = None;
        let outcome = result.map_err(|message| JobError::Panicked { label, message })?;
        Ok(Some(*outcome.downcast().expect("`start` takes only work that gives this type")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn jobs() -> Jobs {
        Jobs::new(Arc::new(|| {}))
    }

    #[test]
    fn a_job_is_listed_until_its_result_is_taken() {
        let (jobs, mut slot) = (jobs(), JobSlot::default());
        slot.start(&jobs, "Adding", |_| 1 + 1);
        assert_eq!(jobs.oldest().unwrap().label, "Adding");
        assert_eq!(slot.poll(Duration::MAX), Ok(Some(2)));
        assert_eq!((jobs.oldest(), slot.poll(Duration::MAX)), (None, Ok(None)));
    }

    #[test]
    fn a_panic_becomes_an_error_with_its_message() {
        let mut slot = JobSlot::<()>::default();
        slot.start(&jobs(), "Plotting", |_| panic!("index {} is out of range", 7));
        let error = slot.poll(Duration::MAX).unwrap_err().to_string();
        assert_eq!(error, "“Plotting” stopped on a bug in Tickscope: index 7 is out of range");
        assert!(!slot.is_running());
    }

    #[test]
    fn cancelling_stops_listed_jobs_only() {
        let (jobs, mut slots) = (jobs(), <[JobSlot<bool>; 3]>::default());
        let until_cancelled = |progress: &Progress| {
            while progress.check().is_ok() {
                std::thread::yield_now();
            }
            true
        };
        slots[0].start(&jobs, "Searching", until_cancelled);
        slots[1].start(&jobs, "Saving", until_cancelled);
        slots[2].start(&jobs.unlisted(), "Asking", until_cancelled);
        jobs.cancel_all();
        assert_eq!(slots[0].poll(Duration::ZERO), Err(JobError::Cancelled));
        assert_eq!(slots[1].poll_even_if_cancelled(Duration::MAX), Ok(Some(true)));
        assert_eq!((slots[2].poll(Duration::ZERO), jobs.oldest()), (Ok(None), None));
    }
}
