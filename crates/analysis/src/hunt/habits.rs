//! Random input that works several keys at once, as a player does. It learns from each attempt which
//! keys carry the player which way, and how long to hold them.

use tickscope_format::game::GameInfo;

use super::random::{Input, Key, Random, mouse_axes};
use crate::experiment::Segment;

/// An attempt uses about this many of the groups that moved nothing.
const SPARE_GROUPS: usize = 3;
/// A choice of a key lasts about one of these numbers of segments.
const TEMPOS: [usize; 5] = [1, 2, 4, 8, 16];
/// How much more often the keys that lead towards an aim are held.
const PULLS: [f64; 3] = [0.0, 1.0, 3.0];
const PATIENCES: [u64; 3] = [16, 32, 64];
/// An option counts as having been average for this many steps, and an attempt as this much longer.
const PRIOR_STEPS: f64 = 300.0;
const START_STEPS: u64 = 8;
/// An option is as likely as its gain in a step, to these powers.
const HABIT_POWER: f64 = 6.0;
const PACE_POWER: f64 = 4.0;
const WORTH_POWER: f64 = 3.0;
/// A key pauses the game if it has stopped the player this often, and in most of its presses.
const HALTS: u32 = 4;

/// What the keys do to one player.
#[derive(Clone, Debug)]
pub struct Controls {
    groups: Vec<Group>,
    pulls: [Tally; PULLS.len()],
    patiences: [Tally; PATIENCES.len()],
}

/// Keys of which at most one is held, such as left and right.
#[derive(Clone, Debug)]
struct Group {
    /// The first is `None`.
    choices: Vec<Choice>,
    /// They did nothing where they were tried, but may pull a lever or aim a dash.
    is_spare: bool,
    tempos: [Tally; TEMPOS.len()],
}

#[derive(Clone, Debug, Default)]
struct Choice {
    key: Option<Key>,
    /// The cells that the player went while it was held: in all, and along each axis.
    pace: Tally,
    drift: [f64; 3],
    /// Its share of what attempts have gained.
    worth: Tally,
    /// Its presses while the player moved, and those after which all stood still.
    presses: u32,
    halts: u32,
}

/// What some steps have gained.
#[derive(Clone, Copy, Debug, Default)]
struct Tally {
    gain: f64,
    steps: f64,
}

/// The way in which one attempt plays, as indices of the tables above.
pub struct Habits {
    pub player: usize,
    tempos: Vec<Option<usize>>,
    pull: usize,
    patience: usize,
}

impl Habits {
    pub fn patience(&self) -> u64 {
        PATIENCES[self.patience]
    }
}

impl Tally {
    fn add(&mut self, gain: f64, steps: u64) {
        *self = Self { gain: self.gain + gain, steps: self.steps + steps as f64 };
    }

    /// How likely each should be. One that has hardly been tried counts as average.
    fn weights(all: impl Iterator<Item = Self> + Clone, power: f64) -> Vec<f64> {
        let sum = all.clone().fold(Self { gain: 1e-3, steps: 1.0 }, |a, b| Self {
            gain: a.gain + b.gain,
            steps: a.steps + b.steps,
        });
        let (usual, prior) = (sum.gain / sum.steps, PRIOR_STEPS);
        all.map(|it| libm::pow((it.gain / usual + prior) / (it.steps + prior), power) + 0.02)
            .collect()
    }

    fn draw(all: &[Self], random: &mut Random) -> usize {
        random.by_weight(&Self::weights(all.iter().copied(), HABIT_POWER))
    }
}

impl Controls {
    pub fn new(moving: Vec<Vec<Key>>, spare: Vec<Vec<Key>>) -> Self {
        let group = |keys: Vec<Key>, is_spare| {
            let keys = [None].into_iter().chain(keys.into_iter().map(Some));
            let choices = keys.map(|key| Choice { key, ..Choice::default() }).collect();
            Group { choices, is_spare, tempos: Default::default() }
        };
        let moving = moving.into_iter().map(|it| group(it, false));
        let groups = moving.chain(spare.into_iter().map(|it| group(it, true))).collect();
        Self { groups, pulls: Default::default(), patiences: Default::default() }
    }

    pub fn draw_habits(&self, player: usize, random: &mut Random) -> Habits {
        let spares = self.groups.iter().filter(|it| it.is_spare).count();
        let tempos = self.groups.iter().map(|group| {
            let halts =
                group.choices[1..].iter().all(|it| it.halts >= HALTS && 2 * it.halts > it.presses);
            let is_used = !halts && (!group.is_spare || random.below(spares) < SPARE_GROUPS);
            is_used.then(|| Tally::draw(&group.tempos, random))
        });
        let tempos = tempos.collect();
        Habits {
            player,
            tempos,
            pull: Tally::draw(&self.pulls, random),
            patience: Tally::draw(&self.patiences, random),
        }
    }

    /// `moves` are how far the player went in each of `segments`, and `gain` is what that was worth.
    pub fn learn(&mut self, habits: &Habits, segments: &[Segment], moves: &[[f64; 3]], gain: f64) {
        let steps = segments.iter().map(|it| it.steps).sum::<u64>() + START_STEPS;
        self.pulls[habits.pull].add(gain, steps);
        self.patiences[habits.patience].add(gain, steps);
        for (group, tempo) in self.groups.iter_mut().zip(&habits.tempos) {
            tempo.iter().for_each(|&tempo| group.tempos[tempo].add(gain, steps));
            // A key takes a moment to show, so it is judged by the segment after its own.
            for (segments, moves) in segments.windows(3).zip(moves.windows(3)) {
                let (levels, [before, own, after]) =
                    (segments[1].levels()[0], [0, 1, 2].map(|it| length(moves[it])));
                let held = group
                    .choices
                    .iter()
                    .position(|it| it.key.is_some_and(|key| key.is_held(&levels)));
                let choice = &mut group.choices[held.unwrap_or(0)];
                choice.worth.add(gain * segments[1].steps as f64 / steps as f64, segments[1].steps);
                choice.pace.add(after, segments[2].steps);
                choice.drift = [0, 1, 2].map(|axis| choice.drift[axis] + moves[2][axis]);
                if before > 0.0
                    && choice.key.is_some_and(|key| !key.is_held(&segments[0].levels()[0]))
                {
                    choice.presses += 1;
                    choice.halts += u32::from(own + after == 0.0);
                }
            }
        }
    }

    /// It leans towards `aim`, whose length is at most 1.
    pub fn play(
        &self,
        habits: &Habits,
        aim: [f64; 3],
        game: &GameInfo,
        random: &mut Random,
        mut input: Input,
    ) -> Vec<Segment> {
        let used = self.groups.iter().zip(&habits.tempos).filter_map(|(group, tempo)| {
            let mut weights = Tally::weights(group.choices.iter().map(|it| it.pace), PACE_POWER);
            let worths = Tally::weights(group.choices.iter().map(|it| it.worth), WORTH_POWER);
            for ((weight, worth), Choice { pace, drift, .. }) in
                weights.iter_mut().zip(worths).zip(&group.choices)
            {
                let along: f64 = drift.iter().zip(aim).map(|(drift, aim)| drift * aim).sum();
                *weight *= worth * libm::exp(PULLS[habits.pull] * along / (pace.gain + 1.0));
            }
            Some((group, TEMPOS[(*tempo)?], weights, None))
        });
        let (mut used, mice) = (Vec::from_iter(used), Vec::from_iter(mouse_axes(game)));
        let mut is_first = true;
        while !input.is_full() {
            let mut levels = input.at_rest(game);
            for (group, tempo, weights, held) in &mut used {
                if is_first || random.below(*tempo) == 0 {
                    *held = group.choices[random.by_weight(weights)].key;
                    if let Some(Key::Stick { level, .. }) =
                        held.as_mut().filter(|_| random.below(2) == 0)
                    {
                        *level = *level / 10 * (1 + random.below(10) as i16);
                    }
                }
                held.inspect(|key| key.hold(&mut levels));
            }
            if let Some(axis) = mice.get(random.below(32)) {
                levels.axes[axis.number] = random.level(game, axis);
            }
            input.hold(levels, 2 + random.below(3) as u64);
            is_first = false;
        }
        input.segments
    }
}

pub fn length(vector: [f64; 3]) -> f64 {
    vector.iter().map(|it| it * it).sum::<f64>().sqrt()
}
