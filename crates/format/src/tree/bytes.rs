//! The stored form of a tree: its nodes in order, parents first, each in postcard's encoding.

use postcard::ser_flavors::Flavor;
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

#[derive(Serialize, Deserialize)]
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

impl Value {
    /// Encodes the tree so that [`from_bytes`](Self::from_bytes) restores it exactly.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        write_tree(self, &mut bytes);
        bytes
    }

    /// `None` unless `bytes` are one whole tree.
    pub fn from_bytes(mut bytes: &[u8]) -> Option<Self> {
        read_tree(&mut bytes, 0).filter(|_| bytes.is_empty())
    }
}

fn write_tree(value: &Value, bytes: &mut Vec<u8>) {
    let node = match value {
        Value::Unit => StoredNode::Unit,
        Value::Bool(value) => StoredNode::Bool(*value),
        Value::Int(value) => StoredNode::Int(*value),
        Value::BigInt(value) => StoredNode::BigInt(*value),
        Value::F32(value) => StoredNode::F32(*value),
        Value::F64(value) => StoredNode::F64(*value),
        Value::Text(text) => StoredNode::Text(text),
        &Value::Timer(Timer::Countdown(Countdown { length, left })) => {
            StoredNode::Timer(StoredTimer::Countdown { length, left })
        }
        &Value::Timer(Timer::Every(Every { period, since })) => {
            StoredNode::Timer(StoredTimer::Every { period, since })
        }
        Value::Group(Group { kind, variant, children }) => {
            let kind = match kind {
                GroupKind::Struct => StoredGroupKind::Struct,
                GroupKind::List => StoredGroupKind::List,
                GroupKind::Map => StoredGroupKind::Map,
            };
            StoredNode::Group { kind, variant: variant.as_deref(), children: children.len() }
        }
    };
    append(&node, bytes);
    let Value::Group(group) = value else { return };
    for (key, child) in &group.children {
        let key = match key {
            Key::Field(name) => StoredKey::Field(name),
            Key::Index(index) => StoredKey::Index(*index),
            Key::Entry(text) => StoredKey::Entry(text),
        };
        append(&key, bytes);
        write_tree(child, bytes);
    }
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

#[inline]
fn append(item: &impl Serialize, bytes: &mut Vec<u8>) {
    postcard::serialize_with_flavor(item, Appended(bytes)).expect("a Vec takes any bytes");
}

/// Most of what is written is one byte, for which a call of `memcpy` is slow.
struct Appended<'a>(&'a mut Vec<u8>);

impl Flavor for Appended<'_> {
    type Output = ();

    #[inline]
    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.0.push(byte);
        Ok(())
    }

    #[inline]
    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        match *bytes {
            [byte] => self.0.push(byte),
            _ => self.0.extend_from_slice(bytes),
        }
        Ok(())
    }

    fn finalize(self) -> postcard::Result<()> {
        Ok(())
    }
}

fn take<'a, T: Deserialize<'a>>(bytes: &mut &'a [u8]) -> Option<T> {
    let (item, rest) = postcard::take_from_bytes(bytes).ok()?;
    *bytes = rest;
    Some(item)
}
