//! One object of a log, and what its keys say that it is.

use tickscope_format::tree::{Group, GroupKind, Key, Value};

use super::json::{JsonError, NULL, Parser, object};

/// The keys that have a meaning beside `state`.
pub const OWN_KEYS: [&str; 9] =
    ["state", "step", "input", "predicted", "events", "log", "timers", "frame_ms", "scene"];
/// The keys that may number a line, the likeliest first.
pub const NUMBER_KEYS: [&str; 3] = ["step", "tick", "frame"];
const LEVEL_KEYS: [&str; 6] = ["level", "lvl", "severity", "levelname", "log.level", "@level"];
const MESSAGE_KEYS: [&str; 5] = ["msg", "message", "@message", "event", "fields"];

pub struct Record {
    /// Its line, row or item, counted from 1.
    pub place: u64,
    /// The whole line as it was written, if there is one.
    pub text: String,
    /// How many bytes of other text come before the object.
    pub prefix_bytes: usize,
    pub object: Group,
}

impl Record {
    /// A value that is no object becomes the field `value`.
    pub fn of(place: u64, value: Value) -> Self {
        let object = match value {
            Value::Group(object) if object.kind == GroupKind::Struct => object,
            other => object(vec![(Key::Field("value".into()), other)]),
        };
        Self { place, text: String::new(), prefix_bytes: 0, object }
    }

    /// `text` is a whole line. The parser says whether it has dropped a key.
    pub fn parse(place: u64, text: &str) -> Result<(Self, Parser<'_>), JsonError> {
        Self::parse_over(object(Vec::new()), place, text)
    }

    /// The same, in the memory of an earlier record's object.
    pub fn parse_over(old: Group, place: u64, text: &str) -> Result<(Self, Parser<'_>), JsonError> {
        let prefix_bytes = prefix_bytes(text);
        let mut parser = Parser::new(&text[prefix_bytes..]);
        let object = parser.only_object_over(old)?;
        Ok((Self { place, text: text.into(), prefix_bytes, object }, parser))
    }

    #[inline(always)]
    pub fn get(&self, name: &str) -> Option<&Value> {
        field(&self.object, name)
    }

    pub fn list(&self, name: &str) -> Option<&Value> {
        self.get(name).filter(|it| matches!(it, Value::Group(Group { kind: GroupKind::List, .. })))
    }

    /// The value under a key of this name, in any case.
    pub fn number_field(&self, name: &str) -> Option<&Value> {
        let is_it = |key| name_of(key).is_some_and(|own| own.eq_ignore_ascii_case(name));
        let found = self.object.children.iter().rfind(|(key, _)| is_it(key));
        found.map(|(_, value)| value).filter(|value| **value != NULL)
    }

    pub fn number(&self, name: &str) -> Option<u64> {
        whole_number(self.number_field(name)?)
    }

    /// In `{"x": 4, "state": "idle"}`, the state is only one field of the game's own line.
    pub fn has_state_inside(&self) -> bool {
        self.get("state").is_some_and(|state| {
            matches!(state, Value::Group(Group { kind: GroupKind::Struct, .. }))
                || self.object.children.iter().all(|(key, _)| OWN_KEYS.contains(&&*key.text()))
        })
    }

    /// Whether it has a level such as `"info"` and a message, as a logging library writes them.
    pub fn is_from_logger(&self) -> bool {
        let names = || self.object.children.iter().filter_map(|(key, _)| name_of(key));
        names().any(|name| LEVEL_KEYS.contains(&name))
            && names().any(|name| MESSAGE_KEYS.contains(&name))
    }

    pub fn into_text(self) -> String {
        if self.text.is_empty() { Value::Group(self.object).to_string() } else { self.text }
    }
}

/// A logger may put its time before the object, and a message may lack its line break.
#[inline(always)]
pub fn prefix_bytes(line: &str) -> usize {
    if line.starts_with('{') { 0 } else { line.find("{\"").unwrap_or(0) }
}

/// Inlined, it compares with a constant name in an instruction or two.
#[inline(always)]
pub fn field<'a>(object: &'a Group, name: &str) -> Option<&'a Value> {
    object.children.iter().find_map(|(key, value)| (name_of(key)? == name).then_some(value))
}

/// The items of a list have none.
#[inline(always)]
fn name_of(key: &Key) -> Option<&str> {
    match key {
        Key::Field(name) => Some(name),
        Key::Entry(name) => Some(name),
        Key::Index(_) => None,
    }
}

/// How many values are among `children` and inside them.
pub fn fields_in(children: &[(Key, Value)]) -> usize {
    children.iter().map(|(_, child)| 1 + fields_in(child.children())).sum()
}

/// It may be written as text, or with a decimal point.
#[inline]
pub fn whole_number(value: &Value) -> Option<u64> {
    match *value.as_number()? {
        Value::Int(number) => number.try_into().ok(),
        Value::F64(number) => ((0.0..u64::MAX as f64).contains(&number) && number.fract() == 0.0)
            .then_some(number as u64),
        _ => None,
    }
}
