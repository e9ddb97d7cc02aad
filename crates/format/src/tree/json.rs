//! Serializes a tree in the shape that serde_json gives the state it was made from.

use serde::{Serialize, Serializer};

use super::{Group, GroupKind, Value};

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Unit => out.serialize_unit(),
            Self::Bool(value) => out.serialize_bool(*value),
            Self::Int(value) => match (i64::try_from(*value), u64::try_from(*value)) {
                (Ok(signed), _) => out.serialize_i64(signed),
                (_, Ok(unsigned)) => out.serialize_u64(unsigned),
                _ => out.serialize_i128(*value),
            },
            Self::BigInt(value) => out.serialize_u128(*value),
            Self::F32(value) if value.is_finite() => out.serialize_f32(*value),
            Self::F64(value) if value.is_finite() => out.serialize_f64(*value),
            // JSON has no such numbers, and `null` would hide which one it was.
            Self::F32(_) | Self::F64(_) => out.collect_str(self),
            Self::Text(text) => out.serialize_str(text),
            Self::Timer(timer) => out.collect_map(timer.fields()),
            Self::Group(group) if *group == Group::NONE => out.serialize_none(),
            Self::Group(group) => match (&group.variant, group.kind, group.children.as_slice()) {
                (None, ..) => Children(group).serialize(out),
                // This includes `Some(None)`, which `null` would hide.
                (Some(name), GroupKind::List | GroupKind::Map, []) => out.serialize_str(name),
                (Some(name), GroupKind::List, [(_, only)]) => out.collect_map([(name, only)]),
                (Some(name), ..) => out.collect_map([(name, Children(group))]),
            },
        }
    }
}

struct Children<'a>(&'a Group);

impl Serialize for Children<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let children = self.0.children.iter();
        match self.0.kind {
            GroupKind::List => out.collect_seq(children.map(|(_, value)| value)),
            GroupKind::Struct | GroupKind::Map => {
                out.collect_map(children.map(|(key, value)| (key.text(), value)))
            }
        }
    }
}
