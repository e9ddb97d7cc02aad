//! What became of each event, across rewinds.

use std::{collections::HashMap, ops::Range};

use tickscope_format::exec::Exec;

use crate::branch::Branch;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EventOutcome {
    Delivered,
    /// Held back, and the same as one that was delivered before.
    Repeat,
    /// Held back, but new: it was never delivered.
    Lost,
    /// Delivered, but absent when its step ran again.
    NoLongerTrue,
}

impl EventOutcome {
    pub const ALL: [Self; 4] = [Self::Delivered, Self::Repeat, Self::Lost, Self::NoLongerTrue];

    pub fn label(self) -> &'static str {
        match self {
            Self::Delivered => "delivered",
            Self::Repeat => "repeat",
            Self::Lost => "lost",
            Self::NoLongerTrue => "no longer true",
        }
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::Delivered => "delivered to the game",
            Self::Repeat => "held back, since the same was delivered before the rewind",
            Self::Lost => "held back although it is new, so the game never heard of it",
            Self::NoLongerTrue => "delivered, but absent when its step ran again",
        }
    }
}

impl Branch {
    /// The outcome of the event at this index of the results. It reads all the events of that
    /// step, so use [`event_outcomes`](Self::event_outcomes) for several.
    pub fn event_outcome(&self, event: usize) -> EventOutcome {
        self.event_outcomes(event..event + 1).next().expect("there is one for each event").1
    }

    /// Each of these events, with its outcome. The events of each step are read once.
    pub fn event_outcomes(
        &self,
        events: Range<usize>,
    ) -> impl Iterator<Item = (usize, EventOutcome)> {
        let mut other_run: Option<OtherRun<'_>> = None;
        events.map(move |index| {
            if self.lanes.is_straight() {
                return (index, EventOutcome::Delivered);
            }
            let event = &self.results.events[index];
            other_run.take_if(|run| run.compared_with != event.exec);
            let run = other_run.get_or_insert_with(|| OtherRun::before(self, index));
            (index, run.outcome_of_next(&event.name))
        })
    }
}

/// The run of a step that decides the outcomes of another: the one whose events were delivered,
/// or else the latest.
struct OtherRun<'a> {
    compared_with: Exec,
    was_delivered: bool,
    /// How many events of each name have no match yet, since two equal events need two in the
    /// other run. It is `None` if the two runs are one.
    unmatched: Option<HashMap<&'a str, usize>>,
}

impl<'a> OtherRun<'a> {
    /// With the events of the same step before `event` already matched.
    fn before(Branch { lanes, results, .. }: &'a Branch, event: usize) -> Self {
        let exec = results.events[event].exec;
        let delivered_by = lanes.exec(exec).delivered_by;
        let was_delivered = delivered_by != exec;
        let other = if was_delivered { delivered_by } else { lanes.latest_run_of(exec) };
        let mut run = Self { compared_with: exec, was_delivered, unmatched: None };
        if other != exec {
            let unmatched = run.unmatched.insert(HashMap::new());
            for theirs in results.events.range(results.events_of(other)) {
                *unmatched.entry(&theirs.name).or_default() += 1;
            }
            for earlier in results.events.range(results.events_of(exec).start..event) {
                run.outcome_of_next(&earlier.name);
            }
        }
        run
    }

    fn outcome_of_next(&mut self, name: &str) -> EventOutcome {
        let is_matched = self.unmatched.as_mut().is_none_or(|unmatched| {
            unmatched.get_mut(name).filter(|count| **count > 0).map(|count| *count -= 1).is_some()
        });
        match (self.was_delivered, is_matched) {
            (true, true) => EventOutcome::Repeat,
            (true, false) => EventOutcome::Lost,
            (false, true) => EventOutcome::Delivered,
            (false, false) => EventOutcome::NoLongerTrue,
        }
    }
}
