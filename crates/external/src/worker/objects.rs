//! A worker's numbered objects, as it last sent them.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    mem,
    sync::Arc,
};

use rustc_hash::FxHashMap;
use tickscope_engine::Countdown;
use tickscope_format::tree::{Group, GroupKind, Key, Timer, Value, lasting_name};

use super::{Answer, Privacy, privacy::is_secret, tree_builder::TreeBuilder};

/// How deep two members of a set are compared, to put them in order.
const SORTING_DEPTH: usize = 3;

/// A clone shares the objects.
#[derive(Clone, Default)]
pub struct Objects {
    by_number: FxHashMap<i128, Arc<Part>>,
    /// Those that nothing led to. The worker has yet to hear of them.
    forgotten: Vec<i128>,
    /// Whether any state so far has had a timer.
    pub has_timers: bool,
}

pub(super) enum Part {
    Leaf(Value),
    Object(i128),
    Group { kind: GroupKind, is_set: bool, children: Vec<Child> },
}

pub(super) struct Child {
    pub key: Key,
    pub has_secret_name: bool,
    pub part: Part,
}

impl Objects {
    pub fn take_forgotten(&mut self) -> Vec<i128> {
        mem::take(&mut self.forgotten)
    }

    /// The tree of an answer to `state`. The error says what the worker sent.
    pub fn read(&mut self, mut answer: Answer, privacy: &Privacy) -> Result<Value, String> {
        if let Some(Value::Group(objects)) = answer.take("objects") {
            for (key, value) in objects.children {
                let number = key.text().parse().map_err(|_| "an object with no number")?;
                self.by_number.insert(number, part_of(value, privacy).into());
            }
        }
        let root = part_of(answer.take("state").ok_or("no `state`")?, privacy);
        let mut builder = TreeBuilder::of(self, &root, privacy)?;
        let (has_timers, reached) = (builder.has_timers, mem::take(&mut builder.place_of));
        let tree = builder.finish();
        self.has_timers |= has_timers;
        if reached.len() < self.by_number.len() {
            let lost = self.by_number.extract_if(|number, _| !reached.contains_key(number));
            self.forgotten.extend(lost.map(|(number, _)| number));
        }
        Ok(tree)
    }

    pub(super) fn count(&self) -> usize {
        self.by_number.len()
    }

    pub(super) fn resolved<'a>(&'a self, part: &'a Part) -> Result<&'a Part, String> {
        let Part::Object(number) = part else { return Ok(part) };
        let object = self.by_number.get(number).map(|it| &**it);
        object.ok_or_else(|| format!("a link to the object {number}, but not that object"))
    }

    /// By what they hold, since their order in a set differs from process to process.
    pub(super) fn in_order<'a>(&self, members: &'a [Child]) -> Vec<&'a Child> {
        let mut sorted = Vec::from_iter(members);
        sorted.sort_by_cached_key(|member| match &member.part {
            Part::Leaf(Value::Int(number)) => (Some(*number), String::new(), 0),
            Part::Leaf(other) => (None, other.to_string(), 0),
            part => {
                let mut hasher = DefaultHasher::new();
                self.hash_into(&mut hasher, part, SORTING_DEPTH, &mut 256);
                (None, String::new(), hasher.finish())
            }
        });
        sorted
    }

    fn hash_into(&self, hasher: &mut DefaultHasher, part: &Part, depth: usize, room: &mut usize) {
        match self.resolved(part) {
            Ok(Part::Leaf(value)) => value.to_bytes().hash(hasher),
            Ok(Part::Group { is_set: false, children, .. })
                if depth > 0 && children.len() <= *room =>
            {
                *room -= children.len();
                children.iter().for_each(|it| self.hash_into(hasher, &it.part, depth - 1, room));
            }
            _ => {}
        }
    }
}

fn part_of(value: Value, privacy: &Privacy) -> Part {
    let mut group = match value {
        Value::Text(text) => return Part::Leaf(Value::Text(privacy.text(text, false))),
        Value::Group(group) if group.variant.is_none() => group,
        leaf => return Part::Leaf(leaf),
    };
    let mut is_set = false;
    if let [(Key::Field(form), inside)] = &mut group.children[..] {
        match (&**form, inside) {
            ("@", Value::Int(number)) => return Part::Object(*number),
            ("@timer", Value::Group(steps)) => {
                let count =
                    |index: usize| Some(steps.children.get(index)?.1.number()?.ceil() as u32);
                if let Some((left, length)) = count(0).zip(count(1)) {
                    let countdown = Countdown { length: length.max(left), left };
                    return Part::Leaf(Value::Timer(Timer::Countdown(countdown)));
                }
            }
            ("@opaque", Value::Text(name)) => return Part::Leaf(opaque(name)),
            (form @ ("@map" | "@set"), Value::Group(inside)) => {
                is_set = form == "@set";
                let kind = if is_set { GroupKind::List } else { GroupKind::Map };
                group = Group { kind, variant: None, children: mem::take(&mut inside.children) };
            }
            _ => {}
        }
    }
    let child = |(key, value): (Key, Value)| {
        let (key, has_secret_name) = match key {
            Key::Field(text) if group.kind == GroupKind::Map => {
                let text = privacy.text(text.into_owned(), false);
                let is_secret = is_secret(&text);
                (Key::Entry(text), is_secret)
            }
            Key::Field(name) => {
                let is_secret = is_secret(&name);
                (Key::Field(name), is_secret)
            }
            other => (other, false),
        };
        Child { key, has_secret_name, part: part_of(value, privacy) }
    };
    Part::Group {
        kind: group.kind,
        is_set,
        children: group.children.into_iter().map(child).collect(),
    }
}

pub(super) fn opaque(name: &str) -> Value {
    Value::Group(Group {
        kind: GroupKind::List,
        variant: Some(lasting_name(name)),
        children: Vec::new(),
    })
}
