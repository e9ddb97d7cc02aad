//! Reads back what `reflected.rs` wrote, and copies it into a value of the world.

use std::{fmt, time::Duration};

use bevy_ecs::prelude::*;
use bevy_reflect::{
    NamedField, PartialReflect, Reflect, ReflectDeserialize, ReflectFromReflect, ReflectMut,
    ReflectRef, ReflectSerialize, TypeInfo, TypeRegistry, UnnamedField,
    array::DynamicArray,
    enums::{DynamicEnum, DynamicVariant, EnumInfo, VariantInfo},
    list::DynamicList,
    map::DynamicMap,
    set::DynamicSet,
    structs::DynamicStruct,
    tuple::DynamicTuple,
    tuple_struct::DynamicTupleStruct,
};
use bevy_time::Timer;
use serde::{
    Deserialize, Deserializer,
    de::{
        self, DeserializeSeed, EnumAccess, Error, IgnoredAny, MapAccess, SeqAccess, VariantAccess,
        Visitor,
    },
};

use crate::reflected::TimerState;

/// It has its real type, unless a part of it is [`Unreadable`].
pub type Loaded = Box<dyn PartialReflect>;
type Info = Option<&'static TypeInfo>;

/// Stands for a value that was captured only as text, such as an asset's handle.
#[derive(Clone, Reflect)]
#[reflect(opaque, Clone)]
struct Unreadable;

pub struct Reader<'a> {
    pub registry: &'a TypeRegistry,
    pub timestep: Duration,
    /// Finds the entity that has a key.
    pub entity_of: &'a dyn Fn(&str) -> Option<Entity>,
}

/// Reads one value of the type `info`.
#[derive(Clone, Copy)]
pub struct ValueSeed<'a> {
    pub reader: &'a Reader<'a>,
    pub info: Info,
}

impl<'de> DeserializeSeed<'de> for ValueSeed<'_> {
    type Value = Loaded;

    fn deserialize<D: Deserializer<'de>>(self, source: D) -> Result<Loaded, D::Error> {
        let Self { reader, info } = self;
        let Some(info) = info else { return unreadable(source) };
        let items = |infos: Vec<Info>| Items { reader, infos, is_repeated: false };
        let repeated = |info: Info| Items { reader, infos: vec![info], is_repeated: true };
        let value: Loaded = match info {
            _ if info.is::<Timer>() => {
                let timer = TimerState::deserialize(source)?.to_timer(reader.timestep);
                return Ok(Box::new(timer.map_err(Error::custom)?));
            }
            TypeInfo::Struct(it) if it.field_len() == 0 => {
                IgnoredAny::deserialize(source).map(|_| Box::new(DynamicStruct::default()))?
            }
            TypeInfo::Struct(it) => {
                let fields = Fields { reader, fields: it.iter().as_slice() };
                Box::new(source.deserialize_struct("", it.field_names(), fields)?)
            }
            TypeInfo::TupleStruct(it) if it.field_len() == 1 => {
                let only = Self { reader, info: infos_of(it.iter())[0] }.deserialize(source)?;
                Box::new(DynamicTupleStruct::from_iter([only]))
            }
            TypeInfo::TupleStruct(it) => Box::new(DynamicTupleStruct::from_iter(
                source.deserialize_seq(items(infos_of(it.iter())))?,
            )),
            TypeInfo::Tuple(it) => Box::new(DynamicTuple::from_iter(
                source.deserialize_seq(items(infos_of(it.iter())))?,
            )),
            TypeInfo::Array(it) => Box::new(DynamicArray::from_iter(
                source.deserialize_seq(items(vec![it.item_info(); it.capacity()]))?,
            )),
            TypeInfo::List(it) => {
                Box::new(DynamicList::from_iter(source.deserialize_seq(repeated(it.item_info()))?))
            }
            TypeInfo::Map(it) => {
                let entries = source
                    .deserialize_map(Entries { reader, infos: [it.key_info(), it.value_info()] })?;
                let Some(entries) = entries else { return Ok(Box::new(Unreadable)) };
                Box::new(DynamicMap::from_iter(entries))
            }
            TypeInfo::Set(it) => {
                let infos = [reader.registry.get_type_info(it.value_ty().id()), None];
                let entries = source.deserialize_map(Entries { reader, infos })?;
                let Some(entries) = entries else { return Ok(Box::new(Unreadable)) };
                Box::new(DynamicSet::from_iter(entries.into_iter().map(|(key, _)| key)))
            }
            TypeInfo::Enum(it) if it.type_path().starts_with("core::option::Option<") => {
                Box::new(source.deserialize_option(Variants { reader, info: it })?)
            }
            TypeInfo::Enum(it) => Box::new(source.deserialize_enum(
                "",
                it.variant_names(),
                Variants { reader, info: it },
            )?),
            TypeInfo::Opaque(_) => return reader.opaque(info, source),
        };
        let builder = reader.registry.get_type_data::<ReflectFromReflect>(info.type_id());
        Ok(builder
            .and_then(|it| it.from_reflect(&*value))
            .map_or(value, |it| it.into_partial_reflect()))
    }
}

impl Reader<'_> {
    fn opaque<'de, D: Deserializer<'de>>(
        &self,
        info: &TypeInfo,
        source: D,
    ) -> Result<Loaded, D::Error> {
        if info.is::<Entity>() {
            let key = String::deserialize(source)?;
            let entity = (self.entity_of)(&key);
            return Ok(Box::new(
                entity.ok_or_else(|| Error::custom(format!("{key} is no entity's key")))?,
            ));
        }
        if info.is::<Duration>() {
            return Ok(Box::new(
                Duration::try_from_secs_f64(f64::deserialize(source)?).map_err(Error::custom)?,
            ));
        }
        let was_serialized =
            self.registry.get_type_data::<ReflectSerialize>(info.type_id()).is_some();
        match self.registry.get_type_data::<ReflectDeserialize>(info.type_id()) {
            Some(reader) if was_serialized => {
                Ok(reader.deserialize(source)?.into_partial_reflect())
            }
            _ => unreadable(source),
        }
    }
}

fn unreadable<'de, D: Deserializer<'de>>(source: D) -> Result<Loaded, D::Error> {
    IgnoredAny::deserialize(source).map(|_| Box::new(Unreadable) as _)
}

fn infos_of<'a>(fields: impl Iterator<Item = &'a UnnamedField>) -> Vec<Info> {
    fields.map(UnnamedField::type_info).collect()
}

/// Whether it has its real type, and so can be added to a collection or an entity.
pub fn is_whole(value: &dyn PartialReflect) -> bool {
    !value.is_dynamic() && !value.represents::<Unreadable>()
}

struct Fields<'a> {
    reader: &'a Reader<'a>,
    fields: &'static [NamedField],
}

impl<'de> Visitor<'de> for Fields<'_> {
    type Value = DynamicStruct;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("named fields")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<DynamicStruct, A::Error> {
        let mut value = DynamicStruct::default();
        while let Some(Identifier(name)) = map.next_key()? {
            let field = self.fields.iter().find(|field| field.name() == name);
            let info = field
                .ok_or_else(|| Error::custom(format!("there is no field {name}")))?
                .type_info();
            value.insert_boxed(name, map.next_value_seed(ValueSeed { reader: self.reader, info })?);
        }
        Ok(value)
    }
}

/// The name of a field or a variant, which an edited value writes with no quotes.
struct Identifier(String);

impl<'de> Deserialize<'de> for Identifier {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        source.deserialize_identifier(Self(String::new()))
    }
}

impl Visitor<'_> for Identifier {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a name")
    }

    fn visit_str<E: de::Error>(self, name: &str) -> Result<Self, E> {
        Ok(Self(name.into()))
    }
}

struct Items<'a> {
    reader: &'a Reader<'a>,
    infos: Vec<Info>,
    is_repeated: bool,
}

impl<'de> Visitor<'de> for Items<'_> {
    type Value = Vec<Loaded>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_repeated {
            f.write_str("a list")
        } else {
            write!(f, "a list of {}", self.infos.len())
        }
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Vec<Loaded>, A::Error> {
        let mut items = Vec::new();
        while let Some(&info) = self.infos.get(if self.is_repeated { 0 } else { items.len() }) {
            match list.next_element_seed(ValueSeed { reader: self.reader, info })? {
                Some(item) => items.push(item),
                None if self.is_repeated => break,
                None => return Err(Error::invalid_length(items.len(), &self)),
            }
        }
        Ok(items)
    }
}

struct Entries<'a> {
    reader: &'a Reader<'a>,
    /// Of a key, and of a value.
    infos: [Info; 2],
}

impl<'de> Visitor<'de> for Entries<'_> {
    /// `None` if reflection cannot look the keys up.
    type Value = Option<Vec<(Loaded, Loaded)>>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let [key, value] = self.infos.map(|info| ValueSeed { reader: self.reader, info });
        let entries = std::iter::from_fn(|| map.next_entry_seed(key, value).transpose());
        let entries = entries.collect::<Result<Vec<_>, _>>()?;
        let is_usable = |key: &dyn PartialReflect| {
            is_whole(key)
                && key.reflect_hash().is_some()
                && key.reflect_partial_eq(key) == Some(true)
        };
        Ok(entries.iter().all(|(key, _)| is_usable(&**key)).then_some(entries))
    }
}

struct Variants<'a> {
    reader: &'a Reader<'a>,
    info: &'static EnumInfo,
}

impl<'de> Visitor<'de> for Variants<'_> {
    type Value = DynamicEnum;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "one of {}", self.info.variant_names().join(", "))
    }

    fn visit_none<E: de::Error>(self) -> Result<DynamicEnum, E> {
        Ok(DynamicEnum::new("None", DynamicVariant::Unit))
    }

    fn visit_some<D: Deserializer<'de>>(self, source: D) -> Result<DynamicEnum, D::Error> {
        let some = self.info.variant("Some").and_then(|it| it.as_tuple_variant().ok());
        let info = some.and_then(|some| some.field_at(0)?.type_info());
        let value = ValueSeed { reader: self.reader, info }.deserialize(source)?;
        Ok(DynamicEnum::new("Some", DynamicTuple::from_iter([value])))
    }

    fn visit_enum<A: EnumAccess<'de>>(self, access: A) -> Result<DynamicEnum, A::Error> {
        let ((Identifier(name), content), reader) = (access.variant()?, self.reader);
        let variant: DynamicVariant = match self.info.variant(&name) {
            None => return Err(Error::unknown_variant(&name, self.info.variant_names())),
            Some(VariantInfo::Unit(_)) => content.unit_variant().map(|()| DynamicVariant::Unit)?,
            Some(VariantInfo::Tuple(it)) => {
                let items = Items { reader, infos: infos_of(it.iter()), is_repeated: false };
                DynamicTuple::from_iter(content.tuple_variant(it.field_len(), items)?).into()
            }
            Some(VariantInfo::Struct(it)) => content
                .struct_variant(it.field_names(), Fields { reader, fields: it.iter().as_slice() })?
                .into(),
        };
        Ok(DynamicEnum::new(name, variant))
    }
}

/// Unlike `apply`, this shortens lists, and keeps what is unreadable or hidden from reflection.
pub fn copy_into(target: &mut dyn PartialReflect, value: &dyn PartialReflect) {
    fn copy(target: Option<&mut dyn PartialReflect>, value: Option<&dyn PartialReflect>) {
        target.zip(value).into_iter().for_each(|(target, value)| copy_into(target, value));
    }
    match (target.reflect_mut(), value.reflect_ref()) {
        (ReflectMut::Struct(to), ReflectRef::Struct(from)) => {
            for index in 0..from.field_len() {
                copy(from.name_at(index).and_then(|name| to.field_mut(name)), from.field_at(index));
            }
        }
        (ReflectMut::TupleStruct(to), ReflectRef::TupleStruct(from)) => {
            (0..from.field_len()).for_each(|index| copy(to.field_mut(index), from.field(index)));
        }
        (ReflectMut::Tuple(to), ReflectRef::Tuple(from)) => {
            (0..from.field_len()).for_each(|index| copy(to.field_mut(index), from.field(index)));
        }
        (ReflectMut::Array(to), ReflectRef::Array(from)) => {
            (0..from.len()).for_each(|index| copy(to.get_mut(index), from.get(index)));
        }
        (ReflectMut::List(to), ReflectRef::List(from)) => {
            (from.len()..to.len()).for_each(|_| drop(to.pop()));
            (0..to.len()).for_each(|index| copy(to.get_mut(index), from.get(index)));
            from.iter().skip(to.len()).map_while(whole_copy).for_each(|item| to.push(item));
        }
        (ReflectMut::Map(to), ReflectRef::Map(from)) => {
            to.retain(&mut |key, _| from.get(key).is_some());
            for (key, value) in from.iter() {
                if let Some(old) = to.get_mut(key) {
                    copy_into(old, value);
                } else if let Some((key, value)) = whole_copy(key).zip(whole_copy(value)) {
                    to.insert_boxed(key, value);
                }
            }
        }
        (ReflectMut::Enum(to), ReflectRef::Enum(from))
            if to.variant_name() == from.variant_name() =>
        {
            for (index, field) in from.iter_fields().enumerate() {
                let index = field.name().map_or(Some(index), |name| to.index_of(name));
                copy(index.and_then(|index| to.field_at_mut(index)), Some(field.value()));
            }
        }
        // It has the target's type, so this cannot fail.
        _ if is_whole(value) => _ = target.try_apply(value),
        _ => {}
    }
}

fn whole_copy(value: &dyn PartialReflect) -> Option<Loaded> {
    is_whole(value).then(|| value.to_dynamic().ok())?
}
