//! Copies a state out of the game quickly, so that another thread can build its tree.
//!
//! Each leaf, and each start and end of a group, is one word: a tag in the low byte, then 24 bits
//! for the key, then 32 bits of value. The words never leave the process.

use std::{borrow::Cow, collections::HashMap};

use serde::Serialize;

use super::{
    Group, GroupKind, Key, Timer, Value,
    sink::{SerdeKey, Sink, WalkPosition},
    walk::{Nesting, TreeError, walk},
};

const UNIT: u8 = 0;
const BOOL: u8 = 1;
const I32: u8 = 2;
const F32: u8 = 3;
/// The value of these three is the next word.
const I64: u8 = 4;
const U64: u8 = 5;
const F64: u8 = 6;
/// The next word is its length in `Tape::text`.
const TEXT: u8 = 7;
/// The next of `Tape::rare`.
const RARE: u8 = 8;
/// The value of these three is the number of the variant's name, or `NO_NAME`.
const STRUCT: u8 = 9;
const LIST: u8 = 10;
const MAP: u8 = 11;
const END: u8 = 12;
/// Ends a group, which is replaced by the next of `Tape::rare`.
const END_OF_TIMER: u8 = 13;
/// The map key of the next word, stored as a `TEXT` is.
const ENTRY_KEY: u8 = 14;

/// As a key: the value has its place among the children, or a map key.
const NO_NAME: u32 = 0;
const MAX_NAMES: usize = (1 << 24) - 1;
const CACHED_NAMES: usize = 512;

/// Any number of states, end to end.
#[derive(Default)]
pub struct Tape {
    words: Vec<u64>,
    text: String,
    rare: Vec<Value>,
    /// The names that no earlier tape of the same writer had.
    new_names: Vec<&'static str>,
}

impl Tape {
    pub fn bytes(&self) -> usize {
        size_of_val(&self.words[..]) + self.text.len() + size_of_val(&self.rare[..])
    }

    /// Moves all of `other` to the end of this one.
    pub fn append(&mut self, other: &mut Self) {
        self.words.append(&mut other.words);
        if !(other.text.is_empty() && other.rare.is_empty() && other.new_names.is_empty()) {
            self.text.push_str(&other.text);
            other.text.clear();
            self.rare.append(&mut other.rare);
            self.new_names.append(&mut other.new_names);
        }
    }
}

pub struct TapeWriter {
    pub tape: Tape,
    /// Names by their address, which saves reading their text.
    cache: Box<[(&'static str, u32); CACHED_NAMES]>,
    numbers: HashMap<&'static str, u32>,
}

impl Default for TapeWriter {
    fn default() -> Self {
        let cache = Box::new([("an empty slot", NO_NAME); CACHED_NAMES]);
        Self { tape: Tape::default(), cache, numbers: HashMap::new() }
    }
}

impl TapeWriter {
    /// After an error, the tape ends in part of a state and must not be read.
    pub fn write<T: Serialize + ?Sized>(&mut self, state: &T) -> Result<(), TreeError> {
        walk(state, self, Nesting::default())?;
        if self.numbers.len() > MAX_NAMES {
            return Err(serde::ser::Error::custom("it has over 16 million names of fields"));
        }
        Ok(())
    }

    #[inline(always)]
    fn number_of(&mut self, name: &'static str) -> u32 {
        let slot = (name.as_ptr().addr() ^ name.len() << 5) % CACHED_NAMES;
        match self.cache[slot] {
            (cached, number) if std::ptr::eq(cached, name) => number,
            _ => self.look_up(name, slot),
        }
    }

    #[cold]
    fn look_up(&mut self, name: &'static str, slot: usize) -> u32 {
        let next = self.numbers.len() as u32 + 1;
        let number = *self.numbers.entry(name).or_insert_with(|| {
            self.tape.new_names.push(name);
            next
        });
        self.cache[slot] = (name, number);
        number
    }

    #[inline(always)]
    fn key(&mut self, position: &WalkPosition<'_>) -> u32 {
        match position.within {
            Some((_, SerdeKey::Field(name))) => self.number_of(name),
            Some((_, SerdeKey::Entry(text))) => {
                self.push_text(ENTRY_KEY, NO_NAME, text);
                NO_NAME
            }
            Some((_, SerdeKey::Index(_))) | None => NO_NAME,
        }
    }

    #[inline(always)]
    fn push(&mut self, tag: u8, key: u32, value: u32) {
        self.tape.words.push(u64::from(tag) | u64::from(key) << 8 | u64::from(value) << 32);
    }

    #[inline(always)]
    fn push_wide(&mut self, tag: u8, key: u32, value: u64) {
        self.tape.words.extend([u64::from(tag) | u64::from(key) << 8, value]);
    }

    fn push_text(&mut self, tag: u8, key: u32, text: &str) {
        self.push_wide(tag, key, text.len() as u64);
        self.tape.text.push_str(text);
    }

    #[inline(always)]
    fn push_start(&mut self, key: u32, kind: GroupKind, variant: Option<&'static str>) {
        let tag = match kind {
            GroupKind::Struct => STRUCT,
            GroupKind::List => LIST,
            GroupKind::Map => MAP,
        };
        let variant = variant.map_or(NO_NAME, |name| self.number_of(name));
        self.push(tag, key, variant);
    }
}

impl Sink for TapeWriter {
    #[inline(always)]
    fn leaf(&mut self, position: &WalkPosition<'_>, value: impl FnOnce() -> Value) {
        let (key, value) = (self.key(position), value());
        match value {
            Value::Unit => self.push(UNIT, key, 0),
            Value::Bool(value) => self.push(BOOL, key, value.into()),
            Value::Int(value) if i32::try_from(value).is_ok() => self.push(I32, key, value as u32),
            Value::Int(value) if i64::try_from(value).is_ok() => {
                self.push_wide(I64, key, value as u64);
            }
            Value::Int(value) if u64::try_from(value).is_ok() => {
                self.push_wide(U64, key, value as u64);
            }
            Value::F32(value) => self.push(F32, key, value.to_bits()),
            Value::F64(value) => self.push_wide(F64, key, value.to_bits()),
            // A leaf has no children.
            Value::Group(Group { kind, variant: Some(Cow::Borrowed(name)), .. }) => {
                self.push_start(key, kind, Some(name));
                self.push(END, NO_NAME, 0);
            }
            _ => {
                self.push(RARE, key, 0);
                return self.tape.rare.push(value);
            }
        }
        // None of these owns memory, and the call that would find that out costs more than the rest.
        std::mem::forget(value);
    }

    fn text(&mut self, position: &WalkPosition<'_>, text: &str) {
        let key = self.key(position);
        self.push_text(TEXT, key, text);
    }

    #[inline(always)]
    fn open(&mut self, position: &WalkPosition<'_>, kind: GroupKind, name: Option<&'static str>) {
        let key = self.key(position);
        self.push_start(key, kind, name);
    }

    #[inline(always)]
    fn close(&mut self, _: &WalkPosition<'_>, timer: Option<Timer>) {
        self.push(if timer.is_some() { END_OF_TIMER } else { END }, NO_NAME, 0);
        if let Some(timer) = timer {
            self.tape.rare.push(Value::Timer(timer));
        }
    }
}

/// Reads the tapes of one writer, in the order that they were written.
#[derive(Default)]
pub struct TapeReader {
    tape: Tape,
    next_word: usize,
    next_text: usize,
    next_rare: usize,
}

impl TapeReader {
    /// Takes all of `tape`, to be read after what is still unread.
    pub fn load(&mut self, tape: &mut Tape) {
        self.tape.words.drain(..std::mem::take(&mut self.next_word));
        self.tape.text.drain(..std::mem::take(&mut self.next_text));
        self.tape.rare.drain(..std::mem::take(&mut self.next_rare));
        self.tape.append(tape);
    }

    /// The next state. There must be one.
    pub fn read(&mut self) -> Value {
        self.child(0).1
    }

    fn child(&mut self, position: usize) -> (Key, Value) {
        let mut word = self.word();
        let key = match word as u32 >> 8 {
            _ if word as u8 == ENTRY_KEY => {
                let key = Key::Entry(self.text());
                word = self.word();
                key
            }
            NO_NAME => Key::Index(position),
            number => Key::Field(self.name(number)),
        };
        let small = (word >> 32) as u32;
        let value = match word as u8 {
            UNIT => Value::Unit,
            BOOL => Value::Bool(small != 0),
            I32 => Value::Int((small as i32).into()),
            F32 => Value::F32(f32::from_bits(small)),
            I64 => Value::Int((self.word() as i64).into()),
            U64 => Value::Int(self.word().into()),
            F64 => Value::F64(f64::from_bits(self.word())),
            TEXT => Value::Text(self.text()),
            RARE => self.rare(),
            STRUCT => self.group(GroupKind::Struct, small),
            LIST => self.group(GroupKind::List, small),
            MAP => self.group(GroupKind::Map, small),
            tag => unreachable!("no value starts with the tag {tag}"),
        };
        (key, value)
    }

    fn group(&mut self, kind: GroupKind, variant: u32) -> Value {
        let mut children = Vec::new();
        while !matches!(self.tape.words[self.next_word] as u8, END | END_OF_TIMER) {
            children.push(self.child(children.len()));
        }
        if self.word() as u8 == END_OF_TIMER {
            return self.rare();
        }
        let variant = (variant != NO_NAME).then(|| self.name(variant));
        Value::Group(Group { kind, variant, children })
    }

    fn word(&mut self) -> u64 {
        self.next_word += 1;
        self.tape.words[self.next_word - 1]
    }

    fn text(&mut self) -> String {
        let start = self.next_text;
        self.next_text += self.word() as usize;
        self.tape.text[start..self.next_text].to_owned()
    }

    fn rare(&mut self) -> Value {
        self.next_rare += 1;
        std::mem::replace(&mut self.tape.rare[self.next_rare - 1], Value::Unit)
    }

    /// The reader's own tape keeps every name so far.
    fn name(&self, number: u32) -> Cow<'static, str> {
        Cow::Borrowed(self.tape.new_names[number as usize - 1])
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::{engine::Countdown, sim::tree::tree_of};

    #[derive(Serialize)]
    enum Mode {
        Idle,
        Run(f64),
        Hurt { by: char, timer: Countdown },
    }

    #[test]
    fn a_tape_gives_the_trees_that_the_states_give() {
        let numbers = (-1_i8, u32::MAX, i64::MIN, u64::MAX, i128::MIN, u128::MAX, -f32::NAN);
        let modes = [Mode::Idle, Mode::Run(0.1), Mode::Hurt { by: 'é', timer: Countdown::new(3) }];
        let map =
            BTreeMap::from([((1, 2), Some(Some("text"))), ((3, 4), Some(None)), ((5, 6), None)]);
        let state = (numbers, modes, map, (), true);

        let (mut writer, mut reader) = (TapeWriter::default(), TapeReader::default());
        for _ in 0..3 {
            writer.write(&state).unwrap();
            writer.write("next").unwrap();
            reader.load(&mut writer.tape);
            assert_eq!(reader.read(), tree_of(&state).unwrap());
            reader.load(&mut Tape::default());
            assert_eq!(reader.read(), Value::Text("next".into()));
        }
    }
}
