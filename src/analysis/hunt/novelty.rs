//! Decides what is new about a state. Clocks and counters that keep growing never are.

use std::collections::HashMap;

use crate::{
    analysis::experiment::for_each_leaf,
    history::pool::hash_of,
    sim::{
        host::{Fault, GameInfo, State},
        tree::{Timer, Value},
    },
};

/// Of a larger state, the fields nearest to the root are used.
const MAX_FIELDS: usize = 256;
/// A float's range in the survey is cut into this many cells.
const CELLS: f64 = 12.0;
/// Further from zero than this many cells, only a doubling is new.
const LINEAR_CELLS: f64 = 256.0;
/// A field is a counter if it only ever moves one way, and does so this often in one attempt.
const COUNTER_MOVES: usize = 6;
/// The ids of the two position channels.
const POSITION: [u64; 2] = [0, 1];

/// The fields of one state: an id for the path, the value, and whether it is a float.
pub struct Sample {
    fields: Vec<(u64, f64, bool)>,
    /// The position channels, or else the first fields called `x` and `y`.
    position: Option<[f64; 2]>,
    has_channels: bool,
}

impl Sample {
    pub fn of(state: &State, game: &GameInfo) -> Result<Self, Fault> {
        let (mut fields, mut named) = (Vec::new(), [None; 2]);
        for_each_leaf(&state.tree()?, &mut |keys, value| {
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
            let is_float = matches!(value, Value::F32(_) | Value::F64(_));
            fields.push((keys.len(), (hash_of(&keys), number, is_float)));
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
}

pub struct Novelty(HashMap<u64, FieldStats>);

impl Novelty {
    /// Learns from the samples of several attempts, each in order.
    pub fn new(attempts: impl Iterator<Item = Vec<Sample>>) -> Self {
        let mut stats = HashMap::new();
        for samples in attempts {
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
                    });
                    (field.low, field.high) = (field.low.min(value), field.high.max(value));
                    field.moves = [0, 1].map(|way| field.moves[way].max(moves[way]));
                }
            }
        }
        Self(stats)
    }

    pub fn features(&self, sample: &Sample) -> Features {
        let cells =
            sample.position.map(|it| [0, 1].map(|axis| self.cell(POSITION[axis], it[axis], true)));
        let place = cells.map(|cells| hash_of(&cells));
        let (mut values, mut pairs) = (Vec::from_iter(place), Vec::new());
        for &(id, value, is_float) in sample.fields.iter().filter(|field| !self.is_counter(field.0))
        {
            let feature = hash_of(&(id, self.cell(id, value, is_float)));
            values.push(feature);
            pairs.extend(
                cells
                    .filter(|_| !is_float)
                    .map(|cells| hash_of(&(cells.map(|it| it / 2), feature))),
            );
        }
        let position =
            sample.position.filter(|_| sample.has_channels).map(|it| it.map(|it| it as f32));
        Features { values, pairs, place: place.zip(position) }
    }

    fn is_counter(&self, id: u64) -> bool {
        self.0
            .get(&id)
            .is_some_and(|it| it.moves.contains(&0) && it.moves[0] + it.moves[1] >= COUNTER_MOVES)
    }

    fn cell(&self, id: u64, value: f64, is_float: bool) -> i64 {
        let span =
            self.0.get(&id).map(|it| it.high - it.low).filter(|&span| is_float && span > 0.0);
        let cell = (value / span.map_or(1.0, |span| span / CELLS)).floor();
        if cell.abs() <= LINEAR_CELLS {
            cell as i64
        } else {
            (LINEAR_CELLS + cell.abs().log2()).copysign(cell) as i64
        }
    }
}
