//! Holds each frame back until the assets that were asked for have loaded, so that they arrive at the
//! same step in every run.

use std::{
    collections::HashSet,
    thread,
    time::{Duration, Instant},
};

use bevy_app::{MainScheduleOrder, prelude::*};
use bevy_asset::{
    AssetEvent, AssetServer, Assets, handle_internal_asset_events, publish_asset_server_diagnostics,
};
use bevy_diagnostic::DiagnosticsStore;
use bevy_ecs::{prelude::*, schedule::ScheduleLabel};
use bevy_shader::Shader;
use bevy_tasks::tick_global_task_pools_on_main_thread;

/// A little less than Tickscope waits for an answer.
const LONGEST_WAIT: Duration = Duration::from_secs(8);

#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct Loading;

/// Waits for work on other threads.
#[derive(Default)]
pub struct Waiter {
    /// How much never ended, and is not waited for again.
    stuck: usize,
}

impl Waiter {
    pub fn wait_for(&mut self, longest: Duration, mut unfinished: impl FnMut() -> usize) {
        let began = Instant::now();
        loop {
            let polled = Instant::now();
            let left = unfinished();
            if left <= self.stuck || began.elapsed() > longest {
                self.stuck = left;
                return;
            }
            tick_global_task_pools_on_main_thread();
            // Asking is slow, and must leave the other threads time to work.
            thread::sleep((polled.elapsed() * 2).min(Duration::from_millis(100)));
        }
    }
}

pub fn plugin(app: &mut App) {
    if app.world().contains_resource::<AssetServer>() {
        app.world_mut().resource_mut::<MainScheduleOrder>().insert_before(First, Loading);
        app.add_systems(Loading, (publish_asset_server_diagnostics, wait_for_assets).chain());
    }
}

/// The renderer asks for a shader when it first draws with it, and would hear of it only in a later
/// step. Returns whether there were any.
pub fn take_loaded_shaders(world: &mut World) -> bool {
    let ids = |world: &World| HashSet::<_>::from_iter(world.resource::<Assets<Shader>>().ids());
    let known = ids(world);
    handle_internal_asset_events(world);
    let new = &ids(world) - &known;
    new.iter().for_each(|&id| _ = world.write_message(AssetEvent::Added { id }));
    !new.is_empty()
}

fn wait_for_assets(world: &mut World, mut started: Local<Option<f64>>, mut waiter: Local<Waiter>) {
    let count = world.resource::<DiagnosticsStore>().get(&AssetServer::STARTED_LOAD_COUNT);
    if std::mem::replace(&mut *started, count.and_then(|it| it.value())) != *started {
        waiter.wait_for(LONGEST_WAIT, || {
            handle_internal_asset_events(world);
            // The server has no other way to list what it is loading.
            format!("{:?}", world.resource::<AssetServer>()).matches(" load_state: Loading").count()
        });
    }
}
