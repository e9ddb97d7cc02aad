//! The keys of a line that was written for Tickscope.

use tickscope_engine::{Countdown, STEPS_PER_SECOND};
use tickscope_format::tree::{Group, GroupKind, Key, Timer, Value};
use tickscope_record::encoding::{CaptureEncoder, CapturedStep};

use super::{
    json::{NULL, object},
    record::{field, whole_number},
    scene::scene_of,
};

pub const VERSION: u64 = 1;
/// Logs with no header share this name, so that any two can be compared.
const DEFAULT_NAME: &str = "log";
/// The keys that may hold the name of an event, the likeliest first.
const EVENT_NAME_KEYS: [&str; 4] = ["type", "event", "kind", "name"];

#[derive(PartialEq)]
pub struct Header {
    name: String,
    steps_per_second: f64,
}

impl Default for Header {
    fn default() -> Self {
        Self { name: DEFAULT_NAME.into(), steps_per_second: STEPS_PER_SECOND.into() }
    }
}

impl Header {
    /// `note` is told of each part that is left out.
    pub fn of(object: &Group, note: &mut dyn FnMut(&'static str)) -> Result<Self, String> {
        let mut header = Self::default();
        for (key, value) in &object.children {
            match (&*key.text(), value) {
                ("tickscope", _) if whole_number(value) != Some(VERSION) => {
                    return Err(format!("the log has version {value}, and this Tickscope reads 1"));
                }
                // The link reads the token.
                ("tickscope" | "token", _) => {}
                ("name", Value::Text(name)) => header.name.clone_from(name),
                ("steps_per_second", _) => {
                    let rate = value.number().filter(|rate| (1e-6..=1e9).contains(rate));
                    let refusal = || format!("steps_per_second is {value}, not a number above 0");
                    header.steps_per_second = rate.ok_or_else(refusal)?;
                }
                _ => note("left out a key that a header does not have"),
            }
        }
        Ok(header)
    }

    pub fn encoder(&self) -> Result<CaptureEncoder, String> {
        let whole_rate = (self.steps_per_second.round() as u32).max(1);
        let mut encoder = CaptureEncoder::new(&self.name, whole_rate)?;
        encoder.set_rate(self.steps_per_second);
        Ok(encoder)
    }
}

/// The step in a line with `state`, with no number yet, and the length of its frame. `keeps_step`
/// makes `step` a field of the state. `note` is told of each part that is left out or renamed.
pub fn step_of(
    line: Group,
    keeps_step: bool,
    note: &mut dyn FnMut(&'static str),
) -> (CapturedStep, Option<u64>) {
    let (mut step, mut frame_ns, mut others) = (CapturedStep::of(Value::Unit), None, Vec::new());
    for (key, value) in line.children {
        match &*key.text() {
            "state" => step.state = value,
            "step" if !keeps_step => {}
            "input" | "predicted" | "events" | "log" | "timers" | "frame_ms" | "scene"
                if value == NULL => {}
            "input" => step.inputs[0] = Some(value),
            "predicted" if matches!(value, Value::Bool(_) | Value::Int(0 | 1)) => {
                step.is_predicted = value.number() == Some(1.0);
            }
            "events" => add_events(&mut step, value),
            "log" => items(value).for_each(|line| match line {
                Value::Text(text) => step.add_log(&text),
                other => step.add_log(&other.to_string()),
            }),
            "timers" if let Some(timers) = timers_of(&value) => step.timers = timers,
            "frame_ms" if let Some(ms) = value.number().filter(|ms| (0.0..1e12).contains(ms)) => {
                frame_ns = Some((ms * 1e6).round() as u64);
            }
            "scene" if matches!(value, Value::Group(_)) => {
                step.scene = Some(scene_of(items(value), note));
            }
            // That includes a key of ours with another kind of value, as in `"scene": "menu"`.
            _ => others.push((key, value)),
        }
    }
    if !others.is_empty() {
        step.state = Value::Group(joined(step.state, others, note));
    }
    (step, frame_ns)
}

pub fn add_events(step: &mut CapturedStep, events: Value) {
    items(events).for_each(|event| step.add_event(as_variant(event)));
}

/// The fields of `state`, and those that stood beside it.
fn joined(state: Value, others: Vec<(Key, Value)>, note: &mut dyn FnMut(&'static str)) -> Group {
    let mut state = match state {
        Value::Group(state) if state.kind == GroupKind::Struct => state,
        plain => object(vec![(Key::Field("state".into()), plain)]),
    };
    for (key, value) in others {
        let mut name = key.text().into_owned();
        while field(&state, &name).is_some_and(|inside| *inside != value) {
            name.insert(0, '_');
            note("a key beside `state` is also in it, so it got a `_` in front");
        }
        if field(&state, &name).is_none() {
            state.children.push((Key::Field(name.into()), value));
        }
    }
    object(state.children)
}

/// `{"Hurt": {"hp": 2}}` and `{"type": "Hurt", "hp": 2}` are `Hurt(hp: 2)`, which can be found by name.
fn as_variant(event: Value) -> Value {
    let Value::Group(mut event) = event else { return event };
    let named = EVENT_NAME_KEYS.into_iter().find_map(|key| match field(&event, key)? {
        Value::Text(name) => Some((key, name.clone())),
        _ => None,
    });
    if let Some((key, name)) = named {
        event.children.retain(|(other, _)| other.text() != key);
        return Value::Group(Group { variant: Some(name.into()), ..event });
    }
    let (GroupKind::Struct, [(name, data)]) = (event.kind, &event.children[..]) else {
        return Value::Group(event);
    };
    let (kind, children) = match data.clone() {
        Value::Group(Group { kind, variant: None, children }) => (kind, children),
        other => (GroupKind::List, vec![(Key::Index(0), other)]),
    };
    Value::Group(Group { kind, variant: Some(name.text().into_owned().into()), children })
}

fn timers_of(timers: &Value) -> Option<Vec<(String, Timer)>> {
    let Value::Group(timers) = timers else { return None };
    let steps = |value: &Value| u32::try_from(whole_number(value)?).ok();
    let named = timers.children.iter().map(|(name, timer)| {
        let Value::Group(Group { kind: GroupKind::List, children, .. }) = timer else {
            return None;
        };
        let [(_, left), (_, length)] = &children[..] else { return None };
        let (left, length) = (steps(left)?, steps(length)?);
        Some((name.text().into(), Timer::Countdown(Countdown { length: length.max(left), left })))
    });
    named.collect()
}

/// The items of a list, or the one value that is not a list. Lua writes an empty list as `{}`.
fn items(value: Value) -> impl Iterator<Item = Value> {
    let items = match value {
        Value::Group(list) if list.kind == GroupKind::List || list.children.is_empty() => {
            list.children.into_iter().map(|(_, item)| item).collect()
        }
        single => vec![single],
    };
    items.into_iter()
}
