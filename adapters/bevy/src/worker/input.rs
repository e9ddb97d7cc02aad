//! Turns the words of a step into the messages that a window would have written.

use std::time::Duration;

use bevy_ecs::prelude::*;
use bevy_input::{
    ButtonState,
    mouse::{MouseButtonInput, MouseMotion, MouseScrollUnit, MouseWheel},
    touch::TouchPhase,
};
use bevy_math::Vec2;
use bevy_window::{CursorEntered, CursorMoved, PrimaryWindow, Window, WindowEvent};

use super::{
    keyboard::{Keyboard, unit_variant},
    pads,
};

pub const WHEEL: [(&str, Vec2); 4] = [
    ("MouseWheelUp", Vec2::Y),
    ("MouseWheelDown", Vec2::NEG_Y),
    ("MouseWheelLeft", Vec2::X),
    ("MouseWheelRight", Vec2::NEG_X),
];

#[derive(Default)]
pub struct Input {
    keyboard: Keyboard,
    /// In the picture's pixels.
    pointer: Vec2,
}

pub fn primary_window(world: &mut World) -> Option<Entity> {
    world.query_filtered::<Entity, With<PrimaryWindow>>().iter(world).next()
}

/// Picking reads the second form.
pub fn write<M: Message + Clone + Into<WindowEvent>>(world: &mut World, message: M) {
    if world.contains_resource::<Messages<WindowEvent>>() {
        world.write_message::<WindowEvent>(message.clone().into());
    }
    if world.contains_resource::<Messages<M>>() {
        world.write_message(message);
    }
}

impl Input {
    pub fn bring(&mut self, words: &str, step_length: Duration, world: &mut World) {
        if let Some(message) = self.keyboard.repeat_after(step_length) {
            write(world, message);
        }
        if words.is_empty() {
            return;
        }
        let window = primary_window(world).unwrap_or(Entity::PLACEHOLDER);
        // A click is where the pointer has moved to, and a press means what was said of it.
        let (edges, others): (Vec<_>, Vec<_>) =
            words.split(' ').partition(|word| word.starts_with(['+', '-']));
        self.move_pointer(&others, window, world);
        for word in others.into_iter().chain(edges) {
            pads::bring(word, world);
            let state =
                if word.starts_with('+') { ButtonState::Pressed } else { ButtonState::Released };
            let name = word.strip_prefix(['+', '-']).unwrap_or_default();
            if let Some(message) = self.keyboard.message_for(word, window) {
                write(world, message);
            } else if let Some(button) = name.strip_prefix("Mouse").and_then(unit_variant) {
                write(world, MouseButtonInput { button, state, window });
            } else if let Some(&(_, Vec2 { x, y })) = WHEEL.iter().find(|(it, _)| *it == name)
                && state.is_pressed()
            {
                let (unit, phase) = (MouseScrollUnit::Line, TouchPhase::Moved);
                write(world, MouseWheel { unit, x, y, window, phase });
            }
        }
    }

    /// `motion=X,Y` is how far a mouse that the game has grabbed was moved.
    fn move_pointer(&mut self, words: &[&str], window: Entity, world: &mut World) {
        let (before, mut motion) = (self.pointer, None);
        for (name, value) in words.iter().filter_map(|word| word.split_once('=')) {
            let number = |text: &str| text.parse().unwrap_or_default();
            match (name, value.split_once(',')) {
                ("MouseX", _) => self.pointer.x = number(value),
                ("MouseY", _) => self.pointer.y = number(value),
                ("motion", Some((x, y))) => motion = Some(Vec2::new(number(x), number(y))),
                _ => {}
            }
        }
        if let Some(mut it) = world.get_mut::<Window>(window).filter(|_| self.pointer != before) {
            let (position, last) = (self.pointer / it.scale_factor(), it.cursor_position());
            it.set_cursor_position(Some(position));
            let delta = last.map(|last| position - last);
            if last.is_none() {
                write(world, CursorEntered { window });
            }
            write(world, CursorMoved { window, position, delta });
            motion = motion.or(delta);
        }
        if let Some(delta) = motion {
            write(world, MouseMotion { delta });
        }
    }
}
