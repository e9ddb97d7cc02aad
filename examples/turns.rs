//! A turn game. Steps still pass, so that presses are buffered, but only a move is a turn, and the
//! timers are advanced by turns. Their lanes stand still while the player thinks.
//!
//! ```sh
//! cargo run --example turns
//! cargo run --example turns -- run cellar --scenario examples/turns.ron
//! ```

use std::collections::BTreeMap;

use serde::Serialize;
use tickscope::{
    engine::{Countdown, Every, TickInput, TickSim},
    sim::{Game, Paint, Scene},
};

tickscope::actions! { enum Action { Left, Right, Wait, Bomb } }

const LAST_TILE: i32 = 8;
const FUSE_TURNS: u32 = 3;
const HUNGER_TURNS: u32 = 5;

#[derive(Clone, Serialize)]
enum Event {
    Exploded { tile: i32 },
    Hurt,
    Hungry,
}

#[derive(Clone, Serialize)]
struct Cellar {
    turn: u32,
    tile: i32,
    health: i32,
    hunger: Every,
    fuses: BTreeMap<i32, Countdown>,
}

impl Cellar {
    fn take_turn(&mut self, action: Action, events: &mut Vec<Event>) {
        self.turn += 1;
        match action {
            Action::Left => self.tile = (self.tile - 1).max(0),
            Action::Right => self.tile = (self.tile + 1).min(LAST_TILE),
            Action::Wait | Action::Bomb => {}
        }
        for (tile, _) in self.fuses.extract_if(.., |_, fuse| fuse.advance(1)) {
            events.push(Event::Exploded { tile });
            if self.tile.abs_diff(tile) <= 1 {
                self.health -= 3;
                events.push(Event::Hurt);
            }
        }
        if action == Action::Bomb {
            self.fuses.insert(self.tile, Countdown::new(FUSE_TURNS));
        }
        if self.hunger.advance(1) > 0 {
            self.health -= 1;
            events.push(Event::Hungry);
        }
    }
}

impl TickSim for Cellar {
    type Event = Event;

    fn step(&mut self, input: &TickInput) -> Vec<Event> {
        let mut events = Vec::new();
        // In the order they were read: left and then a bomb is not a bomb and then left.
        input.presses().for_each(|action| self.take_turn(action, &mut events));
        events
    }
}

impl Game for Cellar {
    type Action = Action;
    type Config = ();

    const NAME: &str = "cellar";
    const STEPS_PER_SECOND: u32 = 10;
    const EXAMPLES: &[&str] = &[include_str!("turns.ron")];
    const KEYS: &[(&str, Action)] = &[
        ("Left", Action::Left),
        ("Right", Action::Right),
        ("Down", Action::Wait),
        ("Space", Action::Bomb),
    ];

    fn start(_config: &(), _seed: u64) -> Self {
        Self {
            turn: 0,
            tile: 4,
            health: 10,
            hunger: Every::new(HUNGER_TURNS),
            fuses: BTreeMap::new(),
        }
    }

    fn draw(&self, _previous: &Self, _alpha: f32, scene: &mut Scene) {
        scene.look_at([LAST_TILE as f32 / 2.0, 0.0], [LAST_TILE as f32 + 2.0, 4.0]);
        (0..=LAST_TILE).for_each(|tile| scene.rect([tile as f32, 0.0], [0.9, 0.9], Paint::Solid));
        for (&tile, fuse) in &self.fuses {
            scene.circle([tile as f32, 0.0], 0.4, Paint::Hazard);
            scene.label([tile as f32, 0.8], fuse.remaining().to_string(), Paint::Hazard);
        }
        scene.circle([self.tile as f32, 0.0], 0.3, Paint::Player);
        scene.caption(format!("turn {}  health {}", self.turn, self.health));
    }
}

fn main() -> std::process::ExitCode {
    tickscope::Debugger::new::<Cellar>().run()
}
