//! Captures the states of a game that was started by itself.

mod buttons;
mod markers;
mod requests;
mod systems;

use std::{any::TypeId, fmt::Debug, hash::Hash, path::PathBuf, sync::Arc, time::Duration};

use bevy_app::{FixedMainScheduleOrder, MainScheduleOrder, prelude::*};
use bevy_ecs::{prelude::*, schedule::ScheduleLabel};
use bevy_input::{ButtonInput, keyboard::KeyCode, mouse::MouseButton};
use bevy_reflect::PartialReflect;
use bevy_time::{Fixed, Real, Time, TimeSystems, Virtual};
use bevy_transform::components::Transform;
use tickscope::{Capture, link::Link};

use self::{
    buttons::{Buttons, ButtonsReader},
    markers::Markers,
    requests::AppliedPace,
};
pub use self::{markers::Plane, systems::GameCapture};
use crate::{
    crates::has_fixed_systems,
    messages::{self, MessageSource},
    state::{StateReader, TypeFilter},
    worker::{FRAME_LENGTH, is_worker},
};

/// The plugin's own schedules, which keep its place among the game's systems certain.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
enum CaptureSchedule {
    Start,
    Input,
    Step,
    FrameEnd,
}

/// Captures the game's own components and resources after each fixed step, or each frame if it has
/// no fixed systems, with the keys and mouse buttons. It needs Bevy's `TimePlugin`.
///
/// Whenever a Tickscope window is open, the game links to it, and can be paused and stepped. To
/// rewind it too, let Tickscope start it: see [`Tickscope`](crate::Tickscope).
///
/// The file is finished when the app is dropped. No error stops the game: see [`GameCapture`].
#[derive(Clone)]
#[must_use]
pub struct CapturePlugin {
    path: Option<PathBuf>,
    link: Option<Link>,
    name: String,
    kept_length: Option<Duration>,
    filter: TypeFilter,
    plane: Option<Plane>,
    buttons: Vec<ButtonsReader>,
    messages: Vec<fn() -> MessageSource>,
}

impl CapturePlugin {
    /// Captures to `path`, in place of any file there. `name` is the game's.
    pub fn new(path: impl Into<PathBuf>, name: impl Into<String>) -> Self {
        Self { path: Some(path.into()), ..Self::linked(name) }
    }

    /// Writes no file. While no window is open, it copies nothing.
    pub fn linked(name: impl Into<String>) -> Self {
        let mut plugin = Self {
            path: None,
            link: Some(Link::new()),
            name: name.into(),
            kept_length: None,
            filter: TypeFilter::default(),
            plane: Some(Plane::Xy),
            buttons: Vec::new(),
            messages: Vec::new(),
        };
        plugin.buttons.push(|world| buttons::read::<MouseButton>(world, "Mouse"));
        // Keys, lanes and frames already show these. The clocks would also make any two runs differ.
        plugin
            .buttons::<KeyCode>()
            .without::<ButtonInput<MouseButton>>()
            .without::<Time>()
            .without::<Time<Real>>()
            .without::<Time<Virtual>>()
            .without::<Time<Fixed>>()
    }

    /// Where to look for the window, in place of [`Link::new`]. With `None`, the game never links.
    pub fn link(mut self, link: impl Into<Option<Link>>) -> Self {
        self.link = link.into();
        self
    }

    /// Leaves out a component or resource.
    pub fn without<T: 'static>(mut self) -> Self {
        self.filter.left_out.push(TypeId::of::<T>());
        self
    }

    /// Keeps the components and resources whose type path passes, in place of the game's own and
    /// their `Transform`s. It replaces any earlier filter.
    pub fn filter(mut self, keeps: impl Fn(&str) -> bool + Send + Sync + 'static) -> Self {
        self.filter.keeps_path = Some(Arc::new(keeps));
        self
    }

    /// Shows each message of this type as an event. One that is written outside the fixed
    /// schedules belongs to the next step.
    pub fn message<M: Message + PartialReflect>(mut self) -> Self {
        self.messages.push(messages::source::<M>);
        self
    }

    /// Gives a lane to each button of a `ButtonInput<T>`, as keys and mouse buttons have.
    pub fn buttons<T: Clone + Debug + Eq + Hash + Send + Sync + 'static>(mut self) -> Self {
        self.buttons.push(|world| buttons::read::<T>(world, ""));
        self.without::<ButtonInput<T>>()
    }

    /// The plane in which `Transform`s are drawn, [`Plane::Xy`] at first. With `None`, the scene
    /// has only what the game draws through [`GameCapture`].
    pub fn plane(mut self, plane: impl Into<Option<Plane>>) -> Self {
        self.plane = plane.into();
        self
    }

    /// Keeps only the last `length` of play, in memory. It is written on a panic, and when a system
    /// calls [`save`](Capture::save) on [`GameCapture`].
    pub fn flight_recorder(mut self, length: Duration) -> Self {
        self.kept_length = Some(length);
        self
    }

    fn open(&self, timestep: Duration) -> Capture {
        let rate = (timestep.as_secs_f64().recip().round() as u32).max(1);
        // Tickscope records a game that it has started, and may run many copies of it.
        let link = self.link.clone().filter(|_| !is_worker());
        let capture = match (self.path.as_ref().filter(|_| !is_worker()), self.kept_length) {
            (Some(path), Some(length)) => Capture::flight_recorder(path, &self.name, rate, length),
            (Some(path), None) => Capture::create(path, &self.name, rate),
            (None, _) => return Capture::linked(&self.name, rate, link.unwrap_or(Link::to("off"))),
        };
        link.into_iter().fold(capture, Capture::with_link)
    }
}

impl Plugin for CapturePlugin {
    fn build(&self, app: &mut App) {
        let mut main = app.world_mut().resource_mut::<MainScheduleOrder>();
        main.insert_startup_after(PostStartup, CaptureSchedule::Start);
        main.insert_after(Last, CaptureSchedule::FrameEnd);
        let mut fixed = app.world_mut().resource_mut::<FixedMainScheduleOrder>();
        fixed.insert_before(FixedUpdate, CaptureSchedule::Input);
        fixed.insert_after(FixedLast, CaptureSchedule::Step);

        app.insert_resource(systems::StepCopier {
            reader: StateReader::new(self.filter.clone()),
            markers: self.plane.map(Markers::new),
            messages: self.messages.iter().map(|source| source()).collect(),
        });

        let plugin = self.clone();
        // The file starts after `Startup`, where a game may still set its timestep.
        let start = move |world: &mut World| {
            let is_fixed = has_fixed_systems(world);
            let timestep = world.resource::<Time<Fixed>>().timestep();
            let step_length = if is_fixed { timestep } else { FRAME_LENGTH };
            let capture = plugin.open(step_length);
            world.insert_resource(GameCapture { capture, step_length, is_fixed });
        };
        let is_fixed = |capture: Option<Res<GameCapture>>| capture.is_some_and(|it| it.is_fixed);
        app.register_type::<Transform>()
            .init_resource::<AppliedPace>()
            .insert_resource(Buttons::new(self.buttons.clone()))
            .add_systems(First, requests::handle.before(TimeSystems))
            .add_systems(CaptureSchedule::Start, (start, systems::copy_step).chain())
            .add_systems(CaptureSchedule::Input, buttons::copy.run_if(is_fixed))
            .add_systems(CaptureSchedule::Step, systems::copy_step.run_if(is_fixed))
            .add_systems(
                CaptureSchedule::FrameEnd,
                (
                    (buttons::copy, systems::copy_step).chain().run_if(requests::frame_is_step),
                    buttons::end_frame,
                )
                    .chain(),
            )
            .add_systems(
                RunFixedMainLoop,
                (
                    systems::begin_frame.in_set(RunFixedMainLoopSystems::BeforeFixedMainLoop),
                    systems::end_frame.in_set(RunFixedMainLoopSystems::AfterFixedMainLoop),
                ),
            );
    }
}
