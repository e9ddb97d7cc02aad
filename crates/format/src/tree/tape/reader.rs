//! Repeats the calls on a tape, to build trees.

use std::cell::Cell;

use serde::{
    Serialize, Serializer,
    ser::{
        SerializeMap, SerializeSeq, SerializeStruct, SerializeStructVariant, SerializeTupleVariant,
    },
};

use super::{KIND_BITS, Kind, NAME_SLOTS, NewName, Tape, TokenChange};
use crate::tree::{Value, tree_of};

/// Reads the tapes of one writer, in the order that they were written.
pub struct TapeReader {
    tokens: Unread<u8>,
    data: Unread<u8>,
    new_names: Unread<NewName>,
    /// Those of the writer's last move.
    last_tokens: Vec<u8>,
    /// How many bytes of tokens have been read.
    position: Cell<u64>,
    names: Vec<Cell<&'static str>>,
}

/// A list that is read through a shared reference, as `Serialize` needs.
struct Unread<T> {
    items: Vec<T>,
    next: Cell<usize>,
}

impl<T> Default for Unread<T> {
    fn default() -> Self {
        Self { items: Vec::new(), next: Cell::new(0) }
    }
}

impl<T> Unread<T> {
    /// Drops what has been read, and gives the rest.
    fn rest(&mut self) -> &mut Vec<T> {
        self.items.drain(..self.next.take());
        &mut self.items
    }

    fn peek(&self) -> Option<&T> {
        self.items.get(self.next.get())
    }

    fn take(&self, count: usize) -> &[T] {
        let start = self.next.replace(self.next.get() + count);
        &self.items[start..start + count]
    }
}

impl Unread<u8> {
    fn array<const N: usize>(&self) -> [u8; N] {
        self.take(N).try_into().expect("it has that length")
    }
}

impl Default for TapeReader {
    fn default() -> Self {
        let (tokens, data, new_names, last_tokens, position) = Default::default();
        let names = vec![Cell::new(""); NAME_SLOTS];
        Self { tokens, data, new_names, last_tokens, position, names }
    }
}

impl TapeReader {
    /// Takes all of `tape`, to be read after what is still unread.
    pub fn load(&mut self, tape: &mut Tape) {
        self.data.rest().append(&mut tape.data);
        self.new_names.rest().append(&mut tape.new_names);
        let (tokens, mut new_tokens) = (self.tokens.rest(), tape.new_tokens.drain(..));
        for TokenChange { same_start, new, same_end } in tape.changes.drain(..) {
            let changed = same_start..self.last_tokens.len() - same_end;
            self.last_tokens.splice(changed, new_tokens.by_ref().take(new));
            tokens.extend_from_slice(&self.last_tokens);
        }
        tape.token_bytes = 0;
    }

    /// The next state. There must be one.
    pub fn read(&mut self) -> Value {
        tree_of(&self.value()).expect("the writer has the same limits as a tree")
    }

    /// Brings the names up to date first.
    fn token(&self) -> u16 {
        let position = self.position.replace(self.position.get() + 2);
        while let Some(new) = self.new_names.peek().filter(|new| new.position <= position) {
            self.names[usize::from(new.slot)].set(new.name);
            self.new_names.take(1);
        }
        u16::from_le_bytes(self.tokens.array())
    }

    fn name(&self) -> &'static str {
        self.names[usize::from(self.token())].get()
    }

    fn value(&self) -> TapeValue<'_> {
        let token = self.token();
        let kind = Kind::ALL[usize::from(token % (1 << KIND_BITS))];
        TapeValue { reader: self, kind, key: self.names[usize::from(token >> KIND_BITS)].get() }
    }

    fn children<E>(&self, mut add: impl FnMut(&TapeValue<'_>) -> Result<(), E>) -> Result<(), E> {
        loop {
            match self.value() {
                TapeValue { kind: Kind::End, .. } => return Ok(()),
                child => add(&child)?,
            }
        }
    }
}

/// A value whose token has been read. Serializing it reads the rest, so do that exactly once.
struct TapeValue<'a> {
    reader: &'a TapeReader,
    kind: Kind,
    /// Its name, if it is a field.
    key: &'static str,
}

impl Serialize for TapeValue<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let reader = self.reader;
        match self.kind {
            Kind::Some => to.serialize_some(&reader.value()),
            Kind::Newtype => to.serialize_newtype_struct("", &reader.value()),
            Kind::List => {
                let mut list = to.serialize_seq(None)?;
                reader.children(|item| list.serialize_element(item))?;
                list.end()
            }
            Kind::Map => {
                let mut map = to.serialize_map(None)?;
                reader.children(|key| {
                    map.serialize_key(key)?;
                    map.serialize_value(&reader.value())
                })?;
                map.end()
            }
            Kind::Struct | Kind::Timer => {
                let name = if self.kind == Kind::Timer { reader.name() } else { "" };
                let mut fields = to.serialize_struct(name, 2)?;
                reader.children(|field| fields.serialize_field(field.key, field))?;
                fields.end()
            }
            Kind::ListVariant => {
                let mut list = to.serialize_tuple_variant("", 0, reader.name(), 0)?;
                reader.children(|item| list.serialize_field(item))?;
                list.end()
            }
            Kind::StructVariant => {
                let mut fields = to.serialize_struct_variant("", 0, reader.name(), 0)?;
                reader.children(|field| fields.serialize_field(field.key, field))?;
                fields.end()
            }
            _ => self.serialize_leaf(to),
        }
    }
}

impl TapeValue<'_> {
    fn serialize_leaf<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let data = &self.reader.data;
        match self.kind {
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
            Kind::Text => {
                let text = data.take(usize::from_le_bytes(data.array()));
                to.serialize_str(str::from_utf8(text).expect("it was written from a str"))
            }
            Kind::None => to.serialize_none(),
            Kind::UnitVariant => to.serialize_unit_variant("", 0, self.reader.name()),
            _ => unreachable!("it is no leaf"),
        }
    }
}
