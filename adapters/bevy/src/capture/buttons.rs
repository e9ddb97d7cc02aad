//! Gives each step the buttons that its systems saw.
//!
//! `just_pressed` lasts for a frame, so fixed steps see it several times or not at all. Events show
//! that, since a lane cannot.

use std::{fmt::Debug, hash::Hash, mem};

use bevy_ecs::prelude::*;
use bevy_input::ButtonInput;
use serde::Serialize;

use super::GameCapture;

/// The names of the buttons of one type that are `pressed`, and that are `just_pressed`.
pub type ButtonsReader = fn(&World) -> [Vec<String>; 2];

#[derive(Serialize)]
enum Event {
    /// This step saw it as `just_pressed`.
    JustPressed(String),
    /// It was `just_pressed` in an earlier frame, which ran no step.
    LostPress(String),
}

#[derive(Resource)]
pub struct Buttons {
    readers: Vec<ButtonsReader>,
    frame_has_step: bool,
}

impl Buttons {
    pub fn new(readers: Vec<ButtonsReader>) -> Self {
        Self { readers, frame_has_step: false }
    }
}

pub fn read<T>(world: &World, prefix: &str) -> [Vec<String>; 2]
where
    T: Clone + Debug + Eq + Hash + Send + Sync + 'static,
{
    let name = |button: &T| format!("{prefix}{button:?}");
    world.get_resource::<ButtonInput<T>>().map_or_else(Default::default, |input| {
        [input.get_pressed().map(name).collect(), input.get_just_pressed().map(name).collect()]
    })
}

/// `None` if nothing takes the capture's steps.
fn read_all(world: &World) -> Option<[Vec<String>; 2]> {
    world.get_resource::<GameCapture>().filter(|capture| !capture.is_idle())?;
    let found = Vec::from_iter(world.resource::<Buttons>().readers.iter().map(|read| read(world)));
    Some([0, 1].map(|kind| {
        let mut names = Vec::from_iter(found.iter().flat_map(|it| it[kind].clone()));
        // Lanes are added in this order, which must not depend on a hash.
        names.sort_unstable();
        names
    }))
}

pub fn copy(world: &mut World) {
    let Some([mut held, new]) = read_all(world) else { return };
    // A tap within a frame shows in the frame's first step.
    if !mem::replace(&mut world.resource_mut::<Buttons>().frame_has_step, true) {
        held.extend(Vec::from_iter(new.iter().filter(|it| !held.contains(it)).cloned()));
    }
    let mut capture = world.resource_mut::<GameCapture>();
    capture.input(&held);
    if capture.is_fixed {
        new.into_iter().for_each(|name| capture.event(&Event::JustPressed(name)));
    }
}

pub fn end_frame(world: &mut World) {
    if !mem::take(&mut world.resource_mut::<Buttons>().frame_has_step)
        && let Some([_, new]) = read_all(world)
    {
        let mut capture = world.resource_mut::<GameCapture>();
        new.into_iter().for_each(|name| capture.event(&Event::LostPress(name)));
    }
}
