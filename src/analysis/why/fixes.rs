//! Finds the single changes to the config or the state that make a press work.

use std::{cell::LazyCell, collections::HashSet, sync::Arc};

use super::{Goal, PressTrials, reach};
use crate::{
    analysis::{
        evaluate::vocabulary_of,
        experiment::{Change, ExperimentError, Trial, for_each_leaf, map_in_batches, path_of},
    },
    history::{
        job::Progress,
        log::{Entry, StateChange},
        replay::Halt,
    },
    sim::{
        config::{Setting, SettingKind},
        expression::{Checked, event_kind},
        host::{Config, Fault},
        tree::{Path, Timer, Value},
    },
};

pub const MAX_TRIED_FIELDS: usize = 256;
/// A game that cannot change its config while it runs is replayed from step 0, up to this far.
pub const MAX_REPLAYED_STEPS: u64 = 3_600;
/// A config number is tried from 0 up to this many times its value.
const MAX_FACTOR: f64 = 8.0;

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

/// Plays `trial` up to the press, and tests the press from there. `None` if it does not work.
fn works_from(trials: &PressTrials<'_>, mut trial: Trial, goal: &Goal) -> Option<SideEffect> {
    let (mut trials, step, first) = (trials.clone(), trials.press.step, trial.step + 1);
    let mut sent = Vec::new();
    for before in first..step {
        trials.advance(&mut trial, Some(step)).ok()?;
        sent.extend(trial.events.iter().map(|event| (before, event.clone())));
    }
    let found = trials.compare(&trial, goal.steps_to_follow(trials.branch)).ok()?;
    goal.is_met(&found, trials.next_press).then(|| {
        let recorded: HashSet<_> =
            trials.branch.events_in(first..=step).map(|(_, it)| event_kind(it)).collect();
        sent.into_iter().rfind(|(_, event)| !recorded.contains(event_kind(event)))
    })
}

fn config_at(trials: &PressTrials<'_>, step: u64) -> Result<Config, Fault> {
    let lanes = &trials.branch.lanes;
    let text = &lanes.configs[lanes.exec(lanes.exec_of(step)).config as usize];
    trials.replayer.host.parse_config(text).map_err(|error| Fault(error.to_string()))
}

/// Timers are first. `None` if the game's state cannot be edited.
pub fn in_state(
    trials: &PressTrials<'_>,
    before: &Trial,
    goal: &Goal,
    progress: &Progress,
) -> Result<Option<Vec<Fix>>, Halt> {
    let (host, halt) = (&trials.replayer.host, Halt::at(trials.press.step));
    if !host.can_restore {
        return Ok(None);
    }
    let config = config_at(trials, before.step).map_err(halt)?;
    let seen = LazyCell::new(|| vocabulary_of(trials.branch).states);
    let mut fields: Vec<(Path, Value, Vec<Value>)> = Vec::new();
    for_each_leaf(&before.state.tree().map_err(halt)?, &mut |keys, old| {
        let values =
            other_values(old, || seen.iter().filter_map(|tree| tree.at(&path_of(keys))).collect());
        if !values.is_empty() {
            fields.push((path_of(keys), old.clone(), values));
        }
    });
    // In a large state, the fields near the root are more likely to be the player's.
    fields.sort_by_key(|(path, ..)| path.0.len());
    fields.truncate(MAX_TRIED_FIELDS);

    let fixes = map_in_batches(fields.into_iter(), progress, |(path, old, values)| {
        let path = path.to_string();
        let value = values.iter().find(|value| {
            let edited = before.try_clone().and_then(|mut trial| {
                trial.state = host.set_value(&trial.state, &path, &value.to_string(), &config)?;
                Ok(trial)
            });
            edited.is_ok_and(|trial| works_from(trials, trial, goal).is_some())
        })?;
        let set = StateChange::Set { path: path.clone(), value: value.to_string() };
        let change = Change::Before(trials.press.step, Entry::State(set.into()));
        let timer = if let &Value::Timer(timer) = old { Some(timer) } else { None };
        Some(Fix {
            path,
            old: old.to_string(),
            value: value.clone(),
            timer,
            change,
            side_effect: None,
        })
    })?;
    let mut fixes: Vec<Fix> = fixes.into_iter().flatten().collect();
    fixes.sort_by_key(|fix| fix.timer.is_none());
    Ok(Some(fixes))
}

/// The values to try in place of a timer, a bool or an enum. A timer's are its steps to go.
fn other_values(old: &Value, seen: impl FnOnce() -> Vec<Value>) -> Vec<Value> {
    let is_variant = |value: &Value| matches!(value, Value::Group(it) if it.variant.is_some() && it.children.is_empty());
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
    trials: &mut PressTrials<'_>,
    goal: &Goal,
    want: Option<&Checked>,
    progress: &Progress,
) -> Result<ConfigFixes, ExperimentError> {
    let (branch, step, halt) = (trials.branch, trials.press.step, Halt::at(trials.press.step));
    let config_of = |step| branch.lanes.exec(branch.lanes.exec_of(step)).config;
    // A timer that blocks the press must start after the change, so that it gets its new length.
    let earliest = (step - 1).saturating_sub(2 * reach(branch));
    let from =
        (earliest..step).find(|&from| config_of(from) == config_of(step)).unwrap_or(step - 1);
    let config = config_at(trials, step).map_err(halt)?;
    let mut start = Trial::from_step(&mut trials.replayer, branch, from, want, progress)?;
    let can_reconfigure =
        start.try_clone().and_then(|mut it| it.state.reconfigure(&config)).map_err(halt)?;
    if !can_reconfigure {
        if step > MAX_REPLAYED_STEPS {
            return Ok(ConfigFixes::TooFarToReplay);
        }
        start = Trial::from_step(&mut trials.replayer, branch, 0, want, progress)?;
    }
    let (trials, host, from) = (&*trials, &trials.replayer.host, start.step);
    let restarts = from == 0 && branch.lanes.start_entries() == 0;

    let try_value = |path: &str, value: &str| -> Option<(Arc<str>, SideEffect)> {
        progress.check().ok()?;
        let changed =
            host.parse_config(&host.set_in_config(&config.text, path, value).ok()?).ok()?;
        let trial = if restarts {
            Trial::new(host.start(&changed, trials.replayer.seed()).ok()?, 0, want).ok()?
        } else {
            let mut trial = start.try_clone().ok()?;
            trial.state.reconfigure(&changed).ok()?;
            trial
        };
        Some((changed.text, works_from(trials, trial, goal)?))
    };
    let settings = host.settings(&config.text).unwrap_or_default();
    let numbers: Vec<Number> =
        settings.into_iter().filter_map(Number::of).take(MAX_TRIED_FIELDS).collect();
    let found = map_in_batches(numbers.iter(), progress, |number| {
        let nearest = [1, -1].into_iter().filter_map(|sign| {
            let try_units = |units| try_value(&number.setting.path, &number.text(sign * units));
            smallest(number.max_units(sign), try_units).map(|(units, found)| (sign * units, found))
        });
        let (units, (text, side_effect)) = nearest.min_by_key(|(units, _)| units.abs())?;
        let change = match restarts {
            true => Change::Config { text, pilot_again: false },
            false => Change::Before(from + 1, Entry::Config(text)),
        };
        let Setting { path, value: old, .. } = number.setting.clone();
        let size = units.abs() as f64 * number.unit / number.value.abs().max(number.unit);
        Some((
            size,
            Fix { path, old, value: number.moved(units), timer: None, change, side_effect },
        ))
    })?;
    let mut found: Vec<(f64, Fix)> = found.into_iter().flatten().collect();
    found.sort_by(|a, b| a.0.total_cmp(&b.0));
    Ok(ConfigFixes::Tried {
        from,
        numbers: numbers.len(),
        fixes: found.into_iter().map(|it| it.1).collect(),
    })
}

/// The smallest count up to `max` that `works` accepts. It doubles the count and then bisects, so it
/// can miss a narrow range.
fn smallest<T>(max: i64, works: impl Fn(i64) -> Option<T>) -> Option<(i64, T)> {
    let mut failed = 0;
    let mut best = loop {
        let count = (failed * 2).max(1).min(max);
        if count <= failed {
            return None;
        }
        match works(count) {
            Some(result) => break (count, result),
            None => failed = count,
        }
    };
    while best.0 - failed > 1 {
        let count = failed.midpoint(best.0);
        match works(count) {
            Some(result) => best = (count, result),
            None => failed = count,
        }
    }
    Some(best)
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
