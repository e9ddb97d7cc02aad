//! Serializes any reflected value in the form that is easiest to read and plot.
//!
//! Bevy's own serializer fails on an opaque type without `Serialize`, which would end the capture.
//! It also writes a `Vec3` without the names `x`, `y` and `z`.

use std::time::{Duration, TryFromFloatSecsError};

use bevy_ecs::prelude::*;
use bevy_reflect::{
    PartialReflect, ReflectRef, ReflectSerialize, TypeInfo, TypeRegistry,
    enums::{Enum, VariantInfo},
    structs::GetField,
};
use bevy_time::{Timer, TimerMode};
use serde::{
    Deserialize, Serialize, Serializer,
    ser::{SerializeStruct, SerializeStructVariant, SerializeTupleVariant},
};
use tickscope::engine::Countdown;

use crate::state::entity_key;

pub struct Context<'a> {
    pub world: &'a World,
    pub registry: &'a TypeRegistry,
    pub timestep: Duration,
}

impl<'a> Context<'a> {
    pub fn reflected(&'a self, value: &'a dyn PartialReflect) -> Reflected<'a> {
        Reflected { value, context: self }
    }
}

/// A `Timer` as it is captured.
#[derive(Serialize, Deserialize)]
pub struct TimerState {
    /// A `Countdown` in a state gets a lane.
    steps: Countdown,
    elapsed: f64,
    duration: f64,
    is_paused: bool,
    is_repeating: bool,
    just_finished: bool,
}

impl TimerState {
    fn of(timer: &Timer, timestep: Duration) -> Self {
        let steps = |time: Duration| {
            time.as_nanos().div_ceil(timestep.as_nanos()).try_into().unwrap_or(u32::MAX)
        };
        let left = timer.duration().saturating_sub(timer.elapsed());
        Self {
            steps: Countdown { length: steps(timer.duration()), left: steps(left) },
            elapsed: timer.elapsed_secs_f64(),
            duration: timer.duration().as_secs_f64(),
            is_paused: timer.is_paused(),
            is_repeating: timer.mode() == TimerMode::Repeating,
            just_finished: timer.just_finished(),
        }
    }

    /// If an edit has made `steps` and `elapsed` disagree, `steps` wins.
    pub fn to_timer(&self, timestep: Duration) -> Result<Timer, TryFromFloatSecsError> {
        let mode = if self.is_repeating { TimerMode::Repeating } else { TimerMode::Once };
        let mut timer = Timer::new(Duration::try_from_secs_f64(self.duration)?, mode);
        timer.set_elapsed(Duration::try_from_secs_f64(self.elapsed)?);
        if Self::of(&timer, timestep).steps.left != self.steps.left {
            timer.set_elapsed(
                timer.duration().saturating_sub(timestep.saturating_mul(self.steps.left)),
            );
        }
        if self.is_paused {
            timer.pause();
        }
        // These two have no setters.
        let is_finished =
            self.just_finished || (!self.is_repeating && timer.elapsed() >= timer.duration());
        timer.get_field_mut("finished").into_iter().for_each(|it| *it = is_finished);
        let times = timer.get_field_mut("times_finished_this_tick");
        times.into_iter().for_each(|it| *it = u32::from(self.just_finished));
        Ok(timer)
    }
}

#[derive(Clone, Copy)]
pub struct Reflected<'a> {
    value: &'a dyn PartialReflect,
    context: &'a Context<'a>,
}

impl Serialize for Reflected<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { value, context } = *self;
        let child = |value| context.reflected(value);
        if let Some(timer) = value.try_downcast_ref::<Timer>() {
            return TimerState::of(timer, context.timestep).serialize(serializer);
        }
        match (value.reflect_ref(), value.get_represented_type_info()) {
            (ReflectRef::Struct(fields), _) if fields.field_len() == 0 => {
                serializer.serialize_unit()
            }
            (ReflectRef::Struct(fields), Some(TypeInfo::Struct(info))) => {
                let mut out = serializer.serialize_struct("Reflected", fields.field_len())?;
                for &name in info.field_names() {
                    out.serialize_field(name, &fields.field(name).map(child))?;
                }
                out.end()
            }
            (ReflectRef::TupleStruct(fields), _) if fields.field_len() == 1 => {
                fields.field(0).map(child).serialize(serializer)
            }
            (ReflectRef::TupleStruct(it), _) => serializer.collect_seq(it.iter_fields().map(child)),
            (ReflectRef::Tuple(it), _) => serializer.collect_seq(it.iter_fields().map(child)),
            (ReflectRef::List(it), _) => serializer.collect_seq(it.iter().map(child)),
            (ReflectRef::Array(it), _) => serializer.collect_seq(it.iter().map(child)),
            (ReflectRef::Map(it), _) => {
                serializer.collect_map(it.iter().map(|(key, value)| (child(key), child(value))))
            }
            // The capture sorts a map, so the set's own order does not matter.
            (ReflectRef::Set(it), _) => {
                serializer.collect_map(it.iter().map(|it| (child(it), true)))
            }
            (ReflectRef::Enum(it), Some(TypeInfo::Enum(info))) => {
                if info.type_path().starts_with("core::option::Option<") {
                    return it.field_at(0).map(child).serialize(serializer);
                }
                match info.variant(it.variant_name()) {
                    Some(variant) => self.variant(it, variant, serializer),
                    None => serializer.serialize_str(it.variant_name()),
                }
            }
            _ => self.opaque(serializer),
        }
    }
}

impl Reflected<'_> {
    fn variant<S: Serializer>(
        &self,
        value: &dyn Enum,
        info: &VariantInfo,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        let names = info.as_struct_variant().map_or(&[][..], |info| info.field_names());
        let fields = value.iter_fields().map(|field| field.value()).collect();
        Variant { name: info.name(), names, fields, context: self.context }.serialize(serializer)
    }

    fn opaque<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { value, context } = *self;
        // Most leaves are these, and this saves looking them up.
        if let Some(&number) = value.try_downcast_ref::<f32>() {
            return serializer.serialize_f32(number);
        }
        if let Some(&entity) = value.try_downcast_ref::<Entity>() {
            return serializer.serialize_str(&entity_key(context.world, entity));
        }
        if let Some(duration) = value.try_downcast_ref::<Duration>() {
            return serializer.serialize_f64(duration.as_secs_f64());
        }
        let serializable = value.try_as_reflect().and_then(|value| {
            let id = value.as_any().type_id();
            Some(context.registry.get_type_data::<ReflectSerialize>(id)?.get_serializable(value))
        });
        match serializable {
            Some(value) => value.serialize(serializer),
            None => serializer.collect_str(&format_args!("{value:?}")),
        }
    }
}

/// Fields under a name, such as `Hit(damage: 3)`.
struct Variant<'a> {
    name: &'static str,
    /// Empty if the fields have no names.
    names: &'a [&'static str],
    fields: Vec<&'a dyn PartialReflect>,
    context: &'a Context<'a>,
}

impl Serialize for Variant<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = self.fields.iter().map(|&field| self.context.reflected(field));
        if self.fields.is_empty() {
            serializer.serialize_unit_variant("", 0, self.name)
        } else if self.names.is_empty() {
            let mut out = serializer.serialize_tuple_variant("", 0, self.name, fields.len())?;
            fields.try_for_each(|field| out.serialize_field(&field))?;
            out.end()
        } else {
            let mut out = serializer.serialize_struct_variant("", 0, self.name, fields.len())?;
            self.names
                .iter()
                .zip(fields)
                .try_for_each(|(name, it)| out.serialize_field(name, &it))?;
            out.end()
        }
    }
}

/// A message as an event. A struct is named by its type, as an enum is by its variant.
pub struct NamedMessage<'a>(pub Reflected<'a>);

impl Serialize for NamedMessage<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Reflected { value, context } = self.0;
        let (info, names, fields) = match (value.reflect_ref(), value.get_represented_type_info()) {
            (ReflectRef::Struct(it), Some(info @ TypeInfo::Struct(fields))) => {
                let names = fields.field_names();
                (info, names, names.iter().filter_map(|name| it.field(name)).collect())
            }
            (ReflectRef::TupleStruct(it), Some(info)) => {
                (info, &[][..], it.iter_fields().collect())
            }
            _ => return self.0.serialize(serializer),
        };
        let name = info.type_path_table().short_path();
        Variant { name, names, fields, context }.serialize(serializer)
    }
}
