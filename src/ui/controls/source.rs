//! What a key map can bind: keys, the mouse and gamepads, and their names.

use std::{fmt, str::FromStr};

use egui::{Key, PointerButton, Vec2};
use tickscope_engine::sim::scene::Point;
use tickscope_format::spelling::nearest_name;

/// Input from the Scene panel.
#[derive(Clone, Debug, PartialEq)]
pub enum MouseEvent {
    /// The pointer moved to this position in the game's scene.
    Point(Point),
    /// A button went down over the scene.
    Click(PointerButton),
    /// The wheel turned over the scene by this many notches. Left and up are positive.
    Wheel(Vec2),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InputBinding {
    /// A physical key, named by its label on a US keyboard.
    Key(Key),
    Mouse(PointerButton),
    Wheel(WheelDirection),
    /// A coordinate of the pointer: 0 for x, 1 for y.
    Pointer(usize),
    /// A part of the gamepad that belongs to the binding's seat.
    Pad(PadPart),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WheelDirection {
    Up,
    Down,
    Left,
    Right,
}

impl WheelDirection {
    /// For x and then y, the directions of egui's positive and negative wheel deltas.
    pub const BY_AXIS: [[Self; 2]; 2] = [[Self::Left, Self::Right], [Self::Up, Self::Down]];
}

/// Buttons are named by position, because the letters differ between makers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PadPart {
    South,
    East,
    North,
    West,
    Up,
    Down,
    Left,
    Right,
    LeftBumper,
    RightBumper,
    LeftTrigger,
    RightTrigger,
    Select,
    Start,
    LeftX,
    LeftY,
    RightX,
    RightY,
}

const NAMED: [(&str, InputBinding); 29] = [
    ("MouseLeft", InputBinding::Mouse(PointerButton::Primary)),
    ("MouseRight", InputBinding::Mouse(PointerButton::Secondary)),
    ("MouseMiddle", InputBinding::Mouse(PointerButton::Middle)),
    ("MouseBack", InputBinding::Mouse(PointerButton::Extra1)),
    ("MouseForward", InputBinding::Mouse(PointerButton::Extra2)),
    ("MouseWheelUp", InputBinding::Wheel(WheelDirection::Up)),
    ("MouseWheelDown", InputBinding::Wheel(WheelDirection::Down)),
    ("MouseWheelLeft", InputBinding::Wheel(WheelDirection::Left)),
    ("MouseWheelRight", InputBinding::Wheel(WheelDirection::Right)),
    ("MouseX", InputBinding::Pointer(0)),
    ("MouseY", InputBinding::Pointer(1)),
    ("PadSouth", InputBinding::Pad(PadPart::South)),
    ("PadEast", InputBinding::Pad(PadPart::East)),
    ("PadNorth", InputBinding::Pad(PadPart::North)),
    ("PadWest", InputBinding::Pad(PadPart::West)),
    ("PadUp", InputBinding::Pad(PadPart::Up)),
    ("PadDown", InputBinding::Pad(PadPart::Down)),
    ("PadLeft", InputBinding::Pad(PadPart::Left)),
    ("PadRight", InputBinding::Pad(PadPart::Right)),
    ("PadLeftBumper", InputBinding::Pad(PadPart::LeftBumper)),
    ("PadRightBumper", InputBinding::Pad(PadPart::RightBumper)),
    ("PadLeftTrigger", InputBinding::Pad(PadPart::LeftTrigger)),
    ("PadRightTrigger", InputBinding::Pad(PadPart::RightTrigger)),
    ("PadSelect", InputBinding::Pad(PadPart::Select)),
    ("PadStart", InputBinding::Pad(PadPart::Start)),
    ("PadLeftX", InputBinding::Pad(PadPart::LeftX)),
    ("PadLeftY", InputBinding::Pad(PadPart::LeftY)),
    ("PadRightX", InputBinding::Pad(PadPart::RightX)),
    ("PadRightY", InputBinding::Pad(PadPart::RightY)),
];

impl InputBinding {
    /// Whether its value can be negative as well as positive. Only an axis can use such a value.
    pub fn is_two_way(self) -> bool {
        use PadPart::{LeftX, LeftY, RightX, RightY};
        matches!(self, Self::Pointer(_) | Self::Pad(LeftX | LeftY | RightX | RightY))
    }
}

impl fmt::Display for InputBinding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Key(key) => key.name(),
            _ => NAMED.iter().find(|(_, source)| source == self).map_or("?", |(name, _)| name),
        })
    }
}

impl FromStr for InputBinding {
    type Err = String;

    fn from_str(typed: &str) -> Result<Self, String> {
        let all =
            || NAMED.into_iter().chain(Key::ALL.iter().map(|&key| (key.name(), Self::Key(key))));
        let listed = || all().find(|(name, _)| name.eq_ignore_ascii_case(typed));
        Key::from_name(typed).map(Self::Key).or_else(|| Some(listed()?.1)).ok_or_else(|| {
            let advice = match nearest_name(typed, all().map(|(name, _)| name)) {
                Some(name) => format!("did you mean `{name}`?"),
                None => "expected one such as `A`, `Space`, `Left` or `MouseLeft`".into(),
            };
            format!("unknown key `{typed}`; {advice}")
        })
    }
}
