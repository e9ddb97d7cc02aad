//! The serializer that runs on the game's thread. As in the state hash, the position is passed by
//! value, and the optimizer turns the shape of a struct into a constant.

use std::fmt::Display;

use serde::{Serialize, ser};
use tickscope_engine::{ByteBuffer, End};

use super::{
    Run,
    shapes::{GroupShape, Kind, KnownShapes, Shape, Token},
};
use crate::tree::{Timer, walk::Nesting};

#[derive(Default)]
pub(super) struct Output {
    pub data: ByteBuffer<{ 64 << 10 }>,
    pub shapes: KnownShapes,
    /// Those of the shape that is being described.
    tokens: Vec<Token>,
    /// The ended runs of the collections that are open: of their keys, and of their values.
    runs: [Vec<Run>; 2],
    /// How many tokens the values would take, were each spelled out.
    pub tokens_in_all: usize,
    /// A `Serialize` impl may ignore an error, which leaves part of a value behind.
    pub has_failed: bool,
}

/// It holds no cause, so that a `Result` fits in registers. A slower walk finds that again.
#[derive(Debug, thiserror::Error)]
#[error("it cannot be serialized")]
pub(super) struct Failed;

impl ser::Error for Failed {
    fn custom<T: Display>(_: T) -> Self {
        Self
    }
}

type Written = Result<(End, Shape), Failed>;

impl Output {
    /// Writes a value that is inside no other.
    #[inline(always)]
    pub fn write<T: Serialize + ?Sized>(&mut self, end: End, state: &T) -> Written {
        let nesting = Nesting::default();
        let (end, shape) = state.serialize(Writer::<false> { output: self, end, nesting })?;
        self.tokens_in_all += self.make_known(shape, state, nesting)?;
        Ok((end, shape))
    }

    /// Returns how many tokens `shape` has, which is that of `value`.
    #[inline(always)]
    fn make_known<T: Serialize + ?Sized>(
        &mut self,
        shape: Shape,
        value: &T,
        nesting: Nesting,
    ) -> Result<usize, Failed> {
        match self.shapes.tokens_of_recent(shape) {
            Some(tokens) => Ok(tokens),
            None => self.describe(shape, value, nesting),
        }
    }

    #[cold]
    #[inline(never)]
    fn describe<T: Serialize + ?Sized>(
        &mut self,
        shape: Shape,
        value: &T,
        nesting: Nesting,
    ) -> Result<usize, Failed> {
        if let Some(tokens) = self.shapes.tokens_of(shape) {
            return Ok(tokens);
        }
        let described = value.serialize(Writer::<true> { output: self, end: End::EMPTY, nesting });
        // Tokens of another shape would not fit the data.
        if !described.is_ok_and(|(_, described)| described == shape) {
            self.has_failed = true;
            return Err(Failed);
        }
        let tokens = self.tokens.len();
        self.shapes.add(shape, self.tokens.drain(..).collect());
        Ok(tokens)
    }

    #[inline(never)]
    fn add_token(&mut self, token: Token) {
        self.tokens.push(token);
    }
}

/// Writes the data of one value at `end`, or if it `DESCRIBES`, only its tokens.
struct Writer<'a, const DESCRIBES: bool> {
    output: &'a mut Output,
    end: End,
    nesting: Nesting,
}

type Opened<'a, const DESCRIBES: bool> = Result<GroupWriter<'a, DESCRIBES>, Failed>;

impl<'a, const DESCRIBES: bool> Writer<'a, DESCRIBES> {
    #[inline(always)]
    fn data<const N: usize>(self, bytes: [u8; N]) -> Self {
        if DESCRIBES { self } else { Self { end: self.output.data.push(self.end, bytes), ..self } }
    }

    #[inline(always)]
    fn token(&mut self, kind: Kind, name: &'static str) -> Token {
        let token = Token { kind, name };
        if DESCRIBES {
            self.output.add_token(token);
        }
        token
    }

    #[inline(always)]
    fn leaf(mut self, kind: Kind, name: &'static str) -> Written {
        Ok((self.end, Shape::of(self.token(kind, name))))
    }

    #[inline(always)]
    fn descend<T: Serialize + ?Sized>(
        &mut self,
        nesting: Nesting,
        value: &T,
    ) -> Result<Shape, Failed> {
        let writer = Writer::<DESCRIBES> { output: self.output, end: self.end, nesting };
        let written = if nesting.is_too_deep() { Err(Failed) } else { value.serialize(writer) };
        let Ok((end, shape)) = written else {
            self.output.has_failed = true;
            return Err(Failed);
        };
        self.end = end;
        Ok(shape)
    }

    #[inline(always)]
    fn wrapper<T: Serialize + ?Sized>(
        mut self,
        kind: Kind,
        nesting: Nesting,
        value: &T,
    ) -> Written {
        let shape = Shape::of(self.token(kind, "")).then(self.descend(nesting, value)?);
        Ok((self.end, shape))
    }

    #[inline(always)]
    fn group(mut self, kind: Kind, name: &'static str) -> Opened<'a, DESCRIBES> {
        if !DESCRIBES {
            self.end = self.output.data.reserve(self.end);
        }
        Ok(GroupWriter { shape: GroupShape::new(self.token(kind, name)), writer: self })
    }

    #[inline(always)]
    fn collection(self) -> CollectionWriter<'a, DESCRIBES> {
        let runs = [KEYS, VALUES]
            .map(|part| Runs { first: self.output.runs[part].len(), ..Runs::default() });
        let start = self.output.data.len(self.end);
        CollectionWriter { writer: self.data(0_u32.to_le_bytes()), start, runs, has_key: false }
    }
}

/// A struct, tuple or variant.
struct GroupWriter<'a, const DESCRIBES: bool> {
    writer: Writer<'a, DESCRIBES>,
    shape: GroupShape,
}

impl<const DESCRIBES: bool> GroupWriter<'_, DESCRIBES> {
    #[inline(always)]
    fn child<T: Serialize + ?Sized>(
        &mut self,
        name: &'static str,
        value: &T,
    ) -> Result<(), Failed> {
        self.writer.token(Kind::Field, name);
        let child = self.writer.descend(self.writer.nesting.in_group(), value)?;
        self.shape.add(name, child);
        Ok(())
    }

    #[inline(always)]
    fn close(mut self) -> Written {
        self.writer.token(Kind::End, "");
        Ok((self.writer.end, self.shape.finish()))
    }
}

const KEYS: usize = 0;
const VALUES: usize = 1;

/// A list or a map.
struct CollectionWriter<'a, const DESCRIBES: bool> {
    writer: Writer<'a, DESCRIBES>,
    /// Where its data starts.
    start: usize,
    runs: [Runs; 2],
    /// Whether a key waits for its value.
    has_key: bool,
}

/// The shapes of a collection's keys, or of its values.
#[derive(Clone, Copy, Default)]
struct Runs {
    /// Where its ended runs start in those of the output.
    first: usize,
    /// These three are of the run that has not ended.
    shape: u64,
    tokens: usize,
    items: usize,
}

impl Runs {
    #[inline(always)]
    fn end_run(self, output: &mut Output) -> Run {
        output.tokens_in_all += self.tokens * self.items;
        let mut run = Run::default();
        run[..8].copy_from_slice(&self.shape.to_le_bytes());
        run[8..].copy_from_slice(&(self.items as u32).to_le_bytes());
        run
    }
}

impl<const DESCRIBES: bool> CollectionWriter<'_, DESCRIBES> {
    #[inline(always)]
    fn item<T: Serialize + ?Sized>(&mut self, part: usize, value: &T) -> Result<(), Failed> {
        if DESCRIBES {
            return Ok(());
        }
        let (writer, runs) = (&mut self.writer, &mut self.runs[part]);
        let nesting =
            if part == KEYS { writer.nesting.in_map_key() } else { writer.nesting.in_group() };
        let shape = writer.descend(nesting, value)?;
        if shape.hash() != runs.shape {
            if runs.items > 0 {
                let run = runs.end_run(writer.output);
                writer.output.runs[part].push(run);
            }
            let tokens = writer.output.make_known(shape, value, nesting)?;
            *runs = Runs { shape: shape.hash(), tokens, items: 0, ..*runs };
        }
        runs.items += 1;
        Ok(())
    }

    #[inline(always)]
    fn close(mut self, kind: Kind) -> Written {
        if !DESCRIBES {
            let data = &mut self.writer.output.data;
            let item_bytes = data.len(self.writer.end) - self.start - size_of::<u32>();
            data.replace(self.start, (item_bytes as u32).to_le_bytes());
            if kind == Kind::Map {
                self.write_runs(KEYS);
            }
            self.write_runs(VALUES);
        }
        self.writer.leaf(kind, "")
    }

    #[inline(always)]
    fn write_runs(&mut self, part: usize) {
        let (Writer { output, end, .. }, runs) = (&mut self.writer, self.runs[part]);
        let last = runs.end_run(output);
        let (data, ended) = (&mut output.data, &mut output.runs[part]);
        *end = data.push(*end, ((ended.len() - runs.first + 1) as u32).to_le_bytes());
        if ended.len() > runs.first {
            *end = data.extend(*end, ended[runs.first..].as_flattened());
            ended.truncate(runs.first);
        }
        *end = data.push(*end, last);
    }
}

macro_rules! write_scalars {
    ($($method:ident: $type:ty => $kind:ident: $stored:ty,)*) => {$(
        #[inline(always)]
        fn $method(self, value: $type) -> Written {
            self.data(<$stored>::from(value).to_le_bytes()).leaf(Kind::$kind, "")
        }
    )*};
}

impl<'a, const DESCRIBES: bool> ser::Serializer for Writer<'a, DESCRIBES> {
    type Ok = (End, Shape);
    type Error = Failed;
    type SerializeSeq = CollectionWriter<'a, DESCRIBES>;
    type SerializeTuple = GroupWriter<'a, DESCRIBES>;
    type SerializeTupleStruct = GroupWriter<'a, DESCRIBES>;
    type SerializeTupleVariant = GroupWriter<'a, DESCRIBES>;
    type SerializeMap = CollectionWriter<'a, DESCRIBES>;
    type SerializeStruct = GroupWriter<'a, DESCRIBES>;
    type SerializeStructVariant = GroupWriter<'a, DESCRIBES>;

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
        let mut writer = self.data((text.len() as u32).to_le_bytes());
        if !DESCRIBES {
            writer.end = writer.output.data.extend(writer.end, text.as_bytes());
        }
        writer.leaf(Kind::Text, "")
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Written {
        self.collect_seq(bytes)
    }

    #[inline(always)]
    fn serialize_none(self) -> Written {
        self.leaf(Kind::None, "")
    }

    #[inline(always)]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Written {
        let nesting = self.nesting.in_some();
        self.wrapper(Kind::Some, nesting, value)
    }

    #[inline(always)]
    fn serialize_unit(self) -> Written {
        self.leaf(Kind::Unit, "")
    }

    #[inline(always)]
    fn serialize_unit_struct(self, _: &'static str) -> Written {
        self.serialize_unit()
    }

    #[inline(always)]
    fn serialize_unit_variant(self, _: &'static str, _: u32, variant: &'static str) -> Written {
        self.leaf(Kind::UnitVariant, variant)
    }

    #[inline(always)]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        value: &T,
    ) -> Written {
        let nesting = self.nesting.in_newtype();
        self.wrapper(Kind::Newtype, nesting, value)
    }

    #[inline(always)]
    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Written {
        let mut group = self.group(Kind::TupleVariant, variant)?;
        group.child("", value)?;
        group.close()
    }

    #[inline(always)]
    fn serialize_seq(self, _: Option<usize>) -> Result<Self::SerializeSeq, Failed> {
        Ok(self.collection())
    }

    /// Unlike serde's own, this loop and the next are `inline`. That puts them in the codegen unit
    /// of the game's types, where their `serialize` can be inlined.
    #[inline]
    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Written {
        let mut list = self.collection();
        if !DESCRIBES {
            for item in items {
                list.item(VALUES, &item)?;
            }
        }
        list.close(Kind::List)
    }

    #[inline]
    fn collect_map<K: Serialize, V: Serialize, I: IntoIterator<Item = (K, V)>>(
        self,
        entries: I,
    ) -> Written {
        let mut map = self.collection();
        if !DESCRIBES {
            for (key, value) in entries {
                map.item(KEYS, &key)?;
                map.item(VALUES, &value)?;
            }
        }
        map.close(Kind::Map)
    }

    #[inline(always)]
    fn serialize_tuple(self, _: usize) -> Opened<'a, DESCRIBES> {
        self.group(Kind::Tuple, "")
    }

    #[inline(always)]
    fn serialize_tuple_struct(self, _: &'static str, _: usize) -> Opened<'a, DESCRIBES> {
        self.group(Kind::Tuple, "")
    }

    #[inline(always)]
    fn serialize_tuple_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Opened<'a, DESCRIBES> {
        self.group(Kind::TupleVariant, variant)
    }

    #[inline(always)]
    fn serialize_map(self, _: Option<usize>) -> Result<Self::SerializeMap, Failed> {
        Ok(self.collection())
    }

    #[inline(always)]
    fn serialize_struct(self, name: &'static str, fields: usize) -> Opened<'a, DESCRIBES> {
        self.group(Kind::Struct, if Timer::of_struct(name, fields).is_some() { name } else { "" })
    }

    #[inline(always)]
    fn serialize_struct_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Opened<'a, DESCRIBES> {
        self.group(Kind::StructVariant, variant)
    }
}

macro_rules! write_groups {
    ($($kind:ident::$method:ident($($name:ident)?) => $key:expr,)*) => {$(
        impl<const DESCRIBES: bool> ser::$kind for GroupWriter<'_, DESCRIBES> {
            type Ok = (End, Shape);
            type Error = Failed;

            #[inline(always)]
            fn $method<T: Serialize + ?Sized>(
                &mut self,
                $($name: &'static str,)?
                value: &T,
            ) -> Result<(), Failed> {
                self.child($key, value)
            }

            #[inline(always)]
            fn end(self) -> Written {
                self.close()
            }
        }
    )*};
}

write_groups! {
    SerializeTuple::serialize_element() => "",
    SerializeTupleStruct::serialize_field() => "",
    SerializeTupleVariant::serialize_field() => "",
    SerializeStruct::serialize_field(name) => name,
    SerializeStructVariant::serialize_field(name) => name,
}

impl<const DESCRIBES: bool> ser::SerializeSeq for CollectionWriter<'_, DESCRIBES> {
    type Ok = (End, Shape);
    type Error = Failed;

    #[inline(always)]
    fn serialize_element<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Failed> {
        self.item(VALUES, value)
    }

    #[inline(always)]
    fn end(self) -> Written {
        self.close(Kind::List)
    }
}

/// The reader needs keys and values to take turns.
impl<const DESCRIBES: bool> ser::SerializeMap for CollectionWriter<'_, DESCRIBES> {
    type Ok = (End, Shape);
    type Error = Failed;

    #[inline]
    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Failed> {
        self.writer.output.has_failed |= std::mem::replace(&mut self.has_key, true);
        self.item(KEYS, key)
    }

    #[inline]
    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Failed> {
        self.writer.output.has_failed |= !std::mem::take(&mut self.has_key);
        self.item(VALUES, value)
    }

    #[inline]
    fn end(self) -> Written {
        self.writer.output.has_failed |= self.has_key;
        self.close(Kind::Map)
    }
}
