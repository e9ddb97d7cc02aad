//! Writes a value as packed *data*, and folds its types and names into one number, its *shape*.
//!
//! This runs at every step, so it is written for the optimizer. What changes with each field is
//! passed in and returned by value, so it stays in registers.

use serde::{Serialize, ser};

use super::{
    HashError,
    symbols::{Symbols, Tag, name_hash},
};
use crate::byte_buffer::{ByteBuffer, End};

const CANONICAL_NAN_F32: f32 = f32::from_bits(0x7fc0_0000);
const CANONICAL_NAN_F64: f64 = f64::from_bits(0x7ff8_0000_0000_0000);

#[derive(Default)]
pub struct Output {
    pub data: ByteBuffer<{ 64 << 10 }>,
    pub collections: usize,
    pub timers: usize,
}

/// Encodes one value, whose data starts at `end`.
pub struct Encoder<'a> {
    pub output: &'a mut Output,
    pub end: End,
}

/// Where a value's data ends, and its symbols.
type Encoded = Result<(End, Symbols), HashError>;
type Opened<'a> = Result<GroupEncoder<'a>, HashError>;

impl<'a> Encoder<'a> {
    #[inline(always)]
    fn data<const N: usize>(self, bytes: [u8; N]) -> Self {
        Self { end: self.output.data.push(self.end, bytes), output: self.output }
    }

    #[inline(always)]
    fn bytes(self, tag: Tag, bytes: &[u8]) -> Encoded {
        let Self { output, end } = self.data((bytes.len() as u64).to_le_bytes());
        output.collections += 1;
        Ok((output.data.extend(end, bytes), Symbols::tag(tag)))
    }

    #[inline(always)]
    fn group(self, symbols: Symbols) -> GroupEncoder<'a> {
        let (end, output) = (self.output.data.reserve(self.end), self.output);
        GroupEncoder { output, end, symbols, length_at: 0, items: 0 }
    }

    /// Begins a sequence or map, whose length is part of the data.
    #[inline(always)]
    fn collection(self, tag: Tag) -> GroupEncoder<'a> {
        self.output.collections += 1;
        let length_at = self.output.data.len(self.end);
        let Self { output, end } = self.data(0_u64.to_le_bytes());
        GroupEncoder { output, end, symbols: Symbols::tag(tag), length_at, items: 0 }
    }

    /// Variants are encoded by name, so that adding or reordering them keeps old hashes.
    #[inline(always)]
    fn variant(self, name: &str) -> GroupEncoder<'a> {
        self.data((name_hash(name) as u32).to_le_bytes()).group(Symbols::named(Tag::Variant, name))
    }
}

/// A struct, variant, tuple, sequence or map that is being encoded.
pub struct GroupEncoder<'a> {
    output: &'a mut Output,
    end: End,
    symbols: Symbols,
    /// Where the length of a collection is in the data.
    length_at: usize,
    items: usize,
}

impl GroupEncoder<'_> {
    /// Adds the data of `value`, and returns its symbols.
    #[inline(always)]
    fn encode<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<Symbols, HashError> {
        let (end, symbols) = value.serialize(Encoder { output: self.output, end: self.end })?;
        self.end = end;
        Ok(symbols)
    }

    /// It adds nothing to the path in an error.
    #[inline(always)]
    fn part<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), HashError> {
        let symbols = self.encode(value)?;
        self.symbols = self.symbols.then(symbols);
        Ok(())
    }

    #[inline(always)]
    fn item<T: Serialize + ?Sized>(&mut self, kind: &str, value: &T) -> Result<(), HashError> {
        let index = self.items;
        self.items += 1;
        self.part(value).map_err(move |error| error.in_item(kind, index))
    }

    #[inline(always)]
    fn field<T: Serialize + ?Sized>(&mut self, name: &str, value: &T) -> Result<(), HashError> {
        self.symbols = self.symbols.then(Symbols::named(Tag::Field, name));
        self.part(value).map_err(|error| error.in_field(name))
    }

    #[inline(always)]
    fn close(self) -> Encoded {
        Ok((self.end, self.symbols.then(Symbols::tag(Tag::End))))
    }

    #[inline(always)]
    fn close_with<T: Serialize + ?Sized>(mut self, value: &T) -> Encoded {
        self.part(value)?;
        self.close()
    }

    /// The length is filled in last, since an iterator need not know it.
    #[inline(always)]
    fn close_collection(self) -> Encoded {
        self.output.data.replace(self.length_at, (self.items as u64).to_le_bytes());
        self.close()
    }
}

macro_rules! encode_scalars {
    ($($method:ident($value:ident: $type:ty) => $tag:ident, $number:expr;)*) => {$(
        #[inline(always)]
        fn $method(self, $value: $type) -> Encoded {
            Ok((self.data($number.to_le_bytes()).end, Symbols::tag(Tag::$tag)))
        }
    )*};
}

impl<'a> ser::Serializer for Encoder<'a> {
    type Ok = (End, Symbols);
    type Error = HashError;
    type SerializeSeq = GroupEncoder<'a>;
    type SerializeTuple = GroupEncoder<'a>;
    type SerializeTupleStruct = GroupEncoder<'a>;
    type SerializeTupleVariant = GroupEncoder<'a>;
    type SerializeMap = GroupEncoder<'a>;
    type SerializeStruct = GroupEncoder<'a>;
    type SerializeStructVariant = GroupEncoder<'a>;

    encode_scalars! {
        serialize_bool(value: bool) => Bool, u8::from(value);
        serialize_i8(value: i8) => I8, value;
        serialize_i16(value: i16) => I16, value;
        serialize_i32(value: i32) => I32, value;
        serialize_i64(value: i64) => I64, value;
        serialize_i128(value: i128) => I128, value;
        serialize_u8(value: u8) => U8, value;
        serialize_u16(value: u16) => U16, value;
        serialize_u32(value: u32) => U32, value;
        serialize_u64(value: u64) => U64, value;
        serialize_u128(value: u128) => U128, value;
        serialize_f32(value: f32) => F32, if value.is_nan() { CANONICAL_NAN_F32 } else { value };
        serialize_f64(value: f64) => F64, if value.is_nan() { CANONICAL_NAN_F64 } else { value };
        serialize_char(value: char) => Char, u32::from(value);
    }

    #[inline]
    fn serialize_str(self, value: &str) -> Encoded {
        self.bytes(Tag::Str, value.as_bytes())
    }

    #[inline]
    fn serialize_bytes(self, value: &[u8]) -> Encoded {
        self.bytes(Tag::Bytes, value)
    }

    #[inline(always)]
    fn serialize_none(self) -> Encoded {
        Ok((self.data([0]).end, Symbols::tag(Tag::Option)))
    }

    #[inline(always)]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Encoded {
        let (end, symbols) = value.serialize(self.data([1]))?;
        Ok((end, Symbols::tag(Tag::Option).then(symbols)))
    }

    #[inline(always)]
    fn serialize_unit(self) -> Encoded {
        Ok((self.end, Symbols::tag(Tag::Unit)))
    }

    #[inline(always)]
    fn serialize_unit_struct(self, name: &'static str) -> Encoded {
        self.group(Symbols::named(Tag::Struct, name)).close()
    }

    #[inline(always)]
    fn serialize_unit_variant(self, _: &'static str, _: u32, variant: &'static str) -> Encoded {
        self.variant(variant).close()
    }

    #[inline(always)]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        name: &'static str,
        value: &T,
    ) -> Encoded {
        self.group(Symbols::named(Tag::Struct, name)).close_with(value)
    }

    #[inline(always)]
    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Encoded {
        self.variant(variant).close_with(value)
    }

    #[inline(always)]
    fn serialize_seq(self, _: Option<usize>) -> Opened<'a> {
        Ok(self.collection(Tag::Seq))
    }

    /// Items with equal symbols are only counted, so no item waits for a multiplication. Unlike
    /// serde's own, this loop is `inline`. That puts it in the codegen unit of the game's types,
    /// where their `serialize` can be inlined.
    #[inline]
    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Encoded {
        let mut group = self.collection(Tag::Seq);
        let (mut repeated, mut first) = (Symbols::NONE, 0);
        for item in items {
            let index = group.items;
            let symbols = group.encode(&item).map_err(|error| error.in_item("", index))?;
            if symbols != repeated {
                group.symbols = group.symbols.then_repeated(repeated, (index - first) as u64);
                (repeated, first) = (symbols, index);
            }
            group.items += 1;
        }
        group.symbols = group.symbols.then_repeated(repeated, (group.items - first) as u64);
        group.close_collection()
    }

    #[inline(always)]
    fn serialize_tuple(self, _: usize) -> Opened<'a> {
        Ok(self.group(Symbols::tag(Tag::Tuple)))
    }

    #[inline(always)]
    fn serialize_tuple_struct(self, name: &'static str, _: usize) -> Opened<'a> {
        Ok(self.group(Symbols::named(Tag::Struct, name)))
    }

    #[inline(always)]
    fn serialize_tuple_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Opened<'a> {
        Ok(self.variant(variant))
    }

    #[inline(always)]
    fn serialize_map(self, _: Option<usize>) -> Opened<'a> {
        Ok(self.collection(Tag::Map))
    }

    #[inline]
    fn collect_map<K: Serialize, V: Serialize, I: IntoIterator<Item = (K, V)>>(
        self,
        entries: I,
    ) -> Encoded {
        let mut group = self.collection(Tag::Map);
        for (key, value) in entries {
            group.part(&key)?;
            group.item("entry ", &value)?;
        }
        group.close_collection()
    }

    #[inline(always)]
    fn serialize_struct(self, name: &'static str, _: usize) -> Opened<'a> {
        self.output.timers += usize::from(matches!(name, "Countdown" | "Every"));
        Ok(self.group(Symbols::named(Tag::Struct, name)))
    }

    #[inline(always)]
    fn serialize_struct_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Opened<'a> {
        Ok(self.variant(variant))
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

macro_rules! encode_groups {
    ($($kind:ident::$method:ident($($name:ident)?) => $write:ident($label:expr), $close:ident;)*) => {$(
        impl ser::$kind for GroupEncoder<'_> {
            type Ok = (End, Symbols);
            type Error = HashError;

            #[inline(always)]
            fn $method<T: Serialize + ?Sized>(
                &mut self,
                $($name: &'static str,)?
                value: &T,
            ) -> Result<(), HashError> {
                self.$write($label, value)
            }

            #[inline(always)]
            fn end(self) -> Encoded {
                self.$close()
            }
        }
    )*};
}

encode_groups! {
    SerializeSeq::serialize_element() => item(""), close_collection;
    SerializeTuple::serialize_element() => item(""), close;
    SerializeTupleStruct::serialize_field() => item(""), close;
    SerializeTupleVariant::serialize_field() => item(""), close;
    SerializeStruct::serialize_field(name) => field(name), close;
    SerializeStructVariant::serialize_field(name) => field(name), close;
}

impl ser::SerializeMap for GroupEncoder<'_> {
    type Ok = (End, Symbols);
    type Error = HashError;

    #[inline(always)]
    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), HashError> {
        self.part(key)
    }

    #[inline(always)]
    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), HashError> {
        self.item("entry ", value)
    }

    #[inline(always)]
    fn end(self) -> Encoded {
        self.close_collection()
    }
}
