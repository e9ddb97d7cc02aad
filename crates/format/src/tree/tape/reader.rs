//! Repeats the calls on a tape, to build trees.

use std::{
    cell::Cell,
    collections::{HashMap, VecDeque},
};

use serde::{
    Serialize, Serializer,
    ser::{SerializeSeq, SerializeStruct, SerializeStructVariant, SerializeTupleVariant},
};

use super::{
    Run, StateStart, Tape,
    shapes::{Description, Kind, Token},
};
use crate::tree::{Value, tree_of};

type Shapes = HashMap<u64, Box<[Token]>>;

/// Reads the tapes of one writer, in the order that they were written.
#[derive(Default)]
pub struct TapeReader {
    states: VecDeque<StateStart>,
    data: Vec<u8>,
    /// How much of `data` has been read.
    position: usize,
    /// Those of the states that are still unread.
    new_shapes: VecDeque<Description>,
    pub(super) shapes: Shapes,
}

impl TapeReader {
    /// Takes all of `tape`, to be read after what is still unread.
    pub fn load(&mut self, tape: &mut Tape) {
        self.data.drain(..std::mem::take(&mut self.position));
        self.data.append(&mut tape.data);
        self.states.extend(tape.states.drain(..));
        self.new_shapes.extend(tape.new_shapes.drain(..));
        tape.shape_bytes = 0;
    }

    /// The next state. There must be one.
    pub fn read(&mut self) -> Value {
        let state = self.states.pop_front().expect("it was written");
        if state.forgets_shapes {
            self.shapes.clear();
        }
        self.shapes
            .extend(self.new_shapes.drain(..state.new_shapes).map(|it| (it.shape, it.tokens)));
        let data = Unread::of(&self.data[self.position..]);
        let value = TapeValue {
            shapes: &self.shapes,
            data: &data,
            tokens: Unread::of(&self.shapes[&state.shape]),
        };
        let tree = tree_of(&value).expect("the writer has the same limits as a tree");
        self.position = self.data.len() - data.0.get().len();
        tree
    }
}

/// A list that is read through a shared reference, as `Serialize` needs.
struct Unread<'a, T>(Cell<&'a [T]>);

impl<'a, T> Unread<'a, T> {
    fn of(items: &'a [T]) -> Self {
        Self(Cell::new(items))
    }

    fn take(&self, count: usize) -> &'a [T] {
        let (taken, rest) = self.0.get().split_at(count);
        self.0.set(rest);
        taken
    }
}

impl<'a> Unread<'a, u8> {
    fn array<const N: usize>(&self) -> [u8; N] {
        self.take(N).try_into().expect("it has that length")
    }

    fn count(&self) -> usize {
        u32::from_le_bytes(self.array()) as usize
    }

    /// As many bytes as a count before them says, of things of this size.
    fn counted(&self, size: usize) -> &'a [u8] {
        self.take(self.count() * size)
    }
}

/// Serializing it reads the next value of its tokens, so do that exactly once for each.
struct TapeValue<'a, 'data> {
    shapes: &'a Shapes,
    data: &'a Unread<'data, u8>,
    tokens: Unread<'a, Token>,
}

impl<'data> TapeValue<'_, 'data> {
    /// The name of each child of a group, which is then the next value.
    fn children(&self) -> impl Iterator<Item = &'static str> {
        let tokens = std::iter::repeat_with(|| self.tokens.take(1)[0]);
        tokens.take_while(|token| token.kind != Kind::End).map(|field| field.name)
    }

    /// Takes the next runs, and gives their items, which read from `data`.
    fn items<'b>(
        &'b self,
        data: &'b Unread<'data, u8>,
    ) -> impl Iterator<Item = TapeValue<'b, 'data>> {
        let (shapes, runs) = (self.shapes, self.data.counted(size_of::<Run>()));
        let runs = runs.chunks(size_of::<Run>()).map(Unread::of);
        let runs = runs.map(|run| (u64::from_le_bytes(run.array()), run.count()));
        runs.filter(|&(_, items)| items > 0).flat_map(move |(shape, items)| {
            let tokens = std::iter::repeat_n(&*shapes[&shape], items);
            tokens.map(move |tokens| TapeValue { shapes, data, tokens: Unread::of(tokens) })
        })
    }

    fn serialize_leaf<S: Serializer>(&self, token: Token, to: S) -> Result<S::Ok, S::Error> {
        let data = self.data;
        match token.kind {
            Kind::Unit => to.serialize_unit(),
            Kind::Bool => to.serialize_bool(data.array() == [1]),
            Kind::U8 => to.serialize_u8(u8::from_le_bytes(data.array())),
            Kind::I32 => to.serialize_i32(i32::from_le_bytes(data.array())),
            Kind::U32 => to.serialize_u32(u32::from_le_bytes(data.array())),
            Kind::I64 => to.serialize_i64(i64::from_le_bytes(data.array())),
            Kind::U64 => to.serialize_u64(u64::from_le_bytes(data.array())),
            Kind::I128 => to.serialize_i128(i128::from_le_bytes(data.array())),
            Kind::U128 => to.serialize_u128(u128::from_le_bytes(data.array())),
            Kind::F32 => to.serialize_f32(f32::from_le_bytes(data.array())),
            Kind::F64 => to.serialize_f64(f64::from_le_bytes(data.array())),
            Kind::Text => to
                .serialize_str(str::from_utf8(data.counted(1)).expect("it was written from a str")),
            Kind::None => to.serialize_none(),
            Kind::UnitVariant => to.serialize_unit_variant("", 0, token.name),
            _ => unreachable!("it is no leaf"),
        }
    }
}

impl Serialize for TapeValue<'_, '_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let token = self.tokens.take(1)[0];
        match token.kind {
            Kind::Some => to.serialize_some(self),
            Kind::Newtype => to.serialize_newtype_struct("", self),
            Kind::List => {
                let data = Unread::of(self.data.counted(1));
                to.collect_seq(self.items(&data))
            }
            Kind::Map => {
                let data = Unread::of(self.data.counted(1));
                to.collect_map(self.items(&data).zip(self.items(&data)))
            }
            Kind::Tuple => {
                let mut list = to.serialize_seq(None)?;
                self.children().try_for_each(|_| list.serialize_element(self))?;
                list.end()
            }
            Kind::Struct => {
                let mut fields = to.serialize_struct(token.name, 2)?;
                self.children().try_for_each(|name| fields.serialize_field(name, self))?;
                fields.end()
            }
            Kind::TupleVariant => {
                let mut list = to.serialize_tuple_variant("", 0, token.name, 0)?;
                self.children().try_for_each(|_| list.serialize_field(self))?;
                list.end()
            }
            Kind::StructVariant => {
                let mut fields = to.serialize_struct_variant("", 0, token.name, 0)?;
                self.children().try_for_each(|name| fields.serialize_field(name, self))?;
                fields.end()
            }
            _ => self.serialize_leaf(token, to),
        }
    }
}
