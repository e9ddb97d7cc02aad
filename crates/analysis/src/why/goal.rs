//! What it means that a press works.

use tickscope_run::expression::{Checked, event_kind};

use super::{Pace, PressTrials, comparison::Comparison, reach};

/// An outcome within this many steps comes at once. Some games read their input after they update.
const MAX_USUAL_DELAY: u64 = 1;

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Condition(Checked),
    /// The kind of event that this action usually causes.
    Event(String),
    AnyChange,
}

impl Outcome {
    /// The first step in which it comes only with the press.
    pub fn step(&self, found: &Comparison) -> Option<u64> {
        match self {
            Self::Condition(_) => found.first_wanted,
            Self::Event(kind) => Some(found.added.iter().find(|(_, it)| event_kind(it) == kind)?.0),
            Self::AnyChange => found.first_change,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Goal {
    pub outcome: Outcome,
    /// How many steps after the press the outcome usually comes, if that is at once.
    pub usual_delay: Option<u64>,
    /// How many steps after the press it may come.
    pub patience: u64,
    /// What happens from this step on is the next press's doing.
    next_press: u64,
}

impl Goal {
    /// `results` are those of the press in the steps around it, and `own` where it is.
    pub fn new<'a>(
        outcome: Outcome,
        trials: &PressTrials<'_>,
        own: &Comparison,
        results: impl Iterator<Item = &'a Comparison>,
    ) -> Self {
        let (reach, is_slow) = (reach(trials.branch), trials.pace != Pace::Fast);
        let (hold, next_press) = (trials.placed.hold, trials.placed.next_press);
        let mut goal = Self { outcome, usual_delay: None, patience: reach, next_press };
        let delays = Vec::from_iter(results.filter_map(|found| goal.delay(found)));
        let is_usual =
            |&most: &u64| delays.iter().filter(|&&it| it <= most).count() * 4 > delays.len();
        match (&goal.outcome, (0..=MAX_USUAL_DELAY).find(is_usual)) {
            // If the states are the same once it is released, they stay so.
            (Outcome::AnyChange, _) if is_slow => {
                goal.patience = reach.min(hold.release - hold.press + 1);
            }
            // A far goal, such as reaching a ledge, may need the next press too.
            (Outcome::Condition(_), None) => goal.next_press = u64::MAX,
            (Outcome::AnyChange, _) | (Outcome::Event(_), None) => {}
            (_, Some(usual)) => {
                goal.usual_delay = Some(usual);
                // A press that does nothing is fixed by whatever makes it work at all.
                goal.patience = match goal.delay(own) {
                    Some(_) => usual,
                    None if is_slow => reach / 3,
                    None => reach,
                };
            }
        }
        goal
    }

    pub fn must_be_at_once(&self) -> bool {
        self.usual_delay == Some(self.patience)
    }

    /// How many steps after the press the outcome comes, however late.
    pub fn delay(&self, found: &Comparison) -> Option<u64> {
        Some(self.outcome.step(found).filter(|&step| step < self.next_press)? - found.step)
    }

    pub fn is_met(&self, found: &Comparison) -> bool {
        self.delay(found).is_some_and(|delay| delay <= self.patience)
    }

    /// The delay, if the outcome usually comes at once and here does not.
    pub fn lateness(&self, found: &Comparison) -> Option<u64> {
        self.delay(found).filter(|&delay| self.usual_delay.is_some_and(|usual| delay > usual))
    }
}
