//! Turns serde's calls into a stream of leaves and groups, and hands those to a [`Sink`].

use std::fmt::{self, Display};

use serde::{Serialize, ser};

use super::{Group, GroupKind, Key, MAX_DEPTH, Timer, Value, path::KeyRef, read::write_map_key};

/// Part of a state refused to be serialized, or nests too deeply. The message names its path.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cannot serialize {}: {}", .0.path.as_deref().unwrap_or("the state"), .0.cause)]
pub struct TreeError(Box<Refusal>);

/// Boxed, so that the `Result` of each field stays small.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Refusal {
    path: Option<String>,
    cause: String,
}

impl TreeError {
    /// The innermost place is the first to hear of an error, and keeps the blame.
    #[cold]
    fn at(mut self, place: &WalkPosition<'_>) -> Self {
        self.0.path.get_or_insert_with(|| place.to_string());
        self
    }
}

impl ser::Error for TreeError {
    fn custom<T: Display>(cause: T) -> Self {
        Self(Box::new(Refusal { path: None, cause: cause.to_string() }))
    }
}

/// Where the walk is. Places live on the call stack, so a path costs nothing until it is written.
pub(super) struct WalkPosition<'a> {
    /// The group around it, and what that calls it.
    within: Option<(&'a WalkPosition<'a>, Label<'a>)>,
    /// The number of keys in its path.
    pub depth: usize,
}

/// A key as serde hands it over. A field's name is static, so trees need not copy it.
#[derive(Clone, Copy)]
enum Label<'a> {
    Field(&'static str),
    Index(usize),
    Entry(&'a str),
}

impl WalkPosition<'_> {
    #[inline]
    pub fn key(&self) -> Option<KeyRef<'_>> {
        Some(match self.within?.1 {
            Label::Field(name) => KeyRef::Field(name),
            Label::Index(index) => KeyRef::Index(index),
            Label::Entry(text) => KeyRef::Entry(text),
        })
    }

    pub fn owned_key(&self) -> Option<Key> {
        Some(match self.within?.1 {
            Label::Field(name) => Key::Field(name.into()),
            Label::Index(index) => Key::Index(index),
            Label::Entry(text) => Key::Entry(text.into()),
        })
    }
}

impl Display for WalkPosition<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Some((parent, _)), Some(key)) = (self.within, self.key()) else { return Ok(()) };
        parent.fmt(f)?;
        key.write(f, parent.depth == 0)
    }
}

/// Takes what it needs from a walk.
pub(super) trait Sink {
    /// Whether to go into this child at all.
    fn wants(&self, _place: &WalkPosition<'_>) -> bool {
        true
    }

    /// Once true, map keys are no longer even read.
    fn is_done(&self) -> bool {
        false
    }

    /// A value with no children. It is made only on demand, since text needs an allocation.
    fn leaf(&mut self, _place: &WalkPosition<'_>, _value: impl FnOnce() -> Value) {}

    fn text(&mut self, place: &WalkPosition<'_>, text: &str) {
        self.leaf(place, || Value::Text(text.to_owned()));
    }

    fn open(
        &mut self,
        _place: &WalkPosition<'_>,
        _kind: GroupKind,
        _variant: Option<&'static str>,
    ) {
    }

    /// Ends the group opened last, which may have turned out to be a timer.
    fn close(&mut self, _place: &WalkPosition<'_>, _timer: Option<Timer>) {}
}

/// Walks `value`, which is itself `nesting` levels down if it is a map key.
pub(super) fn walk<T: Serialize + ?Sized>(
    value: &T,
    sink: &mut impl Sink,
    nesting: usize,
) -> Result<(), TreeError> {
    let place = &WalkPosition { within: None, depth: 0 };
    Walker { sink, place, nesting }.descend(value).map(drop)
}

/// Holds the value if it was a `u32`, which is how the fields of a timer reach their parent.
type Walked = Result<Option<u32>, TreeError>;

struct Walker<'a, S> {
    sink: &'a mut S,
    place: &'a WalkPosition<'a>,
    /// Unlike the depth of the place, this counts options and newtypes too.
    nesting: usize,
}

impl<'a, S: Sink> Walker<'a, S> {
    #[inline]
    fn leaf(self, value: impl FnOnce() -> Value) -> Walked {
        self.sink.leaf(self.place, value);
        Ok(None)
    }

    #[inline]
    fn descend<T: Serialize + ?Sized>(self, value: &T) -> Walked {
        if self.nesting >= MAX_DEPTH {
            return Err(ser::Error::custom(format_args!("nested more than {MAX_DEPTH} deep")));
        }
        value.serialize(Self { nesting: self.nesting + 1, ..self })
    }

    #[inline]
    fn open(self, kind: GroupKind, variant: Option<&'static str>) -> Opened<'a, S> {
        self.sink.open(self.place, kind, variant);
        Ok(GroupWalker { walker: self, items: 0, timer: None })
    }

    #[inline]
    fn child<T: Serialize + ?Sized>(&mut self, label: Label<'_>, value: &T) -> Walked {
        let place =
            &WalkPosition { within: Some((self.place, label)), depth: self.place.depth + 1 };
        if !self.sink.wants(place) {
            return Ok(None);
        }
        let walker = Walker { sink: &mut *self.sink, place, nesting: self.nesting };
        walker.descend(value).map_err(|error| error.at(place))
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
        self.walker.child(Label::Index(self.items - 1), value).map(drop)
    }

    #[inline]
    fn field<T: Serialize + ?Sized>(
        &mut self,
        name: &'static str,
        value: &T,
    ) -> Result<(), TreeError> {
        let number = self.walker.child(Label::Field(name), value)?;
        self.timer = self.timer.and_then(|timer| timer.with_field(name, number?));
        Ok(())
    }

    #[inline(always)]
    fn close(self) -> Walked {
        self.walker.sink.close(self.walker.place, self.timer);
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
        self.sink.text(self.place, text);
        Ok(None)
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Walked {
        self.collect_seq(bytes)
    }

    fn serialize_none(self) -> Walked {
        self.leaf(|| Value::Group(Group::NONE))
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Walked {
        self.descend(value).map(|_| None)
    }

    fn serialize_unit(self) -> Walked {
        self.leaf(|| Value::Unit)
    }

    fn serialize_unit_struct(self, _: &'static str) -> Walked {
        self.serialize_unit()
    }

    fn serialize_unit_variant(self, _: &'static str, _: u32, variant: &'static str) -> Walked {
        let (kind, variant) = (GroupKind::List, Some(variant));
        self.leaf(|| {
            Value::Group(Group { kind, variant: variant.map(Into::into), children: Vec::new() })
        })
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &'static str, value: &T) -> Walked {
        self.serialize_some(value)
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
        let timer = Timer::named(name).filter(|timer| timer.fields().len() == fields);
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

/// Apart from other groups, so that they have nothing to drop.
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
        // A path inside the key means nothing to the reader, so the map takes the blame.
        write_map_key(key, &mut self.key, self.group.walker.nesting)
            .map_err(|error| ser::Error::custom(error.0.cause))
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), TreeError> {
        self.group.walker.child(Label::Entry(&self.key), value).map(drop)
    }

    fn end(self) -> Walked {
        self.group.close()
    }
}
