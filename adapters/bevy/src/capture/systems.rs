//! The systems that pass frames, messages and states to the capture.

use std::{
    ops::{Deref, DerefMut},
    time::Duration,
};

use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Real, Time};
use tickscope::Capture;

use super::markers::Markers;
use crate::{messages::MessageSource, state::StateReader};

/// The running [`Capture`], as a resource. It exists once the startup schedules have run.
///
/// Use it to add log lines, events and shapes to the current step, to save a flight recorder, or to
/// ask for the [`error`](Capture::error) that ended the capture. Remove it to finish the file early.
#[derive(Resource)]
pub struct GameCapture {
    pub(super) capture: Capture,
    pub(super) step_length: Duration,
    /// If not, each frame is a step.
    pub(super) is_fixed: bool,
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

#[derive(Resource)]
pub struct StepCopier {
    pub reader: StateReader,
    pub markers: Option<Markers>,
    pub messages: Vec<MessageSource>,
}

pub fn begin_frame(capture: Option<ResMut<GameCapture>>, time: Res<Time<Real>>) {
    if let Some(mut capture) = capture {
        capture.frame(time.delta());
    }
}

pub fn end_frame(capture: Option<ResMut<GameCapture>>, time: Res<Time<Fixed>>) {
    if let Some(mut capture) = capture.filter(|it| it.is_fixed) {
        capture.alpha(time.overstep_fraction());
    }
}

pub fn copy_step(world: &mut World) {
    world.try_resource_scope(|world, mut capture: Mut<GameCapture>| {
        world.resource_scope(|world, mut copier: Mut<StepCopier>| {
            let StepCopier { reader, markers, messages } = &mut *copier;
            reader.follow(world);
            if !capture.is_idle() {
                reader.take_remark().into_iter().for_each(|remark| capture.log(remark));
            }
            reader.with_context(world, capture.step_length, |context| {
                let events = messages.iter_mut().flat_map(|source| source(context));
                events.for_each(|event| capture.event(&event));
                if capture.is_idle() {
                    return capture.step(&());
                }
                if let Some(markers) = markers {
                    markers.draw(world, &reader.keys, capture.scene());
                }
                capture.step(&reader.state(context));
            });
        });
    });
}
