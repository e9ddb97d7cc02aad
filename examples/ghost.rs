//! A time trial that keeps a `TickTrace` of each lap, and races the first as a ghost.
//!
//! ```text
//! cargo run --example ghost -- first.tick second.tick
//! cargo run -- first.tick second.tick
//! ```

use std::f32::consts::TAU;

use tickscope::{
    RecordError,
    engine::{STEPS_PER_SECOND, TickTrace},
};

const DT: f32 = 1.0 / STEPS_PER_SECOND as f32;
const STRAIGHT_M: f32 = 250.0;
const RADIUS_M: f32 = 40.0;
/// The oval is two halves, each a straight and a hairpin.
const HALF_M: f32 = STRAIGHT_M + RADIUS_M * TAU / 2.0;
/// The number of the trace's channel of distance.
const DISTANCE: usize = 0;

struct Kart {
    distance: f32,
    speed: f32,
    is_braking: bool,
    /// How far before a hairpin its driver brakes, and down to what speed.
    braking_m: f32,
    corner_speed: f32,
}

impl Kart {
    fn new(braking_m: f32, corner_speed: f32) -> Self {
        Self { distance: 0.0, speed: 0.0, is_braking: false, braking_m, corner_speed }
    }

    fn step(&mut self) {
        let is_cornering = self.distance % HALF_M > STRAIGHT_M - self.braking_m;
        self.is_braking = is_cornering && self.speed > self.corner_speed;
        if self.is_braking {
            self.speed -= 12.0 * DT;
        } else if !is_cornering {
            self.speed += (45.0 - self.speed) * 0.25 * DT;
        }
        self.distance += self.speed * DT;
    }

    fn position(&self) -> [f32; 2] {
        let along = self.distance % HALF_M;
        let (sin, cos) = ((along - STRAIGHT_M).max(0.0) / RADIUS_M).sin_cos();
        let x = along.min(STRAIGHT_M) - STRAIGHT_M / 2.0 + RADIUS_M * sin;
        let side = if self.distance % (2.0 * HALF_M) < HALF_M { 1.0 } else { -1.0 };
        [side * x, -side * RADIUS_M * cos]
    }
}

fn drive_lap(mut kart: Kart, ghost: Option<&TickTrace>) -> TickTrace {
    let channels = [("distance", "m"), ("speed", "m/s"), ("x", "m"), ("y", "m")];
    let mut trace = TickTrace::named(&channels).with_flags(&["braking"]);
    for tick in 0_u32.. {
        let [x, y] = kart.position();
        trace.push(&[kart.distance, kart.speed, x, y], kart.is_braking.into());
        if let Some(then) = ghost.and_then(|ghost| ghost.tick_at(DISTANCE, kart.distance))
            && tick % (5 * STEPS_PER_SECOND) == 0
        {
            let gap_s = (f64::from(tick) - then) / f64::from(STEPS_PER_SECOND);
            println!("{:4.0} m: {gap_s:+.3} s to the ghost", kart.distance);
        }
        if kart.distance >= 2.0 * HALF_M {
            break;
        }
        kart.step();
    }
    trace
}

fn main() -> Result<(), RecordError> {
    let path = |index, default: &str| std::env::args().nth(index).unwrap_or(default.into());
    let (first, second) = (path(1, "first.tick"), path(2, "second.tick"));
    tickscope::save_trace(&first, &drive_lap(Kart::new(70.0, 20.0), None))?;

    let ghost = tickscope::open_trace(&first)?;
    tickscope::save_trace(&second, &drive_lap(Kart::new(45.0, 21.0), Some(&ghost)))
}
