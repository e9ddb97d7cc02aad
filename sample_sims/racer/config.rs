//! The numbers in `config.ron`, which says what each one means.

use std::{fmt::Display, ops::RangeInclusive};

use serde::{Deserialize, Serialize};
use tickscope::sim::Rejection;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Config {
    pub acceleration: f32,
    pub top_speed: f32,
    pub braking: f32,
    pub grip: f32,
    pub steering_ms: u32,
    pub grass: Grass,
    pub boost: Boost,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Grass {
    pub grip: f32,
    pub drag: f32,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Boost {
    pub acceleration: f32,
    pub duration_ms: u32,
    pub cooldown_ms: u32,
}

impl Config {
    pub fn check(&self) -> Result<(), Rejection> {
        within("acceleration", self.acceleration, 1.0..=100.0)?;
        within("top_speed", self.top_speed, 5.0..=150.0)?;
        within("braking", self.braking, 1.0..=200.0)?;
        within("grip", self.grip, 1.0..=200.0)?;
        within("steering_ms", self.steering_ms, 1..=2_000)?;
        within("grass.grip", self.grass.grip, 0.05..=1.0)?;
        within("grass.drag", self.grass.drag, 0.0..=20.0)?;
        within("boost.acceleration", self.boost.acceleration, 0.0..=100.0)?;
        within("boost.duration_ms", self.boost.duration_ms, 1..=60_000)?;
        within("boost.cooldown_ms", self.boost.cooldown_ms, 0..=600_000)
    }
}

/// No range contains NaN, so this refuses it too.
fn within<T: PartialOrd + Display>(
    field: &str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<(), Rejection> {
    if range.contains(&value) {
        return Ok(());
    }
    let (least, most) = range.into_inner();
    Err(Rejection::new(field, format!("must be from {least} to {most}, not {value}")))
}
