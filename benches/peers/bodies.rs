//! A very cheap sim, so that the overhead of recording and checking is measurable.

use std::cell::Cell;

use serde::Serialize;
use tickscope::{
    engine::{TickInput, TickSim},
    sim::Game,
};

pub const SIZES: [usize; 2] = [8, 2_000];

thread_local! {
    pub static STEPS_RUN: Cell<u64> = const { Cell::new(0) };
}

tickscope::actions! { pub enum Action { Push } }

#[derive(Clone, Copy, Serialize)]
struct Body {
    x: f32,
    y: f32,
    vx: f32,
    vy: f32,
}

#[derive(Clone, Serialize)]
pub struct Bodies {
    pub filler: u32,
    bodies: Vec<Body>,
    step: u64,
}

/// A number to put before a list of `count` bodies, so that postcard writes their floats at
/// multiples of four bytes. Anywhere else, it takes twice as long on some processors.
pub fn aligning_filler(count: usize) -> u32 {
    // postcard takes a byte for each 7 bits of a number, and of a length.
    let length_bytes = count.ilog2() / 7 + 1;
    1 << (7 * (3 - length_bytes))
}

/// A number from 0 to 1 that looks random.
pub fn scattered(index: u64) -> f32 {
    let bits = twox_hash::XxHash3_64::oneshot(&index.to_le_bytes());
    (bits >> 40) as f32 / (1 << 24) as f32
}

/// The player holds the key for a third of every second.
pub fn is_pushed(step: u64) -> bool {
    step % 60 < 20
}

impl Bodies {
    pub fn advance(&mut self, is_pushed: bool) {
        STEPS_RUN.set(STEPS_RUN.get() + 1);
        self.step += 1;
        let push = if is_pushed { 0.02 } else { -0.01 };
        for Body { x, y, vx, vy } in &mut self.bodies {
            (*vx, *vy) = (*vx + push - *x * 0.001, *vy - *y * 0.001);
            (*x, *y) = (*x + *vx / 60.0, *y + *vy / 60.0);
        }
    }
}

impl TickSim for Bodies {
    type Event = ();

    fn step(&mut self, input: &TickInput) -> Vec<()> {
        self.advance(input.held(Action::Push));
        Vec::new()
    }
}

impl Game for Bodies {
    type Action = Action;
    type Config = usize;

    const NAME: &'static str = "bodies";

    fn start(&count: &usize, _: u64) -> Self {
        let body = |index: u64| {
            let [x, y, vx, vy] = [0, 1, 2, 3].map(|part| scattered(4 * index + part));
            Body { x, y, vx, vy }
        };
        let bodies = (0..count as u64).map(body).collect();
        Self { filler: aligning_filler(count), bodies, step: 0 }
    }

    fn pilot(&self) -> Option<Vec<Action>> {
        Some(Vec::from_iter(is_pushed(self.step).then_some(Action::Push)))
    }
}
