//! Random input that works several keys at once, as a player does. It learns from each attempt which
//! keys carry the player which way, and how long to hold them.

use tickscope_engine::Levels;
use tickscope_format::game::GameInfo;

use super::random::{Input, Key, Random, mouse_axes};
use crate::experiment::Segment;

/// An attempt uses about this many of the groups that moved nothing.
const SPARE_GROUPS: usize = 3;
/// A choice of a key lasts about one of these numbers of segments.
const TEMPOS: [usize; 5] = [1, 2, 4, 8, 16];
/// How much more often the keys that lead towards an aim are held.
const PULLS: [f64; 3] = [0.0, 3.0, 9.0];
const PATIENCES: [u64; 3] = [8, 16, 32];
/// An option counts as having been average for this many steps, and an attempt as this much longer.
const PRIOR_STEPS: f64 = 200.0;
const START_STEPS: u64 = 8;
/// What a survey saw of a key counts as this many steps.
const SURVEY_STEPS: f64 = 150.0;
/// An option is as likely as its gain in a step, to these powers, and never less likely than that.
const HABIT_POWER: f64 = 5.0;
const PACE_POWER: f64 = 4.5;
const LEAST_WEIGHT: f64 = 0.005;
/// A key's pace includes this many times the speed that it adds. A car rolls on without its throttle.
const PUSH_WEIGHT: f64 = 2.0;
/// The way of a key that is seldom held says more of where that was, so it counts for less.
const RARE_SHARE: f64 = 0.2;
/// A key pauses the game if it has stopped the player this often, and in most of its presses.
const HALTS: u32 = 4;
/// A dodge holds its first key for up to this many segments, and the later ones for about that many.
const DODGE_SEGMENTS: usize = 8;
const DODGE_TEMPO: usize = 3;
/// A group is as likely as the share of its dodges that came further, to this power, and times these
/// if it is spare and for each time that the same dodge has just failed.
const DODGE_POWER: f64 = 7.0;
const SPARE_DODGE_WEIGHT: f64 = 0.1;
const FAILED_DODGE_WEIGHT: f64 = 0.3;

/// What the keys do to one player.
#[derive(Clone, Debug)]
pub struct Controls {
    groups: Vec<Group>,
    pulls: [Tally; PULLS.len()],
    patiences: [Tally; PATIENCES.len()],
    /// Without a good input at the start, and with one.
    openings: [Tally; 2],
    /// Heading for what is unknown, and also keeping the player's course.
    courses: [Tally; 2],
}

/// Keys of which at most one is held, such as left and right.
#[derive(Clone, Debug)]
struct Group {
    /// The first is `None`.
    choices: Vec<Choice>,
    /// They did nothing where they were tried, but may pull a lever or aim a dash.
    is_spare: bool,
    tempos: [Tally; TEMPOS.len()],
    /// Its dodges, and those that came further.
    dodges: [u32; 2],
}

#[derive(Clone, Debug, Default)]
struct Choice {
    key: Option<Key>,
    /// The cells that the player went while it was held: in all, and along each axis.
    pace: Tally,
    drift: [f64; 3],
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
    tempos: Vec<Option<usize>>,
    pull: usize,
    patience: usize,
    pub opens_with_good_input: bool,
    pub keeps_course: bool,
}

/// An attempt that varies one group of keys, by its index and that of its first choice.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Dodge(usize, usize);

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
        let ratio = |it: Self| (it.gain / usual + prior) / (it.steps + prior);
        all.map(|it| libm::pow(ratio(it), power) + LEAST_WEIGHT).collect()
    }

    fn draw(all: &[Self], power: f64, random: &mut Random) -> usize {
        random.by_weight(&Self::weights(all.iter().copied(), power))
    }
}

impl Group {
    fn new(keys: Vec<(Key, f64)>, is_spare: bool) -> Self {
        let steps = if keys.iter().any(|it| it.1 > 0.0) { SURVEY_STEPS } else { 0.0 };
        let keys = [(None, 0.0)].into_iter().chain(keys.into_iter().map(|it| (Some(it.0), it.1)));
        let choices = keys.map(|(key, pace)| Choice {
            key,
            pace: Tally { gain: pace * steps, steps },
            ..Choice::default()
        });
        Self { choices: choices.collect(), is_spare, tempos: Default::default(), dodges: [0; 2] }
    }

    fn pauses(&self) -> bool {
        self.choices[1..].iter().all(|it| it.halts >= HALTS && 2 * it.halts > it.presses)
    }

    fn held_in(&self, levels: &Levels) -> usize {
        let is_held = |it: &Choice| it.key.is_some_and(|key| key.is_held(levels));
        self.choices.iter().position(is_held).unwrap_or(0)
    }

    /// How likely each choice should be, as shares of 1.
    fn weights(&self, aim: [f64; 3]) -> Vec<f64> {
        let mut weights = Tally::weights(self.choices.iter().map(|it| it.pace), PACE_POWER);
        let least = 1.0 + RARE_SHARE * self.choices.iter().map(|it| it.pace.gain).sum::<f64>();
        for (weight, Choice { pace, drift, .. }) in weights.iter_mut().zip(&self.choices) {
            *weight *= libm::exp(along(*drift, aim) / (pace.gain + least));
        }
        let sum: f64 = weights.iter().sum();
        weights.into_iter().map(|it| it / sum).collect()
    }

    /// The key of a choice. A stick is not always pushed all the way.
    fn key(&self, choice: usize, random: &mut Random) -> Option<Key> {
        match self.choices[choice].key? {
            Key::Stick { number, level } if random.below(2) == 0 => {
                Some(Key::Stick { number, level: level / 10 * (1 + random.below(10) as i16) })
            }
            key => Some(key),
        }
    }
}

impl Controls {
    /// Each key has the cells that it moves the player in a step, by itself.
    pub fn new(moving: Vec<Vec<(Key, f64)>>, spare: Vec<Vec<(Key, f64)>>) -> Self {
        let moving = moving.into_iter().map(|it| Group::new(it, false));
        let groups = moving.chain(spare.into_iter().map(|it| Group::new(it, true))).collect();
        let (pulls, patiences, openings, courses) = Default::default();
        Self { groups, pulls, patiences, openings, courses }
    }

    pub fn draw_habits(&self, random: &mut Random) -> Habits {
        let spares = self.groups.iter().filter(|it| it.is_spare).count();
        let tempos = self.groups.iter().map(|group| {
            let is_used =
                !group.pauses() && (!group.is_spare || random.below(spares) < SPARE_GROUPS);
            is_used.then(|| Tally::draw(&group.tempos, HABIT_POWER, random))
        });
        Habits {
            tempos: tempos.collect(),
            pull: Tally::draw(&self.pulls, HABIT_POWER, random),
            patience: Tally::draw(&self.patiences, HABIT_POWER, random),
            opens_with_good_input: Tally::draw(&self.openings, HABIT_POWER / 2.0, random) == 1,
            keeps_course: Tally::draw(&self.courses, HABIT_POWER, random) == 1,
        }
    }

    /// `gain` is what an attempt of so many steps was worth.
    pub fn learn_habits(&mut self, habits: &Habits, steps: u64, gain: f64) {
        let steps = steps + START_STEPS;
        self.pulls[habits.pull].add(gain, steps);
        self.patiences[habits.patience].add(gain, steps);
        self.courses[usize::from(habits.keeps_course)].add(gain, steps);
        self.openings[usize::from(habits.opens_with_good_input)].add(gain, steps);
        for (group, tempo) in self.groups.iter_mut().zip(&habits.tempos) {
            tempo
                .iter()
                .filter(|_| !habits.opens_with_good_input)
                .for_each(|&it| group.tempos[it].add(gain, steps));
        }
    }

    pub fn learn_dodge(&mut self, Dodge(group, _): Dodge, is_further: bool) {
        let [all, further] = &mut self.groups[group].dodges;
        (*all, *further) = (*all + 1, *further + u32::from(is_further));
    }

    /// `moves` are how far the player went in each of `segments`, unless the game moved them.
    pub fn learn_keys(&mut self, segments: &[Segment], moves: &[Option<[f64; 3]>]) {
        // A key takes a moment to show, so it is judged by the segment after its own.
        for (segments, moves) in segments.windows(3).zip(moves.windows(3)) {
            let [Some(before), Some(own), Some(after)] = *moves else { continue };
            let [first, last] =
                [(before, 0), (after, 2)].map(|(way, it)| length(way) / segments[it].steps as f64);
            let (pace, steps) = (last + PUSH_WEIGHT * (last - first), segments[2].steps);
            for group in &mut self.groups {
                let [earlier, held] = [0, 1].map(|it| group.held_in(&segments[it].levels()[0]));
                let choice = &mut group.choices[held];
                choice.pace.add((pace * steps as f64).max(-choice.pace.gain), steps);
                choice.drift = [0, 1, 2].map(|axis| choice.drift[axis] + after[axis]);
                if first > 0.0 && held != earlier {
                    choice.presses += 1;
                    choice.halts += u32::from(length(own) + last == 0.0);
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
        input: Input,
    ) -> Vec<Segment> {
        let aim = aim.map(|it| it * PULLS[habits.pull]);
        let weights = Vec::from_iter(self.groups.iter().map(|it| it.weights(aim)));
        let is_fresh = input.segments.is_empty();
        self.fill(game, random, input, |segment, group, held, random| match habits.tempos[group] {
            None => Some(0),
            Some(tempo) if is_fresh && segment == 0 || random.below(TEMPOS[tempo]) == 0 => {
                Some(random.by_weight(&weights[group]))
            }
            Some(_) => (segment == 0).then_some(held),
        })
    }

    /// Varies one group, such as the steering, and keeps the other keys as they are unless they are slow.
    pub fn dodge(
        &self,
        failed: &[Dodge],
        game: &GameInfo,
        random: &mut Random,
        input: Input,
    ) -> Option<(Dodge, Vec<Segment>)> {
        let weights = Vec::from_iter(self.groups.iter().map(|it| it.weights([0.0; 3])));
        let mut options = Vec::new();
        for (index, group) in self.groups.iter().enumerate().filter(|it| !it.1.pauses()) {
            let [all, further] = group.dodges.map(f64::from);
            let worth = libm::pow((further + 1.2) / (all + 4.0), DODGE_POWER)
                * if group.is_spare { SPARE_DODGE_WEIGHT } else { 1.0 };
            let others = (0..group.choices.len()).filter(|&it| it != group.held_in(&input.levels));
            options.extend(others.map(|choice| {
                let failures = failed.iter().filter(|&&it| it == Dodge(index, choice)).count();
                (
                    index,
                    choice,
                    worth
                        * weights[index][choice]
                        * libm::pow(FAILED_DODGE_WEIGHT, failures as f64),
                )
            }));
        }
        let &(varied, first, _) =
            options.get(random.by_weight(&Vec::from_iter(options.iter().map(|it| it.2))))?;
        let count = 1 + random.below(DODGE_SEGMENTS);
        let segments = self.fill(game, random, input, |segment, group, held, random| {
            let weights = &weights[group];
            let changes = match group == varied {
                _ if segment < count => false,
                true => random.below(DODGE_TEMPO) == 0,
                false => {
                    2.0 * random.share()
                        < 1.0 - weights[held] / weights.iter().fold(0.0, |a, &b| b.max(a))
                }
            };
            match segment {
                0 => Some(if group == varied { first } else { held }),
                _ => (changes && !self.groups[group].pauses()).then(|| random.by_weight(weights)),
            }
        });
        Some((Dodge(varied, first), segments))
    }

    /// `choose` gets the numbers of a segment, of a group and of its choice, and may give a new choice.
    fn fill(
        &self,
        game: &GameInfo,
        random: &mut Random,
        mut input: Input,
        choose: impl Fn(usize, usize, usize, &mut Random) -> Option<usize>,
    ) -> Vec<Segment> {
        let (mut keys, mice) = (vec![None; self.groups.len()], Vec::from_iter(mouse_axes(game)));
        let mut segment = 0;
        while !input.is_full() {
            let mut levels = input.at_rest(game);
            for (index, (group, key)) in self.groups.iter().zip(&mut keys).enumerate() {
                if let Some(choice) = choose(segment, index, group.held_in(&input.levels), random) {
                    *key = group.key(choice, random);
                }
                key.inspect(|key| key.hold(&mut levels));
            }
            if let Some(axis) = mice.get(random.below(32)) {
                levels.axes[axis.number] = random.level(game, axis);
            }
            input.hold(levels, 2 + random.below(3) as u64);
            segment += 1;
        }
        input.segments
    }
}

pub fn along(a: [f64; 3], b: [f64; 3]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

pub fn length(vector: [f64; 3]) -> f64 {
    along(vector, vector).sqrt()
}

/// The same way, with a length of at most 1.
pub fn capped(way: [f64; 3]) -> [f64; 3] {
    way.map(|it| it / length(way).max(1.0))
}
