//! The numbers in `config.ron`, which says what each one means.

use std::{fmt::Display, ops::RangeInclusive};

use serde::{Deserialize, Serialize};
use tickscope::{
    engine::{Countdown, steps_from_ms},
    sim::Rejection,
};

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Config {
    pub run: Run,
    pub jump: Jump,
    pub dash: Dash,
    pub coins: Coins,
    pub platform_ms: u32,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Run {
    pub speed: f32,
    pub acceleration: f32,
    pub air_acceleration: f32,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Jump {
    pub height: f32,
    pub gravity: f32,
    pub fall_factor: f32,
    pub release_factor: f32,
    pub coyote_ms: u32,
    pub buffer_ms: u32,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Dash {
    pub speed: f32,
    pub duration_ms: u32,
    pub cooldown_ms: u32,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Coins {
    pub spawn_ms: u32,
    pub life_ms: u32,
    pub streak_ms: u32,
}

impl Config {
    pub fn check(&self) -> Result<(), Rejection> {
        let Self { run, jump, dash, coins, platform_ms } = *self;
        within("run.speed", run.speed, 0.5..=40.0)?;
        within("run.acceleration", run.acceleration, 1.0..=5_000.0)?;
        within("run.air_acceleration", run.air_acceleration, 1.0..=5_000.0)?;
        within("jump.height", jump.height, 0.1..=20.0)?;
        within("jump.gravity", jump.gravity, 1.0..=500.0)?;
        within("jump.fall_factor", jump.fall_factor, 0.1..=10.0)?;
        within("jump.release_factor", jump.release_factor, 1.0..=20.0)?;
        within("jump.coyote_ms", jump.coyote_ms, 0..=2_000)?;
        within("jump.buffer_ms", jump.buffer_ms, 0..=2_000)?;
        within("dash.speed", dash.speed, 0.5..=60.0)?;
        within("dash.duration_ms", dash.duration_ms, 1..=2_000)?;
        within("dash.cooldown_ms", dash.cooldown_ms, 0..=600_000)?;
        within("coins.spawn_ms", coins.spawn_ms, 1..=600_000)?;
        within("coins.life_ms", coins.life_ms, 1..=600_000)?;
        within("coins.streak_ms", coins.streak_ms, 0..=600_000)?;
        within("platform_ms", platform_ms, 500..=600_000)
    }
}

impl Jump {
    /// The upward speed that gravity uses up in exactly `height`.
    pub fn takeoff_speed(&self) -> f32 {
        (2.0 * self.gravity * self.height).sqrt()
    }
}

/// Gives a timer a new length. A running timer keeps running, for at most that length.
pub fn retime(timer: &mut Countdown, ms: u32) {
    timer.length = steps_from_ms(ms);
    timer.left = timer.left.min(timer.length);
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
