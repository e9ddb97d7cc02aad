//! The stored form of a tree: its nodes in order, parents first, each in postcard's encoding.

use serde::{Deserialize, Serialize};
use tickscope_engine::{Countdown, Every};

use super::{Group, GroupKind, Key, MAX_DEPTH, Timer, Value};

/// Recordings hold the `Stored` types, so their variants may be added at the end but never
/// reordered. They use no runtime type, so that a refactor cannot change the format.
#[derive(Serialize, Deserialize)]
enum StoredNode<'a> {
    Unit,
    Bool(bool),
    Int(i128),
    BigInt(u128),
    F32(f32),
    F64(f64),
    Text(&'a str),
    Timer(StoredTimer),
    /// Followed by a key and a node for each child.
    Group {
        kind: StoredGroupKind,
        variant: Option<&'a str>,
        children: usize,
    },
}

#[derive(Deserialize)]
enum StoredKey<'a> {
    Field(&'a str),
    Index(usize),
    Entry(&'a str),
}

#[derive(Serialize, Deserialize)]
enum StoredTimer {
    Countdown { length: u32, left: u32 },
    Every { period: u32, since: u32 },
}

#[derive(Serialize, Deserialize)]
enum StoredGroupKind {
    Struct,
    List,
    Map,
}

// In postcard, a variant starts with its place in its enum.
const BOOL_TAG: u8 = 1;
const INT_TAG: u8 = 2;
const F32_TAG: u8 = 4;
const F64_TAG: u8 = 5;
const TEXT_TAG: u8 = 6;
const GROUP_TAG: u8 = 8;
const FIELD_TAG: u8 = 0;
const INDEX_TAG: u8 = 1;
const ENTRY_TAG: u8 = 2;
const NONE_TAG: u8 = 0;

impl Value {
    /// Encodes the tree so that [`from_bytes`](Self::from_bytes) restores it exactly.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.append_bytes(&mut bytes);
        bytes
    }

    pub fn append_bytes(&self, bytes: &mut Vec<u8>) {
        write_tree(self, bytes);
    }

    /// `None` unless `bytes` are one whole tree.
    pub fn from_bytes(mut bytes: &[u8]) -> Option<Self> {
        read_tree(&mut bytes, 0).filter(|_| bytes.is_empty())
    }
}

/// The commonest nodes are written without serde, which takes several times as long.
#[inline(always)]
fn write_tree(value: &Value, bytes: &mut Vec<u8>) {
    match *value {
        Value::Unit => append(&StoredNode::Unit, bytes),
        Value::Bool(value) => bytes.extend_from_slice(&[BOOL_TAG, value.into()]),
        Value::Int(value) => match i64::try_from(value) {
            Ok(small) => write_number(INT_TAG, ((small << 1) ^ (small >> 63)) as u64, bytes),
            Err(_) => append(&StoredNode::Int(value), bytes),
        },
        Value::BigInt(value) => append(&StoredNode::BigInt(value), bytes),
        Value::F32(value) => {
            bytes.push(F32_TAG);
            bytes.extend_from_slice(&value.to_le_bytes());
        }
        Value::F64(value) => {
            bytes.push(F64_TAG);
            bytes.extend_from_slice(&value.to_le_bytes());
        }
        Value::Text(ref text) => write_text(TEXT_TAG, text, bytes),
        Value::Timer(Timer::Countdown(Countdown { length, left })) => {
            append(&StoredNode::Timer(StoredTimer::Countdown { length, left }), bytes);
        }
        Value::Timer(Timer::Every(Every { period, since })) => {
            append(&StoredNode::Timer(StoredTimer::Every { period, since }), bytes);
        }
        Value::Group(ref group) => write_group(group, bytes),
    }
}

fn write_group(Group { kind, variant, children }: &Group, bytes: &mut Vec<u8>) {
    let kind = match kind {
        GroupKind::Struct => StoredGroupKind::Struct,
        GroupKind::List => StoredGroupKind::List,
        GroupKind::Map => StoredGroupKind::Map,
    };
    match variant.as_deref() {
        None => {
            bytes.extend_from_slice(&[GROUP_TAG, kind as u8]);
            write_number(NONE_TAG, children.len() as u64, bytes);
        }
        variant => append(&StoredNode::Group { kind, variant, children: children.len() }, bytes),
    }
    for (key, child) in children {
        match key {
            Key::Field(name) => write_text(FIELD_TAG, name, bytes),
            Key::Index(index) => write_number(INDEX_TAG, *index as u64, bytes),
            Key::Entry(text) => write_text(ENTRY_TAG, text, bytes),
        }
        write_tree(child, bytes);
    }
}

#[inline(always)]
fn write_text(tag: u8, text: &str, bytes: &mut Vec<u8>) {
    write_number(tag, text.len() as u64, bytes);
    // For so few bytes, a call of `memcpy` is slow.
    match *text.as_bytes() {
        [only] => bytes.push(only),
        [first, second] => bytes.extend_from_slice(&[first, second]),
        _ => bytes.extend_from_slice(text.as_bytes()),
    }
}

#[inline(always)]
fn write_number(tag: u8, mut number: u64, bytes: &mut Vec<u8>) {
    if number < 0x80 {
        return bytes.extend_from_slice(&[tag, number as u8]);
    }
    bytes.push(tag);
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

fn read_tree(bytes: &mut &[u8], depth: usize) -> Option<Value> {
    if depth > MAX_DEPTH {
        return None;
    }
    Some(match take(bytes)? {
        StoredNode::Unit => Value::Unit,
        StoredNode::Bool(value) => Value::Bool(value),
        StoredNode::Int(value) => Value::Int(value),
        StoredNode::BigInt(value) => Value::BigInt(value),
        StoredNode::F32(value) => Value::F32(value),
        StoredNode::F64(value) => Value::F64(value),
        StoredNode::Text(text) => Value::Text(text.to_owned()),
        StoredNode::Timer(StoredTimer::Countdown { length, left }) => {
            Value::Timer(Timer::Countdown(Countdown { length, left }))
        }
        StoredNode::Timer(StoredTimer::Every { period, since }) => {
            Value::Timer(Timer::Every(Every { period, since }))
        }
        StoredNode::Group { kind, variant, children: count } => {
            // The count may be corrupt, so no memory is reserved for it.
            let mut children = Vec::new();
            for _ in 0..count {
                let key = match take(bytes)? {
                    StoredKey::Field(name) => Key::Field(name.to_owned().into()),
                    StoredKey::Index(index) => Key::Index(index),
                    StoredKey::Entry(text) => Key::Entry(text.to_owned()),
                };
                children.push((key, read_tree(bytes, depth + 1)?));
            }
            let kind = match kind {
                StoredGroupKind::Struct => GroupKind::Struct,
                StoredGroupKind::List => GroupKind::List,
                StoredGroupKind::Map => GroupKind::Map,
            };
            let variant = variant.map(|name| name.to_owned().into());
            Value::Group(Group { kind, variant, children })
        }
    })
}

#[inline(never)]
fn append(node: &StoredNode<'_>, bytes: &mut Vec<u8>) {
    postcard::to_io(node, bytes).expect("a Vec takes any bytes");
}

fn take<'a, T: Deserialize<'a>>(bytes: &mut &'a [u8]) -> Option<T> {
    let (item, rest) = postcard::take_from_bytes(bytes).ok()?;
    *bytes = rest;
    Some(item)
}
