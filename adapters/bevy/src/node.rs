//! A part of the state, and its two forms: serde for a capture, and the protocol's JSON.

use std::fmt::{self, Display, Formatter};

use serde::{
    Serialize, Serializer,
    ser::{SerializeStruct, SerializeStructVariant, SerializeTupleVariant},
};
use tickscope::engine::Countdown;

pub enum Node {
    Null,
    Bool(bool),
    Int(i128),
    F32(f32),
    F64(f64),
    Text(String),
    /// What cannot be read, by the name of its type.
    Opaque(String),
    Timer(Countdown),
    List(Vec<Node>),
    Fields(Vec<(&'static str, Node)>),
    Map(Vec<(String, Node)>),
    /// It holds a `List` or `Fields`.
    Variant(&'static str, Box<Node>),
}

impl Node {
    /// As a person would write it: a map's key, or an event such as `Hit(damage: 3)`.
    pub fn text(&self) -> String {
        let joined = |parts: Vec<String>| format!("({})", parts.join(", "));
        let named = |name: &str, it: &Self| format!("{name}: {}", it.text());
        match self {
            Self::Text(text) | Self::Opaque(text) => text.clone(),
            Self::List(items) => joined(items.iter().map(Self::text).collect()),
            Self::Fields(all) => joined(all.iter().map(|(name, it)| named(name, it)).collect()),
            Self::Map(all) => joined(all.iter().map(|(key, it)| named(key, it)).collect()),
            Self::Variant(name, inside) if inside.is_empty() => (*name).into(),
            Self::Variant(name, inside) => format!("{name}{}", inside.text()),
            number => number.to_string(),
        }
    }

    /// Whether the protocol can give it alone, outside a state.
    pub fn is_plain(&self) -> bool {
        match self {
            Self::List(_) | Self::Fields(_) | Self::Map(_) | Self::Opaque(_) | Self::Timer(_) => {
                false
            }
            Self::Variant(_, inside) => inside.is_empty(),
            _ => true,
        }
    }

    fn is_empty(&self) -> bool {
        matches!(self, Self::List(items) if items.is_empty())
    }
}

impl Serialize for Node {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => serializer.serialize_none(),
            Self::Bool(it) => it.serialize(serializer),
            Self::Int(it) => match i64::try_from(*it) {
                Ok(small) => small.serialize(serializer),
                Err(_) => it.serialize(serializer),
            },
            Self::F32(it) => it.serialize(serializer),
            Self::F64(it) => it.serialize(serializer),
            Self::Text(it) | Self::Opaque(it) => it.serialize(serializer),
            Self::Timer(it) => it.serialize(serializer),
            Self::List(items) => items.serialize(serializer),
            Self::Map(entries) => serializer.collect_map(entries.iter().map(|(key, it)| (key, it))),
            Self::Fields(fields) => {
                let mut out = serializer.serialize_struct("Reflected", fields.len())?;
                fields.iter().try_for_each(|(name, it)| out.serialize_field(name, it))?;
                out.end()
            }
            Self::Variant(name, inside) => match &**inside {
                Self::List(items) if !items.is_empty() => {
                    let mut out = serializer.serialize_tuple_variant("", 0, name, items.len())?;
                    items.iter().try_for_each(|it| out.serialize_field(it))?;
                    out.end()
                }
                Self::Fields(fields) => {
                    let mut out = serializer.serialize_struct_variant("", 0, name, fields.len())?;
                    fields.iter().try_for_each(|(name, it)| out.serialize_field(name, it))?;
                    out.end()
                }
                _ => serializer.serialize_unit_variant("", 0, name),
            },
        }
    }
}

/// The protocol's JSON, which unlike `serde_json`'s has `NaN` and `Infinity`.
impl Display for Node {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let quoted = |text: &str| serde_json::Value::from(text);
        match self {
            Self::Null => f.write_str("null"),
            Self::Bool(it) => it.fmt(f),
            Self::Int(it) => it.fmt(f),
            Self::F32(it) if it.is_infinite() => Self::F64((*it).into()).fmt(f),
            Self::F64(it) if it.is_infinite() => {
                f.write_str(if *it > 0.0 { "Infinity" } else { "-Infinity" })
            }
            Self::F32(it) => fmt::Debug::fmt(it, f),
            Self::F64(it) => fmt::Debug::fmt(it, f),
            Self::Text(text) => quoted(text).fmt(f),
            Self::Opaque(name) => write!(f, r#"{{"@opaque":{}}}"#, quoted(name)),
            Self::Timer(it) => write!(f, r#"{{"@timer":[{},{}]}}"#, it.left, it.length),
            Self::List(items) => listed(f, ["[", "]"], items, Self::fmt),
            // The name of a field or a type needs no escapes.
            Self::Fields(fields) => {
                listed(f, ["{", "}"], fields, |(name, it), f| write!(f, r#""{name}":{it}"#))
            }
            Self::Map(entries) => listed(f, [r#"{"@map":{"#, "}}"], entries, |(key, it), f| {
                write!(f, "{}:{it}", quoted(key))
            }),
            Self::Variant(name, inside) if inside.is_empty() => write!(f, r#""{name}""#),
            Self::Variant(name, inside) => write!(f, r#"{{"{name}":{inside}}}"#),
        }
    }
}

fn listed<T>(
    f: &mut Formatter<'_>,
    [open, close]: [&str; 2],
    items: &[T],
    write: impl Fn(&T, &mut Formatter<'_>) -> fmt::Result,
) -> fmt::Result {
    f.write_str(open)?;
    for (index, item) in items.iter().enumerate() {
        f.write_str(if index == 0 { "" } else { "," })?;
        write(item, f)?;
    }
    f.write_str(close)
}
