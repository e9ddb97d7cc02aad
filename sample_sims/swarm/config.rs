//! The numbers in `config.ron`, which says what each one means.

use std::{fmt::Display, ops::RangeInclusive};

use serde::{Deserialize, Serialize};
use tickscope::sim::Rejection;

use super::fault::Fault;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Config {
    pub bodies: u32,
    pub fault: Fault,
    pub speed: f32,
    pub leader_speed: f32,
    pub steering: Steering,
    pub scatter: Scatter,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Steering {
    pub separation: f32,
    pub alignment: f32,
    pub loyalty: f32,
    pub wander: f32,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Scatter {
    pub radius: f32,
    pub fright_ms: u32,
    pub cooldown_ms: u32,
}

impl Config {
    pub fn check(&self) -> Result<(), Rejection> {
        within("bodies", self.bodies, 1..=20_000)?;
        within("speed", self.speed, 1.0..=60.0)?;
        within("leader_speed", self.leader_speed, 1.0..=60.0)?;
        within("steering.separation", self.steering.separation, 0.0..=500.0)?;
        within("steering.alignment", self.steering.alignment, 0.0..=30.0)?;
        within("steering.loyalty", self.steering.loyalty, 0.0..=200.0)?;
        within("steering.wander", self.steering.wander, 1.0..=200.0)?;
        within("scatter.radius", self.scatter.radius, 0.0..=200.0)?;
        within("scatter.fright_ms", self.scatter.fright_ms, 1..=60_000)?;
        within("scatter.cooldown_ms", self.scatter.cooldown_ms, 0..=600_000)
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
