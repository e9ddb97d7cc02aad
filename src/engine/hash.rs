//! A hash of any serializable state. Recordings store it, so the encoding is fixed: see
//! `docs/hash.md`.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize, ser};
use twox_hash::XxHash3_64;

/// The hash of a state. It shows as 16 hexadecimal digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct StateHash(pub(crate) u64);

impl Display for StateHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl StateHash {
    pub(crate) fn of_encoding(bytes: &[u8]) -> Self {
        Self(XxHash3_64::oneshot(bytes))
    }
}

/// Part of a state refused to be serialized. The message names its path.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cannot serialize state{}: {}", .0.path, .0.cause)]
pub struct HashError(Box<Refusal>);

/// Boxed, so that the `Result` of each field fits a register.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Refusal {
    path: String,
    cause: String,
}

impl HashError {
    #[cold]
    fn inside(mut self, part: fmt::Arguments<'_>) -> Self {
        self.0.path.insert_str(0, &part.to_string());
        self
    }
}

impl ser::Error for HashError {
    fn custom<T: Display>(cause: T) -> Self {
        Self(Box::new(Refusal { path: String::new(), cause: cause.to_string() }))
    }
}

/// Hashes a state, the same in every process and on every platform.
///
/// Floats count by their bits, with one NaN. Maps count in iteration order, which is why game
/// state uses `BTreeMap`.
///
/// ```
/// use tickscope::engine::state_hash;
///
/// assert_eq!(state_hash(&f32::NAN), state_hash(&-f32::NAN));
/// assert_ne!(state_hash(&("ab", "c")), state_hash(&("a", "bc")));
/// ```
pub fn state_hash<T: Serialize + ?Sized>(state: &T) -> Result<StateHash, HashError> {
    let mut bytes = Vec::with_capacity(512);
    encode_state(state, &mut bytes)?;
    Ok(StateHash::of_encoding(&bytes))
}

/// Replaces `bytes` with the encoding of `state`.
pub(crate) fn encode_state<T: Serialize + ?Sized>(
    state: &T,
    bytes: &mut Vec<u8>,
) -> Result<(), HashError> {
    bytes.clear();
    state.serialize(Encoder { bytes, items: 0 })
}

/// Every value starts with a tag and every container ends with one, so no encoding is the start
/// of another.
#[derive(Clone, Copy)]
enum Tag {
    End = 0,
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
    None = 17,
    Some = 18,
    Unit = 19,
    Seq = 20,
    Map = 21,
    Struct = 22,
    Variant = 23,
    Field = 24,
}

const ONE_NAN_F32: u32 = 0x7fc0_0000;
const ONE_NAN_F64: u64 = 0x7ff8_0000_0000_0000;

struct Encoder<'a> {
    bytes: &'a mut Vec<u8>,
    /// Counted only to name the path of an error.
    items: usize,
}

type Encoded = Result<(), HashError>;

impl Encoder<'_> {
    #[inline]
    fn tag(self, tag: Tag) -> Self {
        self.bytes.push(tag as u8);
        self
    }

    #[inline]
    fn scalar(self, tag: Tag, bytes: &[u8]) -> Encoded {
        self.tag(tag).bytes.extend_from_slice(bytes);
        Ok(())
    }

    /// A tag, a length in LEB128, and the bytes.
    #[inline]
    fn counted(self, tag: Tag, bytes: &[u8]) -> Self {
        self.bytes.push(tag as u8);
        let mut length = bytes.len();
        while length >= 0x80 {
            self.bytes.push(length as u8 | 0x80);
            length >>= 7;
        }
        self.bytes.push(length as u8);
        self.bytes.extend_from_slice(bytes);
        self
    }

    #[inline]
    fn inner(&mut self) -> Encoder<'_> {
        Encoder { bytes: self.bytes, items: 0 }
    }

    #[inline]
    fn item<T: Serialize + ?Sized>(&mut self, value: &T) -> Encoded {
        let index = self.items;
        self.items += 1;
        value.serialize(self.inner()).map_err(|error| error.inside(format_args!("[{index}]")))
    }

    #[inline]
    fn field<T: Serialize + ?Sized>(&mut self, name: &str, value: &T) -> Encoded {
        value
            .serialize(self.inner().counted(Tag::Field, name.as_bytes()))
            .map_err(|error| error.inside(format_args!(".{name}")))
    }
}

macro_rules! encode_integers {
    ($($method:ident: $type:ty => $tag:ident,)*) => {$(
        #[inline]
        fn $method(self, value: $type) -> Encoded {
            self.scalar(Tag::$tag, &value.to_le_bytes())
        }
    )*};
}

impl ser::Serializer for Encoder<'_> {
    type Ok = ();
    type Error = HashError;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    encode_integers! {
        serialize_i8: i8 => I8,
        serialize_i16: i16 => I16,
        serialize_i32: i32 => I32,
        serialize_i64: i64 => I64,
        serialize_i128: i128 => I128,
        serialize_u8: u8 => U8,
        serialize_u16: u16 => U16,
        serialize_u32: u32 => U32,
        serialize_u64: u64 => U64,
        serialize_u128: u128 => U128,
    }

    #[inline]
    fn serialize_bool(self, value: bool) -> Encoded {
        self.scalar(Tag::Bool, &[value.into()])
    }

    #[inline]
    fn serialize_f32(self, value: f32) -> Encoded {
        let bits = if value.is_nan() { ONE_NAN_F32 } else { value.to_bits() };
        self.scalar(Tag::F32, &bits.to_le_bytes())
    }

    #[inline]
    fn serialize_f64(self, value: f64) -> Encoded {
        let bits = if value.is_nan() { ONE_NAN_F64 } else { value.to_bits() };
        self.scalar(Tag::F64, &bits.to_le_bytes())
    }

    fn serialize_char(self, value: char) -> Encoded {
        self.scalar(Tag::Char, &u32::from(value).to_le_bytes())
    }

    fn serialize_str(self, value: &str) -> Encoded {
        self.counted(Tag::Str, value.as_bytes());
        Ok(())
    }

    fn serialize_bytes(self, value: &[u8]) -> Encoded {
        self.counted(Tag::Bytes, value);
        Ok(())
    }

    fn serialize_none(self) -> Encoded {
        self.scalar(Tag::None, &[])
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Encoded {
        value.serialize(self.tag(Tag::Some))
    }

    fn serialize_unit(self) -> Encoded {
        self.scalar(Tag::Unit, &[])
    }

    fn serialize_unit_struct(self, name: &'static str) -> Encoded {
        self.serialize_struct(name, 0)?.scalar(Tag::End, &[])
    }

    fn serialize_unit_variant(self, _: &'static str, _: u32, variant: &'static str) -> Encoded {
        self.counted(Tag::Variant, variant.as_bytes()).scalar(Tag::End, &[])
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        name: &'static str,
        value: &T,
    ) -> Encoded {
        let mut fields = self.serialize_struct(name, 1)?;
        value.serialize(fields.inner())?;
        fields.scalar(Tag::End, &[])
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Encoded {
        let mut fields = self.counted(Tag::Variant, variant.as_bytes());
        value.serialize(fields.inner())?;
        fields.scalar(Tag::End, &[])
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Self, HashError> {
        Ok(self.tag(Tag::Seq))
    }

    fn serialize_tuple(self, _: usize) -> Result<Self, HashError> {
        Ok(self.tag(Tag::Seq))
    }

    fn serialize_tuple_struct(self, name: &'static str, len: usize) -> Result<Self, HashError> {
        self.serialize_struct(name, len)
    }

    fn serialize_tuple_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Self, HashError> {
        Ok(self.counted(Tag::Variant, variant.as_bytes()))
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Self, HashError> {
        Ok(self.tag(Tag::Map))
    }

    #[inline]
    fn serialize_struct(self, name: &'static str, _: usize) -> Result<Self, HashError> {
        Ok(self.counted(Tag::Struct, name.as_bytes()))
    }

    fn serialize_struct_variant(
        self,
        name: &'static str,
        index: u32,
        variant: &'static str,
        len: usize,
    ) -> Result<Self, HashError> {
        self.serialize_tuple_variant(name, index, variant, len)
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

macro_rules! encode_containers {
    ($($kind:ident::$method:ident($($name:ident)?) => $write:ident,)*) => {$(
        impl ser::$kind for Encoder<'_> {
            type Ok = ();
            type Error = HashError;

            #[inline]
            fn $method<T: Serialize + ?Sized>(
                &mut self,
                $($name: &'static str,)?
                value: &T,
            ) -> Encoded {
                self.$write($($name,)? value)
            }

            #[inline]
            fn end(self) -> Encoded {
                self.scalar(Tag::End, &[])
            }
        }
    )*};
}

encode_containers! {
    SerializeSeq::serialize_element() => item,
    SerializeTuple::serialize_element() => item,
    SerializeTupleStruct::serialize_field() => item,
    SerializeTupleVariant::serialize_field() => item,
    SerializeStruct::serialize_field(name) => field,
    SerializeStructVariant::serialize_field(name) => field,
}

impl ser::SerializeMap for Encoder<'_> {
    type Ok = ();
    type Error = HashError;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Encoded {
        key.serialize(self.inner())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Encoded {
        let index = self.items;
        self.items += 1;
        value.serialize(self.inner()).map_err(|error| error.inside(format_args!("[entry {index}]")))
    }

    fn end(self) -> Encoded {
        self.scalar(Tag::End, &[])
    }
}
