//! Seeded random input for the first seat.

use tickscope_engine::{Levels, MAX_SEATS};
use tickscope_format::game::GameInfo;
use twox_hash::XxHash3_64;

use crate::experiment::Segment;

pub struct RandomInput {
    seed: u64,
    drawn: u64,
    is_idle: bool,
}

impl RandomInput {
    /// Each `stream` gives other input.
    pub fn new(seed: u64, stream: u64) -> Self {
        let seed = XxHash3_64::oneshot_with_seed(seed, &stream.to_le_bytes());
        Self { seed, drawn: 0, is_idle: false }
    }

    /// Its segments only wait.
    pub fn without_input(self) -> Self {
        Self { is_idle: true, ..self }
    }

    fn below(&mut self, count: usize) -> usize {
        self.drawn += 1;
        (XxHash3_64::oneshot_with_seed(self.seed, &self.drawn.to_le_bytes()) % count as u64)
            as usize
    }

    /// Input for `steps` steps, which follows play that left the controls at `levels`.
    pub fn segments(
        mut self,
        game: &GameInfo,
        levels: &[Levels; MAX_SEATS],
        mut steps: u64,
    ) -> Vec<Segment> {
        let (mut segments, mut levels) = (Vec::new(), *levels);
        while steps > 0 {
            let mut segment = self.segment(game, &levels);
            segment.steps = segment.steps.min(steps);
            (levels, steps) = (segment.levels(), steps - segment.steps);
            segments.push(segment);
        }
        segments
    }

    /// Changes one thing, as a player would, and waits for 1 to 16 steps.
    fn segment(&mut self, game: &GameInfo, before: &[Levels; MAX_SEATS]) -> Segment {
        let mut segment = Segment { steps: 1 << self.below(5), ..Segment::default() };
        if self.is_idle {
            return segment;
        }
        let seat = &mut segment.input.seats[0];
        (seat.held, seat.axes) = (before[0].held, before[0].axes);
        let actions = game.slots().filter(|&action| game.reads_input(game.action_name(action)));
        let mut axes = game.axes.iter().filter(|axis| game.reads_input(&axis.name));
        let action_count = actions.clone().count();
        // The extra choice changes nothing.
        let choice = self.below(action_count + axes.clone().count() + 1);
        if let Some(action) = actions.clone().nth(choice) {
            match self.below(4) {
                0 => seat.presses.push(action.0),
                1 => seat.held = action.bit(),
                _ => seat.held ^= action.bit(),
            }
        } else if let Some(axis) = axes.nth(choice - action_count) {
            let parts = [1, 10, 100][self.below(3)];
            let share = self.below(2 * parts + 1) as f32 / parts as f32 - 1.0;
            let screen = game.external.as_ref().and_then(|external| external.screen);
            let side = ["MouseX", "MouseY"].iter().position(|name| *name == axis.name);
            seat.axes[axis.number] = axis.level_of(match screen.zip(side) {
                Some((screen, side)) => ((share + 1.0) / 2.0 * (screen[side] - 1) as f32).round(),
                None => share * axis.reach,
            });
        }
        segment
    }
}
