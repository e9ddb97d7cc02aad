//! Moves a press to the steps around it, to learn what it usually does and when that works.

use std::{collections::BTreeMap, ops::RangeInclusive};

use tickscope_run::{
    expression::{Checked, event_kind},
    job::Progress,
    runner::Abilities,
};

use super::{
    Goal, Outcome, Press, Timing,
    press::{Comparison, PressTrials, Without},
    reach,
};
use crate::experiment::{ExperimentError, Start, map_in_batches, unless_panic};

/// How many earlier presses are tried, if the nearby steps show no usual event.
const EARLIER_PRESSES: usize = 8;
const EARLIER_PRESSES_BY_RESTARTS: usize = 2;
/// The trials of this many neighbouring steps share a start.
const STEPS_PER_START: u64 = 8;
/// A slow game's presses are first followed for only this many steps, since most act at once.
const GLANCE_STEPS: u64 = 2;

/// Each with the step that took the press.
type Results = Vec<(u64, Comparison)>;

struct Mover<'a> {
    trials: &'a PressTrials<'a>,
    /// In order. The first is before every step that is tried.
    starts: Vec<Start<'a>>,
    progress: &'a Progress,
}

/// `own` is what the press does where it is.
pub fn try_nearby_steps(
    trials: &PressTrials<'_>,
    own: &Comparison,
    want: Option<&Checked>,
    progress: &Progress,
) -> Result<Timing, ExperimentError> {
    let (branch, press, reach) = (trials.branch, trials.press.step, reach(trials.branch));
    let Abilities { snapshots, is_slow, .. } = trials.runner.abilities();
    let (glances, probes) = (is_slow && snapshots, is_slow && !snapshots);
    let tried = trials.nearby_steps(reach);
    let first = Start::recorded(trials.runner, branch, tried.start() - 1, want, progress)?;
    let has_hashes = !is_slow || (probes && want.is_none());
    let without = trials.without(&first, tried.end() + reach, has_hashes)?;
    // Past a panic in that trial, there is no step to move the press to.
    let tried = *tried.start()..=*tried.end().min(&(tried.start() + without.steps.len() as u64));
    let events_without = (tried.clone().zip(&without.steps))
        .filter(|(step, _)| *step >= press)
        .flat_map(|(step, it)| it.events.iter().map(move |event| (step, event.clone())))
        .collect();

    let mut starts = vec![first];
    for at in tried.clone().filter(|_| snapshots) {
        let last = &starts[starts.len() - 1];
        if at > last.step() + STEPS_PER_START {
            starts.push(last.after(trials.script(last, at - 1, None).collect(), |_| {})?);
        }
    }
    let mover = Mover { trials, starts, progress };
    let is_tried = |at: &u64| *at != press && (!probes || at.abs_diff(press).is_power_of_two());
    let steps = if glances { GLANCE_STEPS } else { reach };
    let mut results = mover.compare(tried.clone().filter(is_tried), steps, &without, |_| false)?;
    results.push((press, own.clone()));

    // A later event may be a far consequence, as a landing is of a dash. It says nothing about why
    // the game ignored a press.
    let outcome = match want {
        Some(condition) => Outcome::Condition(condition.clone()),
        None => usual_event(&results, if own.first_change.is_none() { 0 } else { steps })
            .or_else(|| usual_event(&earlier_presses(trials, probes, progress), 0))
            .map_or(Outcome::AnyChange, Outcome::Event),
    };
    let goal = Goal::new(outcome, &results, trials.next_press);
    if glances && !goal.is_immediate {
        mover.follow_further(&mut results, &goal, without)?;
    } else if probes {
        mover.find_nearest(&mut results, &goal, &without)?;
    }

    results.sort_by_key(|(step, _)| *step);
    let mut working: Vec<RangeInclusive<u64>> = Vec::new();
    for &(step, _) in results.iter().filter(|(_, found)| goal.is_met(found, trials.next_press)) {
        match working.last_mut() {
            Some(last) if last.end() + 1 == step => *last = *last.start()..=step,
            _ => working.push(step..=step),
        }
    }
    let works = goal.is_met(own, trials.next_press);
    let late = goal.outcome.delay(own, trials.next_press).filter(|_| !works).map(|it| press + it);
    Ok(Timing { goal, works, late, tried, count: results.len() as u64, working, events_without })
}

impl Mover<'_> {
    /// Follows the press in each of these steps for `steps` more, or until it has seen enough. A
    /// press that makes the game panic does not work.
    fn compare(
        &self,
        presses: impl Iterator<Item = u64>,
        steps: u64,
        without: &Without,
        is_enough: impl Fn(&Comparison) -> bool + Sync,
    ) -> Result<Results, ExperimentError> {
        map_in_batches(presses, self.progress, |&at| {
            let start = self.starts.iter().rfind(|it| it.step() < at).expect("the first is");
            let found = self.trials.compare_at(start, at, steps, without, &is_enough);
            Ok((at, unless_panic(found)?.unwrap_or_default()))
        })
    }

    /// Tries again, and for longer, each press in which a glance did not find the outcome.
    fn follow_further(
        &self,
        results: &mut Results,
        goal: &Goal,
        mut without: Without,
    ) -> Result<(), ExperimentError> {
        let (trials, mut steps) = (self.trials, reach(self.trials.branch));
        let is_met = |found: &Comparison| goal.is_met(found, trials.next_press);
        let open = results.extract_if(.., |(at, found)| *at != trials.press.step && !is_met(found));
        let open = Vec::from_iter(open.map(|(at, _)| at));
        if goal.outcome == Outcome::AnyChange {
            // If the states are the same once it is released, they stay so.
            steps = steps.min(trials.steps_held() + 1);
            let last = open.iter().max().map_or(0, |at| at + steps);
            without = trials.without(&self.starts[0], last, true)?;
        }
        results.extend(self.compare(open.into_iter(), steps, &without, is_met)?);
        Ok(())
    }

    /// Bisects between the nearest probe on each side that works and the one before it.
    fn find_nearest(
        &self,
        results: &mut Results,
        goal: &Goal,
        without: &Without,
    ) -> Result<(), ExperimentError> {
        let (trials, press) = (self.trials, self.trials.press.step);
        let is_met = |found: &Comparison| goal.is_met(found, trials.next_press);
        loop {
            let middle = |is_later: bool| {
                let side =
                    results.iter().filter(|(at, _)| *at == press || (*at > press) == is_later);
                let distance = |(at, _): &&(u64, Comparison)| at.abs_diff(press);
                let good = side.clone().filter(|(_, found)| is_met(found)).min_by_key(distance)?;
                let bad = side.filter(|it| distance(it) < distance(&good)).max_by_key(distance)?;
                (good.0.abs_diff(bad.0) > 1).then(|| good.0.midpoint(bad.0))
            };
            let middles = Vec::from_iter([false, true].into_iter().filter_map(middle));
            if middles.is_empty() {
                return Ok(());
            }
            let steps = goal.steps_to_follow(trials.branch);
            results.extend(self.compare(middles.into_iter(), steps, without, is_met)?);
        }
    }
}

fn earlier_presses(trials: &PressTrials<'_>, restarts: bool, progress: &Progress) -> Results {
    let (branch, reach, control) = (trials.branch, reach(trials.branch), trials.press.control);
    let presses = (1..trials.press.step).rev().flat_map(|step| Press::all_at(&branch.lanes, step));
    let compare = |press: Press| {
        let before = Start::recorded(trials.runner, branch, press.step - 1, None, progress).ok()?;
        let trials = PressTrials::new(trials.runner, branch, press, press.step + reach);
        Some((press.step, trials.compare(&before, 0, true).ok()?))
    };
    presses
        .filter(|press| press.control == control)
        .take(if restarts { EARLIER_PRESSES_BY_RESTARTS } else { EARLIER_PRESSES })
        .filter_map(compare)
        .collect()
}

/// The event that most often follows the press after the same delay. Any change of course moves
/// later events, so one that comes later must follow most presses, and one at once only some.
fn usual_event(results: &[(u64, Comparison)], max_delay: u64) -> Option<String> {
    let mut counts = BTreeMap::<(u64, &str), usize>::new();
    for (at, found) in results {
        if let Some((step, event)) = found.added.first().filter(|it| it.0 - at <= max_delay) {
            *counts.entry((step - at, event_kind(event))).or_default() += 1;
        }
    }
    let changed = results.iter().filter(|(_, found)| found.first_change.is_some()).count();
    let is_usual = |delay, count| {
        if delay == 0 { count * 6 >= changed } else { count > 2 && count * 4 > changed * 3 }
    };
    let usual = counts.into_iter().filter(|&((delay, _), count)| is_usual(delay, count));
    usual.max_by_key(|&(_, count)| count).map(|((_, kind), _)| kind.into())
}
