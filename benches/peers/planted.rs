//! Games with planted bugs, for the tests and the benchmark of `hunt`. Each has a clock and a
//! counter that always grow.

use serde::Serialize;
use tickscope::{
    engine::{ActionSet, TickInput, TickSim},
    sim::Game,
};

tickscope::actions! { pub enum Action { Left, Right, Up, Down } }

use Action::{Down, Left, Right, Up};

#[derive(Clone, Default, Serialize)]
struct Counters {
    steps: u64,
    presses: u64,
}

impl Counters {
    fn count(&mut self, input: &TickInput) {
        self.steps += 1;
        self.presses += input.presses::<Action>().count() as u64;
    }
}

macro_rules! game {
    ($game:ident, $name:literal) => {
        impl Game for $game {
            type Action = Action;
            type Config = ();
            const NAME: &'static str = $name;

            fn start((): &(), _seed: u64) -> Self {
                Self::default()
            }
        }
    };
}

/// Panics after 16 exact presses. A wrong one starts the sequence again.
#[derive(Clone, Default, Serialize)]
pub struct Combo {
    counters: Counters,
    matched: usize,
}

const COMBO: [Action; 16] =
    [Up, Up, Down, Down, Left, Right, Left, Right, Down, Up, Left, Left, Right, Up, Down, Right];

game!(Combo, "combo");

impl TickSim for Combo {
    type Event = ();

    fn step(&mut self, input: &TickInput) -> Vec<()> {
        self.counters.count(input);
        for press in input.presses::<Action>() {
            self.matched = if press == COMBO[self.matched] { self.matched + 1 } else { 0 };
            assert!(self.matched < COMBO.len(), "the combo has no move");
        }
        Vec::new()
    }
}

/// Divides by zero when the key from the far corner is brought back to the start. Touching a wall
/// sends the player back, without the key.
#[derive(Clone, Default, Serialize)]
pub struct Maze {
    counters: Counters,
    x: i32,
    y: i32,
    has_key: bool,
    reward: f32,
}

const MAZE: [&str; 7] = [
    "....#.......",
    "....#.......",
    "....#...#...",
    "....#...#...",
    "....#...#...",
    "........#...",
    "........#..K",
];

game!(Maze, "maze");

impl TickSim for Maze {
    type Event = ();

    fn step(&mut self, input: &TickInput) -> Vec<()> {
        self.counters.count(input);
        let [left, right, up, down] = [0, 1, 2, 3].map(|it| i32::from(input.held(Action::ALL[it])));
        if self.counters.steps.is_multiple_of(4) {
            (self.x, self.y) =
                ((self.x + right - left).clamp(0, 11), (self.y + down - up).clamp(0, 6));
        }
        match MAZE[self.y as usize].as_bytes()[self.x as usize] {
            b'#' => (self.x, self.y, self.has_key) = (0, 0, false),
            b'K' => self.has_key = true,
            _ => {}
        }
        if self.has_key {
            self.reward = 1.0 / (self.x + self.y) as f32;
        }
        Vec::new()
    }
}
