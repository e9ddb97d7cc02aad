//! What one object of a log means.

use super::{json::is_null, scene::scene_of};
use crate::{
    engine::{Countdown, STEPS_PER_SECOND},
    files::recording::captured::CapturedStep,
    sim::tree::{Group, GroupKind, Key, Timer, Value},
};

const VERSION: u64 = 1;
/// Logs with no header share this name, so that any two can be compared.
const DEFAULT_NAME: &str = "log";
/// The keys that may stand beside `state`.
const KEYS: [&str; 9] =
    ["state", "step", "input", "predicted", "events", "log", "timers", "frame_ms", "scene"];
/// In a line that is itself the state, the first of these that it has numbers it.
const NUMBER_KEYS: [&str; 3] = ["step", "tick", "frame"];

pub enum Line {
    Header(Header),
    Step { step: Box<CapturedStep>, frame_ns: Option<u64> },
}

pub struct Header {
    pub name: String,
    pub steps_per_second: u32,
}

impl Default for Header {
    fn default() -> Self {
        Self { name: DEFAULT_NAME.into(), steps_per_second: STEPS_PER_SECOND }
    }
}

impl Line {
    /// `warn` is told of each part that is left out.
    pub fn of(mut object: Group, warn: &mut dyn FnMut(&'static str)) -> Result<Self, String> {
        if field(&object, "tickscope").is_some() {
            return header_of(&object).map(Self::Header);
        }
        if !has_state_inside(&object) {
            let number = NUMBER_KEYS.iter().find_map(|key| whole_number(field(&object, key)?));
            let step = CapturedStep { number, ..CapturedStep::of(Value::Group(object)) };
            return Ok(Self::Step { step: step.into(), frame_ns: None });
        }
        let (mut step, mut frame_ns) = (CapturedStep::of(Value::Unit), None);
        for (key, value) in object.children.drain(..) {
            match &*key.text() {
                "state" => step.state = value,
                _ if is_null(&value) => {}
                "step" => {
                    let refusal = || format!("the step {value} is not a whole number from 0 up");
                    step.number = Some(whole_number(&value).ok_or_else(refusal)?);
                }
                "input" => step.inputs[0] = Some(value),
                "predicted" => step.is_predicted = value == Value::Bool(true),
                "events" => items(value).for_each(|event| step.add_event(as_variant(event))),
                "log" => items(value).for_each(|line| match line {
                    Value::Text(text) => step.add_log(&text),
                    other => step.add_log(&other.to_string()),
                }),
                "timers" => match timers_of(&value) {
                    Some(timers) => step.timers = timers,
                    None => warn("timers that are not each [left, length]"),
                },
                "frame_ms" => match value.number().filter(|ms| (0.0..1e12).contains(ms)) {
                    Some(ms) => frame_ns = Some((ms * 1e6).round() as u64),
                    None => warn("a frame_ms that is no length of time"),
                },
                "scene" => step.scene = Some(scene_of(items(value), warn)),
                _ => {}
            }
        }
        Ok(Self::Step { step: step.into(), frame_ns })
    }
}

/// In `{"x": 4, "state": "idle"}`, the state is only one field of the game's own line.
fn has_state_inside(object: &Group) -> bool {
    let has_only_our_keys = || object.children.iter().all(|(key, _)| KEYS.contains(&&*key.text()));
    field(object, "state").is_some_and(|state| {
        (matches!(state, Value::Group(_)) && !is_null(state)) || has_only_our_keys()
    })
}

/// `{"Hurt": {"hp": 2}}` is `Hurt(hp: 2)`, so that it can be found by its name.
fn as_variant(event: Value) -> Value {
    let Value::Group(Group { kind: GroupKind::Struct | GroupKind::Map, children, .. }) = &event
    else {
        return event;
    };
    let [(name, data)] = &children[..] else { return event };
    let (kind, children) = match data.clone() {
        Value::Group(Group { kind, variant: None, children }) => (kind, children),
        other => (GroupKind::List, vec![(Key::Index(0), other)]),
    };
    Value::Group(Group { kind, variant: Some(name.text().into_owned().into()), children })
}

fn header_of(object: &Group) -> Result<Header, String> {
    let mut header = Header::default();
    for (key, value) in &object.children {
        match (&*key.text(), value) {
            ("tickscope", _) if whole_number(value) != Some(VERSION) => {
                return Err(format!("the log has version {value}, and this Tickscope reads 1"));
            }
            ("name", Value::Text(name)) => header.name.clone_from(name),
            ("steps_per_second", _) => {
                let rate = value.number().map(f64::round).filter(|it| (1.0..=1e9).contains(it));
                let refusal = || format!("steps_per_second is {value}, not a number from 1 up");
                header.steps_per_second = rate.ok_or_else(refusal)? as u32;
            }
            _ => {}
        }
    }
    Ok(header)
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

pub fn field<'a>(object: &'a Group, name: &str) -> Option<&'a Value> {
    object.children.iter().find(|(key, _)| key.text() == name).map(|(_, value)| value)
}

/// Some languages write every number with a decimal point.
fn whole_number(value: &Value) -> Option<u64> {
    match *value {
        Value::Int(number) => number.try_into().ok(),
        Value::F64(number) => (number >= 0.0 && number.fract() == 0.0).then_some(number as u64),
        _ => None,
    }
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
