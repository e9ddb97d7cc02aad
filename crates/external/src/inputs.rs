//! Which keys of an external game get lanes, and input as the protocol's words.

use std::fmt::Write;

use tickscope_engine::{EdgeKind, Levels, MAX_ACTIONS, MAX_SEATS, TickInput, indices_in};
use tickscope_format::{
    entry::Control,
    game::{ActionIndex, AxisInfo, GameInfo, MAX_NAME_BYTES},
};

/// These fill the lanes that the game's own names leave, since a game may read any key.
const USUAL_ACTIONS: &str = "Left Right Up Down Space Enter Escape MouseLeft MouseRight \
    A B C D E F G H I J K L M N O P Q R S T U V W X Y Z 0 1 2 3 4 5 6 7 8 9 \
    ShiftLeft ControlLeft Tab Backspace MouseWheelUp MouseWheelDown \
    PadSouth PadEast PadNorth PadWest PadUp PadDown PadLeft PadRight PadStart \
    PadLeftBumper PadRightBumper AltLeft MouseMiddle";
/// With this reach, the level of an axis is its value.
const PIXELS: f32 = 32_000.0;
const AXES: [(&str, f32); 8] = [
    ("MouseX", PIXELS),
    ("MouseY", PIXELS),
    ("PadLeftX", 1.0),
    ("PadLeftY", 1.0),
    ("PadRightX", 1.0),
    ("PadRightY", 1.0),
    ("PadLeftTrigger", 1.0),
    ("PadRightTrigger", 1.0),
];

/// Gives `game` its actions and axes, first those among `named`.
pub fn add_inputs(game: &mut GameInfo, named: &[String]) {
    let is_action = |name: &&str| is_word(name) && AXES.iter().all(|(axis, _)| axis != name);
    for name in named.iter().map(String::as_str).filter(is_action).chain(USUAL_ACTIONS.split(' ')) {
        if game.actions.len() < MAX_ACTIONS && game.actions.iter().all(|it| it != name) {
            game.actions.push(name.into());
        }
    }
    let axis = |(number, (name, reach)): (usize, (&str, f32))| AxisInfo {
        number,
        name: name.into(),
        reach,
    };
    game.axes = AXES.into_iter().enumerate().map(axis).collect();
}

pub fn is_word(name: &str) -> bool {
    (1..=MAX_NAME_BYTES).contains(&name.len())
        && !name.contains(|it: char| it.is_whitespace() || it.is_control())
}

/// The words that bring a game from `levels` to `input`, each after a space. They never press what
/// is down, or release what is up.
pub fn words_for(game: &GameInfo, levels: &mut [Levels; MAX_SEATS], input: &TickInput) -> String {
    let mut words = String::new();
    for (seat, (levels, input)) in levels.iter_mut().zip(&input.seats).enumerate() {
        let seat = std::fmt::from_fn(|f| if seat == 0 { Ok(()) } else { write!(f, "{seat}:") });
        let mut turn = |action: u8, is_down: bool| {
            let action = ActionIndex(action);
            if (levels.held & action.bit() != 0) != is_down {
                levels.held ^= action.bit();
                let sign = if is_down { '+' } else { '-' };
                _ = write!(words, " {sign}{seat}{}", game.action_name(action));
            }
        };
        indices_in(input.released).for_each(|action| turn(action, false));
        for &action in input.presses.iter().filter(|&&it| usize::from(it) < MAX_ACTIONS) {
            turn(action, false);
            turn(action, true);
        }
        // The driver gives the release of a tap to the next step, but the key is up by the end of this.
        (0..MAX_ACTIONS as u8).for_each(|action| turn(action, input.held >> action & 1 == 1));
        for axis in game.axes.iter().filter(|it| levels.axes[it.number] != input.axes[it.number]) {
            _ = write!(words, " {seat}{}={}", axis.name, input.axes[axis.number]);
        }
        levels.axes = input.axes;
    }
    words
}

#[derive(Debug, PartialEq)]
pub enum Word {
    Edge(Control, EdgeKind),
    Axis { seat: usize, number: usize, level: i16 },
}

impl Word {
    /// `None` if no lane holds it.
    pub fn parse(game: &GameInfo, word: &str) -> Option<Self> {
        let kind = match word.as_bytes().first()? {
            b'+' => EdgeKind::Press,
            b'-' => EdgeKind::Release,
            _ => {
                let (name, level) = word.split_once('=')?;
                let (seat, name) = split_seat(name);
                let number = game.axes.iter().find(|axis| axis.name == name)?.number;
                let level = level.parse::<i64>().ok()?.clamp(-32_000, 32_000) as i16;
                return Some(Self::Axis { seat: seat.into(), number, level });
            }
        };
        let (seat, name) = split_seat(&word[1..]);
        let action = game.slots().find(|&it| game.action_name(it) == name)?;
        Some(Self::Edge(Control { seat, action }, kind))
    }
}

fn split_seat(text: &str) -> (u8, &str) {
    match text.as_bytes() {
        [seat @ b'1'..=b'3', b':', _, ..] => (seat - b'0', &text[2..]),
        _ => (0, text),
    }
}
