//! Reads and sets one value by its path in the state.

use std::{any::TypeId, time::Duration};

use bevy_ecs::prelude::*;
use bevy_reflect::{
    PartialReflect, ReflectMut, ReflectRef,
    enums::{DynamicEnum, DynamicVariant, VariantInfo},
};
use bevy_time::Timer;
use serde_json::Value;

use super::game::Game;
use crate::{
    node::Node,
    reflected::{Context, is_option},
    state::Kept,
};

const NO_SUCH_VALUE: &str = "the state has no such value";

/// Where a value of the state is.
pub struct Place {
    entity: Entity,
    kept: Kept,
    /// The path inside that component or resource.
    rest: Vec<Value>,
}

impl Place {
    pub fn of(game: &Game, path: &[Value]) -> Option<Self> {
        let (world, reader) = (game.app.world(), &game.reader);
        let ((entity, kept), rest) = match path {
            [root, name, rest @ ..] if root == "resources" => {
                (reader.resources(world).into_iter().find(|it| name == it.1.name)?, rest)
            }
            [root, key, name, rest @ ..] if root == "entities" => {
                let (entity, _) = reader.keys.iter().find(|(_, it)| text_of(key) == *it)?;
                ((entity, *reader.types_of(world, entity).iter().find(|it| name == it.name)?), rest)
            }
            _ => return None,
        };
        Some(Self { entity, kept, rest: rest.into() })
    }

    pub fn read(&self, context: &Context) -> Option<Node> {
        let holder = context.world.get_entity(self.entity).ok();
        holder.filter(|it| it.contains_type_id(self.kept.type_id))?;
        self.rest.iter().try_fold(self.kept.read(context, self.entity), child)
    }
}

fn text_of(key: &Value) -> String {
    key.as_str().map_or_else(|| key.to_string(), String::from)
}

fn child(node: Node, key: &Value) -> Option<Node> {
    match node {
        Node::List(items) => items.into_iter().nth(key.as_u64()? as usize),
        Node::Fields(all) => all.into_iter().find(|(name, _)| key == name).map(|(_, it)| it),
        Node::Map(all) => all.into_iter().find(|(name, _)| text_of(key) == *name).map(|(_, it)| it),
        Node::Variant(name, inside) => (key == name).then_some(*inside),
        _ => None,
    }
}

/// An answer with no key leaves it to the whole state.
pub fn get(game: &Game, path: &str) -> String {
    let path: Vec<Value> = serde_json::from_str(path).unwrap_or_default();
    let found = Place::of(game, &path).and_then(|place| {
        game.reader.with_context(game.app.world(), game.step_length(), |it| place.read(it))
    });
    found.filter(Node::is_plain).map_or("{}".into(), |value| format!(r#"{{"value":{value}}}"#))
}

pub fn set(game: &mut Game, request: &str) -> Result<(), String> {
    let (path, value): (Vec<Value>, Value) =
        serde_json::from_str(request).map_err(|error| error.to_string())?;
    let Place { entity, kept, rest } = Place::of(game, &path).ok_or(NO_SUCH_VALUE)?;
    set_in(game, entity, kept.type_id, &rest, &value)
}

pub fn set_in(
    game: &mut Game,
    entity: Entity,
    type_id: TypeId,
    path: &[Value],
    new: &Value,
) -> Result<(), String> {
    let (world, step_length) = (game.app.world(), game.step_length());
    let old = world.get_reflect(entity, type_id).map_err(|_| "its type does not derive Reflect")?;
    let route = game.reader.with_context(world, step_length, |context| {
        route_to(context, old.as_partial_reflect(), path).ok_or(NO_SUCH_VALUE)
    })?;
    let whole = game.app.world_mut().get_reflect_mut(entity, type_id);
    let mut whole = whole.map_err(|_| "its type is immutable")?;
    let target = route.iter().try_fold(whole.as_partial_reflect_mut(), follow);
    let target = target.ok_or(NO_SUCH_VALUE)?;
    match target.try_downcast_mut::<Timer>() {
        Some(timer) if path.last().is_some_and(|it| it == "steps") => {
            let steps = new.as_u64().and_then(|it| it.try_into().ok());
            let left = step_length.saturating_mul(steps.ok_or("expected a number of steps")?);
            // This clears `finished`.
            timer.reset();
            timer.set_duration(timer.duration().max(left));
            timer.set_elapsed(timer.duration() - left);
            Ok(())
        }
        Some(_) => Err("of a timer, only `steps` can be set".into()),
        None => assign(target, new),
    }
}

/// One move from a value to a part of it.
enum Move {
    Index(usize),
    Entry(Box<dyn PartialReflect>),
}

/// The state leaves out newtypes and `Some`, and has the keys of a map as text.
fn route_to(context: &Context, value: &dyn PartialReflect, path: &[Value]) -> Option<Vec<Move>> {
    let at = |index: usize| Move::Index(index);
    let index = || Some(path.first()?.as_u64()? as usize);
    let (step, part, used) = match value.reflect_ref() {
        _ if value.represents::<Timer>() => return (path.len() == 1).then(Vec::new),
        ReflectRef::TupleStruct(it) if it.field_len() == 1 => (at(0), it.field(0)?, 0),
        _ if path.is_empty() => return Some(Vec::new()),
        ReflectRef::Enum(it) if is_option(value) => (at(0), it.field_at(0)?, 0),
        ReflectRef::Enum(it) if path[0] == it.variant_name() => {
            let key = path.get(1)?;
            let index =
                key.as_u64().map(|it| it as usize).or_else(|| it.index_of(key.as_str()?))?;
            (at(index), it.field_at(index)?, 2)
        }
        ReflectRef::Struct(it) => {
            let index = (0..it.field_len()).find(|&index| it.name_at(index) == path[0].as_str())?;
            (at(index), it.field_at(index)?, 1)
        }
        ReflectRef::TupleStruct(it) => (at(index()?), it.field(index()?)?, 1),
        ReflectRef::Tuple(it) => (at(index()?), it.field(index()?)?, 1),
        ReflectRef::List(it) => (at(index()?), it.get(index()?)?, 1),
        ReflectRef::Array(it) => (at(index()?), it.get(index()?)?, 1),
        ReflectRef::Map(it) => {
            let (key, part) =
                it.iter().find(|(key, _)| context.node(*key).text() == text_of(&path[0]))?;
            (Move::Entry(key.reflect_clone().ok()?.into_partial_reflect()), part, 1)
        }
        _ => return None,
    };
    Some([step].into_iter().chain(route_to(context, part, &path[used..])?).collect())
}

fn follow<'a>(
    value: &'a mut dyn PartialReflect,
    step: &Move,
) -> Option<&'a mut dyn PartialReflect> {
    match (value.reflect_mut(), step) {
        (ReflectMut::Struct(it), &Move::Index(index)) => it.field_at_mut(index),
        (ReflectMut::TupleStruct(it), &Move::Index(index)) => it.field_mut(index),
        (ReflectMut::Tuple(it), &Move::Index(index)) => it.field_mut(index),
        (ReflectMut::List(it), &Move::Index(index)) => it.get_mut(index),
        (ReflectMut::Array(it), &Move::Index(index)) => it.get_mut(index),
        (ReflectMut::Enum(it), &Move::Index(index)) => it.field_at_mut(index),
        (ReflectMut::Map(it), Move::Entry(key)) => it.get_mut(&**key),
        _ => None,
    }
}

fn assign(target: &mut dyn PartialReflect, new: &Value) -> Result<(), String> {
    let wrong = format!("{new} does not fit a {}", target.reflect_short_type_path());
    // A whole number may come as `3.0`.
    let whole = new.as_f64().filter(|it| new.is_f64() && it.fract() == 0.0);
    let number = whole.map_or_else(|| new.clone(), |it| Value::from(it as i64));
    macro_rules! try_as {
        ($value:expr => $($kind:ty),+) => {
            $(if let Some(target) = target.try_downcast_mut::<$kind>() {
                return serde_json::from_value($value.clone()).map(|it| *target = it).map_err(|_| wrong);
            })+
        };
    }
    try_as!(new => f32, f64, bool, String);
    try_as!(number => u8, u16, u32, u64, usize, i8, i16, i32, i64, isize);
    if let Some(target) = target.try_downcast_mut::<Duration>() {
        let time = new.as_f64().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        return time.map(|it| *target = it).ok_or(wrong);
    }
    let name = match (is_option(target), new) {
        (true, Value::Null) => "None",
        (true, _) => return assign(follow(target, &Move::Index(0)).ok_or("it is None")?, new),
        (false, _) => new.as_str().unwrap_or_default(),
    };
    let variant =
        target.get_represented_type_info().and_then(|it| it.as_enum().ok()?.variant(name));
    match variant {
        Some(VariantInfo::Unit(_)) => {
            target.try_apply(&DynamicEnum::new(name, DynamicVariant::Unit)).map_err(|_| wrong)
        }
        _ => Err(wrong),
    }
}
