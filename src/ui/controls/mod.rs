//! The game's controls: from keys, the mouse and gamepads to each seat's edges and axes.

#[cfg(feature = "gamepad")]
mod gamepads;
mod held_keys;
mod key_map;
mod source;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use egui::Vec2;

#[cfg(feature = "gamepad")]
pub use self::gamepads::Gamepads;
use tickscope_engine::{Edge, InputCollector, Levels, MAX_SEATS, ReadEdge, sim::scene::Point};
use tickscope_format::game::{ActionIndex, GameInfo};

use self::key_map::{Binding, Target};
pub use self::{
    held_keys::HeldKeys,
    key_map::KeyMap,
    source::{InputBinding, MouseEvent, WheelDirection},
};
use crate::session::ControlInput;

/// How far a trigger must be pulled to count as down.
const PRESSED_FROM: f32 = 0.5;
/// One wheel event makes at most this many taps.
const MAX_WHEEL_TAPS: usize = 16;

pub struct Controls {
    pub map: KeyMap,
    /// The game in this build. It may have more actions or axes than an old run.
    pub game: Arc<GameInfo>,
    /// Where the pointer was last seen in the scene.
    pub pointer: Point,
    seats: [InputCollector<InputBinding, ActionIndex>; MAX_SEATS],
    /// How far each binding's source is pushed, from -1 to 1.
    pushed: Vec<f32>,
    /// The part of a notch that has not made a tap yet. A trackpad sends small parts.
    wheel_rest: Vec2,
    is_steered: bool,
    /// The levels at the last `read`. With `None`, the next `read` always reports a change.
    levels: Option<[Levels; MAX_SEATS]>,
}

impl Controls {
    pub fn new(map: KeyMap, game: &Arc<GameInfo>) -> Self {
        let seats = std::array::from_fn(|seat| {
            InputCollector::new(map.bindings.iter().filter_map(|binding| match binding.target {
                Target::Action(slot) if usize::from(binding.seat) == seat => {
                    Some((binding.source, slot))
                }
                _ => None,
            }))
        });
        let (game, pushed) = (game.clone(), vec![0.0; map.bindings.len()]);
        Self {
            map,
            pointer: [0.0; 2],
            game,
            seats,
            pushed,
            wheel_rest: Vec2::ZERO,
            is_steered: false,
            levels: None,
        }
    }

    pub fn handle(&mut self, event: MouseEvent) {
        match event {
            MouseEvent::Point(point) => self.pointer = point,
            MouseEvent::Click(button) => self.press(InputBinding::Mouse(button)),
            MouseEvent::Wheel(notches) => self.turn_wheel(notches),
        }
    }

    pub fn press(&mut self, source: InputBinding) {
        self.push(None, source, 1.0);
    }

    pub fn repeat(&mut self, source: InputBinding) {
        self.seats.iter_mut().for_each(|seat| seat.key_repeat(source));
    }

    pub fn release(&mut self, source: InputBinding) {
        self.push(None, source, 0.0);
    }

    pub fn release_all(&mut self) {
        self.seats.iter_mut().for_each(InputCollector::focus_lost);
        self.pushed.fill(0.0);
    }

    /// Returns the input since the last call, or `None` if nothing has changed.
    pub fn read(&mut self) -> Option<ControlInput> {
        let (mut edges, mut levels) = (Vec::new(), [Levels::default(); MAX_SEATS]);
        for (seat, levels) in (0..).zip(&mut levels) {
            let frame = self.seats[usize::from(seat)].frame(0);
            let with_seat = |read: &ReadEdge<ActionIndex>| ReadEdge {
                edge: Edge { seat, ..read.edge },
                ..*read
            };
            edges.extend(frame.edges.iter().map(with_seat));
            levels.held = frame.levels[0].held;
            for (index, axis) in self.game.axes.iter().enumerate() {
                levels.axes[axis.number] = axis.level_of(self.axis_value(seat, index));
            }
        }
        let has_changed = self.levels.replace(levels) != Some(levels) || !edges.is_empty();
        let is_steered = std::mem::take(&mut self.is_steered);
        has_changed.then_some(ControlInput { edges, levels, is_steered })
    }

    /// Each whole notch is one tap.
    fn turn_wheel(&mut self, notches: Vec2) {
        for (axis, [positive, negative]) in WheelDirection::BY_AXIS.into_iter().enumerate() {
            let (rest, turn) = (self.wheel_rest[axis], notches[axis]);
            let total = if rest * turn < 0.0 { turn } else { rest + turn };
            self.wheel_rest[axis] = total.fract();
            let source = InputBinding::Wheel(if total > 0.0 { positive } else { negative });
            for _ in 0..(total.abs() as usize).min(MAX_WHEEL_TAPS) {
                self.press(source);
                self.release(source);
            }
        }
    }

    /// Sets how far `source` is pushed, for one seat or for every seat that binds it.
    pub fn push(&mut self, seat: Option<u8>, source: InputBinding, value: f32) {
        let is_down = value >= PRESSED_FROM;
        let mut is_crossing = [false; MAX_SEATS];
        for (binding, pushed) in self.map.bindings.iter().zip(&mut self.pushed) {
            if binding.source == source && seat.is_none_or(|seat| seat == binding.seat) {
                is_crossing[usize::from(binding.seat)] |= is_down != (*pushed >= PRESSED_FROM);
                self.is_steered |=
                    matches!(binding.target, Target::Axis { .. }) && value.abs() > pushed.abs();
                *pushed = value;
            }
        }
        for (collector, _) in self.seats.iter_mut().zip(is_crossing).filter(|(_, crosses)| *crosses)
        {
            if is_down { collector.key_down(source) } else { collector.key_up(source) }
        }
    }

    /// Keys that push the same way count once, and opposite ones cancel.
    fn axis_value(&self, seat: u8, axis: usize) -> f32 {
        let (mut lowest, mut highest) = (0.0_f32, 0.0_f32);
        for (&Binding { seat: bound, source, target }, pushed) in
            self.map.bindings.iter().zip(&self.pushed)
        {
            if let Target::Axis { index, sign } = target
                && (bound, index) == (seat, axis)
            {
                let value = match source {
                    InputBinding::Pointer(coordinate) => self.pointer[coordinate],
                    _ => pushed * self.game.axes[axis].reach,
                };
                let value = value * f32::from(sign);
                (lowest, highest) = (lowest.min(value), highest.max(value));
            }
        }
        lowest + highest
    }
}
