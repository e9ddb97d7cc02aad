//! Seeded random input for the first seat.

use tickscope_engine::{Levels, MAX_SEATS, indices_in};
use tickscope_format::game::{ActionIndex, AxisInfo, GameInfo};

use super::sample::mixed;
use crate::experiment::Segment;

/// The state is read at least this often.
const LOOK_STEPS: u64 = 4;
const MASH_STEPS: u64 = 2;

/// An action, or one end of a stick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Key {
    Action(ActionIndex),
    Stick { number: usize, level: i16 },
}

impl Key {
    pub fn all(game: &GameInfo) -> Vec<Self> {
        let sticks = axes_of(game).filter(|axis| mouse_side(game, axis).is_none());
        let ends = sticks.flat_map(|axis| {
            [1.0, -1.0].map(|way| Self::Stick {
                number: axis.number,
                level: axis.level_of(way * axis.reach),
            })
        });
        actions_of(game).map(Self::Action).chain(ends).collect()
    }

    pub fn hold(self, levels: &mut Levels) {
        match self {
            Self::Action(action) => levels.held |= action.bit(),
            Self::Stick { number, level } => levels.axes[number] = level,
        }
    }

    pub fn is_held(self, levels: &Levels) -> bool {
        match self {
            Self::Action(action) => levels.held & action.bit() != 0,
            Self::Stick { number, level } => levels.axes[number].signum() == level.signum(),
        }
    }
}

fn actions_of(game: &GameInfo) -> impl Iterator<Item = ActionIndex> {
    game.slots().filter(|&action| game.reads_input(game.action_name(action)))
}

fn axes_of(game: &GameInfo) -> impl Iterator<Item = &AxisInfo> {
    game.axes.iter().filter(|axis| game.reads_input(&axis.name))
}

pub fn mouse_axes(game: &GameInfo) -> impl Iterator<Item = &AxisInfo> {
    axes_of(game).filter(|axis| mouse_side(game, axis).is_some())
}

/// The pixels of the screen along an axis of the mouse.
fn mouse_side(game: &GameInfo, axis: &AxisInfo) -> Option<u32> {
    let side = ["MouseX", "MouseY"].iter().position(|name| *name == axis.name)?;
    Some(game.external.as_ref()?.screen?[side])
}

/// Input that is written a stretch at a time. It is valid with a driver and as whole steps.
pub struct Input {
    pub segments: Vec<Segment>,
    pub levels: Levels,
    steps_left: u64,
}

impl Input {
    /// It follows play that left the controls at `levels`, and is cut off after `steps`.
    pub fn after(levels: &[Levels; MAX_SEATS], steps: u64) -> Self {
        Self { segments: Vec::new(), levels: levels[0], steps_left: steps }
    }

    pub fn is_full(&self) -> bool {
        self.steps_left == 0
    }

    /// No key is held, and the mouse stays.
    pub fn at_rest(&self, game: &GameInfo) -> Levels {
        let mut levels = Levels { held: 0, ..self.levels };
        let sticks = game.axes.iter().filter(|axis| mouse_side(game, axis).is_none());
        sticks.for_each(|axis| levels.axes[axis.number] = 0);
        levels
    }

    pub fn hold(&mut self, levels: Levels, steps: u64) {
        let mut steps = steps.min(self.steps_left);
        self.steps_left -= steps;
        while steps > 0 {
            let mut segment = Segment { steps: steps.min(LOOK_STEPS), ..Segment::default() };
            let (seat, before) = (&mut segment.input.seats[0], self.levels.held);
            (seat.held, seat.axes, seat.released) =
                (levels.held, levels.axes, before & !levels.held);
            seat.presses.extend(indices_in(levels.held & !before));
            (self.levels, steps) = (levels, steps - segment.steps);
            self.segments.push(segment);
        }
    }
}

pub struct Random {
    seed: u64,
    drawn: u64,
}

impl Random {
    /// Each `stream` gives other numbers.
    pub fn new(seed: u64, stream: u64) -> Self {
        Self { seed: mixed(seed, stream), drawn: 0 }
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.drawn += 1;
        (mixed(self.seed, self.drawn) % count as u64) as usize
    }

    /// From 0 to below 1.
    pub fn share(&mut self) -> f64 {
        const PARTS: usize = 1 << 20;
        self.below(PARTS) as f64 / PARTS as f64
    }

    /// An index of `weights`.
    pub fn by_weight(&mut self, weights: &[f64]) -> usize {
        let mut left = weights.iter().sum::<f64>() * self.share();
        let is_past = |weight: &f64| {
            left -= weight;
            left < 0.0
        };
        weights.iter().position(is_past).unwrap_or(0)
    }

    /// Changes any one thing at a time, as in a menu. An action is in `favourites` once for each time
    /// that it led to something new. Only a driver can give a tap within a step.
    pub fn any_input(
        &mut self,
        game: &GameInfo,
        favourites: &[ActionIndex],
        has_taps: bool,
        mut input: Input,
    ) -> Vec<Segment> {
        let (actions, axes) = (Vec::from_iter(actions_of(game)), Vec::from_iter(axes_of(game)));
        let favourites = if self.below(2) == 0 { favourites } else { &[] };
        while !input.is_full() {
            let (mut levels, steps, first) =
                (input.levels, 1 << self.below(5), input.segments.len());
            // The extra choice changes nothing.
            let choice = self.below(actions.len() + axes.len() + 1);
            let is_favourite = !favourites.is_empty() && self.below(8) > 0;
            let favourite = is_favourite.then(|| favourites[self.below(favourites.len())]);
            let mut tap = None;
            if let Some(action) = favourite.or(actions.get(choice).copied()) {
                match self.below(4) {
                    0 if has_taps => tap = Some(action.0),
                    0 | 1 => levels.held = action.bit() & !levels.held,
                    _ => levels.held ^= action.bit(),
                }
            } else if let Some(axis) = axes.get(choice - actions.len()) {
                levels.axes[axis.number] = self.level(game, axis);
            }
            input.hold(levels, steps);
            input.segments[first].input.seats[0].presses.extend(tap);
        }
        input.segments
    }

    /// Makes a few choices, and then presses one key again and again, as in a dialogue. Each press and
    /// each release lasts a while, since a game may poll its keys.
    pub fn mash(
        &mut self,
        game: &GameInfo,
        favourites: &[ActionIndex],
        mut input: Input,
    ) -> Vec<Segment> {
        let actions = Vec::from_iter(actions_of(game));
        let choices =
            if favourites.is_empty() || self.below(3) == 0 { &actions } else { favourites };
        let mut draw =
            |all: &[ActionIndex]| all.get(self.below(all.len().max(1))).map_or(0, |it| it.bit());
        let (first, then) = (draw(&actions), draw(choices));
        let (count, rest) = (self.below(6).saturating_sub(2), input.at_rest(game));
        for held in std::iter::repeat_n(first, count).chain(std::iter::repeat(then)) {
            if input.is_full() {
                break;
            }
            input.hold(rest, MASH_STEPS);
            input.hold(Levels { held, ..rest }, MASH_STEPS);
        }
        input.segments
    }

    pub fn level(&mut self, game: &GameInfo, axis: &AxisInfo) -> i16 {
        let parts = [1, 10, 100][self.below(3)];
        let share = self.below(2 * parts + 1) as f32 / parts as f32 - 1.0;
        axis.level_of(match mouse_side(game, axis) {
            Some(side) => ((share + 1.0) / 2.0 * (side - 1) as f32).round(),
            None => share * axis.reach,
        })
    }
}
