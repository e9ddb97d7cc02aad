//! A worker's numbered objects, and the tree that they make.

use std::{
    borrow::Cow,
    collections::{HashMap, HashSet},
    hash::{DefaultHasher, Hash, Hasher},
    mem,
    sync::{Arc, LazyLock, Mutex, PoisonError},
};

use tickscope_engine::Countdown;
use tickscope_format::tree::{Group, GroupKind, Key, Path, Timer, Value};

use super::{Answer, Privacy, privacy::is_secret};

const MAX_VALUES: usize = 1_000_000;
const MAX_DEPTH: usize = 200;
/// How deep two members of a set are compared, to put them in order.
const SORTING_DEPTH: usize = 3;

/// A clone shares the objects.
#[derive(Clone, Default)]
pub struct Objects {
    by_number: HashMap<i128, Arc<Part>>,
    /// Those that nothing led to. The worker has yet to hear of them.
    forgotten: Vec<i128>,
    /// Whether any state so far has had a timer.
    pub has_timers: bool,
}

enum Part {
    Leaf(Value),
    Object(i128),
    Group { kind: GroupKind, is_set: bool, children: Vec<Child> },
}

struct Child {
    key: Key,
    has_secret_name: bool,
    part: Part,
}

/// A group of the tree that is being built.
struct Place<'a> {
    part: &'a Part,
    /// Its parent's place, and its position there.
    parent: (usize, usize),
    depth: usize,
    is_secret: bool,
    children: Vec<(Key, Value)>,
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
        let (tree, places, has_timers) = self.tree_of(&root, privacy)?;
        self.has_timers |= has_timers;
        if places.len() < self.by_number.len() {
            let lost = self.by_number.extract_if(|number, _| !places.contains_key(number));
            self.forgotten.extend(lost.map(|(number, _)| number));
        }
        Ok(tree)
    }

    /// Goes level by level, so that each object is at the shortest path to it. Also returns the
    /// place of each object that it reached, and whether it met a timer.
    fn tree_of(
        &self,
        root: &Part,
        privacy: &Privacy,
    ) -> Result<(Value, HashMap<i128, usize>, bool), String> {
        let mut place_of = HashMap::with_capacity(self.by_number.len());
        if let Part::Object(number) = root {
            place_of.insert(*number, 0);
        }
        let part = self.resolved(root)?;
        let root = Place { part, parent: (0, 0), depth: 0, is_secret: false, children: Vec::new() };
        let (mut places, mut links, mut values, mut next) = (vec![root], Vec::new(), 0, 0);
        let mut has_timers = false;
        while let Some(&Place { part, depth, is_secret, .. }) = places.get(next) {
            let Part::Group { is_set, children, .. } = part else {
                return Err("a state or an object that is neither a JSON object nor a list".into());
            };
            values += children.len();
            if values > MAX_VALUES {
                return Err("a state of over a million values".into());
            }
            let sorted = is_set.then(|| self.in_order(children));
            let mut built = Vec::with_capacity(children.len());
            for (position, Child { key, .. }) in children.iter().enumerate() {
                let child = sorted.as_ref().map_or(&children[position], |sorted| sorted[position]);
                let (is_secret, parent) = (is_secret || child.has_secret_name, (next, position));
                let value = match &child.part {
                    Part::Leaf(Value::Text(text)) if is_secret => {
                        Value::Text(privacy.text(text.clone(), true))
                    }
                    Part::Leaf(value) => {
                        has_timers |= matches!(value, Value::Timer(_));
                        value.clone()
                    }
                    part => {
                        let place = match part {
                            Part::Object(number) => {
                                *place_of.entry(*number).or_insert(places.len())
                            }
                            _ => places.len(),
                        };
                        if place < places.len() {
                            links.push((parent, place));
                        } else {
                            let (part, depth) = (self.resolved(part)?, depth + 1);
                            places.push(Place {
                                part,
                                parent,
                                depth,
                                is_secret,
                                children: Vec::new(),
                            });
                        }
                        Value::Unit
                    }
                };
                built.push((key.clone(), value));
            }
            places[next].children = built;
            next += 1;
        }
        for ((parent, position), target) in links {
            places[parent].children[position].1 = Value::link_to(&path_of(&places, target));
        }
        loop {
            let Place { part, parent, depth, children, .. } =
                places.pop().expect("the root is last");
            let Part::Group { kind, .. } = *part else { unreachable!("that was checked") };
            let group = Value::Group(Group { kind, variant: None, children });
            let Some(place) = places.get_mut(parent.0) else {
                return Ok((group, place_of, has_timers));
            };
            place.children[parent.1].1 = if depth < MAX_DEPTH { group } else { opaque("too deep") };
        }
    }

    fn resolved<'a>(&'a self, part: &'a Part) -> Result<&'a Part, String> {
        let Part::Object(number) = part else { return Ok(part) };
        let object = self.by_number.get(number).map(|it| &**it);
        object.ok_or_else(|| format!("a link to the object {number}, but not that object"))
    }

    /// By what they hold, since their order in a set differs from process to process.
    fn in_order<'a>(&self, members: &'a [Child]) -> Vec<&'a Child> {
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

fn path_of(places: &[Place<'_>], mut index: usize) -> Path {
    let mut keys = Vec::new();
    while index > 0 && keys.len() < MAX_DEPTH {
        let (parent, position) = places[index].parent;
        keys.push(places[parent].children[position].0.clone());
        index = parent;
    }
    keys.reverse();
    Path(keys)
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
            Key::Field(name) => field_named(name),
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

fn opaque(name: &str) -> Value {
    Value::Group(Group {
        kind: GroupKind::List,
        variant: Some(lasting(name.into())),
        children: Vec::new(),
    })
}

fn field_named(name: Cow<'_, str>) -> (Key, bool) {
    let is_secret = is_secret(&name);
    (Key::Field(lasting(name)), is_secret)
}

/// Each name is copied into every tree, which takes no allocation if it lasts for ever.
fn lasting(name: Cow<'_, str>) -> Cow<'static, str> {
    const MAX_NAMES: usize = 20_000;
    const MAX_NAME_BYTES: usize = 64;
    static NAMES: LazyLock<Mutex<HashSet<&'static str>>> = LazyLock::new(Mutex::default);
    let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(known) = names.get(&*name) {
        return Cow::Borrowed(known);
    } else if names.len() == MAX_NAMES || name.len() > MAX_NAME_BYTES {
        return Cow::Owned(name.into_owned());
    }
    let name = &*name.into_owned().leak();
    names.insert(name);
    Cow::Borrowed(name)
}
