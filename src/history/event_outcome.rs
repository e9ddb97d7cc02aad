//! What became of each event, across rewinds.

use super::{branch::Branch, rows::Exec};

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
    /// The outcome of the event at this index of the results.
    pub fn event_outcome(&self, event: usize) -> EventOutcome {
        if self.lanes.is_straight() {
            return EventOutcome::Delivered;
        }
        let (events, exec) = (&self.results.events, self.results.events[event].exec);
        let alike = |range| events.range(range).filter(|e| e.name == events[event].name).count();
        // Two equal events in one step need two in the other.
        let is_in = |other: Exec| {
            other == exec
                || alike(self.results.events_of(exec).start..event)
                    < alike(self.results.events_of(other))
        };
        match self.lanes.exec(exec).delivered_by {
            by if by != exec && is_in(by) => EventOutcome::Repeat,
            by if by != exec => EventOutcome::Lost,
            _ if is_in(self.lanes.latest_run_of(exec)) => EventOutcome::Delivered,
            _ => EventOutcome::NoLongerTrue,
        }
    }
}
