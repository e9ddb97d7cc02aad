//! Decides what is new about a state. Clocks and counters that keep growing never are.

use std::collections::HashMap;

use tickscope_format::{
    game::{Fault, GameInfo, ReadableState},
    hashing::hash_of,
    tree::{Timer, Value},
};

use crate::experiment::for_each_leaf;

/// Of a larger state, the fields nearest to the root are used.
const MAX_FIELDS: usize = 256;
/// A float's range in the survey is cut into this many cells.
const CELLS: f64 = 12.0;
/// Further from zero than this many cells, only a doubling is new.
const LINEAR_CELLS: f64 = 256.0;
/// A field is a counter if it only ever moves one way, and does so this often in one attempt.
const COUNTER_MOVES: usize = 6;
/// With no input, this often is enough: it is then a clock.
const CLOCK_MOVES: usize = 2;
/// An integer that was only seen to move one way may be progress, such as a count of keys, or a slow
/// counter, such as one of deaths. Beyond this, only a doubling of it is new.
const SLOW_COUNTER_CELLS: f64 = 2.0;
/// The ids of the two position channels.
const POSITION: [u64; 2] = [0, 1];

#[derive(Clone, Copy, PartialEq)]
enum FieldKind {
    Float,
    Integer,
    /// A bool, an enum, text or a countdown.
    Choice,
}

/// The fields of one state: an id for the path, the value and its kind.
pub struct Sample {
    fields: Vec<(u64, f64, FieldKind)>,
    /// The position channels, or else the first fields called `x` and `y`.
    position: Option<[f64; 2]>,
    has_channels: bool,
}

impl Sample {
    pub fn of(state: &dyn ReadableState, game: &GameInfo) -> Result<Self, Fault> {
        let (mut fields, mut named) = (Vec::new(), [None; 2]);
        for_each_leaf(&*state.shared_tree()?, &mut |keys, value| {
            let number = match value {
                Value::Timer(Timer::Every(_)) => return,
                Value::Timer(timer) => f64::from(timer.steps_to_go() > 0),
                other => {
                    other.number().unwrap_or_else(|| (hash_of(&other.to_string()) % 251) as f64)
                }
            };
            let axis =
                keys.last().and_then(|key| ["x", "y"].iter().position(|it| key.text() == *it));
            axis.inspect(|&axis| _ = named[axis].get_or_insert(number));
            let kind = match value {
                Value::F32(_) | Value::F64(_) => FieldKind::Float,
                Value::Int(_) => FieldKind::Integer,
                _ => FieldKind::Choice,
            };
            fields.push((keys.len(), (hash_of(&keys), number, kind)));
        });
        fields.sort_by_key(|(depth, _)| *depth);
        let mut channels = Vec::new();
        state.sample(&mut channels)?;
        let declared =
            game.position_channels().map(|it| it.map(|index| f64::from(channels[index])));
        Ok(Self {
            fields: fields.into_iter().take(MAX_FIELDS).map(|(_, field)| field).collect(),
            position: declared.or(named[0].zip(named[1]).map(Into::into)),
            has_channels: declared.is_some(),
        })
    }
}

/// Hashes of what a state shows. The state is new if one of them has not been seen.
pub struct Features {
    /// Each field's value, and the player's place.
    pub values: Vec<u64>,
    /// The place together with each value that is no float, such as a key that the player carries.
    pub pairs: Vec<u64>,
    pub place: Option<(u64, [f32; 2])>,
}

impl Features {
    pub fn all(&self) -> impl Iterator<Item = &u64> {
        self.values.iter().chain(&self.pairs)
    }
}

struct FieldStats {
    low: f64,
    high: f64,
    /// The most rises and the most falls in one attempt.
    moves: [usize; 2],
    /// How often it moved with no input.
    idle_moves: usize,
}

impl FieldStats {
    fn is_one_way(&self) -> bool {
        (self.moves[0] == 0) != (self.moves[1] == 0)
    }

    fn is_counter(&self) -> bool {
        let moves = self.moves[0] + self.moves[1];
        self.is_one_way() && (moves >= COUNTER_MOVES || self.idle_moves >= CLOCK_MOVES)
    }
}

pub struct Novelty(HashMap<u64, FieldStats>);

impl Novelty {
    /// Learns from the samples of several attempts, each in order. The first had no input.
    pub fn new(attempts: impl Iterator<Item = Vec<Sample>>) -> Self {
        let mut stats = HashMap::new();
        for (attempt, samples) in attempts.enumerate() {
            let mut last = HashMap::new();
            for sample in &samples {
                let position =
                    sample.position.into_iter().flat_map(|it| POSITION.into_iter().zip(it));
                for (id, value) in
                    sample.fields.iter().map(|&(id, value, _)| (id, value)).chain(position)
                {
                    let (old, moves) = last.entry(id).or_insert((value, [0; 2]));
                    moves[0] += usize::from(value > *old);
                    moves[1] += usize::from(value < *old);
                    *old = value;
                    let field = stats.entry(id).or_insert(FieldStats {
                        low: value,
                        high: value,
                        moves: [0; 2],
                        idle_moves: 0,
                    });
                    (field.low, field.high) = (field.low.min(value), field.high.max(value));
                    field.moves = [0, 1].map(|way| field.moves[way].max(moves[way]));
                    if attempt == 0 {
                        field.idle_moves = moves[0] + moves[1];
                    }
                }
            }
        }
        Self(stats)
    }

    pub fn features(&self, sample: &Sample) -> Features {
        let cells = sample
            .position
            .map(|it| [0, 1].map(|axis| self.cell(POSITION[axis], it[axis], FieldKind::Float)));
        let place = cells.map(|cells| hash_of(&cells));
        let (mut values, mut pairs) = (Vec::from_iter(place), Vec::new());
        for &(id, value, kind) in sample.fields.iter().filter(|field| !self.is_counter(field.0)) {
            let feature = hash_of(&(id, self.cell(id, value, kind)));
            values.push(feature);
            pairs.extend(
                cells
                    .filter(|_| kind != FieldKind::Float)
                    .map(|cells| hash_of(&(cells.map(|it| it / 2), feature))),
            );
        }
        let position =
            sample.position.filter(|_| sample.has_channels).map(|it| it.map(|it| it as f32));
        Features { values, pairs, place: place.zip(position) }
    }

    fn is_counter(&self, id: u64) -> bool {
        self.0.get(&id).is_some_and(FieldStats::is_counter)
    }

    fn cell(&self, id: u64, value: f64, kind: FieldKind) -> i64 {
        let stats = self.0.get(&id);
        let (origin, width, linear_cells) = match (kind, stats) {
            (FieldKind::Float, Some(it)) if it.high > it.low => {
                (0.0, (it.high - it.low) / CELLS, LINEAR_CELLS)
            }
            (FieldKind::Integer, Some(it)) if it.is_one_way() => {
                (if it.moves[0] > 0 { it.low } else { it.high }, 1.0, SLOW_COUNTER_CELLS)
            }
            _ => (0.0, 1.0, LINEAR_CELLS),
        };
        let cell = ((value - origin) / width).floor();
        if cell.abs() <= linear_cells {
            cell as i64
        } else {
            (linear_cells + cell.abs().log2()).copysign(cell) as i64
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample(value: u32) -> Sample {
        let fields = vec![(7, value.into(), FieldKind::Integer)];
        Sample { fields, position: None, has_channels: false }
    }

    /// How many of the values from 0 to 99 are new, after a survey without input and one with it.
    fn new_values(idle: &[u32], played: &[u32]) -> usize {
        let attempts = [idle, played].map(|it| it.iter().copied().map(sample).collect());
        let novelty = Novelty::new(attempts.into_iter());
        let features = (0..100).flat_map(|value| novelty.features(&sample(value)).values);
        features.collect::<std::collections::HashSet<u64>>().len()
    }

    #[test]
    fn clocks_and_counters_are_never_new_and_slow_counters_seldom() {
        assert_eq!(new_values(&[0, 1, 2], &[0, 1, 2]), 0);
        assert_eq!(new_values(&[0, 0], &[0, 1, 2, 3, 4, 5, 6]), 0);
        assert_eq!(new_values(&[0, 0], &[0, 1, 2]), 9);
        assert_eq!(new_values(&[0, 0], &[0, 1, 0]), 100);
    }
}
