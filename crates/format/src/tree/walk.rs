//! Turns serde's calls into a stream of leaves and groups for a [`Sink`].

use std::fmt::{Display, Write};

use serde::{Serialize, ser};

use super::{
    Group, GroupKind, MAX_DEPTH, Timer, Value,
    sink::{SerdeKey, Sink, TreeBuilder, WalkPosition},
};

/// Part of a state could not be serialized, or is nested too deeply. The message names its path.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cannot serialize {}: {}", .0.path.as_deref().unwrap_or("the state"), .0.cause)]
pub struct TreeError(Box<ErrorDetails>);

/// Boxed, so that the `Result` of each field stays small.
#[derive(Clone, Debug, PartialEq, Eq)]
struct ErrorDetails {
    path: Option<String>,
    cause: String,
}

impl TreeError {
    #[cold]
    pub(super) fn too_deep() -> Self {
        ser::Error::custom(format_args!("nested more than {MAX_DEPTH} deep"))
    }

    /// Sets the path, unless a deeper position has already set it.
    #[cold]
    fn at(mut self, position: &WalkPosition<'_>) -> Self {
        self.0.path.get_or_insert_with(|| position.to_string());
        self
    }
}

impl ser::Error for TreeError {
    fn custom<T: Display>(cause: T) -> Self {
        Self(Box::new(ErrorDetails { path: None, cause: cause.to_string() }))
    }
}

/// Options and newtypes add no key to a path, but they use stack, so they have a limit too.
const MAX_WRAPPERS: u16 = 3 * MAX_DEPTH as u16;

/// A map key starts a walk of its own, which takes about as much stack as this many wrappers.
const WRAPPERS_PER_MAP_KEY: u16 = 16;

/// How far down a walk is. The walk of a map key starts with the nesting of its map.
#[derive(Clone, Copy, Default)]
pub(super) struct Nesting {
    groups: u16,
    /// The options and newtypes on the whole way down.
    wrappers: u16,
    /// The `Some`s inside the innermost group.
    somes: u16,
}

impl Nesting {
    #[inline]
    pub(super) fn in_group(self) -> Self {
        Self { groups: self.groups + 1, somes: 0, ..self }
    }

    #[inline]
    pub(super) fn in_newtype(self) -> Self {
        Self { wrappers: self.wrappers + 1, ..self }
    }

    #[inline]
    pub(super) fn in_some(self) -> Self {
        Self { somes: self.somes + 1, ..self.in_newtype() }
    }

    #[inline]
    pub(super) fn in_map_key(self) -> Self {
        Self { wrappers: self.wrappers + WRAPPERS_PER_MAP_KEY, ..self.in_group() }
    }

    #[inline]
    pub(super) fn is_too_deep(self) -> bool {
        usize::from(self.groups) > MAX_DEPTH || self.wrappers > MAX_WRAPPERS
    }
}

/// Reports every leaf and group of `value` to `sink`.
pub(super) fn walk<T: Serialize + ?Sized>(
    value: &T,
    sink: &mut impl Sink,
    nesting: Nesting,
) -> Result<(), TreeError> {
    let position = &WalkPosition { within: None, depth: 0 };
    Walker { sink, position, nesting }.descend(value).map(drop)
}

/// As `walk`, for a value that is inside no other.
pub(crate) fn walk_whole<T: Serialize + ?Sized>(
    state: &T,
    sink: &mut impl Sink,
) -> Result<(), TreeError> {
    walk(state, sink, Nesting::default())
}

/// Builds the whole tree of `state`.
pub(super) fn build<T: Serialize + ?Sized>(
    state: &T,
    nesting: Nesting,
) -> Result<Value, TreeError> {
    let mut builder = TreeBuilder::default();
    walk(state, &mut builder, nesting)?;
    Ok(builder.tree.expect("a walk that succeeds ends with a value"))
}

/// Holds the value if it was a `u32`. This is how a timer's fields reach the enclosing struct.
type Walked = Result<Option<u32>, TreeError>;

struct Walker<'a, S> {
    sink: &'a mut S,
    position: &'a WalkPosition<'a>,
    nesting: Nesting,
}

impl<'a, S: Sink> Walker<'a, S> {
    #[inline]
    fn leaf(self, value: impl FnOnce() -> Value) -> Walked {
        self.sink.leaf(self.position, value);
        Ok(None)
    }

    #[inline]
    fn descend<T: Serialize + ?Sized>(self, value: &T) -> Walked {
        if self.nesting.is_too_deep() {
            return Err(TreeError::too_deep());
        }
        value.serialize(self)
    }

    #[inline]
    fn open(self, kind: GroupKind, variant: Option<&'static str>) -> Opened<'a, S> {
        self.sink.open(self.position, kind, variant);
        Ok(GroupWalker { walker: self, items: 0, timer: None })
    }

    #[inline]
    fn child<T: Serialize + ?Sized>(&mut self, label: SerdeKey<'_>, value: &T) -> Walked {
        let position =
            &WalkPosition { within: Some((self.position, label)), depth: self.position.depth + 1 };
        if !self.sink.wants(position) {
            return Ok(None);
        }
        let walker = Walker { sink: &mut *self.sink, position, nesting: self.nesting.in_group() };
        walker.descend(value).map_err(|error| error.at(position))
    }
}

type Opened<'a, S> = Result<GroupWalker<'a, S>, TreeError>;

struct GroupWalker<'a, S> {
    walker: Walker<'a, S>,
    items: usize,
    /// Filled in field by field, for as long as the struct looks like a timer.
    timer: Option<Timer>,
}

impl<S: Sink> GroupWalker<'_, S> {
    #[inline]
    fn item<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), TreeError> {
        self.items += 1;
        self.walker.child(SerdeKey::Index(self.items - 1), value).map(drop)
    }

    #[inline]
    fn field<T: Serialize + ?Sized>(
        &mut self,
        name: &'static str,
        value: &T,
    ) -> Result<(), TreeError> {
        let number = self.walker.child(SerdeKey::Field(name), value)?;
        self.timer = self.timer.and_then(|timer| timer.with_field(name, number?));
        Ok(())
    }

    #[inline(always)]
    fn close(self) -> Walked {
        self.walker.sink.close(self.walker.position, self.timer);
        Ok(None)
    }
}

macro_rules! walk_scalars {
    ($($method:ident: $type:ty => $variant:ident,)*) => {$(
        #[inline]
        fn $method(self, value: $type) -> Walked {
            self.leaf(|| Value::$variant(value.into()))
        }
    )*};
}

impl<'a, S: Sink> ser::Serializer for Walker<'a, S> {
    type Ok = Option<u32>;
    type Error = TreeError;
    type SerializeSeq = GroupWalker<'a, S>;
    type SerializeTuple = GroupWalker<'a, S>;
    type SerializeTupleStruct = GroupWalker<'a, S>;
    type SerializeTupleVariant = GroupWalker<'a, S>;
    type SerializeMap = MapWalker<'a, S>;
    type SerializeStruct = GroupWalker<'a, S>;
    type SerializeStructVariant = GroupWalker<'a, S>;

    walk_scalars! {
        serialize_bool: bool => Bool,
        serialize_i8: i8 => Int,
        serialize_i16: i16 => Int,
        serialize_i32: i32 => Int,
        serialize_i64: i64 => Int,
        serialize_i128: i128 => Int,
        serialize_u8: u8 => Int,
        serialize_u16: u16 => Int,
        serialize_u64: u64 => Int,
        serialize_f32: f32 => F32,
        serialize_f64: f64 => F64,
        serialize_char: char => Text,
    }

    #[inline]
    fn serialize_u32(self, value: u32) -> Walked {
        self.leaf(|| Value::Int(value.into())).map(|_| Some(value))
    }

    fn serialize_u128(self, value: u128) -> Walked {
        self.leaf(|| value.try_into().map_or(Value::BigInt(value), Value::Int))
    }

    fn serialize_str(self, text: &str) -> Walked {
        self.sink.text(self.position, text);
        Ok(None)
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Walked {
        self.collect_seq(bytes)
    }

    fn serialize_none(self) -> Walked {
        let somes = self.nesting.somes.into();
        self.leaf(|| Value::Group(Group::none_inside(somes)))
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Walked {
        Self { nesting: self.nesting.in_some(), ..self }.descend(value).map(|_| None)
    }

    fn serialize_unit(self) -> Walked {
        self.leaf(|| Value::Unit)
    }

    fn serialize_unit_struct(self, _: &'static str) -> Walked {
        self.serialize_unit()
    }

    fn serialize_unit_variant(self, _: &'static str, _: u32, variant: &'static str) -> Walked {
        self.leaf(|| Value::Group(Group::unit_variant(variant)))
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &'static str, value: &T) -> Walked {
        Self { nesting: self.nesting.in_newtype(), ..self }.descend(value).map(|_| None)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Walked {
        let mut group = self.open(GroupKind::List, Some(variant))?;
        group.item(value)?;
        group.close()
    }

    fn serialize_seq(self, _: Option<usize>) -> Opened<'a, S> {
        self.open(GroupKind::List, None)
    }

    fn serialize_tuple(self, _: usize) -> Opened<'a, S> {
        self.open(GroupKind::List, None)
    }

    fn serialize_tuple_struct(self, _: &'static str, _: usize) -> Opened<'a, S> {
        self.open(GroupKind::List, None)
    }

    fn serialize_tuple_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Opened<'a, S> {
        self.open(GroupKind::List, Some(variant))
    }

    fn serialize_map(self, _: Option<usize>) -> Result<MapWalker<'a, S>, TreeError> {
        Ok(MapWalker { group: self.open(GroupKind::Map, None)?, key: String::new() })
    }

    #[inline]
    fn serialize_struct(self, name: &'static str, fields: usize) -> Opened<'a, S> {
        let timer = Timer::of_struct(name, fields);
        Ok(GroupWalker { timer, ..self.open(GroupKind::Struct, None)? })
    }

    fn serialize_struct_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Opened<'a, S> {
        self.open(GroupKind::Struct, Some(variant))
    }
}

macro_rules! walk_groups {
    ($($kind:ident::$method:ident($($name:ident)?) => $walk:ident,)*) => {$(
        impl<S: Sink> ser::$kind for GroupWalker<'_, S> {
            type Ok = Option<u32>;
            type Error = TreeError;

            #[inline]
            fn $method<T: Serialize + ?Sized>(
                &mut self,
                $($name: &'static str,)?
                value: &T,
            ) -> Result<(), TreeError> {
                self.$walk($($name,)? value)
            }

            #[inline(always)]
            fn end(self) -> Walked {
                self.close()
            }
        }
    )*};
}

walk_groups! {
    SerializeSeq::serialize_element() => item,
    SerializeTuple::serialize_element() => item,
    SerializeTupleStruct::serialize_field() => item,
    SerializeTupleVariant::serialize_field() => item,
    SerializeStruct::serialize_field(name) => field,
    SerializeStructVariant::serialize_field(name) => field,
}

/// Separate from `GroupWalker`, so that other groups have no `String` to drop.
struct MapWalker<'a, S> {
    group: GroupWalker<'a, S>,
    key: String,
}

impl<S: Sink> ser::SerializeMap for MapWalker<'_, S> {
    type Ok = Option<u32>;
    type Error = TreeError;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), TreeError> {
        self.key.clear();
        if self.group.walker.sink.is_done() {
            return Ok(());
        }
        // A path inside the key would confuse the reader, so the error gets the path of the map.
        write_map_key(key, &mut self.key, self.group.walker.nesting.in_map_key())
            .map_err(|error| ser::Error::custom(error.0.cause))
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), TreeError> {
        self.group.walker.child(SerdeKey::Entry(&self.key), value).map(drop)
    }

    fn end(self) -> Walked {
        self.group.close()
    }
}

/// Appends the text that stands for a map key: `3`, `alice`, `North` or `(1, 2)`.
fn write_map_key<T: Serialize + ?Sized>(
    key: &T,
    text: &mut String,
    nesting: Nesting,
) -> Result<(), TreeError> {
    let mut writer = KeyWriter { text, parts: TreeBuilder::default() };
    walk(key, &mut writer, nesting)?;
    match writer.parts.tree {
        Some(Value::Group(group @ Group { variant: None, .. })) => {
            append(text, format_args!("({})", group.contents()));
        }
        Some(value) => append(text, value),
        None => {}
    }
    Ok(())
}

fn append(text: &mut String, more: impl Display) {
    write!(text, "{more}").expect("a String takes any text");
}

/// Writes a map key that is a single leaf, as most are, without building it.
struct KeyWriter<'a> {
    text: &'a mut String,
    /// Builds any other key.
    parts: TreeBuilder,
}

impl Sink for KeyWriter<'_> {
    fn leaf(&mut self, position: &WalkPosition<'_>, value: impl FnOnce() -> Value) {
        if position.depth > 0 {
            return self.parts.leaf(position, value);
        }
        match value() {
            Value::Text(text) => self.text.push_str(&text),
            Value::Int(number) if let Ok(small) = i64::try_from(number) => append(self.text, small),
            value => append(self.text, value),
        }
    }

    fn text(&mut self, position: &WalkPosition<'_>, text: &str) {
        match position.depth {
            0 => self.text.push_str(text),
            _ => self.parts.text(position, text),
        }
    }

    fn open(&mut self, position: &WalkPosition<'_>, kind: GroupKind, name: Option<&'static str>) {
        self.parts.open(position, kind, name);
    }

    fn close(&mut self, position: &WalkPosition<'_>, timer: Option<Timer>) {
        self.parts.close(position, timer);
    }
}
