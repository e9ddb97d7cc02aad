//! The smallest hosted game: `cargo run --example smallest`, then P to play and Space to hop.
//!
//! With no window: `cargo run --example smallest -- run hopper --steps 600`.

use serde::Serialize;
use tickscope::{
    engine::{TickInput, TickSim},
    sim::{Game, Paint, Scene, blend},
};

tickscope::actions! { enum Action { Hop } }

#[derive(Clone, Default, Serialize)]
struct Hopper {
    height: f32,
    rise: f32,
}

impl TickSim for Hopper {
    type Event = &'static str;

    fn step(&mut self, input: &TickInput) -> Vec<&'static str> {
        let hops = input.pressed(Action::Hop) && self.height == 0.0;
        self.rise = if hops { 0.3 } else { self.rise - 0.015 };
        self.height += self.rise;
        if self.height <= 0.0 {
            *self = Self::default();
        }
        if hops { vec!["Hopped"] } else { vec![] }
    }
}

impl Game for Hopper {
    type Action = Action;
    type Config = ();

    const NAME: &str = "hopper";
    const KEYS: &[(&str, Action)] = &[("Space", Action::Hop)];

    fn start(_config: &(), _seed: u64) -> Self {
        Self::default()
    }

    fn draw(&self, previous: &Self, alpha: f32, scene: &mut Scene) {
        scene.look_at([0.0, 1.5], [8.0, 5.0]);
        scene.rect([0.0, -0.6], [8.0, 0.2], Paint::Solid);
        scene.circle(blend([0.0, previous.height], [0.0, self.height], alpha), 0.5, Paint::Player);
    }
}

fn main() -> std::process::ExitCode {
    tickscope::Debugger::new::<Hopper>().run()
}
