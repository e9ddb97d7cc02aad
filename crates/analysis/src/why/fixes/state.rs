//! Sets fields of the state just before the press.

use std::{cell::LazyCell, sync::Arc};

use tickscope_format::{
    entry::{Entry, StateChange},
    tree::{Path, Timer, Value},
};
use tickscope_run::{evaluate::vocabulary_of, job::Progress, runner::Item};

use super::{Check, Fix, FixSearch, Fixes, NewValue, Test, Tried, pairs_of};
use crate::{
    experiment::{Change, ExperimentError, for_each_leaf, map_in_batches, path_of},
    why::{Pace, pausing::pauses, reach},
};

const FIELDS: [usize; 3] = [256, 24, 6];
/// They are tried this many at a time, and no more once one works.
const FIELDS_AT_ONCE: [usize; 3] = [256, 24, 2];
const PAIRS: [usize; 3] = [300, 28, 3];

pub fn set(it: &NewValue) -> Arc<StateChange> {
    Arc::new(StateChange::Set { path: it.path.clone(), value: it.value.to_string() })
}

impl FixSearch<'_> {
    /// Tries each field by itself. Returns the changes that are worth trying in pairs, the
    /// likeliest first.
    pub(super) fn in_state(
        &self,
        fixes: &mut Fixes,
        progress: &Progress,
    ) -> Result<Vec<NewValue>, ExperimentError> {
        let (trials, step) = (self.trials, self.trials.step());
        if !trials.runner.abilities().set_value {
            fixes.tried.push(Tried::StateCannotBeSet);
            return Ok(Vec::new());
        }
        let tree = trials.trees(step - 1..=step - 1, trials.own(), progress)?.remove(0);
        let mut fields = self.fields_of(&tree, progress)?;
        let (all, has_timers) = (fields.len(), fields.iter().any(|it| is_timer(&it[0])));
        fields.truncate(trials.pace.pick(FIELDS));
        let search = self.for_state();
        let mut tried = 0;
        for some in fields.chunks(trials.pace.pick(FIELDS_AT_ONCE)) {
            let found = map_in_batches(some.iter(), progress, |it| search.first_that_works(it))?;
            fixes.state.extend(found.into_iter().flatten());
            tried += some.len();
            if !fixes.state.is_empty() {
                break;
            }
        }
        fixes.tried.push(Tried::Fields([tried, all]));

        let mut edits = Vec::new();
        // Another engine's timers are only some of those that its games keep.
        if !has_timers || trials.branch.info.is_external() {
            edits = search.in_counters(fixes, progress)?;
        }
        fixes.state.sort_by_key(|fix| !is_timer(&fix.values[0]) && fix.values[0].counter.is_none());
        edits.extend(fields.into_iter().map(|mut values| values.remove(0)));
        edits.sort_by_key(|it| match it.old {
            Value::Timer(Timer::Countdown(countdown)) => u8::from(countdown.ready()),
            _ => 2 * u8::from(it.counter.is_none()),
        });
        Ok(edits)
    }

    pub(super) fn pairs_in_state(
        &self,
        edits: &[NewValue],
        fixes: &mut Fixes,
        progress: &Progress,
    ) -> Result<(), ExperimentError> {
        let (search, all) = (self.for_state(), pairs_of(edits.len()).count());
        let pairs = pairs_of(edits.len()).take(self.trials.pace.pick(PAIRS));
        let found = map_in_batches(pairs, progress, |pair| {
            search.with_values(pair.map(|index| edits[index].clone()).into(), Check::Both)
        })?;
        fixes.tried.extend((all > 0).then_some(Tried::StatePairs([found.len(), all])));
        fixes.state.extend(found.into_iter().flatten());
        Ok(())
    }

    /// A field that stands in the way does so in the press's own step, and there may be hundreds.
    fn for_state(&self) -> Self {
        let mut search = self.clone();
        if let Test::Works(goal) = &mut search.test
            && goal.usual_delay.is_some()
        {
            goal.patience = goal.patience.min(reach(self.trials.branch) / 4);
        }
        search
    }

    /// The values to try for each timer, bool and enum. The likeliest field is first.
    fn fields_of(
        &self,
        tree: &Value,
        progress: &Progress,
    ) -> Result<Vec<Vec<NewValue>>, ExperimentError> {
        let trials = self.trials;
        let seen = LazyCell::new(|| vocabulary_of(trials.branch).states);
        let mut fields: Vec<(Path, Value, Vec<Value>)> = Vec::new();
        for_each_leaf(tree, &mut |keys, old| {
            let seen = || seen.iter().filter_map(|tree| tree.at(&path_of(keys))).collect();
            let values = other_values(old, seen);
            if !values.is_empty() {
                fields.push((path_of(keys), old.clone(), values));
            }
        });
        // In a large state, the fields near the root are more likely to be the player's.
        // So are those that were otherwise where the press works, or a little before it.
        let (earlier, mut others) =
            (trials.step().saturating_sub(reach(trials.branch) / 2), Vec::new());
        for step in self.working_step.into_iter().chain([earlier.max(1)]) {
            if trials.pace != Pace::Fast {
                others.extend(trials.trees(step - 1..=step - 1, trials.own(), progress)?);
            }
        }
        fields.sort_by_cached_key(|(path, old, _)| {
            let differs = others.iter().position(|tree| tree.at(path).is_some_and(|it| it != *old));
            (
                differs.unwrap_or(usize::MAX),
                !self.is_on_deciding_line(&path.to_string()),
                path.0.len(),
            )
        });
        let new_values = |(path, old, values): (Path, Value, Vec<Value>)| {
            let new =
                |value| NewValue { path: path.to_string(), old: old.clone(), value, counter: None };
            values.into_iter().map(new).collect()
        };
        Ok(fields.into_iter().map(new_values).collect())
    }

    fn first_that_works(&self, values: &[NewValue]) -> Result<Option<Fix>, ExperimentError> {
        for new in values {
            let found = match (&new.old, &new.value) {
                // A countdown gets only as many more steps as it needs.
                (&Value::Timer(timer), &Value::Int(steps)) if steps > 1 => {
                    let left = i64::from(timer.steps_to_go());
                    let with_more = |more: i64, check| {
                        let value = Value::Int((left + more).into());
                        self.with_values(vec![NewValue { value, ..new.clone() }], check)
                    };
                    self.smallest([steps as i64 - left], with_more)?.map(|(_, fix)| fix)
                }
                _ => self.with_values(vec![new.clone()], Check::Both)?,
            };
            if found.is_some() {
                return Ok(found);
            }
        }
        Ok(None)
    }

    pub(super) fn with_values(
        &self,
        values: Vec<NewValue>,
        check: Check,
    ) -> Result<Option<Fix>, ExperimentError> {
        let items = Vec::from_iter(values.iter().map(set).map(Item::Change));
        let (trials, success) = (self.trials, self.passes(self.before, &items, check)?);
        if let (Test::Avoids(watched), Some(_)) = (&self.test, &success)
            && pauses(trials, self.before, &items, trials.own(), *watched.end())?
        {
            return Ok(None);
        }
        Ok(success.map(|success| {
            let entries = values.iter().map(set).map(Entry::State).collect();
            Fix {
                values,
                change: Change::Before(self.trials.step(), entries),
                success,
                holds: None,
            }
        }))
    }
}

fn is_timer(it: &NewValue) -> bool {
    matches!(it.old, Value::Timer(_))
}

/// The values to try in place of a timer, a bool or an enum. A timer's are its steps to go.
fn other_values(old: &Value, seen: impl FnOnce() -> Vec<Value>) -> Vec<Value> {
    let is_variant = |value: &Value| matches!(value, Value::Group(it) if it.variant.is_some() && it.children.is_empty());
    let is_variant = |value: &Value| is_variant(value) && value.link().is_none();
    let mut values = match old {
        Value::Bool(value) => return vec![Value::Bool(!value)],
        Value::Timer(timer) => {
            let steps = match timer {
                Timer::Countdown(countdown) => vec![0, 1, countdown.length],
                Timer::Every(_) => vec![1],
            };
            let others = steps.into_iter().filter(|&steps| steps != timer.steps_to_go());
            return others.map(|steps| Value::Int(steps.into())).collect();
        }
        _ if is_variant(old) => seen(),
        _ => Vec::new(),
    };
    values.retain(|value| is_variant(value) && value != old);
    values.sort_by_key(ToString::to_string);
    values.dedup();
    values
}
