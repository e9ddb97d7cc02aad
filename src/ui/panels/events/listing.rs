//! The events that pass a filter, and how many have each outcome. The list is built a slice
//! at a time, and updated as its branch grows.

use std::collections::BTreeSet;

use tickscope_format::exec::Exec;
use tickscope_run::{branch::Branch, event_outcome::EventOutcome};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Filter {
    pub words: String,
    pub only: Option<EventOutcome>,
}

#[derive(Default)]
pub struct Listing {
    filter: Filter,
    /// The branch at the last update.
    seen: Option<Branch>,
    /// The outcome of each event read so far, or `None` if its name lacks the filter's words.
    outcomes: Vec<Option<EventOutcome>>,
    /// The step and index of each execution that sent a listed event. Running that step again
    /// changes the event's outcome.
    senders: BTreeSet<(u32, usize)>,
    /// The events that pass the filter. With no filter it stays empty, and every event is a row.
    passed: Vec<usize>,
    events: usize,
    pub counts: [usize; EventOutcome::ALL.len()],
}

impl Listing {
    /// Reads at most `max_events` new events.
    pub fn update(&mut self, branch: &Branch, filter: &Filter, max_events: usize) {
        let (execs, events) = (&branch.lanes.execs, &branch.results.events);
        let has_grown = |seen: &Branch| branch.continues(seen) && self.events <= events.len();
        match self.seen.take().filter(|seen| self.filter == *filter && has_grown(seen)) {
            Some(seen) => (execs.range(seen.lanes.execs.len()..execs.len()))
                .filter(|row| row.is_rerun)
                .for_each(|row| self.refresh_step(branch, row.step)),
            None => *self = Self { filter: filter.clone(), ..Self::default() },
        }
        (self.seen, self.events) = (Some(branch.clone()), events.len());

        let words = filter.words.to_lowercase();
        let unread = self.outcomes.len()..events.len();
        for (index, outcome) in branch.event_outcomes(unread).take(max_events) {
            self.outcomes.push(None);
            let event = &events[index];
            if words.is_empty() || event.name.to_lowercase().contains(&words) {
                self.senders.insert((branch.lanes.exec(event.exec).step, event.exec.index()));
                self.set_outcome(index, outcome);
            }
        }
    }

    /// The fraction of the events that has been read, or `None` when all have been.
    pub fn fraction(&self) -> Option<f32> {
        (self.outcomes.len() < self.events).then(|| self.outcomes.len() as f32 / self.events as f32)
    }

    pub fn len(&self) -> usize {
        if self.is_filtered() { self.passed.len() } else { self.events }
    }

    /// The index, among the branch's events, of the event in a row.
    pub fn event(&self, row: usize) -> usize {
        if self.is_filtered() { self.passed[row] } else { row }
    }

    /// The outcome of a listed event. It may not have been read yet.
    pub fn outcome(&self, branch: &Branch, event: usize) -> EventOutcome {
        self.outcomes.get(event).copied().flatten().unwrap_or_else(|| branch.event_outcome(event))
    }

    /// How many rows come before the event with this index.
    pub fn rows_before(&self, event: usize) -> usize {
        if self.is_filtered() { self.passed.partition_point(|&it| it < event) } else { event }
    }

    fn is_filtered(&self) -> bool {
        self.filter != Filter::default()
    }

    fn refresh_step(&mut self, branch: &Branch, step: u32) {
        let senders: Vec<_> = self.senders.range((step, 0)..=(step, usize::MAX)).copied().collect();
        let events = senders.into_iter().map(|it| branch.results.events_of(Exec::at(it.1)));
        for (index, outcome) in events.flat_map(|events| branch.event_outcomes(events)) {
            if let Some(Some(_)) = self.outcomes.get(index) {
                self.set_outcome(index, outcome);
            }
        }
    }

    fn set_outcome(&mut self, index: usize, outcome: EventOutcome) {
        let old = self.outcomes[index].replace(outcome);
        self.counts[outcome as usize] += 1;
        old.into_iter().for_each(|old| self.counts[old as usize] -= 1);

        let passes = |outcome: EventOutcome| {
            self.is_filtered() && self.filter.only.is_none_or(|only| only == outcome)
        };
        match (old.is_some_and(passes), passes(outcome)) {
            (false, true) => self.passed.insert(self.rows_before(index), index),
            (true, false) => _ = self.passed.remove(self.rows_before(index)),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use tickscope_fixtures::{scripted, toy};
    use tickscope_run::cursor::Cursor;

    use super::*;

    #[test]
    fn a_listing_that_grows_with_its_branch_equals_one_built_at_once() {
        let script = r#"Tap("Hit"), Tap("Trap"), Until(1), Tap("Hit"), Until(2), Tap("Trap"), Until(6),
            Rewind(0), Tap("Hit"), Until(1), Tap("Trap"), Until(8), RewindAndResend(0),
            Tap("Trap"), Until(1), Tap("Hit"), Until(9), Rewind(1), Until(12)"#;
        let (_, whole, _) = scripted(toy(), "60", script);
        let mut outcomes_seen = BTreeSet::new();
        for (words, max_events) in [("", usize::MAX), ("", 1), ("HIT", 1), ("tr", 2)] {
            for only in [None].into_iter().chain(EventOutcome::ALL.map(Some)) {
                let (filter, mut listing) =
                    (Filter { words: words.into(), only }, Listing::default());
                for frame in 0..=whole.lanes.frame_count() {
                    let branch = Cursor::after_frame(&whole, frame).branch_so_far(&whole);
                    listing.update(&branch, &filter, max_events);
                    if listing.fraction().is_some() {
                        continue;
                    }
                    let events = &branch.results.events;
                    let named = (0..events.len()).filter(|&it| {
                        events[it].name.to_lowercase().contains(&words.to_lowercase())
                    });
                    let with = |only: Option<EventOutcome>| {
                        let is_it =
                            |&it: &usize| only.is_none_or(|only| only == branch.event_outcome(it));
                        named.clone().filter(is_it).collect::<Vec<_>>()
                    };
                    let rows: Vec<_> = (0..listing.len()).map(|row| listing.event(row)).collect();
                    assert_eq!(rows, with(only), "{filter:?} at frame {frame}");
                    assert_eq!(listing.counts, EventOutcome::ALL.map(|it| with(Some(it)).len()));
                    outcomes_seen.extend(named.map(|it| branch.event_outcome(it).label()));
                }
                assert_eq!(listing.fraction(), None);
            }
        }
        assert_eq!(outcomes_seen.len(), EventOutcome::ALL.len());
    }
}
