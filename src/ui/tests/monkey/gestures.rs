//! Random clicks, drags and keys.

use egui::{
    Event, Key, Modifiers, MouseWheelSource, MouseWheelUnit, PointerButton, TouchPhase, pos2, vec2,
};

use super::dice::Dice;

const KEYS: [Key; 11] = {
    use Key::*;
    [ArrowLeft, ArrowRight, ArrowUp, ArrowDown, Space, X, Escape, Tab, PageDown, End, Menu]
};

/// The events of one gesture, each for a frame of its own.
pub fn random(dice: &mut Dice) -> Vec<Event> {
    let [from, to] = [(); 2].map(|()| pos2(dice.below(1440) as f32, dice.below(860) as f32));
    let modifiers = if dice.one_in(4) { Modifiers::SHIFT } else { Modifiers::NONE };
    let which = if dice.one_in(8) { PointerButton::Secondary } else { PointerButton::Primary };
    let button = |pos, pressed| Event::PointerButton { pos, button: which, pressed, modifiers };
    let key = dice.pick(&KEYS);
    let key = |pressed| Event::Key { key, physical_key: None, pressed, repeat: false, modifiers };
    let rest = match dice.below(8) {
        0..=2 => vec![button(from, true), button(from, false)],
        3 | 4 => vec![button(from, true), Event::PointerMoved(to), button(to, false)],
        5 => {
            let delta = vec2(0.0, dice.below(1200) as f32 - 600.0);
            let (unit, phase, source) =
                (MouseWheelUnit::Point, TouchPhase::Move, MouseWheelSource::Unknown);
            vec![Event::MouseWheel { unit, delta, phase, source, modifiers }]
        }
        _ => return vec![Event::ModifiersChanged(modifiers), key(true), key(false)],
    };
    [Event::ModifiersChanged(modifiers), Event::PointerMoved(from)]
        .into_iter()
        .chain(rest)
        .collect()
}
