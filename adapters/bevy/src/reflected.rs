//! Reads any reflected value in the form that is easiest to search and plot.
//!
//! Bevy's own serializer fails on an opaque type without `Serialize`, and writes a `Vec3` without
//! the names `x`, `y` and `z`.

use std::time::{Duration, Instant};

use bevy_ecs::prelude::*;
use bevy_reflect::{
    PartialReflect, ReflectRef, ReflectSerialize, TypeInfo, TypeRegistry, enums::Enum,
};
use bevy_time::{Timer, TimerMode};
use serde_json::Value;
use tickscope::engine::Countdown;

use crate::{keys::Keys, node::Node};

pub struct Context<'a> {
    pub world: &'a World,
    pub registry: &'a TypeRegistry,
    pub keys: &'a Keys,
    pub step_length: Duration,
}

pub fn is_option(value: &dyn PartialReflect) -> bool {
    value.reflect_type_path().starts_with("core::option::Option<")
}

impl Context<'_> {
    pub fn node(&self, value: &dyn PartialReflect) -> Node {
        // Most values are these.
        if let Some(&number) = value.try_downcast_ref::<f32>() {
            return Node::F32(number);
        } else if let Some(timer) = value.try_downcast_ref::<Timer>() {
            return self.timer(timer);
        }
        let child = |value| self.node(value);
        match (value.reflect_ref(), value.get_represented_type_info()) {
            (ReflectRef::Struct(it), _) if it.field_len() == 0 => Node::Bool(true),
            (ReflectRef::Struct(it), Some(TypeInfo::Struct(info))) => {
                let fields = info.field_names().iter().enumerate();
                let fields = fields.filter_map(|(at, &name)| Some((name, child(it.field_at(at)?))));
                Node::Fields(fields.collect())
            }
            (ReflectRef::TupleStruct(it), _) if it.field_len() == 1 => {
                it.field(0).map_or(Node::Null, child)
            }
            (ReflectRef::TupleStruct(it), _) => Node::List(it.iter_fields().map(child).collect()),
            (ReflectRef::Tuple(it), _) => Node::List(it.iter_fields().map(child).collect()),
            (ReflectRef::List(it), _) => Node::List(it.iter().map(child).collect()),
            (ReflectRef::Array(it), _) => Node::List(it.iter().map(child).collect()),
            (ReflectRef::Map(it), _) => sorted(it.iter().map(|(key, it)| (child(key), child(it)))),
            (ReflectRef::Set(it), _) => sorted(it.iter().map(|it| (child(it), Node::Bool(true)))),
            (ReflectRef::Enum(it), _) if is_option(value) => {
                it.field_at(0).map_or(Node::Null, child)
            }
            // An asset's id depends on the order in which loads ended.
            _ if value.reflect_type_path().starts_with("bevy_asset::") => opaque(value),
            (ReflectRef::Enum(it), Some(TypeInfo::Enum(info))) => self.variant(it, info),
            _ => self.leaf(value),
        }
    }

    /// A struct is named by its type, as an enum is by its variant.
    pub fn event(&self, message: &dyn PartialReflect) -> Node {
        let fields = match message.reflect_ref() {
            ReflectRef::Struct(it) if it.field_len() == 0 => Node::List(Vec::new()),
            ReflectRef::Struct(_) => self.node(message),
            ReflectRef::TupleStruct(it) => {
                Node::List(it.iter_fields().map(|it| self.node(it)).collect())
            }
            _ => return self.node(message),
        };
        let info = message.get_represented_type_info();
        Node::Variant(info.map_or("", |it| it.type_path_table().short_path()), fields.into())
    }

    fn variant(&self, value: &dyn Enum, info: &bevy_reflect::enums::EnumInfo) -> Node {
        let Some(info) = info.variant(value.variant_name()) else {
            return Node::Text(value.variant_name().into());
        };
        let fields = value.iter_fields().map(|field| self.node(field.value()));
        let fields = match info.as_struct_variant() {
            Ok(info) => Node::Fields(info.field_names().iter().copied().zip(fields).collect()),
            Err(_) => Node::List(fields.collect()),
        };
        Node::Variant(info.name(), fields.into())
    }

    fn timer(&self, timer: &Timer) -> Node {
        let steps = |time: Duration| {
            time.as_nanos().div_ceil(self.step_length.as_nanos()).try_into().unwrap_or(u32::MAX)
        };
        let left = steps(timer.duration().saturating_sub(timer.elapsed()));
        Node::Fields(vec![
            ("steps", Node::Timer(Countdown { length: steps(timer.duration()), left })),
            ("elapsed", Node::F64(timer.elapsed_secs_f64())),
            ("duration", Node::F64(timer.duration().as_secs_f64())),
            ("is_paused", Node::Bool(timer.is_paused())),
            ("is_repeating", Node::Bool(timer.mode() == TimerMode::Repeating)),
            ("just_finished", Node::Bool(timer.just_finished())),
        ])
    }

    fn leaf(&self, value: &dyn PartialReflect) -> Node {
        macro_rules! try_as {
            ($($kind:ty),+ => $node:expr) => {
                $(if let Some(&it) = value.try_downcast_ref::<$kind>() { return $node(it); })+
            };
        }
        try_as!(bool => Node::Bool);
        try_as!(u32, i32, usize, u8, u16, u64, i8, i16, i64, isize => |it| Node::Int(it as i128));
        try_as!(f64 => Node::F64);
        try_as!(Duration => |it: Duration| Node::F64(it.as_secs_f64()));
        try_as!(Entity => |it| self.entity(it));
        try_as!(Instant => |_| opaque(value));
        let serialized = value.try_as_reflect().and_then(|value| {
            let writer =
                self.registry.get_type_data::<ReflectSerialize>(value.as_any().type_id())?;
            serde_json::to_value(&*writer.get_serializable(value)).ok()
        });
        serialized.map_or_else(|| Node::Text(format!("{value:?}")), from_json)
    }

    fn entity(&self, entity: Entity) -> Node {
        let name = || self.world.get::<Name>(entity).map(Name::as_str);
        match self.keys.get(entity).or_else(name) {
            Some(key) => Node::Text(key.into()),
            None if self.world.get_entity(entity).is_ok() => Node::Opaque("Entity".into()),
            None => Node::Opaque("despawned".into()),
        }
    }
}

fn opaque(value: &dyn PartialReflect) -> Node {
    Node::Opaque(value.reflect_short_type_path().into())
}

/// A hash map's own order differs from process to process.
fn sorted(entries: impl Iterator<Item = (Node, Node)>) -> Node {
    let mut entries = Vec::from_iter(entries.map(|(key, value)| (key.text(), value)));
    entries.sort_by_cached_key(|(key, it)| (key.parse::<i128>().ok(), key.clone(), it.to_string()));
    // Keys that cannot be read have the same text.
    let mut first = 0;
    for index in 1..entries.len() {
        match entries[index].0 == entries[first].0 {
            true => entries[index].0 += &format!(" {}", index - first + 1),
            false => first = index,
        }
    }
    Node::Map(entries)
}

fn from_json(value: Value) -> Node {
    match value {
        Value::Null => Node::Null,
        Value::Bool(it) => Node::Bool(it),
        Value::Number(it) => {
            it.as_i128().map(Node::Int).or(it.as_f64().map(Node::F64)).unwrap_or(Node::Null)
        }
        Value::String(it) => Node::Text(it),
        Value::Array(items) => Node::List(items.into_iter().map(from_json).collect()),
        Value::Object(all) => {
            sorted(all.into_iter().map(|(key, it)| (Node::Text(key), from_json(it))))
        }
    }
}
