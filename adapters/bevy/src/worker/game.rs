//! Runs the game a step at a time. A step is one frame, which holds one fixed step.

use std::time::Duration;

use bevy_app::{App, PluginsState, SubApp};
use bevy_ecs::{prelude::*, schedule::SingleThreadedExecutor};
use bevy_tasks::tick_global_task_pools_on_main_thread;
use bevy_time::{Fixed, Time, TimeReceiver, TimeUpdateStrategy};
use bevy_transform::components::Transform;

use super::{FRAME_LENGTH, WorkerPlugin, input::Input, watching};
use crate::{crates::has_fixed_systems, messages::MessageSource, state::StateReader};

/// The names of what has happened in this step, apart from messages.
#[derive(Resource, Default)]
pub struct Happened(pub Vec<String>);

pub struct Game {
    pub app: App,
    pub reader: StateReader,
    pub input: Input,
    pub has_ended: bool,
    is_fixed: bool,
    messages: Vec<MessageSource>,
}

impl Game {
    /// It has not yet run its startup schedules.
    pub fn new(mut app: App, options: &WorkerPlugin) -> Self {
        while app.plugins_state() == PluginsState::Adding {
            tick_global_task_pools_on_main_thread();
            std::thread::sleep(Duration::from_millis(1));
        }
        app.finish();
        app.cleanup();
        app.sub_apps_mut().iter_mut().for_each(run_systems_in_order);
        watching::prepare(app.world_mut());
        app.register_type::<Transform>().init_resource::<Happened>();
        // It brings the renderer's clock, and expects one frame to be drawn for each that is run.
        app.world_mut().remove_resource::<TimeReceiver>();
        Self {
            reader: StateReader::new(options.filter.clone()),
            input: Input::default(),
            has_ended: false,
            is_fixed: has_fixed_systems(app.world()),
            messages: options.messages.iter().map(|source| source()).collect(),
            app,
        }
    }

    pub fn step_length(&self) -> Duration {
        let time = self.app.world().get_resource::<Time<Fixed>>().filter(|_| self.is_fixed);
        time.map_or(FRAME_LENGTH, Time::timestep)
    }

    /// Returns the step's events. Call `end_step` once the renderer has seen what changed.
    pub fn step(&mut self, words: &str) -> Vec<String> {
        let length = self.step_length();
        self.input.bring(words, length, self.app.world_mut());
        self.app.insert_resource(TimeUpdateStrategy::ManualDuration(length));
        self.app.main_mut().run_default_schedule();
        self.has_ended = self.app.should_exit().is_some();

        let mut events = std::mem::take(&mut self.app.world_mut().resource_mut::<Happened>().0);
        self.reader.follow(self.app.world());
        self.reader.take_remark().into_iter().for_each(|remark| println!("{remark}"));
        self.reader.with_context(self.app.world(), length, |context| {
            let messages = self.messages.iter_mut().flat_map(|source| source(context));
            events.extend(messages.map(|message| message.text()));
        });
        events.extend(self.has_ended.then(|| "exit".into()));
        events
    }

    pub fn end_step(&mut self) {
        self.app.world_mut().clear_trackers();
        self.reader.add_archetypes(self.app.world());
    }
}

/// Systems that the game has not ordered would otherwise run in any order.
fn run_systems_in_order(app: &mut SubApp) {
    for (_, schedule) in app.world_mut().get_resource_or_init::<Schedules>().iter_mut() {
        schedule.set_executor(SingleThreadedExecutor::new());
    }
}
