//! Plays the game's own window on a thread of its own, so that it keeps its pace whatever
//! Tickscope's window does.

use std::{
    mem,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        mpsc::{self, Receiver, RecvTimeoutError, Sender},
    },
    thread,
    time::{Duration, Instant},
};

use tickscope_analysis::search::{Direction, Query};
use tickscope_engine::{EdgeKind, ReadEdge};
use tickscope_external::{LiveGame, LiveStep};
use tickscope_format::{
    entry::{Control, Entry},
    game::{ActionIndex, Fault},
};
use tickscope_run::{
    branch::Branch,
    job::{Progress, Wake},
    replay::Halt,
    source::Sources,
};

use crate::session::jobs::{JobError, JobSlot, Jobs};

/// How often a paused game's window answers, and how long a pause may go unnoticed.
const IDLE_INTERVAL: Duration = Duration::from_millis(40);
/// A game that is further behind than this slows down, instead of hurrying to catch up.
const MAX_LAG: Duration = Duration::from_millis(50);
/// Each copy of the branch makes the next step copy a block of every list.
const HAND_OVER_INTERVAL: Duration = Duration::from_millis(15);

/// What the session wants of the next step.
#[derive(Default)]
pub struct Orders {
    pub plays: bool,
    pub speed: f64,
    pub breakpoints: Vec<Query>,
    /// It enters the branch before the next step.
    pub config: Option<Arc<str>>,
}

/// Why a stretch of play has ended. After all but the first two, the process is gone.
#[derive(Debug)]
pub enum Stop {
    Ordered,
    Breakpoint,
    Quit,
    Closed,
    Halted(Halt),
    /// It failed while it was paused, so no step is to blame.
    Lost(Fault),
}

#[derive(Default)]
pub struct Shared {
    pub orders: Orders,
    grown: Option<Branch>,
    stop: Option<Stop>,
}

/// The branch to extend, and the edges that were queued for its next frame.
type Stretch = (Branch, Vec<ReadEdge<ActionIndex>>);

/// Dropping it ends the process.
pub struct LiveThread {
    shared: Arc<Mutex<Shared>>,
    stretches: Sender<Stretch>,
    job: JobSlot<Stop>,
}

impl LiveThread {
    pub fn start(game: LiveGame, sources: Sources, jobs: &Jobs) -> Self {
        let (shared, (stretches, waiting)) = (Arc::default(), mpsc::channel());
        let (wake, mut job) = (jobs.wake.clone(), JobSlot::default());
        let player = Player { game, sources, shared: Arc::clone(&shared), wake };
        job.start(&jobs.unlisted(), "Playing", move |progress| player.run(&waiting, progress));
        Self { shared, stretches, job }
    }

    pub fn lock(&self) -> MutexGuard<'_, Shared> {
        lock(&self.shared)
    }

    /// Plays on from the end of `branch` for as long as the orders say so.
    pub fn play(&self, branch: Branch, edges: Vec<ReadEdge<ActionIndex>>) {
        // If the thread has ended, `take` says why.
        _ = self.stretches.send((branch, edges));
    }

    /// The branch if it has grown since the last call, and why play stopped if it has.
    pub fn take(&mut self) -> Result<(Option<Branch>, Option<Stop>), JobError> {
        // First, so that the branch is the last one if the thread has ended.
        let end = self.job.poll(Duration::ZERO)?;
        let mut shared = self.lock();
        Ok((shared.grown.take(), end.or(shared.stop.take())))
    }
}

fn lock(shared: &Mutex<Shared>) -> MutexGuard<'_, Shared> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Player {
    game: LiveGame,
    sources: Sources,
    shared: Arc<Mutex<Shared>>,
    wake: Wake,
}

impl Player {
    fn run(mut self, stretches: &Receiver<Stretch>, progress: &Progress) -> Stop {
        loop {
            let (mut branch, edges) = match stretches.recv_timeout(IDLE_INTERVAL) {
                Ok(stretch) => stretch,
                Err(RecvTimeoutError::Timeout) => match self.game.idle() {
                    Ok(false) => continue,
                    Ok(true) => return Stop::Closed,
                    Err(fault) => return Stop::Lost(fault),
                },
                Err(RecvTimeoutError::Disconnected) => return Stop::Closed,
            };
            let stop = self.play(&mut branch, edges, progress).unwrap_or_else(Stop::Halted);
            lock(&self.shared).grown = Some(branch);
            if !matches!(stop, Stop::Ordered | Stop::Breakpoint) {
                return stop;
            }
            lock(&self.shared).stop = Some(stop);
            (self.wake)();
            if let Err(fault) = self.game.set_paused(true) {
                return Stop::Lost(fault);
            }
        }
    }

    fn play(
        &mut self,
        branch: &mut Branch,
        mut edges: Vec<ReadEdge<ActionIndex>>,
        progress: &Progress,
    ) -> Result<Stop, Halt> {
        self.game.catch_up(branch, progress)?;
        self.game.set_paused(false).map_err(Halt::at(branch.lanes.steps() + 1))?;
        // No key is down for a queued press, so no release would ever come.
        let presses = edges.iter().filter(|read| read.edge.kind == EdgeKind::Press);
        let mut queued = Vec::from_iter(presses.map(|read| Control::of(read.edge)));
        let (mut due, mut handed_over) = (Instant::now(), Instant::now());
        let stop = loop {
            let Some((speed, config)) = self.wait_until(due, progress) else { break Stop::Ordered };
            config.map_or(Ok(()), |text| branch.push(Entry::Config(text)))?;
            let LiveStep { length, has_ended, is_closed } =
                self.game.play_frame(branch, mem::take(&mut edges))?;
            let held = queued.drain(..).filter(|control| control.is_held(&branch.lanes.levels));
            edges.extend(held.map(|control| control.edge(EdgeKind::Release)));
            match (is_closed, has_ended) {
                (true, _) => break Stop::Closed,
                (_, true) => break Stop::Quit,
                _ if self.is_at_breakpoint(branch) => break Stop::Breakpoint,
                _ => {}
            }
            let now = Instant::now();
            due = due.max(now.checked_sub(MAX_LAG).unwrap_or(now)) + length.div_f64(speed);
            if now - handed_over >= HAND_OVER_INTERVAL {
                let grown = Some(branch.clone());
                (lock(&self.shared).grown, handed_over) = (grown, now);
            }
        };
        Ok(stop)
    }

    /// Returns the speed and any new config, or `None` as soon as play should stop.
    fn wait_until(&self, due: Instant, progress: &Progress) -> Option<(f64, Option<Arc<str>>)> {
        loop {
            let wait = due.saturating_duration_since(Instant::now());
            match &mut lock(&self.shared).orders {
                orders if !orders.plays || progress.check().is_err() => return None,
                orders if wait.is_zero() => return Some((orders.speed, orders.config.take())),
                _ => {}
            }
            thread::sleep(wait.min(IDLE_INTERVAL));
        }
    }

    /// A breakpoint that fails stops play too. The session tests the step again, and says which.
    fn is_at_breakpoint(&mut self, branch: &Branch) -> bool {
        let (breakpoints, step) =
            (lock(&self.shared).orders.breakpoints.clone(), branch.lanes.steps());
        breakpoints.iter().any(|query| {
            let (steps, progress) = (step..=step, Progress::default());
            let found = query.find(branch, &mut self.sources, steps, Direction::Forward, &progress);
            !matches!(found, Ok(None))
        })
    }
}
