//! Does what the window asks, through Bevy's own clocks.

use bevy_app::Update;
use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Time, Virtual};
use tickscope::link::Request;

use super::GameCapture;

/// What has been done to `Time<Virtual>`. Only changes are applied, so that the game can still
/// pause it and set its speed.
#[derive(Resource)]
pub struct AppliedPace {
    speed: f64,
    /// Set while the window pauses the game: whether the game had paused itself before.
    was_paused: Option<bool>,
    /// A game that has no fixed systems is paused by taking this schedule away.
    update: Option<Schedule>,
}

impl Default for AppliedPace {
    fn default() -> Self {
        Self { speed: 1.0, was_paused: None, update: None }
    }
}

pub fn handle(world: &mut World) {
    let Some(mut capture) = world.get_resource_mut::<GameCapture>() else {
        return run(world, 1.0);
    };
    let is_fixed = capture.is_fixed;
    for request in capture.requests() {
        match request {
            Request::Run { speed } => run(world, speed),
            Request::Pause => pause(world, is_fixed),
            Request::Step if !is_fixed => run(world, 1.0),
            Request::Step => {
                pause(world, is_fixed);
                let mut time = world.resource_mut::<Time<Fixed>>();
                let timestep = time.timestep();
                time.accumulate_overstep(timestep);
            }
            _ => {}
        }
    }
}

pub fn frame_is_step(capture: Option<Res<GameCapture>>, pace: Res<AppliedPace>) -> bool {
    capture.is_some_and(|it| !it.is_fixed) && pace.was_paused.is_none()
}

fn run(world: &mut World, speed: f64) {
    let mut applied = world.resource_mut::<AppliedPace>();
    let change = speed / std::mem::replace(&mut applied.speed, speed);
    let (was_paused, update) = (applied.was_paused.take(), applied.update.take());
    let mut time = world.resource_mut::<Time<Virtual>>();
    if change != 1.0 {
        let speed = time.relative_speed_f64() * change;
        time.set_relative_speed_f64(speed);
    }
    if was_paused == Some(false) {
        time.unpause();
    }
    if let Some(update) = update {
        world.add_schedule(update);
    }
}

fn pause(world: &mut World, is_fixed: bool) {
    if !is_fixed && let Some(update) = world.resource_mut::<Schedules>().remove(Update) {
        world.resource_mut::<AppliedPace>().update = Some(update);
    }
    let is_paused = world.resource::<Time<Virtual>>().is_paused();
    world.resource_mut::<AppliedPace>().was_paused.get_or_insert(is_paused);
    world.resource_mut::<Time<Virtual>>().pause();
}
