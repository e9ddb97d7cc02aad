//! Captures a game that implements nothing but `Serialize`.
//!
//! ```text
//! cargo run --example capture -- sparks.tick
//! cargo run -- sparks.tick
//! ```

use std::collections::BTreeMap;

use serde::Serialize;
use tickscope::{Capture, RecordError};

const STEPS_PER_SECOND: u32 = 60;

/// Sparks are keyed by id, so a plot of `sparks[3].position[1]` follows one through its life.
#[derive(Default, Serialize)]
struct Fountain {
    sparks: BTreeMap<u32, Spark>,
    spawned: u32,
}

#[derive(Serialize)]
struct Spark {
    position: [f32; 3],
    velocity: [f32; 3],
}

#[derive(Serialize)]
struct Input {
    spawn: bool,
}

impl Fountain {
    /// Returns how many sparks landed.
    fn step(&mut self, input: &Input) -> usize {
        if input.spawn {
            let (across, along) = (self.spawned as f32).sin_cos();
            let velocity = [2.0 * across, 9.0, 2.0 * along];
            self.sparks.insert(self.spawned, Spark { position: [0.0; 3], velocity });
            self.spawned += 1;
        }
        for Spark { position, velocity } in self.sparks.values_mut() {
            velocity[1] -= 9.8 / STEPS_PER_SECOND as f32;
            *position =
                [0, 1, 2].map(|axis| position[axis] + velocity[axis] / STEPS_PER_SECOND as f32);
        }
        self.sparks.extract_if(.., |_, spark| spark.position[1] < 0.0).count()
    }
}

fn main() -> Result<(), RecordError> {
    let path = std::env::args().nth(1).unwrap_or("sparks.tick".into());
    let mut fountain = Fountain::default();
    let mut capture = Capture::create(path, "sparks", STEPS_PER_SECOND);
    capture.step(&fountain);
    for step in 1..=600 {
        let input = Input { spawn: step % 12 == 1 };
        let landed = fountain.step(&input);
        capture.input(&input);
        (0..landed).for_each(|_| capture.event("Landed"));
        capture.step(&fountain);
    }
    capture.finish()
}
