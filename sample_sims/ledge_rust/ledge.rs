//! Ledge as a Rust `Game`: run right and jump the gaps. Left, Right and Space.
//!
//! It is the example `ledge`, and `docs/tutorials/rust.md` goes through it.

use serde::{Deserialize, Serialize};
use tickscope::{
    engine::{TickInput, TickSim},
    sim::{Game, Paint, Restore, Scene, blend},
};

/// The left and right end of each. Their tops are at a height of 0.
const LEDGES: [[f32; 2]; 3] = [[0.0, 100.0], [144.0, 212.0], [248.0, 320.0]];

tickscope::actions! { enum Action { Left, Right, Jump } }

#[derive(Clone, Serialize)]
enum Event {
    Jumped,
    Fell,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Config {
    gravity: f32,
    jump_speed: f32,
    /// For how many frames after running off a ledge a jump still counts.
    coyote_frames: u32,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Ledge {
    x: f32,
    y: f32,
    rise: f32,
    frames_in_air: u32,
    deaths: u32,
    #[serde(skip)]
    config: Config,
}

impl TickSim for Ledge {
    type Event = Event;

    fn step(&mut self, input: &TickInput) -> Vec<Event> {
        let mut events = Vec::new();
        let can_jump = self.frames_in_air <= self.config.coyote_frames && self.rise <= 0.0;
        if input.pressed(Action::Jump) && can_jump {
            self.rise = self.config.jump_speed;
            events.push(Event::Jumped);
        }
        self.run_and_fall(input);
        if self.y < -50.0 {
            *self = Self { deaths: self.deaths + 1, ..Self::start(&self.config, 0) };
            events.push(Event::Fell);
        }
        events
    }
}

impl Ledge {
    fn run_and_fall(&mut self, input: &TickInput) {
        let way = f32::from(input.held(Action::Right)) - f32::from(input.held(Action::Left));
        let is_over_ledge =
            |x: f32| LEDGES.iter().any(|&[left, right]| left - 5.0 < x && x < right + 5.0);
        if self.y >= 0.0 || !is_over_ledge(self.x + 2.0 * way) {
            self.x += 2.0 * way;
        }
        self.rise -= self.config.gravity;
        self.y += self.rise;
        self.frames_in_air += 1;
        if self.y <= 0.0 && is_over_ledge(self.x) {
            (self.y, self.rise, self.frames_in_air) = (0.0, 0.0, 0);
        }
    }
}

impl Game for Ledge {
    type Action = Action;
    type Config = Config;

    const NAME: &str = "ledge";
    const CONFIG: &str = "(gravity: 0.3, jump_speed: 5.0, coyote_frames: 0)";
    const KEYS: &[(&str, Action)] =
        &[("Left", Action::Left), ("Right", Action::Right), ("Space", Action::Jump)];
    const RESTORE: Option<Restore<Self>> =
        Some(Restore::new(|saved, &config| Self { config, ..saved }));

    fn start(&config: &Config, _seed: u64) -> Self {
        Self { x: 25.0, config, ..Self::default() }
    }

    fn draw(&self, previous: &Self, alpha: f32, scene: &mut Scene) {
        scene.look_at([160.0, 10.0], [330.0, 120.0]);
        for [left, right] in LEDGES {
            scene.rect([(left + right) / 2.0, -25.0], [right - left, 50.0], Paint::Solid);
        }
        let [x, y] = blend([previous.x, previous.y], [self.x, self.y], alpha);
        scene.rect([x, y + 7.0], [10.0, 14.0], Paint::Player);
    }
}

fn main() -> std::process::ExitCode {
    tickscope::Debugger::new::<Ledge>().run()
}
