//! Writes a value as packed *data*, and folds its types and names into one number, its *shape*.
//!
//! This runs at every step, so it is written for the optimizer. Names and tags are constants, so
//! the shape of a whole struct folds into one multiplication and one addition. The buffer never
//! grows here, because that call would push the counters out of registers. Data that does not fit
//! is only counted, and the caller tries again with a larger buffer.

use serde::{Serialize, ser};

use super::HashError;

const SHAPE_FACTOR: u64 = 0x9e37_79b9_7f4a_7c15;
const CANONICAL_NAN_F32: u32 = 0x7fc0_0000;
const CANONICAL_NAN_F64: u64 = 0x7ff8_0000_0000_0000;

#[derive(Clone, Copy)]
enum Tag {
    Bool = 1,
    I8 = 2,
    I16 = 3,
    I32 = 4,
    I64 = 5,
    I128 = 6,
    U8 = 7,
    U16 = 8,
    U32 = 9,
    U64 = 10,
    U128 = 11,
    F32 = 12,
    F64 = 13,
    Char = 14,
    Str = 15,
    Bytes = 16,
    Option = 17,
    Unit = 18,
    Tuple = 19,
    Seq = 20,
    Map = 21,
    Struct = 22,
    Variant = 23,
    Field = 24,
    End = 25,
}

/// 64-bit FNV-1a.
#[inline(always)]
fn name_hash(name: &str) -> u64 {
    let (mut code, mut rest) = (0xcbf2_9ce4_8422_2325_u64, name.as_bytes());
    while let [byte, later @ ..] = rest {
        (code, rest) = ((code ^ *byte as u64).wrapping_mul(0x0100_0000_01b3), later);
    }
    code
}

/// Marks a path as cold. A branch that is not taken costs less than a conditional move.
#[inline(always)]
fn cold<T>(value: T) -> T {
    std::hint::cold_path();
    value
}

/// Ignoring the sign, a NaN's bits are above infinity's. This test stays in an integer register.
#[inline(always)]
fn bits_of_f32(value: f32) -> u32 {
    let bits = value.to_bits();
    if bits << 1 > f32::INFINITY.to_bits() << 1 { cold(CANONICAL_NAN_F32) } else { bits }
}

#[inline(always)]
fn bits_of_f64(value: f64) -> u64 {
    let bits = value.to_bits();
    if bits << 1 > f64::INFINITY.to_bits() << 1 { cold(CANONICAL_NAN_F64) } else { bits }
}

type Encoded = Result<(), HashError>;

#[derive(Default)]
pub struct Encoder {
    pub buffer: Vec<u8>,
    /// The length of the data. It is a `u32` so that `start + len` cannot overflow, which saves a
    /// check.
    pub len: u32,
    /// Some data did not fit, and `len` itself may have wrapped.
    pub overflowed: bool,
    pub shape: u64,
    pub collections: usize,
    pub timers: usize,
}

impl Encoder {
    #[inline(always)]
    fn symbol(&mut self, symbol: u64) -> &mut Self {
        self.shape = self.shape.wrapping_add(symbol).wrapping_mul(SHAPE_FACTOR);
        self
    }

    #[inline(always)]
    fn tag(&mut self, tag: Tag) -> &mut Self {
        self.symbol(tag as u64)
    }

    #[inline(always)]
    fn named(&mut self, tag: Tag, name: &str) -> &mut Self {
        self.tag(tag).symbol(name_hash(name))
    }

    #[inline(always)]
    fn data(&mut self, bytes: &[u8]) -> &mut Self {
        let start = self.len as usize;
        match self.buffer.get_mut(start..start + bytes.len()) {
            Some(place) => place.copy_from_slice(bytes),
            None => self.overflowed = cold(true),
        }
        self.len = self.len.wrapping_add(bytes.len() as u32);
        self
    }

    /// Begins a string, sequence or map, whose length is part of the data.
    #[inline(always)]
    fn collection(&mut self, tag: Tag, len: usize) -> &mut Self {
        self.collections += 1;
        self.tag(tag).data(&(len as u64).to_le_bytes())
    }

    /// Variants are encoded by name, so that adding or reordering them keeps old hashes.
    #[inline(always)]
    fn variant(&mut self, name: &str) -> &mut Self {
        self.named(Tag::Variant, name).data(&(name_hash(name) as u32).to_le_bytes())
    }

    /// Encodes the only field of a newtype. It adds nothing to the path in an error.
    #[inline(always)]
    fn newtype_field<T: Serialize + ?Sized>(&mut self, value: &T) -> Encoded {
        value.serialize(&mut *self)?;
        self.tag(Tag::End).done()
    }

    #[inline(always)]
    fn group(&mut self) -> Opened<'_> {
        Ok(GroupEncoder { start: self.len as usize, items: 0, encoder: self })
    }

    #[inline(always)]
    fn done(&self) -> Encoded {
        Ok(())
    }
}

/// A struct, tuple, sequence or map that is being encoded.
pub struct GroupEncoder<'a> {
    encoder: &'a mut Encoder,
    /// Where the data of its items begins.
    start: usize,
    items: usize,
}

impl GroupEncoder<'_> {
    #[inline(always)]
    fn item<T: Serialize + ?Sized>(&mut self, kind: &str, value: &T) -> Encoded {
        let index = self.items;
        self.items += 1;
        value.serialize(&mut *self.encoder).map_err(move |error| error.in_item(kind, index))
    }

    #[inline(always)]
    fn field<T: Serialize + ?Sized>(&mut self, name: &str, value: &T) -> Encoded {
        value.serialize(self.encoder.named(Tag::Field, name)).map_err(|error| error.in_field(name))
    }

    #[inline(always)]
    fn close(self) -> Encoded {
        self.encoder.tag(Tag::End).done()
    }

    /// The length is filled in last, since an iterator need not know it.
    #[inline(always)]
    fn close_collection(self) -> Encoded {
        if let Some(place) =
            self.encoder.buffer.get_mut(..self.start).and_then(<[u8]>::last_chunk_mut)
        {
            *place = (self.items as u64).to_le_bytes();
        }
        self.close()
    }
}

type Opened<'a> = Result<GroupEncoder<'a>, HashError>;

macro_rules! encode_scalars {
    ($($method:ident($value:ident: $type:ty) => $tag:ident, $number:expr;)*) => {$(
        #[inline(always)]
        fn $method(self, $value: $type) -> Encoded {
            self.tag(Tag::$tag).data(&$number.to_le_bytes()).done()
        }
    )*};
}

impl<'a> ser::Serializer for &'a mut Encoder {
    type Ok = ();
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
        serialize_f32(value: f32) => F32, bits_of_f32(value);
        serialize_f64(value: f64) => F64, bits_of_f64(value);
        serialize_char(value: char) => Char, u32::from(value);
    }

    #[inline]
    fn serialize_str(self, value: &str) -> Encoded {
        self.collection(Tag::Str, value.len()).data(value.as_bytes()).done()
    }

    #[inline]
    fn serialize_bytes(self, value: &[u8]) -> Encoded {
        self.collection(Tag::Bytes, value.len()).data(value).done()
    }

    #[inline(always)]
    fn serialize_none(self) -> Encoded {
        self.tag(Tag::Option).data(&[0]).done()
    }

    #[inline(always)]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Encoded {
        value.serialize(self.tag(Tag::Option).data(&[1]))
    }

    #[inline(always)]
    fn serialize_unit(self) -> Encoded {
        self.tag(Tag::Unit).done()
    }

    #[inline(always)]
    fn serialize_unit_struct(self, name: &'static str) -> Encoded {
        self.named(Tag::Struct, name).tag(Tag::End).done()
    }

    #[inline(always)]
    fn serialize_unit_variant(self, _: &'static str, _: u32, variant: &'static str) -> Encoded {
        self.variant(variant).tag(Tag::End).done()
    }

    #[inline(always)]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        name: &'static str,
        value: &T,
    ) -> Encoded {
        self.named(Tag::Struct, name).newtype_field(value)
    }

    #[inline(always)]
    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Encoded {
        self.variant(variant).newtype_field(value)
    }

    #[inline(always)]
    fn serialize_seq(self, _: Option<usize>) -> Opened<'a> {
        self.collection(Tag::Seq, 0).group()
    }

    #[inline(always)]
    fn serialize_tuple(self, _: usize) -> Opened<'a> {
        self.tag(Tag::Tuple).group()
    }

    #[inline(always)]
    fn serialize_tuple_struct(self, name: &'static str, _: usize) -> Opened<'a> {
        self.named(Tag::Struct, name).group()
    }

    #[inline(always)]
    fn serialize_tuple_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Opened<'a> {
        self.variant(variant).group()
    }

    #[inline(always)]
    fn serialize_map(self, _: Option<usize>) -> Opened<'a> {
        self.collection(Tag::Map, 0).group()
    }

    #[inline(always)]
    fn serialize_struct(self, name: &'static str, _: usize) -> Opened<'a> {
        self.timers += usize::from(matches!(name, "Countdown" | "Every"));
        self.named(Tag::Struct, name).group()
    }

    #[inline(always)]
    fn serialize_struct_variant(
        self,
        name: &'static str,
        index: u32,
        variant: &'static str,
        len: usize,
    ) -> Opened<'a> {
        self.serialize_tuple_variant(name, index, variant, len)
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

macro_rules! encode_groups {
    ($($kind:ident::$method:ident($($name:ident)?) => $write:ident($label:expr), $close:ident;)*) => {$(
        impl ser::$kind for GroupEncoder<'_> {
            type Ok = ();
            type Error = HashError;

            #[inline(always)]
            fn $method<T: Serialize + ?Sized>(
                &mut self,
                $($name: &'static str,)?
                value: &T,
            ) -> Encoded {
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
    type Ok = ();
    type Error = HashError;

    #[inline(always)]
    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Encoded {
        key.serialize(&mut *self.encoder)
    }

    #[inline(always)]
    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Encoded {
        self.item("entry ", value)
    }

    #[inline(always)]
    fn end(self) -> Encoded {
        self.close_collection()
    }
}
