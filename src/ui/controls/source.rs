//! What a key map can bind: keys, the mouse and gamepads, and the names that they go by.

use std::{fmt, str::FromStr};

use egui::{Key, PointerButton};

use crate::sim::config::nearest_name;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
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

const NAMED: [(&str, Source); 25] = [
    ("MouseLeft", Source::Mouse(PointerButton::Primary)),
    ("MouseRight", Source::Mouse(PointerButton::Secondary)),
    ("MouseMiddle", Source::Mouse(PointerButton::Middle)),
    ("MouseBack", Source::Mouse(PointerButton::Extra1)),
    ("MouseForward", Source::Mouse(PointerButton::Extra2)),
    ("MouseX", Source::Pointer(0)),
    ("MouseY", Source::Pointer(1)),
    ("PadSouth", Source::Pad(PadPart::South)),
    ("PadEast", Source::Pad(PadPart::East)),
    ("PadNorth", Source::Pad(PadPart::North)),
    ("PadWest", Source::Pad(PadPart::West)),
    ("PadUp", Source::Pad(PadPart::Up)),
    ("PadDown", Source::Pad(PadPart::Down)),
    ("PadLeft", Source::Pad(PadPart::Left)),
    ("PadRight", Source::Pad(PadPart::Right)),
    ("PadLeftBumper", Source::Pad(PadPart::LeftBumper)),
    ("PadRightBumper", Source::Pad(PadPart::RightBumper)),
    ("PadLeftTrigger", Source::Pad(PadPart::LeftTrigger)),
    ("PadRightTrigger", Source::Pad(PadPart::RightTrigger)),
    ("PadSelect", Source::Pad(PadPart::Select)),
    ("PadStart", Source::Pad(PadPart::Start)),
    ("PadLeftX", Source::Pad(PadPart::LeftX)),
    ("PadLeftY", Source::Pad(PadPart::LeftY)),
    ("PadRightX", Source::Pad(PadPart::RightX)),
    ("PadRightY", Source::Pad(PadPart::RightY)),
];

impl Source {
    /// Whether it runs both ways from a middle, and so can only be a whole axis.
    pub fn is_two_way(self) -> bool {
        use PadPart::{LeftX, LeftY, RightX, RightY};
        matches!(self, Self::Pointer(_) | Self::Pad(LeftX | LeftY | RightX | RightY))
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Key(key) => key.name(),
            _ => NAMED.iter().find(|(_, source)| source == self).map_or("?", |(name, _)| name),
        })
    }
}

impl FromStr for Source {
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
