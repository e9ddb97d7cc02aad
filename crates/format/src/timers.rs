//! Every timer's value over a run, stored as changes only.

use std::{
    collections::BTreeMap,
    ops::{ControlFlow, Range},
    sync::Arc,
};

use crate::{
    exec::Exec,
    game::{Fault, ReadableState, TimerVisit},
    shared_vec::SharedVec,
    tree::Timer,
};

/// A run stores at most this many timer lanes. The rest are computed on demand.
pub const STORED_TIMERS: usize = 64;

/// From `exec` on, the timer either advances by one each step or stays the same. `None` means that
/// the state has no such timer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TimerChange {
    pub exec: Exec,
    pub timer: Option<Timer>,
    pub counting: bool,
}

impl TimerChange {
    #[inline]
    pub fn at(&self, exec: Exec) -> Option<Timer> {
        let mut timer = self.timer?;
        let steps = exec.0 - self.exec.0;
        match &mut timer {
            _ if steps == 0 || !self.counting => {}
            Timer::Countdown(countdown) => _ = countdown.advance(steps),
            Timer::Every(every) => _ = every.advance(steps),
        }
        Some(timer)
    }
}

#[derive(Clone, Debug, Default)]
pub struct TimerLane {
    pub changes: SharedVec<TimerChange>,
}

impl TimerLane {
    /// How many changes came before `exec`.
    #[inline]
    pub fn changes_before(&self, exec: Exec) -> usize {
        self.changes.partition_point(|change| change.exec < exec)
    }

    #[inline]
    pub fn at(&self, exec: Exec) -> Option<Timer> {
        self.changes[self.changes_before(Exec(exec.0 + 1)).checked_sub(1)?].at(exec)
    }

    /// Whether the timer is in the state at any of `execs`.
    pub fn exists_in(&self, execs: &Range<usize>) -> bool {
        let (first, end) = (Exec::at(execs.start), Exec::at(execs.end));
        let mut changes = self.changes.range(self.changes_before(first)..self.changes_before(end));
        self.at(first).is_some() || changes.any(|change| change.timer.is_some())
    }

    fn record(&mut self, exec: Exec, timer: Option<Timer>) {
        let last = self.changes.last();
        if last.is_none_or(|last| last.at(exec) != timer) {
            let is_unchanged = last.is_some_and(|last| last.at(Exec(exec.0 - 1)) == timer);
            self.changes.push(TimerChange { exec, timer, counting: !is_unchanged });
        }
    }
}

/// Lanes in the order that their timers first appeared.
#[derive(Clone, Debug, Default)]
pub struct TimerLanes {
    pub lanes: Vec<(Arc<str>, TimerLane)>,
    /// The first execution with a timer that did not fit in the limit.
    pub first_left_out: Option<Exec>,
    by_path: BTreeMap<Arc<str>, usize>,
    /// The lanes in the order that the last state had their timers, which the next mostly repeats.
    last_order: Vec<usize>,
}

impl TimerLanes {
    pub fn get(&self, path: &str) -> Option<&TimerLane> {
        self.by_path.get(path).map(|&index| &self.lanes[index].1)
    }

    /// The index of the lane for `path`, which is added if there are fewer than `limit`.
    pub fn find_or_add(&mut self, path: &str, limit: usize) -> Option<usize> {
        self.by_path.get(path).copied().or_else(|| {
            (self.lanes.len() < limit).then(|| {
                self.by_path.insert(path.into(), self.lanes.len());
                self.lanes.push((path.into(), TimerLane::default()));
                self.lanes.len() - 1
            })
        })
    }

    /// Records the timers in the state after `exec`, which must follow the execution recorded last.
    /// The search ends after `at_most` timers, or when no more lanes can be added.
    pub fn observe(
        &mut self,
        exec: Exec,
        state: &dyn ReadableState,
        at_most: usize,
        limit: usize,
    ) -> Result<(), Fault> {
        let mut result = Ok(());
        self.observe_with(exec, at_most, limit, |visit| result = state.for_each_timer(visit));
        result
    }

    /// The same, for timers that `for_each_timer` visits.
    pub fn observe_with(
        &mut self,
        exec: Exec,
        at_most: usize,
        limit: usize,
        for_each_timer: impl FnOnce(&mut TimerVisit<'_>),
    ) {
        let mut found = Vec::with_capacity(self.lanes.len());
        let (mut seen, mut kept) = (0, 0);
        let mut visit = |path: &str, timer: Timer| {
            let has_path =
                |&index: &usize| self.lanes.get(index).is_some_and(|lane| *lane.0 == *path);
            let expected = self.last_order.get(kept).copied().filter(has_path);
            match expected.or_else(|| self.find_or_add(path, limit)) {
                Some(index) => {
                    if expected.is_none() {
                        self.last_order.resize(self.last_order.len().max(kept + 1), index);
                        self.last_order[kept] = index;
                    }
                    found.resize(self.lanes.len(), None);
                    kept += usize::from(found[index].is_none());
                    found[index].get_or_insert(timer);
                }
                None => _ = self.first_left_out.get_or_insert(exec),
            }
            seen += 1;
            let is_over = seen == at_most || (kept == limit && self.first_left_out.is_some());
            if is_over { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        if at_most > 0 {
            for_each_timer(&mut visit);
        }
        for (index, (_, lane)) in self.lanes.iter_mut().enumerate() {
            lane.record(exec, found.get(index).copied().flatten());
        }
    }

    /// Forgets `end` and all after it.
    pub(crate) fn truncate(&mut self, end: Exec) {
        for (_, lane) in &mut self.lanes {
            lane.changes.truncate(lane.changes_before(end));
        }
        self.lanes.retain(|(_, lane)| !lane.changes.is_empty());
        self.by_path = self.lanes.iter().map(|(path, _)| path.clone()).zip(0..).collect();
        self.first_left_out.take_if(|first| *first >= end);
    }
}
