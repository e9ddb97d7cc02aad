//! Explains a press by experiment: what it caused, when it would have worked, and what stood in its
//! way. `docs/explaining.md` is the manual.

mod causes;
mod fixes;
mod press;
#[cfg(test)]
mod tests;
mod wording;

use std::{collections::BTreeMap, ops::RangeInclusive, sync::Arc};

use tickscope_run::{
    branch::Branch,
    expression::{Checked, event_kind},
    job::Progress,
    runner::Runner,
    tree_diff::{Difference, differences},
};

use self::press::{Comparison, PressTrials};
pub use self::{
    causes::{Causes, find_causes},
    fixes::{ConfigFixes, Fix},
    press::Press,
    wording::{Alternative, Answer, Report},
};
use crate::experiment::{ExperimentError, Start, map_in_batches, unless_panic};

const MAX_EFFECTS: usize = 4;
const MAX_FIELDS: usize = 3;
/// How many earlier presses are tried, if the nearby steps show no usual event.
const EARLIER_PRESSES: usize = 8;
/// The trials of this many neighbouring steps share a start.
const STEPS_PER_START: u64 = 8;

/// What it means that a press works.
#[derive(Clone, Debug, PartialEq)]
pub struct Goal {
    pub outcome: Outcome,
    /// The outcome usually comes in the step that takes the press, so a later one does not count.
    pub is_immediate: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Condition(Checked),
    /// The kind of event that this action usually causes.
    Event(String),
    AnyChange,
}

/// A part that is `None` has not been tried yet.
#[derive(Clone, Debug)]
pub struct Explanation {
    pub press: Press,
    /// The last step that was compared.
    pub last_step: u64,
    /// The first events that happen only with the press, and only without it.
    pub effects: Vec<(u64, Arc<str>)>,
    pub prevented: Vec<(u64, Arc<str>)>,
    /// The first step that differs, and its fields: `a` is with the press.
    pub fields: Option<(u64, Vec<Difference>)>,
    pub timing: Option<Timing>,
    /// These two stay `None` for a press that works.
    pub state: Option<Vec<Fix>>,
    pub config: Option<ConfigFixes>,
}

#[derive(Clone, Debug)]
pub struct Timing {
    pub goal: Goal,
    /// Whether the press works where it is.
    pub works: bool,
    /// The step in which the outcome comes, if that is too late to count.
    pub late: Option<u64>,
    pub tried: RangeInclusive<u64>,
    pub working: Vec<RangeInclusive<u64>>,
    /// What is sent from the press's step on, when it is left out.
    pub events_without: Vec<(u64, Arc<str>)>,
}

impl Outcome {
    /// How many steps after the press it comes.
    fn delay(&self, found: &Comparison, next_press: u64) -> Option<u64> {
        let step = match self {
            Self::Condition(_) => return Some(found.first_wanted? - found.step),
            Self::Event(kind) => found.added.iter().find(|(_, it)| event_kind(it) == kind)?.0,
            Self::AnyChange => found.first_change?,
        };
        // What happens from the next press on is that press's doing.
        (step < next_press).then(|| step - found.step)
    }
}

impl Goal {
    fn new(outcome: Outcome, results: &[(u64, Comparison)], next_press: u64) -> Self {
        let delays: Vec<u64> =
            results.iter().filter_map(|(_, it)| outcome.delay(it, next_press)).collect();
        let at_once = delays.iter().filter(|&&delay| delay == 0).count();
        Self { is_immediate: outcome != Outcome::AnyChange && at_once * 4 > delays.len(), outcome }
    }

    /// For how many steps after the press a trial must go on.
    fn steps_to_follow(&self, branch: &Branch) -> u64 {
        if self.is_immediate { 0 } else { reach(branch) }
    }

    fn is_met(&self, found: &Comparison, next_press: u64) -> bool {
        self.outcome.delay(found, next_press).is_some_and(|delay| delay == 0 || !self.is_immediate)
    }
}

/// How far a press is moved, and for how long its effects are followed: one second.
pub fn reach(branch: &Branch) -> u64 {
    u64::from(branch.info.steps_per_second).clamp(8, 240)
}

/// Calls `show` each time that a part is ready.
pub fn explain(
    runner: &dyn Runner,
    branch: &Branch,
    press: Press,
    want: Option<&Checked>,
    progress: &Progress,
    show: &dyn Fn(&Explanation),
) -> Result<Explanation, ExperimentError> {
    let reach = reach(branch);
    let before = Start::recorded(runner, branch, press.step - 1, want, progress)?;
    let trials = PressTrials::new(runner, branch, press, press.step + 2 * reach);
    let found = trials.compare(&before, reach, true)?;
    let first = |events: &[(u64, Arc<str>)]| events.iter().take(MAX_EFFECTS).cloned().collect();
    let fields = found.first_change.map(|step| fields_at(&trials, &before, step));
    let mut explanation = Explanation {
        press,
        last_step: (press.step + reach).min(branch.lanes.steps()),
        effects: first(&found.added),
        prevented: first(&found.removed),
        fields: fields.transpose()?,
        timing: None,
        state: None,
        config: None,
    };
    show(&explanation);

    let timing = try_nearby_steps(&trials, want, &progress.part(0, 3))?;
    explanation.timing = Some(timing.clone());
    if !timing.works {
        show(&explanation);
        explanation.state = fixes::in_state(&trials, &before, &timing.goal, &progress.part(1, 3))?;
        show(&explanation);
        explanation.config =
            Some(fixes::in_config(&trials, &timing.goal, want, &progress.part(2, 3))?);
    }
    progress.check()?;
    Ok(explanation)
}

fn fields_at(
    trials: &PressTrials<'_>,
    before: &Start<'_>,
    step: u64,
) -> Result<(u64, Vec<Difference>), ExperimentError> {
    let [with, without] = [Some(trials.press.step), None]
        .map(|at| before.tree_after(trials.script(before, step, at)));
    Ok((step, differences(&with?, &without?, MAX_FIELDS)))
}

fn try_nearby_steps(
    trials: &PressTrials<'_>,
    want: Option<&Checked>,
    progress: &Progress,
) -> Result<Timing, ExperimentError> {
    let (branch, reach) = (trials.branch, reach(trials.branch));
    let tried = trials.nearby_steps(reach);
    let first = Start::recorded(trials.runner, branch, tried.start() - 1, want, progress)?;
    let without = trials.without(&first, tried.end() + reach, true)?;
    // Past a panic in that trial, there is no step to move the press to.
    let tried = *tried.start()..=*tried.end().min(&(tried.start() + without.steps.len() as u64));
    let events_without = (tried.clone().zip(&without.steps))
        .filter(|(step, _)| *step >= trials.press.step)
        .flat_map(|(step, it)| it.events.iter().map(move |event| (step, event.clone())))
        .collect();

    let (has_snapshots, mut start, mut starts) =
        (trials.runner.abilities().snapshots, first, Vec::new());
    for at in tried.clone() {
        if has_snapshots && at > start.step() + STEPS_PER_START {
            start = start.after(trials.script(&start, at - 1, None).collect(), |_| {})?;
        }
        starts.push((at, start.clone()));
    }
    // A press that makes the game panic does not work.
    let results = map_in_batches(starts.into_iter(), progress, |(at, start)| {
        Ok((*at, unless_panic(trials.compare_at(start, *at, reach, &without))?.unwrap_or_default()))
    })?;

    let own = results.iter().find(|(step, _)| *step == trials.press.step).map(|(_, own)| own);
    // A later event may be a far consequence, as a landing is of a dash. It says nothing about why
    // the game ignored a press.
    let is_ignored = own.is_none_or(|own| own.first_change.is_none());
    let outcome = match want {
        Some(condition) => Outcome::Condition(condition.clone()),
        None => usual_event(&results, if is_ignored { 0 } else { reach })
            .or_else(|| usual_event(&earlier_presses(trials, progress), 0))
            .map_or(Outcome::AnyChange, Outcome::Event),
    };
    let goal = Goal::new(outcome, &results, trials.next_press);
    let mut working: Vec<RangeInclusive<u64>> = Vec::new();
    for &(step, _) in results.iter().filter(|(_, found)| goal.is_met(found, trials.next_press)) {
        match working.last_mut() {
            Some(last) if last.end() + 1 == step => *last = *last.start()..=step,
            _ => working.push(step..=step),
        }
    }
    let works = working.iter().any(|steps| steps.contains(&trials.press.step));
    let delay = own.filter(|_| !works).and_then(|own| goal.outcome.delay(own, trials.next_press));
    let late = delay.map(|delay| trials.press.step + delay);
    Ok(Timing { goal, works, late, tried, working, events_without })
}

fn earlier_presses(trials: &PressTrials<'_>, progress: &Progress) -> Vec<(u64, Comparison)> {
    let (branch, reach, control) = (trials.branch, reach(trials.branch), trials.press.control);
    let presses = (1..trials.press.step).rev().flat_map(|step| Press::all_at(&branch.lanes, step));
    let compare = |press: Press| {
        let before = Start::recorded(trials.runner, branch, press.step - 1, None, progress).ok()?;
        let trials = PressTrials::new(trials.runner, branch, press, press.step + reach);
        Some((press.step, trials.compare(&before, 0, true).ok()?))
    };
    presses
        .filter(|press| press.control == control)
        .take(EARLIER_PRESSES)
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
