//! Finds the changes to the state or the config that make a press work, or that avoid a condition.

mod config;
mod counters;
mod number;
mod state;

use std::{
    collections::HashSet,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    ops::{ControlFlow, RangeInclusive},
};

use tickscope_format::tree::Value;
use tickscope_run::{
    expression::{Checked, event_kind},
    job::Progress,
    runner::{Item, Reads, Report},
};

pub use self::{
    config::MAX_REPLAYED_STEPS,
    counters::{Counter, Expired},
};
use super::{
    Goal, Outcome, Pace, PressTrials,
    avoid::is_avoided,
    comparison::{Comparison, Sent},
    scan::smallest,
};
use crate::{
    blame::Decision,
    experiment::{Change, ExperimentError, Start, unless_panic},
};

/// One value that works, or two that work only together.
#[derive(Clone, Debug)]
pub struct Fix {
    pub values: Vec<NewValue>,
    pub change: Change,
    pub success: Success,
    /// For the config only.
    pub holds: Option<Holds>,
}

#[derive(Clone, Debug)]
pub struct NewValue {
    pub path: String,
    pub old: Value,
    /// If the field is a timer, this is its steps to go.
    pub value: Value,
    pub counter: Option<Counter>,
}

/// Whether a value can be written into the config. The others were changed after the given step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holds {
    /// Played from step 0, it works. The events before the press may differ, from this step on.
    FromStart(Option<u64>),
    /// Played from step 0, it does not.
    OnlyAfter(u64),
    /// It has not been played from step 0.
    After(u64),
}

/// How a trial that works went.
#[derive(Clone, Debug, Default)]
pub struct Success {
    /// How many steps after the press the outcome comes, if it usually comes at once and here does not.
    pub late: Option<u64>,
    /// The last event before the press of a kind that the run does not send in those steps. A fix may
    /// work only because the player dies first.
    pub side_effect: Option<Sent>,
    /// The first step before the press whose events are not the run's.
    first_other_step: Option<u64>,
    /// Of all the events before the press.
    events_hash: u64,
}

#[derive(Clone, Debug, Default)]
pub struct Fixes {
    /// Timers and counters are first.
    pub state: Vec<Fix>,
    /// Those named like what stood in the way are first, and then the smallest relative change.
    pub config: Vec<Fix>,
    pub tried: Vec<Tried>,
}

/// One search. Each count is how many were tried, of how many there are.
#[derive(Clone, Debug)]
pub enum Tried {
    StateCannotBeSet,
    Fields([usize; 2]),
    Counters([usize; 2]),
    TooFarToReplay,
    /// The config was changed after the step `from`.
    Numbers {
        count: [usize; 2],
        from: u64,
    },
    StatePairs([usize; 2]),
    ConfigPairs([usize; 2]),
    FromStart([usize; 2]),
}

#[derive(Clone)]
pub enum Test {
    Works(Goal),
    /// The condition is false in all of these steps.
    Avoids(RangeInclusive<u64>),
}

#[derive(Clone)]
pub struct FixSearch<'a> {
    pub trials: &'a PressTrials<'a>,
    pub test: Test,
    pub condition: Option<&'a Checked>,
    /// The step before the press.
    pub before: &'a Start<'a>,
    /// The nearest step in which the press passes the test.
    pub working_step: Option<u64>,
    pub decision: Option<&'a Decision>,
}

/// How a change is tested in a slow game.
#[derive(Clone, Copy, PartialEq)]
enum Check {
    /// Whether the outcome comes at all, which takes one trial.
    Comes,
    /// Whether it comes only with the press, which takes three.
    Caused,
    /// The first, and then the second.
    Both,
}

impl FixSearch<'_> {
    /// The cheap searches are first. Calls `show` after each.
    pub fn run(
        &self,
        expired: Option<&Expired>,
        progress: &Progress,
        show: &dyn Fn(&Fixes),
    ) -> Result<Fixes, ExperimentError> {
        let mut fixes = Fixes::default();
        let edits = self.in_state(&mut fixes, &progress.part(0, 4))?;
        show(&fixes);
        let config_progress = progress.part(1, 4);
        let mut config = self.in_config(&mut fixes, expired, &config_progress)?;
        if fixes.state.is_empty() && fixes.config.is_empty() {
            show(&fixes);
            self.pairs_in_state(&edits, &mut fixes, &progress.part(2, 4))?;
            if let Some(config) = &mut config {
                config.pairs(&mut fixes, &progress.part(2, 4))?;
            }
        }
        if let Some(config) = config {
            show(&fixes);
            config.confirm(&mut fixes, &progress.part(3, 4))?;
        }
        Ok(fixes)
    }

    /// The last step that decides the test.
    fn last_step(&self) -> u64 {
        match &self.test {
            Test::Works(goal) => self.trials.step() + goal.patience,
            Test::Avoids(watched) => *watched.end(),
        }
    }

    /// Whether the deciding line names a value that has the same last name as `path`.
    fn is_on_deciding_line(&self, path: &str) -> bool {
        let mut values = self.decision.iter().flat_map(|it| &it.at.values);
        values.any(|(name, _)| name.rsplit('.').next() == path.rsplit('.').next())
    }

    /// As `smallest`. In a slow game it searches by the cheap check, and then makes sure.
    fn smallest<T>(
        &self,
        counts: impl IntoIterator<Item = i64> + Clone,
        works: impl Fn(i64, Check) -> Result<Option<T>, ExperimentError>,
    ) -> Result<Option<(i64, T)>, ExperimentError> {
        let has_cheap_check = self.trials.pace != Pace::Fast
            && matches!(&self.test, Test::Works(goal) if goal.outcome != Outcome::AnyChange);
        if has_cheap_check {
            let Some((count, _)) = smallest(counts.clone(), |it| works(it, Check::Comes))? else {
                return Ok(None);
            };
            if let Some(found) = works(count, Check::Caused)? {
                return Ok(Some((count, found)));
            }
        }
        smallest(counts, |it| works(it, Check::Both))
    }

    /// Plays `edits` and then the run's steps from `start` on. `None` if that fails the test.
    fn passes(
        &self,
        start: &Start<'_>,
        edits: &[Item],
        check: Check,
    ) -> Result<Option<Success>, ExperimentError> {
        let (trials, step, first) = (self.trials, self.trials.step(), start.step() + 1);
        // The run's own changes of the config would undo the one that is tried.
        let recorded = trials.script(first..=step - 1, trials.own());
        let recorded = recorded.filter(|item| !matches!(item, Item::Config(_)));
        let lead = Vec::from_iter(edits.iter().cloned().chain(recorded));
        let script =
            || lead.iter().cloned().chain(trials.script(step..=self.last_step(), trials.own()));
        let mut sent: Vec<Sent> = Vec::new();
        let note = |it: &Report<'_>| {
            sent.extend(
                it.events.iter().filter(|_| it.step < step).map(|event| (it.step, event.clone())),
            );
        };
        let late = match &self.test {
            Test::Avoids(watched) => is_avoided(start, script(), watched, note)?.then_some(None),
            Test::Works(goal)
                if trials.pace != Pace::Fast
                    && check != Check::Caused
                    && !self.comes(start, script(), goal)? =>
            {
                None
            }
            Test::Works(_) if check == Check::Comes => return Ok(Some(Success::default())),
            Test::Works(goal) => {
                let has_hashes = goal.outcome == Outcome::AnyChange;
                let found = (start.after(lead, note))
                    .and_then(|it| Comparison::of_own(trials, &it, goal.patience, has_hashes));
                unless_panic(found)?.filter(|it| goal.is_met(it)).map(|it| goal.lateness(&it))
            }
        };
        Ok(late.map(|late| {
            let recorded = Vec::from_iter(trials.branch.events_in(first..=step - 1));
            let same = sent.iter().zip(&recorded).take_while(|(a, b)| (a.0, &*a.1) == **b).count();
            let others = [sent.get(same).map(|it| it.0), recorded.get(same).map(|it| it.0)];
            let kinds: HashSet<_> = recorded.iter().map(|(_, it)| event_kind(it)).collect();
            let events_hash = BuildHasherDefault::<DefaultHasher>::default().hash_one(&sent);
            let side_effect = sent.into_iter().rfind(|(_, it)| !kinds.contains(event_kind(it)));
            Success {
                late,
                side_effect,
                first_other_step: others.into_iter().flatten().min(),
                events_hash,
            }
        }))
    }

    fn comes(
        &self,
        start: &Start<'_>,
        script: impl Iterator<Item = Item>,
        goal: &Goal,
    ) -> Result<bool, ExperimentError> {
        let mut comes = goal.outcome == Outcome::AnyChange;
        if !comes {
            unless_panic(start.play(script, Reads::default(), |it, monitor| {
                comes = it.step >= self.trials.step()
                    && match (&goal.outcome, monitor) {
                        (Outcome::Event(kind), _) => {
                            it.events.iter().any(|it| event_kind(it) == kind)
                        }
                        (_, monitor) => {
                            monitor.map_or(Ok(true), |monitor| monitor.holds(it.step))?
                        }
                    };
                Ok(if comes { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
            }))?;
        }
        Ok(comes)
    }
}

/// Each pair of the first `count` indices, with those that come first before the rest.
fn pairs_of(count: usize) -> impl Iterator<Item = [usize; 2]> {
    (0..count).flat_map(|second| (0..second).map(move |first| [first, second]))
}
