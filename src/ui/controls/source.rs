//! What a key map can bind: keys, the mouse and gamepads, and the names that they go by.

use std::{fmt, str::FromStr};

use egui::{Key, PointerButton};

use crate::sim::config::nearest_name;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InputBinding {
    Key(Key),
    Mouse(PointerButton),
    /// Its x or y, as 0 or 1.
    Pointer(usize),
    /// On the gamepad of the seat that binds it.
    Pad(PadPart),
}

/// Buttons go by their place on the pad, since makers disagree about the letters.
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

const NAMED: [(&str, InputBinding); 25] = [
    ("MouseLeft", InputBinding::Mouse(PointerButton::Primary)),
    ("MouseRight", InputBinding::Mouse(PointerButton::Secondary)),
    ("MouseMiddle", InputBinding::Mouse(PointerButton::Middle)),
    ("MouseBack", InputBinding::Mouse(PointerButton::Extra1)),
    ("MouseForward", InputBinding::Mouse(PointerButton::Extra2)),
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
    /// Whether it runs both ways from a middle, and so can only be a whole axis.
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
