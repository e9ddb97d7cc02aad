//! Moves a press, or its release, to the steps around it, to learn what it usually does and when
//! that works.

use std::collections::{BTreeMap, BTreeSet};

use tickscope_run::{
    expression::{Checked, event_kind},
    job::Progress,
};

use super::{
    Goal, Outcome, Pace, Press, PressTrials, Scan,
    comparison::{Comparison, Sent, Without},
    reach,
    scan::middles,
};
use crate::experiment::{ExperimentError, Start, map_in_batches, unless_panic};

/// How many earlier presses are tried, if the nearby steps show no usual event.
const EARLIER_PRESSES: [usize; 3] = [8, 8, 2];
/// The trials of this many neighbouring steps share a start.
const STEPS_PER_START: u64 = 8;
/// A slow game's presses are first followed for only this many steps, since most act at once.
pub const GLANCE_STEPS: u64 = 2;

#[derive(Clone, Debug)]
pub struct Timing {
    pub goal: Goal,
    /// Whether the press works where it is.
    pub works: bool,
    /// The step in which the outcome comes from where it is, whether or not that counts.
    pub outcome_step: Option<u64>,
    /// The first step from the press on at which the wanted condition is true without it.
    pub true_without: Option<u64>,
    /// The steps that could take the press.
    pub steps: Scan,
    /// Those that work, but later than is usual.
    pub late: BTreeSet<u64>,
    /// A step that did not work at once was followed further only if the next one works.
    pub is_glanced: bool,
    /// What is sent from the press's step on, when it is left out.
    pub events_without: Vec<Sent>,
}

impl Timing {
    /// The step nearest to `own` in which the press works, and is not late.
    pub fn nearest_at_once(&self, own: u64) -> Option<u64> {
        let working = self.steps.working.iter().cloned().flatten();
        working.filter(|it| !self.late.contains(it)).min_by_key(|it| it.abs_diff(own))
    }
}

/// By the step that took the press.
type Results = BTreeMap<u64, Comparison>;

struct Mover<'a> {
    trials: &'a PressTrials<'a>,
    /// In order. The first is before every step that is tried.
    starts: Vec<Start<'a>>,
    without: Without,
    results: Results,
    progress: &'a Progress,
}

/// `own` is what the press does where it is. `condition` is the goal, but one that is only a guess
/// gives way to an event.
pub fn try_nearby_steps(
    trials: &PressTrials<'_>,
    own: &Comparison,
    condition: Option<&Checked>,
    is_guess: bool,
    progress: &Progress,
) -> Result<Timing, ExperimentError> {
    let (branch, press, reach) = (trials.branch, trials.step(), reach(trials.branch));
    let (glances, probes) = (trials.pace == Pace::Forks, trials.pace == Pace::Restarts);
    let tried = trials.nearby_steps(reach);
    let first = Start::recorded(trials.runner, branch, tried.start() - 1, condition, progress)?;
    let has_hashes = trials.pace == Pace::Fast || (probes && condition.is_none());
    let without = Without::play(trials, &first, tried.end() + reach, has_hashes)?;
    // Past a panic in that trial, there is no step to move the press to.
    let tried =
        *tried.start()..=*tried.end().min(&(tried.start() + without.steps().count() as u64));
    let later = || without.steps().filter(|(step, _)| (press..=press + reach).contains(step));
    let true_without = later().find(|(_, it)| it.holds).map(|(step, _)| step);
    let events_without = later()
        .flat_map(|(step, it)| it.events.iter().map(move |event| (step, event.clone())))
        .collect();

    let (mut starts, snapshots) = (vec![first], trials.runner.abilities().snapshots);
    for at in tried.clone().filter(|_| snapshots) {
        let last = &starts[starts.len() - 1];
        if at > last.step() + STEPS_PER_START {
            let items = trials.script(last.step() + 1..=at - 1, None).collect();
            starts.push(last.after(items, |_| {})?);
        }
    }
    let results = Results::from([(press, own.clone())]);
    let mut mover = Mover { trials, starts, without, results, progress };
    let is_tried = |at: &u64| *at != press && (!probes || at.abs_diff(press).is_power_of_two());
    let steps = if glances { GLANCE_STEPS } else { reach };
    mover.compare(tried.clone().filter(is_tried).collect(), steps, |_| false)?;

    // A later event may be a far consequence, as a landing is of a dash. It says nothing about why
    // the game ignored a press.
    let max_delay = if own.first_change.is_none() { 0 } else { steps };
    let event = (condition.is_none() || is_guess).then(|| {
        usual_event(&mover.results, max_delay)
            .or_else(|| usual_event(&earlier_presses(trials, progress), 0))
    });
    let outcome = match event.flatten() {
        Some(kind) => Outcome::Event(kind),
        None => condition.cloned().map_or(Outcome::AnyChange, Outcome::Condition),
    };
    let goal = Goal::new(outcome, trials, own, mover.results.values());
    if probes {
        mover.find_nearest(&goal)?;
    } else if glances && !goal.must_be_at_once() {
        mover.follow_further(&goal)?;
    }

    let is_late = |found: &&Comparison| goal.is_met(found) && goal.lateness(found).is_some();
    Ok(Timing {
        works: goal.is_met(own),
        outcome_step: goal.outcome.step(own),
        true_without: true_without.filter(|_| matches!(goal.outcome, Outcome::Condition(_))),
        steps: Scan::of(tried, mover.met(&goal)),
        late: mover.results.values().filter(is_late).map(|found| found.step).collect(),
        is_glanced: glances && goal.usual_delay.is_some() && !goal.must_be_at_once(),
        events_without,
        goal,
    })
}

impl Mover<'_> {
    fn met(&self, goal: &Goal) -> Vec<(u64, bool)> {
        self.results.iter().map(|(&at, found)| (at, goal.is_met(found))).collect()
    }

    /// Follows the press in each of these steps for `steps` more, or until it has seen enough. A
    /// press that makes the game panic does not work.
    fn compare(
        &mut self,
        presses: Vec<u64>,
        steps: u64,
        is_enough: impl Fn(&Comparison) -> bool + Sync,
    ) -> Result<(), ExperimentError> {
        let results = map_in_batches(presses.into_iter(), self.progress, |&at| {
            let start = self.starts.iter().rfind(|it| it.step() < at).expect("the first is");
            let script = self.trials.script(start.step() + 1..=at + steps, self.trials.moved(at));
            let found = self.without.compare(start, script, at, &is_enough);
            Ok((at, unless_panic(found)?.unwrap_or_default()))
        })?;
        self.results.extend(results);
        Ok(())
    }

    /// Tries again, and for longer, the presses in which a glance did not find the outcome.
    fn follow_further(&mut self, goal: &Goal) -> Result<(), ExperimentError> {
        let mut open = BTreeSet::from_iter(self.met(goal).iter().filter(|it| !it.1).map(|it| it.0));
        open.remove(&self.trials.step());
        if goal.outcome == Outcome::AnyChange {
            let last = open.last().map_or(0, |at| at + goal.patience);
            self.without = Without::play(self.trials, &self.starts[0], last, true)?;
        }
        loop {
            // An outcome that usually comes at once is late only if the press waits for a step
            // that would have taken it.
            let may_work = |at: &u64| {
                goal.usual_delay.is_none()
                    || self.results.get(&(at + 1)).is_some_and(|next| goal.is_met(next))
            };
            let presses = Vec::from_iter(open.extract_if(.., may_work));
            if presses.is_empty() {
                return Ok(());
            }
            self.compare(presses, goal.patience, |found| goal.is_met(found))?;
        }
    }

    /// Bisects between the nearest probe on each side that works and the one before it.
    fn find_nearest(&mut self, goal: &Goal) -> Result<(), ExperimentError> {
        loop {
            let presses = middles(&self.met(goal), self.trials.step());
            if presses.is_empty() {
                return Ok(());
            }
            self.compare(presses, goal.patience, |found| goal.is_met(found))?;
        }
    }
}

/// The steps that could take the release. `None` if that cannot matter, or costs too much to learn.
pub fn try_releases(
    trials: &PressTrials<'_>,
    before: &Start<'_>,
    timing: &Timing,
    progress: &Progress,
) -> Result<Option<Scan>, ExperimentError> {
    let (at, placed, goal) = (trials.step(), trials.placed, &timing.goal);
    let (last, has_hashes) = (at + goal.patience, goal.outcome == Outcome::AnyChange);
    let tried = at + 1..=last.min(placed.next_press - 1).min(trials.branch.lanes.steps());
    let is_too_costly =
        trials.pace.pick([false, has_hashes, has_hashes || goal.usual_delay.is_some()]);
    // A game that only asks which keys are down never sees a tap.
    let may_be_unseen = placed.hold.end() == at && timing.outcome_step.is_none();
    if goal.must_be_at_once()
        || timing.outcome_step == Some(at)
        || is_too_costly && !may_be_unseen
        || tried.is_empty()
    {
        return Ok(None);
    }
    let without = Without::play(trials, before, last, has_hashes)?;
    let own = (placed.hold.end().min(tried.end() + 1), timing.works);
    let scan = Scan::run(tried, own, trials.pace.pick([1, 2, 64]), progress, |release| {
        let script = trials.script(at..=last, Some(placed.released_in(release)));
        let found = without.compare(before, script, at, |found| goal.is_met(found));
        Ok(unless_panic(found)?.is_some_and(|found| goal.is_met(&found)))
    });
    scan.map(Some)
}

fn earlier_presses(trials: &PressTrials<'_>, progress: &Progress) -> Results {
    let (branch, reach) = (trials.branch, reach(trials.branch));
    let compare = |press: Press| {
        let before = Start::recorded(trials.runner, branch, press.step - 1, None, progress).ok()?;
        let trials = PressTrials::new(trials.runner, branch, press, press.step + reach);
        Some((press.step, Comparison::of_own(&trials, &before, 0, true).ok()?))
    };
    with_events(trials, 0).filter_map(compare).collect()
}

/// Of the last presses of the action, those that an event follows within `steps`.
fn with_events<'a>(trials: &PressTrials<'a>, steps: u64) -> impl Iterator<Item = Press> + use<'a> {
    let branch = trials.branch;
    let count =
        if branch.results.events.is_empty() { 0 } else { trials.pace.pick(EARLIER_PRESSES) };
    let earlier = trials.placed.press.earlier(&branch.lanes, 1).take(count);
    earlier.filter(move |it| it.is_followed_by_event(branch, steps))
}

/// Whether the run gives reason to think that the press has a usual event.
pub fn suggests_event(trials: &PressTrials<'_>) -> bool {
    trials.placed.press.is_followed_by_event(trials.branch, GLANCE_STEPS)
        || with_events(trials, GLANCE_STEPS).next().is_some()
}

/// The event that most often follows the press after the same delay. Any change of course moves
/// later events, so one that comes later must follow most presses, and one at once only some.
fn usual_event(results: &Results, max_delay: u64) -> Option<String> {
    let mut counts = BTreeMap::<(u64, &str), usize>::new();
    for (at, found) in results {
        if let Some((step, event)) = found.added.first().filter(|it| it.0 - at <= max_delay) {
            *counts.entry((step - at, event_kind(event))).or_default() += 1;
        }
    }
    let changed = results.values().filter(|found| found.first_change.is_some()).count();
    let is_usual = |delay, count| {
        if delay == 0 { count * 6 >= changed } else { count > 2 && count * 4 > changed * 3 }
    };
    let usual = counts.into_iter().filter(|&((delay, _), count)| is_usual(delay, count));
    usual.max_by_key(|&(_, count)| count).map(|((_, kind), _)| kind.into())
}
