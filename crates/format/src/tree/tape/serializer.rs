//! The serializer that runs on the game's thread. As in the state hash, the position is passed by
//! value, and the optimizer turns the tokens of a struct into constants.

use serde::{Serialize, ser};
use tickscope_engine::{ByteBuffer, End, name_hash};

use super::{KIND_BITS, Kind, NAME_SLOTS, NewName};
use crate::tree::{
    Timer,
    walk::{Nesting, TreeError},
};

/// A `serialize` that is not inlined returns this in memory. In another order, its caller
/// loads two of its stores as one, which stalls the processor.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Ends {
    pub tokens: End,
    /// Tokens that are not stored yet. Stores limit the speed, so up to four tokens share one.
    pending: u64,
    pending_bytes: usize,
    pub data: End,
}

impl Ends {
    pub const EMPTY: Self =
        Self { tokens: End::EMPTY, data: End::EMPTY, pending: 0, pending_bytes: 0 };
}

pub(super) struct Output {
    pub tokens: ByteBuffer<{ 64 << 10 }>,
    pub data: ByteBuffer<{ 64 << 10 }>,
    /// The hash of the name that each slot stands for. Two names that share a slot take turns.
    pub names: [u64; NAME_SLOTS],
    pub new_names: Vec<NewName>,
    /// How many bytes of tokens have been moved to tapes.
    pub moved: u64,
    /// A `Serialize` impl may ignore an error, which leaves part of a value behind.
    pub has_failed: bool,
}

impl Output {
    /// The slot that stands for `name` from `end` on.
    #[inline(always)]
    fn slot_of(&mut self, name: &'static str, end: Ends) -> u16 {
        let hash = name_hash(name);
        let slot = (hash % NAME_SLOTS as u64) as u16;
        if self.names[usize::from(slot)] != hash {
            self.add_name(name, slot, end.tokens, end.pending_bytes);
        }
        slot
    }

    #[cold]
    #[inline(never)]
    fn add_name(&mut self, name: &'static str, slot: u16, end: End, pending_bytes: usize) {
        self.names[usize::from(slot)] = name_hash(name);
        let position = self.moved + (self.tokens.len(end) + pending_bytes) as u64;
        self.new_names.push(NewName { position, slot, name });
    }
}

/// Writes one value at `end`.
pub(super) struct Writer<'a> {
    output: &'a mut Output,
    pub end: Ends,
    /// The slot of its name, if it is a field.
    key: u16,
    nesting: Nesting,
}

type Written = Result<Ends, TreeError>;
type Opened<'a> = Result<GroupWriter<'a>, TreeError>;

impl<'a> Writer<'a> {
    #[inline(always)]
    pub fn new(output: &'a mut Output, end: Ends) -> Self {
        Self { output, end, key: 0, nesting: Nesting::default() }
    }

    #[inline(always)]
    fn data<const N: usize>(self, bytes: [u8; N]) -> Self {
        Self { end: Ends { data: self.output.data.push(self.end.data, bytes), ..self.end }, ..self }
    }

    #[inline(always)]
    fn push_token(self, token: u16) -> Self {
        let mut writer = self;
        writer.end.pending |= u64::from(token) << (8 * writer.end.pending_bytes);
        writer.end.pending_bytes += size_of::<u16>();
        if writer.end.pending_bytes == size_of::<u64>() { writer.store_tokens() } else { writer }
    }

    /// A group starts and ends with this, so the optimizer knows what is pending inside it.
    #[inline(always)]
    pub fn store_tokens(self) -> Self {
        let Ends { mut tokens, data, pending, pending_bytes } = self.end;
        if pending_bytes > 0 {
            tokens = self.output.tokens.push_part(tokens, pending.to_le_bytes(), pending_bytes);
        }
        Self { end: Ends { tokens, data, ..Ends::EMPTY }, ..self }
    }

    #[inline(always)]
    fn token(self, kind: Kind) -> Self {
        let token = kind as u16 | self.key << KIND_BITS;
        Self { key: 0, ..self.push_token(token) }
    }

    #[inline(always)]
    fn start(self, kind: Kind) -> Self {
        let mut writer = self.store_tokens();
        writer.end.tokens = writer.output.tokens.reserve(writer.end.tokens);
        writer.end.data = writer.output.data.reserve(writer.end.data);
        writer.token(kind)
    }

    #[inline(always)]
    fn start_named(self, kind: Kind, name: &'static str) -> Self {
        let writer = self.start(kind);
        let slot = writer.output.slot_of(name, writer.end);
        writer.push_token(slot)
    }

    #[inline(always)]
    fn descend<T: Serialize + ?Sized>(self, nesting: Nesting, value: &T) -> Written {
        if nesting.is_too_deep() {
            return Err(TreeError::too_deep());
        }
        value.serialize(Self { nesting, ..self })
    }

    #[inline(always)]
    fn group(self) -> Opened<'a> {
        Ok(GroupWriter { output: self.output, end: self.end, nesting: self.nesting })
    }
}

pub(super) struct GroupWriter<'a> {
    output: &'a mut Output,
    end: Ends,
    nesting: Nesting,
}

impl GroupWriter<'_> {
    #[inline(always)]
    fn child<T: Serialize + ?Sized>(
        &mut self,
        key: u16,
        nesting: Nesting,
        value: &T,
    ) -> Result<(), TreeError> {
        let writer = Writer { output: self.output, end: self.end, key, nesting };
        match writer.descend(nesting, value) {
            Ok(end) => self.end = end,
            Err(error) => {
                self.output.has_failed = true;
                return Err(error);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn item<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), TreeError> {
        self.child(0, self.nesting.in_group(), value)
    }

    #[inline(always)]
    fn map_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), TreeError> {
        self.child(0, self.nesting.in_map_key(), key)
    }

    #[inline(always)]
    fn field<T: Serialize + ?Sized>(
        &mut self,
        name: &'static str,
        value: &T,
    ) -> Result<(), TreeError> {
        let key = self.output.slot_of(name, self.end);
        self.child(key, self.nesting.in_group(), value)
    }

    #[inline(always)]
    fn close(self) -> Written {
        Ok(Writer::new(self.output, self.end).token(Kind::End).store_tokens().end)
    }
}

macro_rules! write_scalars {
    ($($method:ident: $type:ty => $kind:ident: $stored:ty,)*) => {$(
        #[inline(always)]
        fn $method(self, value: $type) -> Written {
            Ok(self.token(Kind::$kind).data(<$stored>::from(value).to_le_bytes()).end)
        }
    )*};
}

impl<'a> ser::Serializer for Writer<'a> {
    type Ok = Ends;
    type Error = TreeError;
    type SerializeSeq = GroupWriter<'a>;
    type SerializeTuple = GroupWriter<'a>;
    type SerializeTupleStruct = GroupWriter<'a>;
    type SerializeTupleVariant = GroupWriter<'a>;
    type SerializeMap = GroupWriter<'a>;
    type SerializeStruct = GroupWriter<'a>;
    type SerializeStructVariant = GroupWriter<'a>;

    write_scalars! {
        serialize_bool: bool => Bool: u8,
        serialize_i8: i8 => I32: i32,
        serialize_i16: i16 => I32: i32,
        serialize_i32: i32 => I32: i32,
        serialize_i64: i64 => I64: i64,
        serialize_i128: i128 => I128: i128,
        serialize_u8: u8 => U8: u8,
        serialize_u16: u16 => I32: i32,
        serialize_u32: u32 => U32: u32,
        serialize_u64: u64 => U64: u64,
        serialize_u128: u128 => U128: u128,
        serialize_f32: f32 => F32: f32,
        serialize_f64: f64 => F64: f64,
    }

    fn serialize_char(self, value: char) -> Written {
        self.serialize_str(value.encode_utf8(&mut [0; 4]))
    }

    #[inline]
    fn serialize_str(self, text: &str) -> Written {
        let Self { output, end, .. } = self.token(Kind::Text).data(text.len().to_le_bytes());
        Ok(Ends { data: output.data.extend(end.data, text.as_bytes()), ..end })
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Written {
        self.collect_seq(bytes)
    }

    #[inline(always)]
    fn serialize_none(self) -> Written {
        Ok(self.token(Kind::None).end)
    }

    #[inline(always)]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Written {
        let nesting = self.nesting.in_some();
        self.token(Kind::Some).descend(nesting, value)
    }

    #[inline(always)]
    fn serialize_unit(self) -> Written {
        Ok(self.token(Kind::Unit).end)
    }

    #[inline(always)]
    fn serialize_unit_struct(self, _: &'static str) -> Written {
        self.serialize_unit()
    }

    #[inline(always)]
    fn serialize_unit_variant(self, _: &'static str, _: u32, variant: &'static str) -> Written {
        Ok(self.start_named(Kind::UnitVariant, variant).end)
    }

    #[inline(always)]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        value: &T,
    ) -> Written {
        let nesting = self.nesting.in_newtype();
        self.token(Kind::Newtype).descend(nesting, value)
    }

    #[inline(always)]
    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Written {
        let mut group = self.start_named(Kind::ListVariant, variant).group()?;
        group.item(value)?;
        group.close()
    }

    #[inline(always)]
    fn serialize_seq(self, _: Option<usize>) -> Opened<'a> {
        self.start(Kind::List).group()
    }

    /// Unlike serde's own, this loop and the next are `inline`. That puts them in the codegen unit
    /// of the game's types, where their `serialize` can be inlined.
    #[inline]
    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Written {
        let mut group = self.start(Kind::List).store_tokens().group()?;
        for item in items {
            group.item(&item)?;
        }
        group.close()
    }

    #[inline]
    fn collect_map<K: Serialize, V: Serialize, I: IntoIterator<Item = (K, V)>>(
        self,
        entries: I,
    ) -> Written {
        let mut group = self.serialize_map(None)?;
        for (key, value) in entries {
            group.map_key(&key)?;
            group.item(&value)?;
        }
        group.close()
    }

    #[inline(always)]
    fn serialize_tuple(self, _: usize) -> Opened<'a> {
        self.serialize_seq(None)
    }

    #[inline(always)]
    fn serialize_tuple_struct(self, _: &'static str, _: usize) -> Opened<'a> {
        self.serialize_seq(None)
    }

    #[inline(always)]
    fn serialize_tuple_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Opened<'a> {
        self.start_named(Kind::ListVariant, variant).group()
    }

    #[inline(always)]
    fn serialize_map(self, _: Option<usize>) -> Opened<'a> {
        self.start(Kind::Map).group()
    }

    #[inline(always)]
    fn serialize_struct(self, name: &'static str, fields: usize) -> Opened<'a> {
        match Timer::of_struct(name, fields) {
            Some(_) => self.start_named(Kind::Timer, name).group(),
            None => self.start(Kind::Struct).group(),
        }
    }

    #[inline(always)]
    fn serialize_struct_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Opened<'a> {
        self.start_named(Kind::StructVariant, variant).group()
    }
}

macro_rules! write_groups {
    ($($kind:ident { $($method:ident($($name:ident)?) => $write:ident),* })*) => {$(
        impl ser::$kind for GroupWriter<'_> {
            type Ok = Ends;
            type Error = TreeError;

            $(
                #[inline(always)]
                fn $method<T: Serialize + ?Sized>(
                    &mut self,
                    $($name: &'static str,)?
                    value: &T,
                ) -> Result<(), TreeError> {
                    self.$write($($name,)? value)
                }
            )*

            #[inline(always)]
            fn end(self) -> Written {
                self.close()
            }
        }
    )*};
}

write_groups! {
    SerializeSeq { serialize_element() => item }
    SerializeTuple { serialize_element() => item }
    SerializeTupleStruct { serialize_field() => item }
    SerializeTupleVariant { serialize_field() => item }
    SerializeMap { serialize_key() => map_key, serialize_value() => item }
    SerializeStruct { serialize_field(name) => field }
    SerializeStructVariant { serialize_field(name) => field }
}
