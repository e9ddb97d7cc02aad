//! A game that keeps its own loop, on `Clock`, and records itself. It needs no GUI crate.
//!
//! ```sh
//! cargo run --example own_loop -- play cart.tick 20   # plays for 20 seconds, in the terminal
//! cargo run -- cart.tick                              # the stock debugger follows the file
//! cargo run --example own_loop -- cart.tick           # this game's own debugger can rewind it
//! ```

use std::{error::Error, num::NonZeroU32, process::ExitCode, time::Instant};

use serde::{Deserialize, Serialize};
use tickscope::{
    Recorder,
    engine::{Clock, Every, FrameInput, Tick, TickInput, TickSim},
    sim::{Axis, Channel, Game, Paint, Role, Scene, blend},
};

tickscope::actions! { enum Action { Bell } }

const PEDAL: Axis = Axis::new(0, "Pedal", 1.0);
const TRACK_M: f32 = 40.0;
const FRAMES_PER_SECOND: NonZeroU32 = NonZeroU32::new(30).unwrap();

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Config {
    power: f32,
}

#[derive(Clone, Debug, Serialize)]
enum Event {
    Rang,
    Puffed,
}

#[derive(Clone, Serialize)]
struct Cart {
    distance: f32,
    speed: f32,
    puff: Every,
    #[serde(skip)]
    config: Config,
}

impl TickSim for Cart {
    type Event = Event;

    fn step(&mut self, input: &TickInput) -> Vec<Event> {
        let dt = 1.0 / Self::STEPS_PER_SECOND as f32;
        let push = self.config.power * PEDAL.read(input.seat(0));
        self.speed = (self.speed + (push - 0.5 * self.speed) * dt).max(0.0);
        self.distance += self.speed * dt;

        let rang = input.pressed(Action::Bell).then_some(Event::Rang);
        let puffed = (self.puff.advance(1) > 0).then_some(Event::Puffed);
        rang.into_iter().chain(puffed).collect()
    }
}

impl Game for Cart {
    type Action = Action;
    type Config = Config;

    const NAME: &str = "cart";
    const CONFIG: &str = "(power: 12.0)";
    const STEPS_PER_SECOND: u32 = 50;
    const AXES: &[Axis] = &[PEDAL];
    const KEY_MAP: &str =
        r#"(key_map: [{"Bell": ["Space"], "Pedal": ["Up"], "-Pedal": ["Down"]}])"#;

    fn start(&config: &Config, _seed: u64) -> Self {
        Self { distance: 0.0, speed: 0.0, puff: Every::new(40), config }
    }

    fn channels() -> Vec<Channel<Self>> {
        vec![
            Channel::new("speed", "m/s", |cart: &Self| cart.speed),
            Channel::new("distance", "m", |cart: &Self| cart.distance).role(Role::Distance),
        ]
    }

    fn draw(&self, previous: &Self, alpha: f32, scene: &mut Scene) {
        let [x, y] = blend([previous.distance, 1.0], [self.distance, 1.0], alpha);
        scene.look_at([TRACK_M / 2.0, 2.0], [TRACK_M + 4.0, 10.0]);
        scene.line([[0.0, 0.0], [TRACK_M, 0.0]], 0.4, Paint::Solid);
        scene.rect([x % TRACK_M, y], [3.0, 1.6], Paint::Player);
    }
}

/// Stands in for a person. It goes by the wall clock, so no two runs are quite the same.
fn read_devices(ticks: u32, seconds: f32) -> FrameInput<Action> {
    let pedal = PEDAL.quantize(0.4 + 0.6 * (2.0 * seconds).sin());
    let input = FrameInput::new(ticks).with_axis(PEDAL.number(), pedal);
    if seconds % 1.5 < 0.03 {
        input.with_press(Action::Bell).with_release(Action::Bell)
    } else {
        input
    }
}

fn play(path: &str, seconds: f32) -> Result<(), Box<dyn Error>> {
    let (config, seed) = (Config { power: 12.0 }, 0);
    let mut cart = Cart::start(&config, seed);
    let mut recorder = Recorder::create(path, &cart, &config, seed)?;

    let clock = Clock::new(Cart::STEPS_PER_SECOND.try_into()?).max_frame_rate(FRAMES_PER_SECOND);
    let (start, mut last_frame, mut ticks) = (Instant::now(), 0.0, 0);
    for tick in clock.max_updates_per_frame(10) {
        // The driver takes a frame at a time, so the updates that are due wait for its render.
        let Tick::Render { interpolation } = tick else {
            ticks += 1;
            continue;
        };
        let now = start.elapsed().as_secs_f32();
        let input = read_devices(ticks, now).with_dt(now - last_frame).with_alpha(interpolation);
        (last_frame, ticks) = (now, 0);
        for (step, event) in recorder.update(&mut cart, &input) {
            let place = (cart.distance % TRACK_M) as usize;
            println!("{step:>5} {:_>place$}o {event:?}", "");
        }
        if now >= seconds {
            break;
        }
    }
    Ok(recorder.finish()?)
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    match Vec::from_iter(std::env::args().skip(1)).as_slice() {
        [command, path, seconds] if command == "play" => play(path, seconds.parse()?)?,
        #[cfg(feature = "debugger")]
        _ => return Ok(tickscope::Debugger::new::<Cart>().run()),
        #[cfg(not(feature = "debugger"))]
        _ => return Err("usage: own_loop play FILE.tick SECONDS".into()),
    }
    Ok(ExitCode::SUCCESS)
}
