//! Finds the single changes to the config or the state that make a press work.

use std::{cell::LazyCell, collections::HashSet, ops::ControlFlow, sync::Arc};

use tickscope_format::{
    entry::{Entry, StateChange},
    tree::{Path, Timer, Value},
};
use tickscope_run::{
    config::{Setting, SettingKind},
    evaluate::vocabulary_of,
    expression::{Checked, event_kind},
    job::Progress,
    runner::{Abilities, Item, Reads},
    stored::StoredTrees,
};

use super::{Goal, Outcome, PressTrials, Timing, reach};
use crate::experiment::{
    Change, ExperimentError, Start, for_each_leaf, map_in_batches, path_of, unless_panic,
};

/// A game that cannot change its config while it runs is replayed from step 0, up to this far.
pub const MAX_REPLAYED_STEPS: u64 = 3_600;
/// A config number is tried from 0 up to this many times its value.
const MAX_FACTOR: f64 = 8.0;

/// How many fields of the state are tried, and how many numbers of the config.
fn limits(abilities: Abilities) -> (usize, usize) {
    match (abilities.is_slow, abilities.snapshots) {
        (false, _) => (256, 256),
        (true, true) => (24, 32),
        (true, false) => (6, 4),
    }
}

#[derive(Clone, Debug)]
pub struct Fix {
    pub path: String,
    pub old: String,
    pub value: Value,
    /// If the field is a timer, its value is its steps to go.
    pub timer: Option<Timer>,
    pub change: Change,
    pub side_effect: SideEffect,
}

/// The last event before the press of a kind that the run does not send in those steps. A fix may work
/// only because the player dies first.
pub type SideEffect = Option<(u64, Arc<str>)>;

#[derive(Clone, Debug)]
pub enum ConfigFixes {
    /// The config was changed after the step `from`. The smallest relative change is first.
    Tried {
        from: u64,
        numbers: usize,
        /// How many it has in all. The game may not read the others near the press.
        all_numbers: usize,
        fixes: Vec<Fix>,
    },
    TooFarToReplay,
}

impl ConfigFixes {
    pub fn list(&self) -> &[Fix] {
        match self {
            Self::Tried { fixes, .. } => fixes,
            Self::TooFarToReplay => &[],
        }
    }
}

/// Plays `edit` and then the steps up to the press, and tests the press from there. `None` if it does
/// not work.
fn works_from(
    trials: &PressTrials<'_>,
    start: &Start<'_>,
    edit: Option<Item>,
    goal: &Goal,
) -> Result<Option<SideEffect>, ExperimentError> {
    let (step, first, mut sent) = (trials.press.step, start.step() + 1, Vec::new());
    if trials.runner.abilities().is_slow && !may_work_from(trials, start, edit.clone(), goal)? {
        return Ok(None);
    }
    let items = edit.into_iter().chain(trials.script(start, step - 1, Some(step))).collect();
    let before = start.after(items, |report| {
        sent.extend(report.events.iter().map(|event| (report.step, event.clone())));
    });
    let (steps, has_hashes) =
        (goal.steps_to_follow(trials.branch), goal.outcome == Outcome::AnyChange);
    let found = unless_panic(before.and_then(|it| trials.compare(&it, steps, has_hashes)))?;
    Ok(found.filter(|found| goal.is_met(found, trials.next_press)).map(|_| {
        let recorded: HashSet<_> =
            trials.branch.events_in(first..=step).map(|(_, it)| event_kind(it)).collect();
        sent.into_iter().rfind(|(_, event)| !recorded.contains(event_kind(event)))
    }))
}

/// Whether the outcome comes at all, which takes one trial and not three.
fn may_work_from(
    trials: &PressTrials<'_>,
    start: &Start<'_>,
    edit: Option<Item>,
    goal: &Goal,
) -> Result<bool, ExperimentError> {
    let (step, mut comes) = (trials.press.step, goal.outcome == Outcome::AnyChange);
    if !comes {
        let steps = trials.script(start, step + goal.steps_to_follow(trials.branch), Some(step));
        unless_panic(start.play(
            edit.into_iter().chain(steps),
            Reads::default(),
            |it, monitor| {
                comes = it.step >= step
                    && match (&goal.outcome, monitor) {
                        (Outcome::Event(kind), _) => {
                            it.events.iter().any(|it| event_kind(it) == kind)
                        }
                        (_, monitor) => {
                            monitor.map_or(Ok(true), |monitor| monitor.holds(it.step))?
                        }
                    };
                Ok(if comes { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
            },
        ))?;
    }
    Ok(comes)
}

/// Timers are first. `None` if the game's state cannot be edited.
pub fn in_state(
    trials: &PressTrials<'_>,
    before: &Start<'_>,
    timing: &Timing,
    progress: &Progress,
) -> Result<Option<Vec<Fix>>, ExperimentError> {
    let (abilities, goal) = (trials.runner.abilities(), &timing.goal);
    if !abilities.set_value {
        return Ok(None);
    }
    let seen = LazyCell::new(|| vocabulary_of(trials.branch).states);
    let mut fields: Vec<(Path, Value, Vec<Value>)> = Vec::new();
    for_each_leaf(&before.tree_after(std::iter::empty())?, &mut |keys, old| {
        let values =
            other_values(old, || seen.iter().filter_map(|tree| tree.at(&path_of(keys))).collect());
        if !values.is_empty() {
            fields.push((path_of(keys), old.clone(), values));
        }
    });
    // In a large state, the fields near the root are more likely to be the player's.
    // So are those that were otherwise where the press works, or a little before it.
    let (lanes, step) = (&trials.branch.lanes, trials.press.step);
    let working = timing.working.iter().flat_map(|it| [*it.start(), *it.end()]);
    let nearest = working.min_by_key(|it| it.abs_diff(step)).into_iter();
    let others = nearest.chain([step.saturating_sub(reach(trials.branch) / 2).max(1)]);
    let stored = |step: u64| trials.branch.results.stored_tree(lanes.exec_of(step - 1));
    let others = Vec::from_iter(others.filter(|_| abilities.is_slow).filter_map(stored));
    fields.sort_by_cached_key(|(path, old, _)| {
        let differs = others.iter().position(|tree| tree.at(path).is_some_and(|it| it != *old));
        (differs.unwrap_or(usize::MAX), path.0.len())
    });
    fields.truncate(limits(abilities).0);

    let fixes = map_in_batches(fields.into_iter(), progress, |(path, old, values)| {
        for value in values {
            let set =
                Arc::new(StateChange::Set { path: path.to_string(), value: value.to_string() });
            if works_from(trials, before, Some(Item::Change(set.clone())), goal)?.is_some() {
                return Ok(Some(Fix {
                    path: path.to_string(),
                    old: old.to_string(),
                    value: value.clone(),
                    timer: if let &Value::Timer(timer) = old { Some(timer) } else { None },
                    change: Change::Before(trials.press.step, Entry::State(set)),
                    side_effect: None,
                }));
            }
        }
        Ok(None)
    })?;
    let mut fixes: Vec<Fix> = fixes.into_iter().flatten().collect();
    fixes.sort_by_key(|fix| fix.timer.is_none());
    Ok(Some(fixes))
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

pub fn in_config(
    trials: &PressTrials<'_>,
    goal: &Goal,
    want: Option<&Checked>,
    progress: &Progress,
) -> Result<ConfigFixes, ExperimentError> {
    let (runner, branch, step) = (trials.runner, trials.branch, trials.press.step);
    let config_of = |step| branch.lanes.exec(branch.lanes.exec_of(step)).config;
    // A timer that blocks the press must start after the change, so that it gets its new length.
    let abilities = runner.abilities();
    let lead = if abilities.is_slow { reach(branch) / 2 } else { 2 * reach(branch) };
    let earliest = (step - 1).saturating_sub(lead);
    let from = match abilities.reconfigure {
        true => (earliest..step).find(|&it| config_of(it) == config_of(step)).unwrap_or(step - 1),
        false if step > MAX_REPLAYED_STEPS => return Ok(ConfigFixes::TooFarToReplay),
        false => 0,
    };
    let config = &branch.lanes.configs[config_of(step) as usize];
    let start = Start::recorded(runner, branch, from, want, progress)?;
    let restarts = from == 0
        && branch.lanes.start_entries() == 0
        && !(abilities.is_slow && abilities.reconfigure);

    // A config that the game refuses ends its trial as a panic does.
    let try_value = |path: &str, value: &str| {
        let Ok(text) = runner.set_in_config(config, path, value).map(Arc::<str>::from) else {
            return Ok(None);
        };
        let works = match restarts {
            true => unless_panic(Start::new(runner, text.clone(), want, progress))?
                .map_or(Ok(None), |start| works_from(trials, &start, None, goal)),
            false => works_from(trials, &start, Some(Item::Config(text.clone())), goal),
        };
        Ok(works?.map(|side_effect| (text, side_effect)))
    };
    let settings = runner.settings(config).unwrap_or_default();
    let mut numbers: Vec<Number> = settings.into_iter().filter_map(Number::of).collect();
    let all_numbers = numbers.len();
    let last = step + goal.steps_to_follow(branch).min(lead);
    if !restarts && let Some(read) = start.settings_read(trials.script(&start, last, Some(step)))? {
        numbers.retain(|number| read.contains(&number.setting.path));
    }
    numbers.truncate(limits(abilities).1);
    let found = map_in_batches(numbers.iter(), progress, |number| {
        let mut nearest = Vec::new();
        for sign in [1, -1] {
            let try_units = |units| try_value(&number.setting.path, &number.text(sign * units));
            let found = smallest(number.counts_to_try(sign, abilities.is_slow), try_units)?;
            nearest.extend(found.map(|(units, found)| (sign * units, found)));
        }
        let nearest = nearest.into_iter().min_by_key(|(units, _)| units.abs());
        let Some((units, (text, side_effect))) = nearest else { return Ok(None) };
        let change = match restarts {
            true => Change::Config { text, pilot_again: false },
            false => Change::Before(from + 1, Entry::Config(text)),
        };
        let Setting { path, value: old, .. } = number.setting.clone();
        let size = units.abs() as f64 * number.unit / number.value.abs().max(number.unit);
        Ok(Some((
            size,
            Fix { path, old, value: number.moved(units), timer: None, change, side_effect },
        )))
    })?;
    let mut found: Vec<(f64, Fix)> = found.into_iter().flatten().collect();
    found.sort_by(|a, b| a.0.total_cmp(&b.0));
    Ok(ConfigFixes::Tried {
        from,
        numbers: numbers.len(),
        all_numbers,
        fixes: found.into_iter().map(|it| it.1).collect(),
    })
}

/// The smallest count that `works` accepts. It tries `counts` in turn and then bisects, so it can
/// miss a narrow range.
fn smallest<T>(
    counts: Vec<i64>,
    works: impl Fn(i64) -> Result<Option<T>, ExperimentError>,
) -> Result<Option<(i64, T)>, ExperimentError> {
    let (mut failed, mut counts) = (0, counts.into_iter());
    let mut best = loop {
        let Some(count) = counts.find(|&count| count > failed) else { return Ok(None) };
        match works(count)? {
            Some(result) => break (count, result),
            None => failed = count,
        }
    };
    while best.0 - failed > 1 {
        let count = failed.midpoint(best.0);
        match works(count)? {
            Some(result) => best = (count, result),
            None => failed = count,
        }
    }
    Ok(Some(best))
}

/// A number of the config. It moves in units of 1, or for a float, of its third digit.
struct Number {
    setting: Setting,
    value: f64,
    unit: f64,
}

impl Number {
    fn of(setting: Setting) -> Option<Self> {
        let value =
            setting.value.replace('_', "").parse().ok().filter(|it: &f64| it.abs() < 1e14)?;
        let unit = match setting.kind {
            SettingKind::Integer => 1.0,
            SettingKind::Float if value == 0.0 => 0.01,
            SettingKind::Float => 10f64.powf(value.abs().log10().floor() - 2.0),
            _ => return None,
        };
        Some(Self { setting, value, unit })
    }

    /// The moves to try one way, in units. They double, but a slow game gets only a fair and a far one.
    fn counts_to_try(&self, sign: i64, is_slow: bool) -> Vec<i64> {
        let max = self.max_units(sign);
        let fair = ((self.value.abs() / self.unit / 2.0) as i64).max(8);
        let counts = if is_slow { vec![fair, max] } else { (0..63).map(|it| 1 << it).collect() };
        counts.into_iter().map(|count| count.min(max)).collect()
    }

    /// It never changes its sign.
    fn max_units(&self, sign: i64) -> i64 {
        let to_zero = self.value.abs() / self.unit;
        match self.value * (sign as f64) < 0.0 {
            true => to_zero.round() as i64,
            false => {
                (to_zero * (MAX_FACTOR - 1.0)).max(1000.0 * f64::from(self.value == 0.0)) as i64
            }
        }
    }

    fn moved(&self, units: i64) -> Value {
        let value = ((self.value / self.unit).round() + units as f64) * self.unit;
        match self.setting.kind {
            SettingKind::Integer => Value::Int(value as i128),
            _ => Value::F64(format!("{value:.6e}").parse().unwrap_or(value)),
        }
    }

    fn text(&self, units: i64) -> String {
        self.moved(units).to_string()
    }
}
