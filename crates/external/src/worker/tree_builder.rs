//! Makes a tree of a worker's objects. Each is at the shortest path to it, and a link elsewhere.

use rustc_hash::{FxBuildHasher, FxHashMap};
use tickscope_format::tree::{Group, GroupKind, Key, Path, Value};

use super::{
    Privacy,
    objects::{Child, Objects, Part, opaque},
};

const MAX_VALUES: usize = 1_000_000;
const MAX_DEPTH: usize = 200;

/// The place of a group, and the position of one of its children.
type Slot = (usize, usize);

pub struct TreeBuilder<'a> {
    objects: &'a Objects,
    /// Level by level.
    places: Vec<Place<'a>>,
    /// Of each object that was reached.
    pub place_of: FxHashMap<i128, usize>,
    links: Vec<(Slot, usize)>,
    /// Variables such as a loop's `o`, which count as a level deeper, so that `enemies[3]` stays put.
    late: Vec<(Slot, &'a Part)>,
    values: usize,
    pub has_timers: bool,
}

/// A group of the tree.
struct Place<'a> {
    kind: GroupKind,
    is_set: bool,
    parts: &'a [Child],
    slot: Slot,
    depth: usize,
    is_secret: bool,
    children: Vec<(Key, Value)>,
}

impl<'a> TreeBuilder<'a> {
    /// The error says what the worker sent.
    pub fn of(objects: &'a Objects, root: &'a Part, privacy: &Privacy) -> Result<Self, String> {
        let mut builder = Self {
            objects,
            places: Vec::with_capacity(objects.count()),
            place_of: FxHashMap::with_capacity_and_hasher(objects.count(), FxBuildHasher),
            links: Vec::new(),
            late: Vec::new(),
            values: 0,
            has_timers: false,
        };
        builder.add_place(root, (0, 0), 0, false)?;
        builder.fill(0, privacy)?;
        let first_level = 1..builder.places.len();
        first_level.clone().try_for_each(|place| builder.fill(place, privacy))?;
        for (slot, part) in std::mem::take(&mut builder.late) {
            builder.add_place(part, slot, 1, false)?;
        }
        let mut next = first_level.end;
        while next < builder.places.len() {
            builder.fill(next, privacy)?;
            next += 1;
        }
        Ok(builder)
    }

    pub fn finish(mut self) -> Value {
        let mut written = FxHashMap::default();
        for &((parent, position), target) in &self.links {
            let link =
                written.entry(target).or_insert_with(|| Value::link_to(&self.path_of(target)));
            self.places[parent].children[position].1 = link.clone();
        }
        loop {
            let Place { kind, slot, depth, children, .. } =
                self.places.pop().expect("the root is last");
            let group = Value::Group(Group { kind, variant: None, children });
            let Some(parent) = self.places.get_mut(slot.0) else { return group };
            parent.children[slot.1].1 = if depth < MAX_DEPTH { group } else { opaque("too deep") };
        }
    }

    /// Gives a place its leaves, and adds places for its groups.
    fn fill(&mut self, place: usize, privacy: &Privacy) -> Result<(), String> {
        let Place { is_set, parts, depth, is_secret, .. } = self.places[place];
        self.values += parts.len();
        if self.values > MAX_VALUES {
            return Err("a state of over a million values".into());
        }
        let sorted = is_set.then(|| self.objects.in_order(parts));
        let mut children = Vec::with_capacity(parts.len());
        for (position, Child { key, .. }) in parts.iter().enumerate() {
            let child = sorted.as_ref().map_or(&parts[position], |sorted| sorted[position]);
            let (is_secret, slot) = (is_secret || child.has_secret_name, (place, position));
            let value = match &child.part {
                Part::Leaf(Value::Text(text)) if is_secret => {
                    Value::Text(privacy.text(text.clone(), true))
                }
                Part::Leaf(value) => {
                    self.has_timers |= matches!(value, Value::Timer(_));
                    value.clone()
                }
                part if place == 0 && matches!(key, Key::Field(name) if name.len() == 1) => {
                    self.late.push((slot, part));
                    Value::Unit
                }
                part => self.add_place(part, slot, depth + 1, is_secret).map(|()| Value::Unit)?,
            };
            children.push((key.clone(), value));
        }
        self.places[place].children = children;
        Ok(())
    }

    /// Adds a link instead, if it is an object that has a place.
    fn add_place(
        &mut self,
        part: &'a Part,
        slot: Slot,
        depth: usize,
        is_secret: bool,
    ) -> Result<(), String> {
        if let Part::Object(number) = part {
            let place = *self.place_of.entry(*number).or_insert(self.places.len());
            if place < self.places.len() {
                self.links.push((slot, place));
                return Ok(());
            }
        }
        let &Part::Group { kind, is_set, children: ref parts } = self.objects.resolved(part)?
        else {
            return Err("a state or an object that is neither a JSON object nor a list".into());
        };
        self.places.push(Place {
            kind,
            is_set,
            parts,
            slot,
            depth,
            is_secret,
            children: Vec::new(),
        });
        Ok(())
    }

    fn path_of(&self, mut place: usize) -> Path {
        let mut keys = Vec::new();
        while place > 0 && keys.len() < MAX_DEPTH {
            let (parent, position) = self.places[place].slot;
            keys.push(self.places[parent].children[position].0.clone());
            place = parent;
        }
        keys.reverse();
        Path(keys)
    }
}
