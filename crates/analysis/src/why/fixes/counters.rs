//! Finds the plain numbers that a game uses as timers, and winds them back or on.

use std::{cmp::Reverse, collections::HashMap};

use tickscope_format::{
    entry::Entry,
    tree::{Path, Value},
};
use tickscope_run::{
    job::Progress,
    runner::Item,
    tree_diff::{Difference, differences},
};

use super::{Check, Fix, FixSearch, Fixes, NewValue, Test, Tried, state::set};
use crate::{
    experiment::{Change, ExperimentError, map_in_batches, unless_panic},
    why::{
        Pace, SECONDS_BACK,
        comparison::Without,
        reach,
        scan::{doubling, smallest},
    },
};

const COUNTERS: [usize; 3] = [64, 8, 2];
/// How many of the timers that a press starts are made to last longer.
const STARTED_TIMERS: usize = 3;
/// A number that stands for more seconds than this is a clock or a score.
const MAX_SECONDS: f64 = 60.0;
const MAX_CHANGES_PER_STEP: usize = 4096;

/// How a number last moved before the press.
#[derive(Clone, Copy, Debug)]
pub struct Counter {
    /// By how much in a step.
    pub rate: f64,
    /// The first and the last step that moved it so.
    pub steps: [u64; 2],
}

/// A timer that the press starts, and that ends too soon for it to work.
#[derive(Clone, Debug)]
pub struct Expired {
    pub path: String,
    /// The step in which it ran out, and how many more it needed.
    pub step: u64,
    pub missing_steps: u64,
    pub change: Change,
}

struct Moving {
    counter: Counter,
    value: Value,
    /// It has started from zero or reached it.
    has_zero: bool,
}

impl FixSearch<'_> {
    /// Tries each counter by itself. Returns the changes that are worth trying in pairs.
    pub(super) fn in_counters(
        &self,
        fixes: &mut Fixes,
        progress: &Progress,
    ) -> Result<Vec<NewValue>, ExperimentError> {
        let mut counters = self.counters(fixes, progress)?;
        let all = counters.len();
        counters.truncate(self.trials.pace.pick(COUNTERS));
        let found = map_in_batches(counters.iter(), progress, |it| self.wind(it))?;
        fixes.state.extend(found.into_iter().flatten());
        fixes.tried.push(Tried::Counters([counters.len(), all]));
        // Each is as it most likely needs to be: at zero if it is running, and otherwise running.
        let likeliest = |it: NewValue| {
            let (Counter { rate, .. }, old) = (it.counter?, it.old.number()?);
            Some(NewValue {
                value: like(&it.old, if old > 0.0 { 0.0 } else { 2.0 * rate.abs() }),
                ..it
            })
        };
        Ok(counters.into_iter().filter_map(likeliest).collect())
    }

    /// The small numbers that count in the half second before the press, the likeliest first.
    fn counters(
        &self,
        fixes: &Fixes,
        progress: &Progress,
    ) -> Result<Vec<NewValue>, ExperimentError> {
        let (trials, last) = (self.trials, self.trials.step() - 1);
        let steps = last.saturating_sub(reach(trials.branch) / 2)..=last;
        let (mut moving, mut previous) = (HashMap::<Path, Moving>::new(), None);
        trials.for_each_tree(steps, trials.own(), progress, |step, tree| {
            let changes =
                previous.iter().flat_map(|it| differences(it, &tree, MAX_CHANGES_PER_STEP));
            for Difference { path, a, b } in changes {
                let numbers = [&a, &b].map(|it| it.as_ref().filter(|it| is_number(it))?.number());
                let ([Some(from), Some(to)], Some(value)) = (numbers, b) else {
                    moving.remove(&path);
                    continue;
                };
                let mut counter = Counter { rate: to - from, steps: [step; 2] };
                let mut has_zero = from * to <= 0.0;
                if let Some(Moving { counter: earlier, has_zero: had_zero, .. }) = moving.get(&path)
                {
                    // The last step down to zero may be a part of one.
                    let goes_on =
                        is_near(counter.rate, earlier.rate) || to == 0.0 && earlier.rate < 0.0;
                    if goes_on && earlier.steps[1] + 1 == step {
                        counter = Counter { steps: [earlier.steps[0], step], ..*earlier };
                        has_zero |= had_zero;
                    }
                }
                moving.insert(path, Moving { counter, value, has_zero });
            }
            previous = Some(tree);
        })?;

        let per_second = f64::from(trials.branch.info.steps_per_second);
        let clock_rates = [1.0, 1.0 / per_second, 1000.0 / per_second];
        let is_clock =
            |it: &Moving| clock_rates.iter().any(|&rate| is_near(it.counter.rate.abs(), rate));
        let mut counters = Vec::from_iter(moving.into_iter().filter(|(path, it)| {
            let Counter { rate, steps: [first, last] } = it.counter;
            let is_place = path.0.last().is_some_and(|key| matches!(&*key.text(), "x" | "y" | "z"));
            let is_small =
                it.value.number().is_some_and(|it| (it / rate).abs() <= MAX_SECONDS * per_second);
            !is_place && is_small && (is_clock(it) || it.has_zero && last > first)
        }));
        // The player's own counters are beside the fields that the goal reads, or that fix the press.
        let read = self.condition.iter().flat_map(|it| it.fields()).map(|it| it.fixed_start());
        let fixed = fixes.state.iter().filter_map(|it| it.values[0].path.parse().ok());
        let known: Vec<Path> = read.chain(fixed).collect();
        counters.sort_by_cached_key(|(path, it)| {
            let shared =
                |other: &Path| other.0.iter().zip(&path.0).take_while(|(a, b)| a == b).count();
            (Reverse(known.iter().map(shared).max()), !is_clock(it), path.0.len(), path.to_string())
        });
        let new = |(path, Moving { counter, value, .. }): (Path, Moving)| NewValue {
            path: path.to_string(),
            old: value.clone(),
            value,
            counter: Some(counter),
        };
        Ok(counters.into_iter().map(new).collect())
    }

    /// Ends a count down, or winds a count back or on by the fewest steps that work.
    fn wind(&self, it: &NewValue) -> Result<Option<Fix>, ExperimentError> {
        let (Some(Counter { rate, steps: [first, last] }), Some(old)) =
            (it.counter, it.old.number())
        else {
            return Ok(None);
        };
        let with = |number, check| {
            self.with_values(vec![NewValue { value: like(&it.old, number), ..it.clone() }], check)
        };
        let nearest = |sign: f64, max: u64| {
            let is_fast = self.trials.pace == Pace::Fast;
            let counts = doubling(max as i64).filter(|&steps| is_fast || steps == max as i64);
            let found =
                self.smallest(counts, |steps, check| with(old + sign * steps as f64 * rate, check));
            found.map(|found| found.map(|(_, fix)| fix))
        };
        if rate < 0.0
            && old > 0.0
            && let Some(fix) = with(0.0, Check::Both)?
        {
            return Ok(Some(fix));
        }
        match nearest(-1.0, last + 1 - first)? {
            None if rate > 0.0 => nearest(1.0, SECONDS_BACK * reach(self.trials.branch)),
            found => Ok(found),
        }
    }

    /// `changed` is what the press first changes.
    pub fn expired_timer(
        &self,
        changed: &[Difference],
        progress: &Progress,
    ) -> Result<Option<Expired>, ExperimentError> {
        let (trials, at, last) = (self.trials, self.trials.step(), self.last_step());
        let number = |it: &Option<Value>| {
            it.as_ref().filter(|it| is_number(it) || matches!(it, Value::Timer(_)))?.number()
        };
        let is_started =
            |it: &&Difference| number(&it.a) > Some(number(&it.b).unwrap_or(0.0).max(0.0));
        let started = Vec::from_iter(changed.iter().filter(is_started).take(STARTED_TIMERS));
        let Test::Works(goal) = &self.test else { return Ok(None) };
        let may_wait = goal.usual_delay.is_some() && !goal.must_be_at_once();
        if started.is_empty() || !may_wait || !trials.runner.abilities().set_value {
            return Ok(None);
        }
        let mut histories = vec![Vec::new(); started.len()];
        trials.for_each_tree(at..=last, trials.own(), progress, |_, tree| {
            for (history, field) in histories.iter_mut().zip(&started) {
                history.push(number(&tree.at(&field.path)).unwrap_or(f64::NAN));
            }
        })?;
        for (field, history) in started.into_iter().zip(histories) {
            let end = history.iter().position(|&it| it <= 0.0).filter(|&end| end > 0);
            let (Some(end), Some(old)) = (end, field.a.clone()) else { continue };
            let (path, rate) = (field.path.to_string(), history[0] - history[1]);
            // Something else ended it, or it is no timer.
            if !(rate > 0.0 && history[end - 1] <= 1.25 * rate) {
                continue;
            }
            let without = Without::play(trials, self.before, last, false)?;
            let lasting = |more: i64| {
                let value = like(&old, history[0] + more as f64 * rate);
                let change =
                    set(&NewValue { path: path.clone(), old: old.clone(), value, counter: None });
                let script = (trials.script(at..=at, trials.own()))
                    .chain([Item::Change(change.clone())])
                    .chain(trials.script(at + 1..=last, trials.own()));
                let found = without.compare(self.before, script, at, |it| goal.is_met(it));
                Ok(unless_panic(found)?.filter(|it| goal.is_met(it)).map(|_| change))
            };
            if let Some((more, change)) = smallest([goal.patience as i64], lasting)? {
                let change = Change::Before(at + 1, vec![Entry::State(change)]);
                return Ok(Some(Expired {
                    path,
                    step: at + end as u64,
                    missing_steps: more as u64,
                    change,
                }));
            }
        }
        Ok(None)
    }
}

fn is_number(value: &Value) -> bool {
    matches!(value, Value::Int(_) | Value::F32(_) | Value::F64(_))
}

/// Whole milliseconds vary from step to step, as in 16, 17, 17.
fn is_near(a: f64, b: f64) -> bool {
    (a - b).abs() <= 0.1 * b.abs()
}

/// `number` as a value of the same kind as `old`. A float gets no digits from its rounding errors.
fn like(old: &Value, number: f64) -> Value {
    match old {
        Value::Int(_) | Value::Timer(_) if number.fract() == 0.0 => Value::Int(number as i128),
        _ => Value::F64((number * 1e6).round() / 1e6 + 0.0),
    }
}
