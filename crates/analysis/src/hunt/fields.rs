//! Learns the role of each field, and says what a state shows by them.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    sync::Arc,
};

use tickscope_format::tree::{Path, Value};

pub use super::field::Role;
use super::{
    field::{FEW_VALUES, Field, Occasion},
    player::Way,
    poses::Pose,
    sample::{FieldId, Reading, fields_of, mixed},
};

/// This many fields are read between two whole states.
const MAX_WATCHED: usize = 8;

/// Cheap to clone.
#[derive(Clone, Default)]
pub struct Facts {
    /// The fields that do not have their first value.
    values: Arc<BTreeMap<FieldId, f64>>,
    /// Those of each rare field on the way here.
    rises: Arc<BTreeMap<FieldId, Rises>>,
}

#[derive(Clone, Copy, Default)]
struct Rises {
    count: u32,
    /// When the last was seen, and the one before.
    steps: [u64; 2],
}

/// Those that [`Fields::add`] has yet to get.
pub type NewFields = Vec<(FieldId, Reading)>;

impl Facts {
    /// The fields that differ in `other`.
    fn changes<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = FieldId> + 'a {
        let (own, other) = (&self.values, &other.values);
        let changed = own.iter().filter(|&(id, value)| other.get(id) != Some(value));
        changed.chain(other.iter().filter(|(id, _)| !own.contains_key(id))).map(|(id, _)| *id)
    }
}

/// What a state shows, by the roles of its fields.
#[derive(Clone, Default)]
pub struct Features {
    pub scene: u64,
    /// The scene and the milestones.
    pub stage: u64,
    pub region: u64,
    /// How far the scene and the stage are from the first. Only their order has a meaning.
    pub depths: [u32; 2],
    pub pose: Pose,
    /// One for each mode that does not have its first value.
    pub modes: Vec<u64>,
}

#[derive(Default)]
pub struct Fields {
    known: HashMap<FieldId, Field>,
    /// Those that have changed, in that order.
    changed: Vec<FieldId>,
    /// Those that a direction reads.
    pub wanted: HashSet<FieldId>,
    /// The player's position, which is a place and has no role.
    pub position: HashSet<FieldId>,
    /// What is worth reading when the whole state is not.
    pub watched: Vec<(FieldId, Path, Role)>,
    attempts: u32,
}

impl Fields {
    /// Gives `facts` the values of a tree.
    pub fn read(&self, tree: &Value, facts: &mut Facts) -> NewFields {
        let (mut values, mut new) = (BTreeMap::new(), Vec::new());
        for (id, reading) in fields_of(tree, &|id| !self.known.contains_key(&id)) {
            match self.known.get(&id) {
                Some(field) if field.values[0] == reading.value => {}
                Some(_) => _ = values.insert(id, reading.value),
                None => new.push((id, reading)),
            }
        }
        facts.values = values.into();
        new
    }

    /// Takes what [`Self::read`] gave. Returns how many fields were new.
    pub fn add(&mut self, facts: &mut Facts, new: NewFields) -> usize {
        let count = self.known.len();
        for (id, reading) in new {
            let value = reading.value;
            self.known.entry(id).or_insert_with(|| Field::new(reading));
            self.set(facts, id, value);
        }
        self.known.len() - count
    }

    /// Returns whether that is a change.
    pub fn set(&self, facts: &mut Facts, id: FieldId, value: f64) -> bool {
        let is_change = self.value(facts, id) != value;
        if is_change && value == self.known[&id].values[0] {
            Arc::make_mut(&mut facts.values).remove(&id);
        } else if is_change {
            Arc::make_mut(&mut facts.values).insert(id, value);
        }
        is_change
    }

    fn value(&self, facts: &Facts, id: FieldId) -> f64 {
        facts.values.get(&id).copied().unwrap_or_else(|| self.known[&id].values[0])
    }

    pub fn begin_attempt(&mut self) {
        self.attempts += 1;
    }

    /// Learns from two states of an attempt. Returns
    /// whether the attempt should be compared with play without input.
    pub fn learn(
        &mut self,
        before: &Facts,
        after: &mut Facts,
        step: u64,
        way: Option<Way>,
    ) -> bool {
        let changes = Vec::from_iter(before.changes(after));
        let is_death = changes.iter().any(|id| self.known[id].role == Role::Deaths);
        let occasion = way.filter(|_| !changes.is_empty()).map(|way| {
            let Features { scene, region, .. } = self.features(before);
            Occasion { way, is_door: false, scene, region }
        });
        // Going through a door explains a move, so it says nothing of what else changed.
        let is_door = changes.iter().any(|id| self.known[id].role == Role::Region);
        let mut is_doubted = false;
        after.rises = before.rises.clone();
        for id in changes {
            let change = [before, after].map(|facts| self.value(facts, id));
            let field = self.known.get_mut(&id).expect("it was added");
            // A death puts many fields back, which says nothing about them.
            let is_telling = !is_death || matches!(field.role, Role::Deaths | Role::Scene);
            if is_telling {
                self.changed.extend(field.first_attempt.is_none().then_some(id));
                let is_door = is_door && !is_death && field.role != Role::Region;
                let occasion = occasion.map(|it| Occasion { is_door, ..it });
                is_doubted |= field.note_change(change, occasion, self.attempts);
            }
            if field.is_rise(change)
                && (field.role == Role::Milestone || is_telling && field.is_rare())
            {
                let rises = Arc::make_mut(&mut after.rises).entry(id).or_default();
                *rises = Rises { count: rises.count + 1, steps: [step, rises.steps[0]] };
            }
        }
        is_doubted
    }

    /// Compares the states of an attempt with those of the same steps without input. A change only
    /// counts as the same where `is_apart` says that the player has been elsewhere.
    pub fn compare(&mut self, played: &[&Facts], idle: &[&Facts], is_apart: &[bool]) {
        // For each field: whether it changed at other times, and whether the player was apart.
        let mut verdicts = HashMap::<FieldId, (bool, bool)>::new();
        for ((played, idle), &is_apart) in played.windows(2).zip(idle.windows(2)).zip(is_apart) {
            let also = HashSet::<FieldId>::from_iter(idle[0].changes(idle[1]));
            for id in played[0].changes(played[1]) {
                let verdict = verdicts.entry(id).or_default();
                *verdict = (verdict.0 || !also.contains(&id), verdict.1 || is_apart);
            }
        }
        for (id, (is_different, is_apart)) in verdicts {
            let field = self.known.get_mut(&id).expect("it was added");
            field.tests += 1;
            field.different += u32::from(is_different);
            field.same += u32::from(!is_different && is_apart);
        }
    }

    /// A count that rose at `step` and should be tested, and the step at which it had last risen.
    pub fn count_to_repeat(&self, facts: &Facts, step: u64) -> Option<(FieldId, u64)> {
        let rises = facts.rises.iter().filter(|(_, it)| it.count > 1 && it.steps[0] == step);
        let mut rises =
            rises.filter(|(id, _)| self.known[id].needs_repeat_test() && !self.wanted.contains(id));
        rises.next().map(|(id, it)| (*id, it.steps[1]))
    }

    /// Takes the states before and after the input was played again.
    pub fn note_repeat(&mut self, id: FieldId, states: [&Facts; 2]) {
        let [old, new] = states.map(|facts| self.value(facts, id));
        let field = self.known.get_mut(&id).expect("it was added");
        field.repeat_tests += 1;
        field.repeats += u32::from(new > old);
    }

    /// Gives each field its role anew. Returns whether a place or a stage now reads otherwise.
    pub fn assign_roles(&mut self) -> bool {
        let mut has_changed = false;
        self.watched.clear();
        for &id in &self.changed {
            let field = self.known.get_mut(&id).expect("it was added");
            let role = match self.position.contains(&id) {
                true => Role::Ignored,
                false => field.best_role(self.attempts, self.wanted.contains(&id)),
            };
            let old = std::mem::replace(&mut field.role, role);
            has_changed |= old != role && old.min(role) < Role::Mode;
            let is_worth_it =
                role < Role::Mode || role == Role::Mode && field.values.len() <= FEW_VALUES;
            let path = field.path.as_ref().filter(|_| is_worth_it);
            self.watched.extend(path.map(|path| (id, path.clone(), role)));
        }
        // What has just begun to change is likeliest to show something new.
        self.watched.reverse();
        self.watched.sort_by_key(|(.., role)| (*role).min(Role::Milestone));
        self.watched.truncate(MAX_WATCHED);
        has_changed
    }

    pub fn features(&self, facts: &Facts) -> Features {
        let mut features = Features::default();
        for (&id, &value) in &*facts.values {
            let field = &self.known[&id];
            let feature = || mixed(id, value.to_bits());
            match field.role {
                Role::Scene => {
                    features.scene ^= feature();
                    features.depths[0] += field.order_of(value) as u32;
                }
                Role::Milestone => features.stage ^= feature(),
                Role::Region => features.region ^= feature(),
                Role::Mode if field.is_early_value(value) => features.modes.push(feature()),
                Role::Mode if field.is_text => {}
                Role::Mode => {
                    let doublings = (1.0 + value.abs()).log2().floor().copysign(value);
                    features.modes.push(mixed(!id, doublings.to_bits()));
                }
                Role::Deaths | Role::Ignored => {}
            }
        }
        for (id, _, role) in &self.watched {
            if *role == Role::Mode && self.known[id].values.len() <= 2 {
                features.pose.0 ^= facts.values.get(id).map_or(0, |it| mixed(*id, it.to_bits()));
            }
        }
        // What falls, such as health, is worth a look but is no step forward.
        let rises = facts.rises.iter().filter(|(id, _)| self.known[id].role == Role::Milestone);
        features.depths[1] = rises.map(|(_, it)| it.count).sum();
        features.stage ^= features.scene;
        features
    }

    /// The scenes, regions and milestones of `facts` that can be read by themselves.
    pub fn paths_of_progress(&self, facts: &Facts) -> Vec<Path> {
        let changed = self.changed.iter().rev().filter(|id| facts.values.contains_key(id));
        let mut fields = Vec::from_iter(changed.map(|id| &self.known[id]));
        fields.retain(|field| matches!(field.role, Role::Scene | Role::Region | Role::Milestone));
        fields.sort_by_key(|field| field.role);
        fields.into_iter().filter_map(|field| field.path.clone()).collect()
    }
}
