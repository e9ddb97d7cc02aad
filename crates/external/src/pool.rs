//! The workers of one run. It lends one at any position, and which it keeps only decides how soon.

use std::{
    sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError},
    thread::{self, ThreadId},
    time::{Duration, Instant},
};

use tickscope_format::game::{Fault, Saves};
use tickscope_run::{job::Progress, replay::Halt};

use crate::{
    position::{Position, is_step},
    worker::{Launcher, Mode, SavesFolder, Worker},
};

/// A worker leaves a copy behind after this much work, which is about 40 times what that takes.
const WORK_PER_MILESTONE: Duration = Duration::from_millis(200);
const MAX_MILESTONES: usize = 16;
/// Why keeps 16 starts at once.
const MAX_TRIAL_STARTS: usize = 20;
const SPARE_WORKERS: usize = 2;
/// Why's first line takes three trials, and its next part begins with one alone.
const WAITING_WORKERS: usize = 4;
/// A thread that has just used a worker will likely want it again, so no other takes it for this long.
const TIME_RESERVED: Duration = Duration::from_millis(200);
/// Requests are sent ahead, but never more than the smallest pipe holds.
const BATCH_BYTES: usize = 4000;
const BATCH_REQUESTS: usize = 64;

pub struct Pool {
    launcher: Arc<Launcher>,
    saves: Saves,
    saves_folder: Arc<OnceLock<Result<Arc<SavesFolder>, Fault>>>,
    mode: Mode,
    pub can_fork: bool,
    parked: Mutex<Vec<Parked>>,
}

struct Parked {
    at: Position,
    last_used: Instant,
    worker: ParkedWorker,
}

impl Parked {
    /// `None` for one that is kept.
    fn taken(self) -> Option<(Worker, Position)> {
        match self.worker {
            ParkedWorker::Free(it, _) | ParkedWorker::Waiting(it) => Some((*it, self.at)),
            ParkedWorker::Kept(..) => None,
        }
    }
}

enum ParkedWorker {
    /// The next to need it takes it. This thread used it last.
    Free(Box<Worker>, ThreadId),
    /// It is ready for a trial, and the next to need it takes it.
    Waiting(Box<Worker>),
    /// It stays where it is, and is only forked or read. `None` once it has failed.
    Kept(Arc<Mutex<Option<Worker>>>, Reason),
}

#[derive(Clone, Copy, PartialEq)]
enum Reason {
    Milestone,
    TrialStart,
}

impl Pool {
    pub fn new(launcher: Arc<Launcher>, saves: Saves, mode: Mode, can_fork: bool) -> Self {
        let (saves_folder, parked) = Default::default();
        Self { launcher, saves, saves_folder, mode, can_fork, parked }
    }

    /// For the same run, with workers of another kind.
    pub fn in_mode(&self, mode: Mode) -> Self {
        let saves_folder = self.saves_folder.clone();
        Self {
            saves_folder,
            ..Self::new(self.launcher.clone(), self.saves.clone(), mode, self.can_fork)
        }
    }

    /// Lends a worker at `at` for requests that change nothing.
    pub fn read<T>(
        &self,
        at: &Position,
        read: impl FnOnce(&mut Worker) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let mut worker = self.take(at, &Progress::default()).map_err(fault_of(at))?;
        read(&mut worker).inspect(|_| self.give_back(at.clone(), worker))
    }

    /// Runs one request. Returns the position after it, and what `read` finds there.
    pub fn advance<T>(
        &self,
        from: &Position,
        request: &str,
        read: impl FnOnce(&Worker) -> T,
    ) -> Result<(Position, T), Fault> {
        let mut worker = self.take(from, &Progress::default()).map_err(fault_of(from))?;
        if worker.work >= WORK_PER_MILESTONE {
            worker = self.leave_copy(from, worker, Reason::Milestone)?;
        }
        worker.play(&[request]).map_err(|(_, fault)| fault)?;
        let (to, found) = (from.then(request), read(&worker));
        self.give_back(to.clone(), worker);
        Ok((to, found))
    }

    /// Brings a worker to `at`. If trials begin there, one stays.
    pub fn reach(
        &self,
        at: &Position,
        begins_trials: bool,
        progress: &Progress,
    ) -> Result<(), Halt> {
        let is_kept =
            |it: &Parked| it.at.id() == at.id() && matches!(it.worker, ParkedWorker::Kept(..));
        if self.parked().iter().any(is_kept) {
            return Ok(());
        }
        let worker = self.take(at, progress)?;
        match begins_trials && self.can_fork {
            true => self.keep(at, worker, Reason::TrialStart),
            false => self.give_back(at.clone(), worker),
        }
        Ok(())
    }

    /// With no forks, each trial uses a worker up. This has some ready for trials that begin after `at`.
    pub fn keep_waiting(&self, at: &Position, progress: &Progress) -> Result<(), Halt> {
        if self.can_fork {
            return Ok(());
        }
        let is_waiting = |it: &Parked| matches!(it.worker, ParkedWorker::Waiting(_));
        let is_on_the_way = |it: &Parked| at.nearest_of([((), &it.at)].into_iter()).is_some();
        self.parked().retain(|it| !is_waiting(it) || is_on_the_way(it));
        for _ in 0..WAITING_WORKERS {
            let mut parked = self.parked();
            let behind = parked.extract_if(.., |it| is_waiting(it) && it.at.id() != at.id()).next();
            let from = behind.and_then(Parked::taken);
            if parked.iter().filter(|it| is_waiting(it)).count() >= WAITING_WORKERS {
                break;
            }
            drop(parked);
            let worker = ParkedWorker::Waiting(self.bring(from, at, progress)?.into());
            self.parked().push(Parked { at: at.clone(), last_used: Instant::now(), worker });
        }
        Ok(())
    }

    /// A worker at `wanted`, which the pool no longer has.
    pub fn take(&self, wanted: &Position, progress: &Progress) -> Result<Worker, Halt> {
        self.bring(self.take_nearest(wanted), wanted, progress)
    }

    /// Plays a worker on to `wanted`, or else a new one.
    fn bring(
        &self,
        from: Option<(Worker, Position)>,
        wanted: &Position,
        progress: &Progress,
    ) -> Result<Worker, Halt> {
        let (mut worker, mut at) = match from {
            Some(nearest) => nearest,
            None => (self.start(wanted).map_err(Halt::at(0_u64))?, wanted.first()),
        };
        let requests = wanted.requests_after(&at);
        let mut rest = &requests[..];
        while !rest.is_empty() {
            if let Err(cancelled) = progress.report(requests.len() - rest.len(), requests.len()) {
                self.give_back(at, worker);
                return Err(cancelled.into());
            }
            if worker.work >= WORK_PER_MILESTONE {
                worker =
                    self.leave_copy(&at, worker, Reason::Milestone).map_err(Halt::at(at.step()))?;
            }
            let mut bytes = 0;
            let fitting = rest.iter().take(BATCH_REQUESTS).take_while(|request| {
                bytes += request.len() + 1;
                bytes <= BATCH_BYTES
            });
            let batch;
            (batch, rest) = rest.split_at(fitting.count().max(1));
            worker.play(batch).map_err(|(failed, fault)| {
                let steps = batch[..failed].iter().filter(|it| is_step(it)).count() as u64;
                Halt::Fault { step: at.step() + steps + 1, fault }
            })?;
            at = batch.iter().fold(at, |at, request| at.then(request));
        }
        Ok(worker)
    }

    fn start(&self, wanted: &Position) -> Result<Worker, Fault> {
        let saves =
            self.saves_folder.get_or_init(|| self.launcher.folder_for(&self.saves).map(Arc::new));
        self.launcher.start(wanted.start(), &saves.clone()?, self.mode)
    }

    /// The worker that has the least to play, and where it is.
    fn take_nearest(&self, wanted: &Position) -> Option<(Worker, Position)> {
        let (mut parked, this_thread) = (self.parked(), thread::current().id());
        let is_available = |it: &Parked| match it.worker {
            ParkedWorker::Free(_, user) if user != this_thread && self.mode.is_unseen() => {
                it.last_used.elapsed() > TIME_RESERVED
            }
            _ => true,
        };
        // Free workers are at the front, so they come before a fork.
        let available = parked.iter().enumerate().filter(|(_, it)| is_available(it));
        let index = wanted.nearest_of(available.map(|(index, it)| (index, &it.at)))?;
        let (at, kept) = match &mut parked[index] {
            Parked { at, last_used, worker: ParkedWorker::Kept(kept, _) } => {
                *last_used = Instant::now();
                (at.clone(), kept.clone())
            }
            _ => return parked.remove(index).taken(),
        };
        drop(parked);

        let mut original = kept.lock().unwrap_or_else(PoisonError::into_inner);
        let worker = match original.as_mut().map(Worker::fork) {
            Some(Ok(Some(copy))) => return Some((copy, at)),
            // One that cannot fork here can still go on itself.
            Some(Ok(None)) => original.take(),
            Some(Err(_)) | None => original.take().and(None),
        };
        drop(original);
        let is_it =
            |it: &Parked| matches!(&it.worker, ParkedWorker::Kept(it, _) if Arc::ptr_eq(it, &kept));
        self.parked().retain(|it| !is_it(it));
        worker.map(|worker| (worker, at)).or_else(|| self.take_nearest(wanted))
    }

    /// Returns the worker to go on with.
    fn leave_copy(
        &self,
        at: &Position,
        mut worker: Worker,
        reason: Reason,
    ) -> Result<Worker, Fault> {
        worker.work = Duration::ZERO;
        if let Some(copy) = self.can_fork.then(|| worker.fork()).transpose()?.flatten() {
            self.keep(at, copy, reason);
        }
        Ok(worker)
    }

    fn keep(&self, at: &Position, worker: Worker, reason: Reason) {
        let worker = ParkedWorker::Kept(Arc::new(Mutex::new(Some(worker))), reason);
        let mut parked = self.parked();
        parked.push(Parked { at: at.clone(), last_used: Instant::now(), worker });
        let is_alike =
            |it: &Parked| matches!(it.worker, ParkedWorker::Kept(_, its) if its == reason);
        let alike = Vec::from_iter(parked.iter().enumerate().filter(|(_, it)| is_alike(it)));
        let age = |it: &Parked| it.last_used.elapsed().as_secs_f64();
        // A milestone is worth the steps that it saves, and less the longer nobody has used it.
        let worth = |it: &Parked| match reason {
            Reason::TrialStart => -age(it),
            Reason::Milestone => {
                let earlier =
                    alike.iter().map(|(_, it)| &it.at).filter(|at| at.step() < it.at.step());
                let before = it.at.nearest_of(earlier.map(|at| (at.step(), at)));
                before.map_or(it.at.step() + 1000, |step| it.at.step() - step) as f64
                    / (0.01 + age(it)).sqrt()
            }
        };
        let limit = if reason == Reason::Milestone { MAX_MILESTONES } else { MAX_TRIAL_STARTS };
        if alike.len() > limit {
            let worths = alike.iter().map(|&(index, it)| (worth(it), index));
            let least = worths.min_by(|a, b| a.0.total_cmp(&b.0)).expect("there are some").1;
            let evicted = parked.remove(least);
            drop((parked, evicted));
        }
    }

    fn give_back(&self, at: Position, worker: Worker) {
        static LIMIT: OnceLock<usize> = OnceLock::new();
        let limit = LIMIT
            .get_or_init(|| thread::available_parallelism().map_or(1, usize::from) + SPARE_WORKERS);
        let worker = ParkedWorker::Free(worker.into(), thread::current().id());
        let mut parked = self.parked();
        parked.insert(0, Parked { at, last_used: Instant::now(), worker });
        let is_extra =
            parked.get(*limit).is_some_and(|it| matches!(it.worker, ParkedWorker::Free(..)));
        let evicted = is_extra.then(|| parked.remove(*limit));
        drop((parked, evicted));
    }

    fn parked(&self) -> MutexGuard<'_, Vec<Parked>> {
        self.parked.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Names the step of a fault on the way to `wanted`.
fn fault_of(wanted: &Position) -> impl Fn(Halt) -> Fault {
    move |halt| match halt {
        Halt::Fault { step, fault } if step >= wanted.step() => fault,
        other => Fault(format!("an earlier step no longer runs, {other}")),
    }
}
