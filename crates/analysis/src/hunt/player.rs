//! Finds the player's position by experiment: it is the number that the input moves first and
//! smoothly, and that stays where it was put.

use std::collections::HashMap;

use tickscope_format::{
    game::{Fault, GameInfo, ReadableState},
    tree::{Key, Path},
};

use super::{
    habits::length,
    sample::{for_each_number, id_of, mixed},
};
use crate::experiment::path_of;

/// A probe reads the state after each of this many stretches of this many steps.
pub const PROBE_LOOKS: usize = 8;
pub const PROBE_LOOK_STEPS: u64 = 4;
/// It holds its key for this many of them.
pub const HELD_LOOKS: usize = 4;
/// A cell is as wide as the player goes in this many steps.
pub const CELL_STEPS: f64 = 16.0;
/// A player who goes fewer whole units than this in that time is on a grid, and each is a cell.
pub const GRID_CELLS: f64 = 6.0;
/// A number that a key changes by less than this is no position, in any unit.
const LEAST_MOVE: f64 = 0.01;
const MAX_CANDIDATES: usize = 400;
/// Names that go together, besides those that differ only in an x, y or z at one end.
const PAIRS: [[&str; 2]; 4] = [["col", "row"], ["column", "row"], ["left", "top"], ["1", "2"]];

/// Where the player is, in cells.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Place {
    /// Which of the hunt's players it is. A game may have one for a map and one for its levels.
    pub player: usize,
    pub at: [f64; 3],
}

impl Place {
    pub fn cells_to(&self, other: &Self) -> f64 {
        let distances = self.at.iter().zip(other.at).map(|(a, b)| (a - b).abs());
        if self.player == other.player { distances.fold(0.0, f64::max) } else { f64::INFINITY }
    }

    pub fn way_to(&self, other: &Self) -> [f64; 3] {
        [0, 1, 2].map(|axis| other.at[axis] - self.at[axis])
    }

    /// As the crow flies.
    pub fn line_to(&self, other: &Self) -> f64 {
        length(self.way_to(other))
    }

    pub fn motion_to(&self, other: &Self) -> [i8; 3] {
        // A drift, or the small part of a move that is mostly along another axis, is none.
        let least = (self.cells_to(other) / 4.0).max(0.02);
        self.way_to(other).map(|it| i8::from(it > least) - i8::from(it < -least))
    }

    pub fn cell(&self) -> u64 {
        self.at.iter().fold(self.player as u64, |id, at| mixed(id, at.floor() as i64 as u64))
    }
}

/// How the player came to a look.
#[derive(Clone, Copy)]
pub struct Way {
    pub from: Place,
    /// The game took the player away from there.
    pub is_moved: bool,
}

/// Where a coordinate is read.
#[derive(Clone, Debug, PartialEq)]
pub enum Coordinate {
    Field(Path),
    Channel(usize),
}

#[derive(Clone, Debug)]
pub struct Player {
    pub coordinates: Vec<Coordinate>,
    pub cell_width: f64,
    pub is_on_grid: bool,
    /// The coordinate that walking changes most.
    pub walking_axis: usize,
    /// The keys moved it both ways. A key that ends a pause moves any enemy one way.
    pub is_certain: bool,
}

impl Player {
    /// `None` if the state does not have it.
    pub fn read(&self, state: &dyn ReadableState) -> Result<Option<[f64; 3]>, Fault> {
        let (mut at, mut channels) = ([0.0; 3], Vec::new());
        for (at, coordinate) in at.iter_mut().zip(&self.coordinates) {
            let number = match coordinate {
                Coordinate::Field(path) => state.value_at(path)?.and_then(|it| it.number()),
                &Coordinate::Channel(index) => {
                    state.sample(&mut channels)?;
                    Some(channels[index].into())
                }
            };
            let Some(number) = number.filter(|it| it.is_finite()) else { return Ok(None) };
            *at = number / self.cell_width;
        }
        Ok(Some(at))
    }
}

/// The numbers of the state that probes start from. What is not there cannot be the player.
pub struct Numbers {
    coordinates: Vec<Coordinate>,
    index_of: HashMap<u64, usize>,
    first: Vec<f64>,
    declared: Option<[usize; 2]>,
}

/// A row of numbers for each look.
pub type Probe = Vec<Vec<f64>>;

impl Numbers {
    pub fn of(state: &dyn ReadableState, game: &GameInfo) -> Result<Self, Fault> {
        let (mut coordinates, mut index_of) = (Vec::new(), HashMap::new());
        let declared = game.position_channels();
        match declared {
            Some(channels) => coordinates.extend(channels.map(Coordinate::Channel)),
            None => for_each_number(&*state.shared_tree()?, &mut |id, keys, _| {
                index_of.insert(id, coordinates.len());
                coordinates.push(Coordinate::Field(path_of(keys)));
            }),
        }
        let numbers = Self { coordinates, index_of, first: Vec::new(), declared };
        Ok(Self { first: numbers.row(state)?, ..numbers })
    }

    pub fn row(&self, state: &dyn ReadableState) -> Result<Vec<f64>, Fault> {
        if let Some(indices) = self.declared {
            let mut channels = Vec::new();
            state.sample(&mut channels)?;
            return Ok(indices.map(|index| channels[index].into()).into());
        }
        let (tree, mut row) = (state.shared_tree()?, vec![f64::NAN; self.coordinates.len()]);
        for_each_number(&tree, &mut |id, _, number| {
            self.index_of.get(&id).into_iter().for_each(|&index| row[index] = number);
        });
        Ok(row)
    }

    /// The first probe had no input, and each other held one key.
    fn tracks(&self, probes: &[Probe]) -> Vec<Track> {
        let is_controlled = |&index: &usize| {
            let rows = probes[1..].iter().flat_map(|probe| probe.iter().zip(&probes[0]));
            rows.into_iter().any(|(row, idle)| (row[index] - idle[index]).abs() > 0.0)
        };
        let mut indices = Vec::from_iter((0..self.first.len()).filter(is_controlled));
        indices.sort_by_key(|&index| self.path(index).map(|path| path.0.len()));
        let tracks = indices.into_iter().take(MAX_CANDIDATES).map(|index| Track {
            index,
            runs: Vec::from_iter(probes.iter().map(|probe| {
                [self.first[index]].into_iter().chain(probe.iter().map(|row| row[index])).collect()
            })),
        });
        tracks.collect()
    }

    /// Whether something that may be the player is still falling or rolling.
    pub fn is_unsettled(&self, probes: &[Probe]) -> bool {
        self.tracks(probes)
            .iter()
            .any(|it| it.is_smooth() && it.stays() && it.goes_both_ways() && it.drifts())
    }

    pub fn find_player(&self, probes: &[Probe]) -> Option<Player> {
        let tracks = self.tracks(probes);
        let is_position = |it: &&Track| {
            self.declared.is_some()
                || it.is_smooth()
                    && it.stays()
                    && (it.goes_both_ways() && it.turns_back() || self.is_named(it.index))
                    && !tracks.iter().any(|other| it.is_speed_of(other))
        };
        let candidates = Vec::from_iter(tracks.iter().filter(is_position));
        let leaders =
            candidates.iter().filter(|it| !candidates.iter().any(|other| it.follows(other)));
        let best = leaders.min_by_key(|it| {
            let keys = self.path(it.index).map_or(&[][..], |path| &path.0);
            // Of two names for one object, the shorter is a loop's variable.
            let name = keys.first().map(|key| usize::MAX - key.text().len());
            let is_vague = [self.is_named(it.index), it.goes_both_ways()].map(|it| !it);
            (it.first_response(), is_vague, it.gaps(), keys.len(), name)
        })?;

        let mut indices = vec![best.index];
        indices.extend(self.partners(best.index));
        if indices.len() == 1 {
            let parent = |index| self.path(index).and_then(|it| Some(it.0.split_last()?.1));
            // Both coordinates of a vehicle answer its throttle.
            let siblings = tracks
                .iter()
                .filter(|it| it.index != best.index && parent(it.index) == parent(best.index));
            let siblings = siblings
                .filter(|it| it.stays() && !tracks.iter().any(|other| it.is_speed_of(other)));
            let partner = siblings
                .min_by_key(|it| (it.index.abs_diff(best.index), !it.movers()[best.main_mover()]));
            indices.extend(partner.map(|it| it.index));
        }
        indices.sort_unstable();
        let coordinates = indices.iter().map(|&it| self.coordinates[it].clone()).collect();
        let own = Vec::from_iter(tracks.iter().filter(|it| indices.contains(&it.index)));
        let cell_width = speed_of(&own) * CELL_STEPS;
        let is_on_grid =
            best.runs.iter().flatten().all(|it| it.fract() == 0.0) && cell_width < GRID_CELLS;
        (cell_width > 0.0).then_some(Player {
            coordinates,
            cell_width: if is_on_grid { 1.0 } else { cell_width },
            is_on_grid,
            walking_axis: 0,
            is_certain: self.declared.is_some() || best.goes_both_ways(),
        })
    }

    /// The player's positions in a probe, in cells.
    pub fn positions(&self, player: &Player, probe: &Probe) -> Probe {
        let index_of = |wanted| self.coordinates.iter().position(|it| it == wanted);
        let indices = Vec::from_iter(player.coordinates.iter().filter_map(index_of));
        let position =
            |row: &Vec<f64>| indices.iter().map(|&index| row[index] / player.cell_width).collect();
        probe.iter().map(position).collect()
    }

    fn path(&self, index: usize) -> Option<&Path> {
        match &self.coordinates[index] {
            Coordinate::Field(path) => Some(path),
            Coordinate::Channel(_) => None,
        }
    }

    fn is_named(&self, index: usize) -> bool {
        let last = self.path(index).and_then(|path| path.0.last());
        last.is_some_and(|key| matches!(&*key.text().to_lowercase(), "x" | "y" | "z"))
    }

    /// The other coordinates of the same point. The input need not move them.
    fn partners(&self, index: usize) -> Vec<usize> {
        let Some((last, parent)) = self.path(index).and_then(|path| path.0.split_last()) else {
            return vec![1 - index];
        };
        let (name, mut keys) = (last.text(), Vec::new());
        let mut names = Vec::new();
        for letters in [["x", "y", "z"], ["X", "Y", "Z"]] {
            for own in letters {
                names.extend(
                    name.strip_suffix(own)
                        .into_iter()
                        .flat_map(|rest| letters.map(|it| format!("{rest}{it}"))),
                );
                names.extend(
                    name.strip_prefix(own)
                        .into_iter()
                        .flat_map(|rest| letters.map(|it| format!("{it}{rest}"))),
                );
            }
        }
        names.extend(PAIRS.iter().filter(|it| it.contains(&&*name)).flatten().map(|&it| it.into()));
        match last {
            Key::Index(0..3) => keys.extend((0..2).map(Key::Index)),
            _ => keys.extend(names.into_iter().map(|name| Key::Field(name.into()))),
        }
        let sibling = |key| self.index_of.get(&id_of(&Path(parent.into()).child(key))).copied();
        let mut partners = Vec::from_iter(keys.into_iter().filter_map(sibling));
        partners.retain(|&it| it != index);
        partners.sort_unstable();
        partners.dedup();
        partners.truncate(2);
        partners
    }
}

/// One number in every probe, from the start on. The first run had no input.
struct Track {
    index: usize,
    runs: Vec<Vec<f64>>,
}

impl Track {
    /// How far each probe is from that with no input, at each look.
    fn offsets(&self) -> impl Iterator<Item = Vec<f64>> {
        let offset = |run: &Vec<f64>| run.iter().zip(&self.runs[0]).map(|(a, b)| a - b).collect();
        self.runs[1..].iter().map(offset)
    }

    fn movers(&self) -> Vec<bool> {
        self.offsets().map(|run| run.iter().any(|it| it.abs() > 0.0)).collect()
    }

    fn main_mover(&self) -> usize {
        let ends = self.offsets().map(|run| run[PROBE_LOOKS].abs()).enumerate();
        ends.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |it| it.0)
    }

    fn first_response(&self) -> Option<usize> {
        self.offsets().filter_map(|run| run.iter().position(|it| it.abs() > 0.0)).min()
    }

    fn gaps(&self) -> usize {
        self.runs.iter().flatten().filter(|it| it.is_nan()).count()
    }

    /// The ways in which a held key carries it off bit by bit.
    fn ways(&self) -> impl Iterator<Item = bool> {
        self.offsets().filter_map(|run| {
            let way = run[HELD_LOOKS].signum();
            let moves =
                Vec::from_iter(run[..=HELD_LOOKS].windows(2).map(|it| (it[1] - it[0]) * way));
            let is_steady = run[HELD_LOOKS].abs() > LEAST_MOVE
                && moves.iter().all(|&it| it >= 0.0)
                && moves.iter().filter(|&&it| it > 0.0).count() >= 2;
            is_steady.then_some(way > 0.0)
        })
    }

    fn is_smooth(&self) -> bool {
        self.ways().next().is_some()
    }

    fn goes_both_ways(&self) -> bool {
        self.ways().any(|it| it) && self.ways().any(|it| !it)
    }

    fn drifts(&self) -> bool {
        let moved = self.offsets().map(|run| run[HELD_LOOKS].abs()).fold(0.0, f64::max);
        self.runs[0].iter().any(|it| (it - self.runs[0][0]).abs() > moved / 8.0)
    }

    /// An odometer does not.
    fn turns_back(&self) -> bool {
        let moves = || self.runs.iter().flat_map(|run| run.windows(2)).map(|it| it[1] - it[0]);
        moves().any(|it| it > 0.0) && moves().any(|it| it < 0.0)
    }

    fn stays(&self) -> bool {
        let share = |run: Vec<f64>| run[PROBE_LOOKS] / run[HELD_LOOKS];
        self.offsets().map(share).any(|share| share.is_finite() && share > 0.9)
    }

    /// Whether it goes where `other` goes, but later, as a camera does.
    fn follows(&self, other: &Self) -> bool {
        // The sums of squares and products, and the squares again by how late they come.
        let ([mut own, mut both, mut others], mut times) = ([0.0; 3], [0.0; 2]);
        for (run, other) in self.offsets().zip(other.offsets()) {
            for (look, (a, b)) in run.into_iter().zip(other).enumerate().take(HELD_LOOKS + 1) {
                (own, both, others) = (own + a * a, both + a * b, others + b * b);
                times = [times[0] + a * a * look as f64, times[1] + b * b * look as f64];
            }
        }
        both * both > 0.7 * own * others && times[0] / own > times[1] / others + 0.02
    }

    /// Whether `other` moves in proportion to this.
    fn is_speed_of(&self, other: &Self) -> bool {
        let [mut own, mut both, mut others] = [0.0; 3];
        for (run, other) in self.offsets().zip(other.offsets()) {
            for (speeds, places) in run.windows(2).zip(other.windows(2)) {
                let (speed, moved) = (speeds[0] + speeds[1], places[1] - places[0]);
                if (speed + moved).is_finite() {
                    own += speed * speed;
                    both += speed * moved;
                    others += moved * moved;
                }
            }
        }
        // A particle that the player leaves behind may follow the same curve, but it comes and goes.
        self.index != other.index
            && other.gaps() <= self.gaps()
            && both * both > 0.97 * own * others
    }
}

/// How far a point goes in a step, once it has got going. A jump or a dash is faster than most keys.
fn speed_of(coordinates: &[&Track]) -> f64 {
    let mut speeds = vec![0.0; coordinates[0].runs.len() - 1];
    for track in coordinates {
        for (speed, run) in speeds.iter_mut().zip(track.offsets()) {
            // A death is no speed, and a jump comes back down.
            let moves = [2, 1].map(|back| run[HELD_LOOKS + 1 - back] - run[HELD_LOOKS - back]);
            let is_away = |offset: f64| offset / run[HELD_LOOKS] > 0.5;
            // A walk off a ledge comes to rest before the death puts the player back.
            let rests = run[HELD_LOOKS..].windows(2).any(|it| it[0] == it[1] && is_away(it[0]));
            if (0.25..4.0).contains(&(moves[0] / moves[1])) && (rests || is_away(run[PROBE_LOOKS]))
            {
                *speed =
                    f64::max(*speed, (moves[0] + moves[1]).abs() / (2 * PROBE_LOOK_STEPS) as f64);
            }
        }
    }
    speeds.sort_by(f64::total_cmp);
    let fastest = speeds[speeds.len() - 1];
    speeds.retain(|&it| it >= fastest / 4.0);
    speeds[speeds.len() / 2]
}
