//! Does what the window asks, through Bevy's own clocks.

use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Time, Virtual};
use tickscope::link::Request;

use crate::{
    loading::{WorldLoader, despawn_hidden},
    systems::GameCapture,
};

/// What has been done to `Time<Virtual>`. Only changes are applied, so that the game can still
/// pause it and set its speed.
#[derive(Resource)]
pub struct AppliedPace {
    speed: f64,
    /// Set while the window pauses the game: whether the game had paused itself before.
    was_paused: Option<bool>,
}

impl Default for AppliedPace {
    fn default() -> Self {
        Self { speed: 1.0, was_paused: None }
    }
}

pub fn handle(world: &mut World) {
    let Some(mut capture) = world.get_resource_mut::<GameCapture>() else {
        return run(world, 1.0);
    };
    let timestep = capture.timestep;
    for request in capture.requests() {
        match request {
            Request::Run { speed } => run(world, speed),
            Request::Pause => pause(world),
            Request::Step => {
                pause(world);
                despawn_hidden(world);
                let mut time = world.resource_mut::<Time<Fixed>>();
                let timestep = time.timestep();
                time.accumulate_overstep(timestep);
            }
            Request::Load(state) => _ = state.read_with(WorldLoader { world, timestep }),
            _ => {}
        }
    }
}

fn run(world: &mut World, speed: f64) {
    let mut applied = world.resource_mut::<AppliedPace>();
    let change = speed / std::mem::replace(&mut applied.speed, speed);
    let was_paused = applied.was_paused.take();
    let mut time = world.resource_mut::<Time<Virtual>>();
    if change != 1.0 {
        let speed = time.relative_speed_f64() * change;
        time.set_relative_speed_f64(speed);
    }
    if was_paused == Some(false) {
        time.unpause();
    }
    if was_paused.is_some() {
        despawn_hidden(world);
    }
}

fn pause(world: &mut World) {
    let is_paused = world.resource::<Time<Virtual>>().is_paused();
    world.resource_mut::<AppliedPace>().was_paused.get_or_insert(is_paused);
    world.resource_mut::<Time<Virtual>>().pause();
}
