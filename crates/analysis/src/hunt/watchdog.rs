//! Notices a step that never ends in a game in this process. Nothing can stop that step, so all that
//! can be done is to say which input leads to it.

use std::{
    sync::{
        Arc, Mutex, PoisonError, Weak,
        atomic::{AtomicUsize, Ordering},
        mpsc::{Receiver, RecvTimeoutError},
    },
    time::Duration,
};

use super::Route;
use crate::experiment::{Script, Segment};

/// A trial hangs if it is in the same segment after this many checks in a row. Counting them, unlike
/// reading a clock, does not take a suspended process for a hang.
const CHECKS: usize = 10;

#[derive(Default)]
pub struct Watchdog(Mutex<Vec<Weak<Watched>>>);

pub struct Watched {
    route: Route,
    pub segments: Vec<Segment>,
    played: AtomicUsize,
    checks: AtomicUsize,
}

impl Watched {
    pub fn note_segment(&self) {
        self.played.fetch_add(1, Ordering::Relaxed);
        self.checks.store(0, Ordering::Relaxed);
    }
}

impl Watchdog {
    /// It watches the trial until the result is dropped.
    pub fn watch(&self, route: &Route, segments: Vec<Segment>) -> Arc<Watched> {
        let (played, checks) = Default::default();
        let trial = Arc::new(Watched { route: route.clone(), segments, played, checks });
        let mut trials = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        trials.retain(|it| it.strong_count() > 0);
        trials.push(Arc::downgrade(&trial));
        trial
    }

    /// The input of the first trial to hang for `time`. `None` once the sender of `ended` is dropped.
    pub fn wait_for_hang(&self, time: Duration, ended: &Receiver<()>) -> Option<Script> {
        while ended.recv_timeout(time / CHECKS as u32) == Err(RecvTimeoutError::Timeout) {
            let trials = self.0.lock().unwrap_or_else(PoisonError::into_inner);
            let mut trials = trials.iter().filter_map(Weak::upgrade);
            if let Some(it) = trials.find(|it| it.checks.fetch_add(1, Ordering::Relaxed) >= CHECKS)
            {
                let count = it.segments.len().min(it.played.load(Ordering::Relaxed) + 1);
                return Some(it.route.then(&it.segments[..count]).script());
            }
        }
        None
    }
}
