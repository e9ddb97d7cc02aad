//! Keeps a few states for each thing that has been new, and chooses which to play on from.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    sync::Arc,
};

use super::{
    fields::{Features, Fields},
    habits::capped,
    player::Place,
    poses::{Pose, Poses},
    random::Random,
    sample::mixed,
    saved::{STILL_STEPS, Saved, View},
};

const MAX_BYTES: usize = 256 << 20;
/// What a saved state costs besides the game's own data.
const OVERHEAD_BYTES: usize = 4 << 10;
/// A route to a cell replaces another if it saves this many steps.
const SHORTCUT_STEPS: u64 = 4;
/// A state that has failed gives way to another whose route is at most this much longer than the first.
const DETOUR_STEPS: u64 = 240;
const FAILED_EFFORT: f64 = 2.0;
const BLOCK_CELLS: f64 = 2.0;
/// Effort is counted in attempts. A cell has this much to begin with, all of that of its best state, and
/// this share of the rest.
const FIRST_EFFORT: f64 = 0.4;
const CELL_SHARE: f64 = 0.35;
const VISIT_EFFORT: f64 = 0.3;
const LATE_STEP_EFFORT: f64 = 0.05;
/// Among the states of a cell, each has this much to begin with.
const FIRST_ENTRY_EFFORT: f64 = 3.0;
/// A cell costs its effort times these, where they apply.
const OLD_SCENE_COST: f64 = 30.0;
const OLD_STAGE_COST: f64 = 20.0;
const REVISIT_COST: f64 = 6.0;
const MODE_COST: f64 = 60.0;
/// It costs up to this many times more as newer places are found, and half of that after so many.
const AGE_COST: f64 = 1.5;
const RECENT_CELLS: f64 = 64.0;
/// In a menu it costs twice as much after this many, and so on.
const RECENT_MENU_CELLS: f64 = 16.0;
/// How much an aim leans towards one unknown place, beside leading away from the known ones.
const WHIM: f64 = 0.9;
const WAIT: u64 = 1;
const RECORD: u64 = 2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// Of the states of its scene in this place, it has the most milestones.
    Frontier,
    /// The place was known, but not in this stage.
    Revisit,
    Mode,
    /// The longest that nothing has happened in a stage.
    Wait,
    /// The best so far by a direction.
    Record,
}

/// What a state would add to the cell of `key`.
#[derive(Clone, Copy)]
pub struct Verdict {
    pub key: u64,
    /// `None` if it is only another way there.
    pub new: Option<Kind>,
}

struct Cell<'a> {
    key: u64,
    kind: Kind,
    features: Features,
    /// One for each way in which the player was moving, and each pose.
    entries: Vec<Entry<'a>>,
    /// What has been spent on it, in attempts that found nothing.
    effort: f64,
    first_step: u64,
}

struct Entry<'a> {
    saved: Arc<Saved<'a>>,
    effort: f64,
    /// The part of that which earlier states in its place had.
    inherited: f64,
    pose: Pose,
}

/// A state to play on from.
pub struct Pick<'a> {
    key: u64,
    pub saved: Arc<Saved<'a>>,
    /// The way from the places nearby that are known. Its length is at most 1.
    pub aim: [f64; 3],
}

#[derive(Default)]
pub struct Archive<'a> {
    cells: Vec<Cell<'a>>,
    index_of: HashMap<u64, usize>,
    modes: HashSet<u64>,
    blocks: HashSet<u64>,
    /// For each place of a scene, its cell of the kind `Frontier`.
    frontier: HashMap<u64, usize>,
    /// Those of the first state of each stage. Working a lever twice gains nothing.
    depths: HashMap<u64, [u32; 2]>,
    records: Option<[f64; 2]>,
    bytes: usize,
    picks: usize,
    pub poses: Poses,
}

impl<'a> Pick<'a> {
    /// A state that the archive need not have.
    pub fn of(saved: Arc<Saved<'a>>, fields: &Fields) -> Self {
        let key = key_of(saved.view.place, &fields.features(&saved.view.facts));
        Self { key, saved, aim: [0.0; 3] }
    }
}

/// The cell of a state's stage and place.
pub fn key_of(place: Option<Place>, features: &Features) -> u64 {
    mixed(mixed(features.stage, features.region), place.map_or(0, |it| it.cell()))
}

/// A place that is known from an earlier stage is not searched as closely again.
fn block_of(view: &View, features: &Features) -> u64 {
    key_of(view.place.map(|it| Place { at: it.at.map(|at| at / BLOCK_CELLS), ..it }), features)
}

fn place_of(view: &View, features: &Features) -> Option<u64> {
    Some(mixed(mixed(features.scene, features.region), view.place?.cell()))
}

/// Where there is no place, the modes are all that there is, and each stage has its own.
fn modes_of(view: &View, features: &Features) -> impl Iterator<Item = u64> {
    let stage = if view.place.is_none() { features.stage } else { 0 };
    features.modes.iter().map(move |mode| mode ^ stage)
}

impl<'a> Archive<'a> {
    pub fn len(&self) -> usize {
        self.cells.len()
    }

    fn cell(&self, key: u64) -> Option<&Cell<'a>> {
        self.index_of.get(&key).map(|&index| &self.cells[index])
    }

    pub fn has_stage(&self, features: &Features) -> bool {
        self.depths.contains_key(&features.stage)
    }

    pub fn judge(&self, view: &View, features: &Features) -> Option<Verdict> {
        let (key, new) =
            (key_of(view.place, features), |key, kind| Some(Verdict { key, new: Some(kind) }));
        let Some(cell) = self.cell(key) else {
            let depths = self.depths.get(&features.stage).unwrap_or(&features.depths);
            let is_deeper = |&it: &usize| {
                self.cells[it].features.depths < *depths
                    && !self.blocks.contains(&block_of(view, features))
            };
            let is_deepest = |place| self.frontier.get(&place).is_none_or(is_deeper);
            let is_frontier = place_of(view, features).is_some_and(is_deepest);
            return new(key, if is_frontier { Kind::Frontier } else { Kind::Revisit });
        };
        if let Some(mode) = modes_of(view, features).find(|mode| !self.modes.contains(mode)) {
            return new(mode, Kind::Mode);
        }
        if let Some(way) =
            (0..2).find(|&way| self.records.is_some_and(|it| view.merits[way] > it[way]))
        {
            return new(RECORD + way as u64, Kind::Record);
        }
        let wait = mixed(features.stage, WAIT);
        if view.still
            >= self.cell(wait).map_or(0, |it| it.entries[0].saved.view.still) + STILL_STEPS
        {
            return new(wait, Kind::Wait);
        }
        let is_better = |old: &Entry<'_>| {
            let has_failed = old.effort >= old.inherited + FAILED_EFFORT;
            view.step + SHORTCUT_STEPS <= old.saved.view.step
                || has_failed && view.step <= cell.first_step + DETOUR_STEPS
        };
        let old = cell.entries.iter().find(|it| it.is_like(view, features));
        old.is_none_or(is_better).then_some(Verdict { key, new: None })
    }

    /// `effort` is what counts against it from the start.
    pub fn insert(
        &mut self,
        Verdict { key, new }: Verdict,
        saved: Arc<Saved<'a>>,
        mut features: Features,
        effort: f64,
    ) {
        let view = &saved.view;
        self.modes.extend(modes_of(view, &features));
        self.blocks.insert(block_of(view, &features));
        let records = self.records.unwrap_or(view.merits);
        self.records = Some([0, 1].map(|way| records[way].max(view.merits[way])));
        features.depths = *self.depths.entry(features.stage).or_insert(features.depths);
        let place = place_of(view, &features).filter(|_| new == Some(Kind::Frontier));
        if let Some(old) = place.and_then(|place| self.frontier.insert(place, self.cells.len())) {
            self.cells[old].kind = Kind::Revisit;
        }
        features.modes = Vec::new();
        let index = *self.index_of.entry(key).or_insert(self.cells.len());
        if let Some(kind) = new.filter(|_| index == self.cells.len()) {
            let (entries, first_step) = (Vec::new(), view.step);
            let features = features.clone();
            self.cells.push(Cell { key, kind, features, entries, effort, first_step });
        }
        let cell = &mut self.cells[index];
        // A new record, or a longer wait, is all that its cell needs.
        let is_replaced = |it: &Entry<'_>| new.is_some() || it.is_like(view, &features);
        let old = cell.entries.iter().position(is_replaced).map(|it| cell.entries.remove(it));
        self.bytes += saved.bytes + OVERHEAD_BYTES;
        self.bytes -= old.as_ref().map_or(0, |it| it.saved.bytes + OVERHEAD_BYTES);
        if new == Some(Kind::Record) {
            cell.effort = effort;
        }
        let inherited = old.map_or(0.0, |it| it.effort / 2.0);
        let pose = features.pose;
        (cell.features, cell.first_step) = (features, cell.first_step.min(view.step));
        cell.entries.push(Entry { saved, effort: inherited + effort, inherited, pose });
    }

    /// Counts an attempt against its start, and less against the cells that it came through.
    pub fn charge(&mut self, pick: &Pick<'a>, effort: f64, visited: &HashSet<u64>) {
        for index in visited.iter().filter_map(|key| self.index_of.get(key)) {
            self.cells[*index].effort += VISIT_EFFORT;
        }
        let Some(&index) = self.index_of.get(&pick.key) else { return };
        let cell = &mut self.cells[index];
        cell.effort += effort;
        let entry = cell.entries.iter_mut().find(|it| Arc::ptr_eq(&it.saved, &pick.saved));
        entry.into_iter().for_each(|it| it.effort += effort);
    }

    /// Judges every state again, since the roles of the fields have changed.
    pub fn rebuild(&mut self, fields: &Fields) {
        let poses = std::mem::take(&mut self.poses);
        let old = std::mem::replace(self, Self { picks: self.picks, poses, ..Self::default() });
        for cell in old.cells {
            for Entry { saved, effort, .. } in cell.entries {
                let features = fields.features(&saved.view.facts);
                let Some(verdict) = self.judge(&saved.view, &features) else { continue };
                self.insert(verdict, saved, features, effort);
                let new = &mut self.cells[self.index_of[&verdict.key]];
                new.effort = new.effort.max(cell.effort);
            }
        }
    }

    /// Forgets the cells that are least likely to be played again.
    pub fn keep_within_memory(&mut self, fields: &Fields) {
        if self.bytes > MAX_BYTES {
            let costs = self.costs();
            let mut order = Vec::from_iter(0..costs.len());
            order.sort_by(|&a, &b| costs[a].total_cmp(&costs[b]));
            let kept = HashSet::<usize>::from_iter(order.into_iter().take(costs.len().div_ceil(2)));
            let cells = std::mem::take(&mut self.cells).into_iter().enumerate();
            self.cells = cells.filter(|(index, _)| kept.contains(index)).map(|it| it.1).collect();
            let modes = std::mem::take(&mut self.modes);
            self.rebuild(fields);
            self.modes.extend(modes);
        }
    }

    /// The lowest is played next.
    fn costs(&self) -> Vec<f64> {
        let depths = BTreeSet::from_iter(self.depths.values().copied());
        // For each depth, how many scenes and how many stages of its scene are deeper.
        let (mut ahead, mut count) = (Vec::<([u32; 2], [f64; 2])>::new(), [0.0; 2]);
        for depths in depths.into_iter().rev() {
            count = match ahead.last() {
                Some((last, _)) if last[0] != depths[0] => [count[0] + 1.0, 0.0],
                Some(_) => [count[0], count[1] + 1.0],
                None => count,
            };
            ahead.push((depths, count));
        }
        // Until there is a player, the newest of anything is the best guess.
        let is_menu = self.frontier.is_empty();
        let (mut newer, mut costs) = (0.0, Vec::with_capacity(self.cells.len()));
        for cell in self.cells.iter().rev() {
            let [scenes, stages] = ahead[ahead.partition_point(|it| it.0 > cell.features.depths)].1;
            let kind = match cell.kind {
                Kind::Frontier | Kind::Record => 1.0 + OLD_STAGE_COST * stages.min(3.0),
                Kind::Revisit => REVISIT_COST * (1.0 + stages),
                Kind::Mode if is_menu => REVISIT_COST * (1.0 + stages),
                Kind::Mode | Kind::Wait => MODE_COST * (1.0 + stages),
            };
            let age = match is_menu {
                true => newer / RECENT_MENU_CELLS,
                false => AGE_COST * newer / (newer + RECENT_CELLS),
            };
            costs.push(
                cell.cost(&self.poses) * kind * (1.0 + OLD_SCENE_COST * scenes) * (1.0 + age),
            );
            newer += f64::from(cell.kind == Kind::Frontier || is_menu);
        }
        costs.reverse();
        costs
    }

    /// The states for the next attempts. They take turns to follow each direction, and none.
    pub fn pick(&mut self, count: usize, random: &mut Random) -> Vec<Pick<'a>> {
        let costs = self.costs();
        let directed = (0..2).filter_map(|way| {
            let merits = Vec::from_iter(self.cells.iter().map(|it| it.merit(way)));
            let mut levels = merits.clone();
            levels.sort_by(|a, b| b.total_cmp(a));
            levels.dedup();
            let ahead = |merit: f64| levels.partition_point(|&it| it > merit) as f64;
            let costs = costs.iter().zip(merits).map(|(cost, merit)| cost * (1.0 + ahead(merit)));
            (levels.len() > 1).then(|| Vec::from_iter(costs))
        });
        let mut turns = Vec::from_iter(directed);
        turns.push(costs);
        let mut pick = |_| {
            self.picks += 1;
            let costs = &turns[self.picks % turns.len()];
            // Of equal ones, the newest.
            let index = (0..costs.len()).rev().min_by(|&a, &b| costs[a].total_cmp(&costs[b]))?;
            let Cell { key, entries, features, .. } = &self.cells[index];
            let effort = self.cells[index].spent();
            turns.iter_mut().for_each(|costs| costs[index] *= 1.0 + 1.0 / effort);
            // The quickest way there has the most speed, and makes the shortest route.
            let cost = |it: &Entry<'_>| {
                (FIRST_ENTRY_EFFORT + it.effort) / self.poses.worth(it.pose)
                    + it.saved.view.step as f64 * LATE_STEP_EFFORT
            };
            let entry = entries.iter().min_by(|a, b| cost(a).total_cmp(&cost(b)))?;
            Some(Pick {
                key: *key,
                saved: entry.saved.clone(),
                aim: self.aim_from(&entry.saved.view, features, random),
            })
        };
        (0..count).filter_map(&mut pick).collect()
    }

    /// One of the newer half.
    pub fn any_recent(&self, random: &mut Random) -> Arc<Saved<'a>> {
        let cell = &self.cells[self.len() - 1 - random.below(self.len().div_ceil(2))];
        cell.entries[random.below(cell.entries.len())].saved.clone()
    }

    fn aim_from(&self, view: &View, features: &Features, random: &mut Random) -> [f64; 3] {
        let (Some(place), mut aim) = (view.place, [0.0; 3]) else { return [0.0; 3] };
        let mut unknown = Vec::new();
        // A flat game has no third coordinate.
        for index in if place.at[2] == 0.0 { 50..75 } else { 0..125 } {
            let offset = [1, 5, 25].map(|stride| f64::from(index / stride % 5 - 2));
            let near = Place { at: [0, 1, 2].map(|axis| place.at[axis] + offset[axis]), ..place };
            match self.index_of.contains_key(&key_of(Some(near), features)) {
                true => aim = [0, 1, 2].map(|axis| aim[axis] - offset[axis]),
                false => unknown.push(offset),
            }
        }
        let whim =
            unknown.get(random.below(unknown.len().max(1))).map_or([0.0; 3], |&it| capped(it));
        capped([0, 1, 2].map(|axis| capped(aim)[axis] + WHIM * whim[axis]))
    }

    /// The state that has come furthest.
    pub fn furthest(&self) -> &Arc<Saved<'a>> {
        let order = |cell: &Cell<'_>| {
            let View { merits, place, .. } = cell.entries[0].saved.view;
            let is_frontier = cell.kind == Kind::Frontier;
            (
                merits,
                place.is_some(),
                cell.features.depths[0],
                is_frontier,
                cell.features.depths[1],
                cell.first_step,
            )
        };
        let compare = |a: &&Cell<'_>, b: &&Cell<'_>| {
            order(a).partial_cmp(&order(b)).expect("no merit is NaN")
        };
        let cell = self.cells.iter().max_by(compare).expect("the start is kept");
        &cell.entries[0].saved
    }
}

impl Entry<'_> {
    /// A cell keeps only one of the two.
    fn is_like(&self, view: &View, features: &Features) -> bool {
        self.saved.view.motion == view.motion && self.pose == features.pose
    }
}

impl Cell<'_> {
    /// What has been spent on its best state, for what the pose of that state is worth.
    fn cost(&self, poses: &Poses) -> f64 {
        let shared = FIRST_EFFORT + CELL_SHARE * self.effort;
        let costs = self.entries.iter().map(|it| (shared + it.effort) / poses.worth(it.pose));
        costs.fold(f64::INFINITY, f64::min)
    }

    fn spent(&self) -> f64 {
        let least = self.entries.iter().map(|it| it.effort).fold(f64::INFINITY, f64::min);
        FIRST_EFFORT + (CELL_SHARE * self.effort + least)
    }

    fn merit(&self, way: usize) -> f64 {
        self.entries.iter().map(|it| it.saved.view.merits[way]).fold(f64::MIN, f64::max)
    }
}
