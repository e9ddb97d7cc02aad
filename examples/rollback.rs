//! Two seats, one of them across a slow network. The loop guesses that the far player does
//! nothing, and rolls back when their input arrives. In the Events panel, the near player's punches
//! are then repeats, the far player's are lost, and a hit that was blocked is no longer true.
//!
//! ```sh
//! cargo run --example rollback -- play duel.tick
//! cargo run --example rollback -- duel.tick
//! ```

use std::{error::Error, process::ExitCode};

use serde::Serialize;
use tickscope::{
    Recorder,
    engine::{Countdown, SeatInput, TickInput, TickSim},
    sim::{Game, Paint, Scene},
};

tickscope::actions! { enum Action { Punch, Block } }

const LAG_STEPS: usize = 4;
const LAST_STEP: usize = 90;

#[derive(Clone, Debug, Serialize)]
enum Event {
    Hit { by: usize },
    Blocked { by: usize },
}

#[derive(Clone, Serialize)]
struct Fighter {
    health: u32,
    guard: Countdown,
}

#[derive(Clone, Serialize)]
struct Duel {
    fighters: [Fighter; 2],
}

impl TickSim for Duel {
    type Event = Event;

    fn step(&mut self, input: &TickInput) -> Vec<Event> {
        for (seat, fighter) in self.fighters.iter_mut().enumerate() {
            fighter.guard.advance(1);
            if input.seat(seat).pressed(Action::Block) {
                fighter.guard.restart();
            }
        }
        let punches = (0..2).filter(|&seat| input.seat(seat).pressed(Action::Punch));
        punches.map(|seat| self.punch(seat)).collect()
    }
}

impl Duel {
    fn punch(&mut self, seat: usize) -> Event {
        let target = &mut self.fighters[1 - seat];
        if !target.guard.ready() {
            return Event::Blocked { by: 1 - seat };
        }
        target.health = target.health.saturating_sub(1);
        Event::Hit { by: seat }
    }
}

impl Game for Duel {
    type Action = Action;
    type Config = ();

    const NAME: &str = "duel";
    const KEY_MAP: &str = r#"(key_map: [
        {"Punch": ["D"], "Block": ["A"]},
        {"Punch": ["Left"], "Block": ["Right"]},
    ])"#;

    fn start(_config: &(), _seed: u64) -> Self {
        Self { fighters: [(); 2].map(|()| Fighter { health: 9, guard: Countdown::new_ready(8) }) }
    }

    fn draw(&self, _previous: &Self, _alpha: f32, scene: &mut Scene) {
        scene.look_at([0.0, 0.3], [8.0, 4.0]);
        for ((x, paint), fighter) in
            [(-1.5, Paint::Player), (1.5, Paint::Mover)].into_iter().zip(&self.fighters)
        {
            scene.rect([x, 0.0], [1.0, 2.0], paint);
            scene.label([x, 1.3], format!("health {}", fighter.health), paint);
            if !fighter.guard.ready() {
                scene.rect([x / 2.0, 0.0], [0.15, 2.0], Paint::Goal);
            }
        }
    }
}

/// What a seat really did in a step.
fn true_input(seat: usize, step: usize) -> SeatInput {
    let action = |step| match (seat, step) {
        (0, 10 | 41 | 70) | (1, 9 | 55) => Some(Action::Punch),
        (1, 40) => Some(Action::Block),
        _ => None,
    };
    match (action(step), action(step - 1)) {
        (Some(action), _) => SeatInput::default().with_press(action).with_held(&[action]),
        (None, Some(action)) => SeatInput::default().with_release(action),
        (None, None) => SeatInput::default(),
    }
}

/// A step's input as far as it is known at the step `now`.
fn known_input(step: usize, now: usize) -> TickInput {
    let far = if step + LAG_STEPS <= now { true_input(1, step) } else { SeatInput::default() };
    TickInput::default().with_seat(0, true_input(0, step)).with_seat(1, far)
}

fn play(path: &str) -> Result<(), Box<dyn Error>> {
    let mut duel = Duel::start(&(), 0);
    let mut recorder = Recorder::create(path, &duel, &(), 0)?;
    // The state after each step. A real game keeps only as many as its lag.
    let mut saved = vec![duel.clone()];

    for now in 1..=LAST_STEP {
        let arrived = now.saturating_sub(LAG_STEPS);
        if arrived > 0 && known_input(arrived, now) != known_input(arrived, now - 1) {
            println!("step {now}: the input of step {arrived} has come, and the guess was wrong");
            saved.truncate(arrived);
            duel = saved[arrived - 1].clone();
            recorder.rewind_to(arrived as u64 - 1);
        }
        for step in saved.len()..=now {
            for (step, event) in recorder.step(&mut duel, &known_input(step, now)) {
                println!("step {step}: {event:?}");
            }
            saved.push(duel.clone());
        }
    }
    Ok(recorder.finish()?)
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    match Vec::from_iter(std::env::args().skip(1)).as_slice() {
        [command, path] if command == "play" => play(path).map(|()| ExitCode::SUCCESS),
        _ => Ok(tickscope::Debugger::new::<Duel>().run()),
    }
}
