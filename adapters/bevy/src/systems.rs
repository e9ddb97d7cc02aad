//! The systems that pass frames, input, messages and states to the capture.

use std::{
    fmt::Debug,
    hash::Hash,
    ops::{Deref, DerefMut},
    time::Duration,
};

use bevy_app::App;
use bevy_ecs::{message::MessageCursor, prelude::*};
use bevy_input::ButtonInput;
use bevy_reflect::{GetTypeRegistration, PartialReflect};
use bevy_time::{Fixed, Real, Time};
use tickscope::Capture;

use crate::{
    markers::Markers,
    reflected::{Context, NamedMessage},
    state::{TypeFilter, WorldState},
};

/// The running [`Capture`], as a resource. It exists once the startup schedules have run.
///
/// Use it to add log lines, events and shapes to the current step, to save a flight recorder, or to
/// ask for the [`error`](Capture::error) that ended the capture. Remove it to finish the file early.
#[derive(Resource)]
pub struct GameCapture {
    capture: Capture,
    pub(crate) timestep: Duration,
}

impl GameCapture {
    pub(crate) fn new(capture: Capture, timestep: Duration) -> Self {
        Self { capture, timestep }
    }
}

impl Deref for GameCapture {
    type Target = Capture;

    fn deref(&self) -> &Capture {
        &self.capture
    }
}

impl DerefMut for GameCapture {
    fn deref_mut(&mut self) -> &mut Capture {
        &mut self.capture
    }
}

/// Adds the messages of one type that it has not yet seen.
pub type MessageCopier = Box<dyn FnMut(&Context, &mut Capture) + Send + Sync>;

#[derive(Resource)]
pub struct StepCopier {
    pub filter: TypeFilter,
    pub markers: Option<Markers>,
    pub messages: Vec<MessageCopier>,
}

pub fn message_copier<M>(app: &mut App) -> MessageCopier
where
    M: Message + PartialReflect + GetTypeRegistration,
{
    app.register_type::<M>();
    let mut cursor = MessageCursor::<M>::default();
    Box::new(move |context, capture| {
        if let Some(messages) = context.world.get_resource::<Messages<M>>() {
            cursor
                .read(messages)
                .for_each(|it| capture.event(&NamedMessage(context.reflected(it))));
        }
    })
}

pub fn begin_frame(capture: Option<ResMut<GameCapture>>, time: Res<Time<Real>>) {
    if let Some(mut capture) = capture {
        capture.frame(time.delta());
    }
}

pub fn end_frame(capture: Option<ResMut<GameCapture>>, time: Res<Time<Fixed>>) {
    if let Some(mut capture) = capture {
        capture.alpha(time.overstep_fraction());
    }
}

/// The names of the buttons that are down. A tap within one frame is only in `just_pressed`.
pub fn held<T: Clone + Debug + Eq + Hash + Send + Sync + 'static>(world: &World) -> Vec<String> {
    let input = world.get_resource::<ButtonInput<T>>().into_iter();
    let buttons = input.flat_map(|input| input.get_pressed().chain(input.get_just_pressed()));
    buttons.map(|button| format!("{button:?}")).collect()
}

pub fn copy_input(world: &mut World, buttons: &[fn(&World) -> Vec<String>]) {
    if world.get_resource::<GameCapture>().is_none_or(|capture| capture.is_idle()) {
        return;
    }
    let mut names: Vec<_> = buttons.iter().flat_map(|held| held(world)).collect();
    // Lanes are added in this order, which must not depend on a hash.
    names.sort_unstable();
    world.resource_mut::<GameCapture>().input(&names);
}

pub fn copy_step(world: &mut World) {
    world.try_resource_scope(|world, mut capture: Mut<GameCapture>| {
        world.resource_scope(|world, mut copier: Mut<StepCopier>| {
            let StepCopier { filter, markers, messages } = &mut *copier;
            let registry = world.resource::<AppTypeRegistry>().read();
            let context = Context { world, registry: &registry, timestep: capture.timestep };
            messages.iter_mut().for_each(|copy| copy(&context, &mut capture));
            if capture.is_idle() {
                return capture.step(&());
            }
            let state = WorldState::read(&context, filter);
            if let Some(markers) = markers {
                markers.draw(world, &state, capture.scene());
            }
            capture.step(&state);
        });
    });
}
