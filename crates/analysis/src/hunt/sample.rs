//! Reads a state as numbers.

use std::collections::HashMap;

use tickscope_format::tree::{Key, Path, Timer, Value};
use twox_hash::XxHash3_64;

use crate::experiment::path_of;

/// A hash of a path. All members of a collection share the ids of their fields.
pub type FieldId = u64;

const LENGTH: u64 = 1;
const MEMBER: u64 = 2;

/// A field of one state.
#[derive(Clone)]
pub struct Reading {
    /// In a collection, a weighted sum over the members.
    pub value: f64,
    /// Its number is only a hash.
    pub is_text: bool,
    /// Only if it was asked for, and the field can be read by itself.
    pub path: Option<Path>,
}

/// The number for a value, and whether that is a hash of its text.
pub fn number_of(value: &Value) -> Option<(f64, bool)> {
    let hashed = |text: &str| ((XxHash3_64::oneshot(text.as_bytes()) >> 40) as f64, true);
    match value {
        Value::Timer(Timer::Every(_)) => None,
        Value::Timer(timer) => Some((f64::from(timer.steps_to_go() > 0), false)),
        Value::Text(text) => Some(hashed(text)),
        other => match other.number() {
            Some(number) => Some((if number.is_finite() { number } else { f64::MIN }, false)),
            None => other.variant().map(hashed),
        },
    }
}

pub fn mixed(id: u64, part: u64) -> u64 {
    XxHash3_64::oneshot_with_seed(id, &part.to_le_bytes())
}

fn child_id(id: u64, key: &Key) -> u64 {
    match key {
        &Key::Index(index) => mixed(id, !(index as u64)),
        named => XxHash3_64::oneshot_with_seed(id, named.text().as_bytes()),
    }
}

pub fn id_of(path: &Path) -> FieldId {
    path.0.iter().fold(0, child_id)
}

/// The top of a tree, through its links. An object that two variables hold may be shown under either.
fn roots(tree: &Value) -> impl Iterator<Item = (&Key, &Value)> {
    tree.children().iter().map(move |(key, value)| {
        let target = value.link().and_then(|path| path.0.iter().try_fold(tree, Value::child));
        (key, target.unwrap_or(value))
    })
}

/// Every field, and the length of every group. The members of a collection count as one field each
/// way down, so that a thousand tiles or particles weigh no more than one key.
pub fn fields_of(tree: &Value, wants_path: &dyn Fn(FieldId) -> bool) -> HashMap<FieldId, Reading> {
    struct Walk<'a> {
        fields: HashMap<FieldId, Reading>,
        keys: Vec<&'a Key>,
        wants_path: &'a dyn Fn(FieldId) -> bool,
    }
    impl<'a> Walk<'a> {
        /// `member` tells apart the members that share `id`, and is 0 outside collections.
        fn visit(&mut self, value: &'a Value, id: FieldId, member: u64) {
            let weight = 1.0 + (member >> 48) as f64 / 65_536.0;
            let mut add = |id, number: f64, is_text, has_path: bool| {
                let path = || (has_path && (self.wants_path)(id)).then(|| path_of(&self.keys));
                let empty = || Reading { value: 0.0, is_text, path: path() };
                self.fields.entry(id).or_insert_with(empty).value += number * weight;
            };
            let children = value.children();
            if let Some((number, is_text)) = number_of(value) {
                add(id, number, is_text, member == 0 && children.is_empty());
            }
            if value.is_collection() || !children.is_empty() {
                add(mixed(id, LENGTH), children.len() as f64, false, false);
            }
            for (key, child) in children {
                self.keys.push(key);
                match value.is_collection() {
                    true => self.visit(child, mixed(id, MEMBER), child_id(member, key)),
                    false => self.visit(child, child_id(id, key), member),
                }
                self.keys.pop();
            }
        }
    }
    let mut walk = Walk { fields: HashMap::new(), keys: Vec::new(), wants_path };
    let length = Reading { value: tree.children().len() as f64, is_text: false, path: None };
    walk.fields.insert(LENGTH, length);
    for (key, value) in roots(tree) {
        walk.keys = vec![key];
        walk.visit(value, child_id(0, key), 0);
    }
    walk.fields
}

/// Visits each number by itself, with a hash of its whole path.
pub fn for_each_number(tree: &Value, visit: &mut dyn FnMut(u64, &[&Key], f64)) {
    type Visit<'a> = dyn FnMut(u64, &[&Key], f64) + 'a;
    fn walk<'a>(value: &'a Value, id: u64, keys: &mut Vec<&'a Key>, visit: &mut Visit<'_>) {
        if let (Value::Int(_) | Value::F32(_) | Value::F64(_), Some(number)) =
            (value, value.children().is_empty().then(|| value.number()).flatten())
        {
            visit(id, keys, number);
        }
        for (key, child) in value.children() {
            keys.push(key);
            walk(child, child_id(id, key), keys, visit);
            keys.pop();
        }
    }
    roots(tree).for_each(|(key, value)| walk(value, child_id(0, key), &mut vec![key], visit));
}
