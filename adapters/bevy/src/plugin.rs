//! The plugin and its options.

use std::{any::TypeId, fmt::Debug, hash::Hash, path::PathBuf, sync::Arc, time::Duration};

use bevy_app::{FixedMainScheduleOrder, MainScheduleOrder, prelude::*};
use bevy_ecs::{prelude::*, resource::IsResource, schedule::ScheduleLabel};
use bevy_input::{ButtonInput, keyboard::KeyCode, mouse::MouseButton};
use bevy_reflect::{GetTypeRegistration, PartialReflect};
use bevy_time::{Fixed, Real, Time, TimeSystems, Virtual};
use bevy_transform::components::Transform;
use tickscope::{Capture, link::Link};

use crate::{
    markers::{Markers, Plane},
    requests::{self, AppliedPace},
    state::TypeFilter,
    systems::{self, GameCapture},
};

/// The plugin's own schedules, which keep its place among the game's systems certain.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
enum CaptureSchedule {
    Start,
    Input,
    Step,
}

/// Captures the world after each fixed step: every registered component and resource that derives
/// `Reflect`, the keys and mouse buttons, and each frame's length. It needs Bevy's `TimePlugin`.
///
/// Whenever a Tickscope window is open, the game links to it and does what it asks.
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
    buttons: Vec<fn(&World) -> Vec<String>>,
    messages: Vec<fn(&mut App) -> systems::MessageCopier>,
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
        plugin.buttons.push(|world| {
            let buttons = systems::held::<MouseButton>(world);
            buttons.into_iter().map(|button| format!("Mouse{button}")).collect()
        });
        // Keys, lanes and frames already show these. The clocks would also make any two runs differ.
        plugin
            .buttons::<KeyCode>()
            .without::<ButtonInput<MouseButton>>()
            .without::<Name>()
            .without::<IsResource>()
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

    /// Keeps only the components and resources whose type path passes, such as
    /// `|path| path.starts_with("my_game::")`. It replaces any earlier filter.
    pub fn filter(mut self, keeps: impl Fn(&str) -> bool + Send + Sync + 'static) -> Self {
        self.filter.keeps_path = Some(Arc::new(keeps));
        self
    }

    /// Shows each message of this type as an event. One that is written outside the fixed
    /// schedules belongs to the next step.
    pub fn message<M: Message + PartialReflect + GetTypeRegistration>(mut self) -> Self {
        self.messages.push(systems::message_copier::<M>);
        self
    }

    /// Gives a lane to each button of a `ButtonInput<T>`, as keys and mouse buttons have.
    pub fn buttons<T: Clone + Debug + Eq + Hash + Send + Sync + 'static>(mut self) -> Self {
        self.buttons.push(systems::held::<T>);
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
        let link = self.link.clone().map(Link::loads_states);
        let capture = match (&self.path, self.kept_length) {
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
        let mut fixed = app.world_mut().resource_mut::<FixedMainScheduleOrder>();
        fixed.insert_before(FixedUpdate, CaptureSchedule::Input);
        fixed.insert_after(FixedLast, CaptureSchedule::Step);

        let messages = self.messages.iter().map(|add| add(app)).collect();
        let (filter, markers) = (self.filter.clone(), self.plane.map(Markers::new));
        app.insert_resource(systems::StepCopier { filter, markers, messages });

        let plugin = self.clone();
        // The file starts after `Startup`, where a game may still set its timestep.
        let start = move |world: &mut World| {
            let timestep = world.resource::<Time<Fixed>>().timestep();
            world.insert_resource(GameCapture::new(plugin.open(timestep), timestep));
        };
        let buttons = self.buttons.clone();
        let copy_input = move |world: &mut World| systems::copy_input(world, &buttons);
        app.register_type::<Transform>()
            .init_resource::<AppliedPace>()
            .add_systems(First, requests::handle.before(TimeSystems))
            .add_systems(CaptureSchedule::Start, (start, systems::copy_step).chain())
            .add_systems(CaptureSchedule::Input, copy_input)
            .add_systems(CaptureSchedule::Step, systems::copy_step)
            .add_systems(
                RunFixedMainLoop,
                (
                    systems::begin_frame.in_set(RunFixedMainLoopSystems::BeforeFixedMainLoop),
                    systems::end_frame.in_set(RunFixedMainLoopSystems::AfterFixedMainLoop),
                ),
            );
    }
}
