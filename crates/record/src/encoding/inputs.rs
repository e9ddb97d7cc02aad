//! Finds actions and axes in input of any type, as they first appear.

use std::borrow::Cow;

use tickscope_engine::{Levels, MAX_ACTIONS, MAX_AXES, MAX_SEATS};
use tickscope_format::{
    exact_inputs::{InputName, as_written},
    game::{AxisInfo, GameInfo, MAX_NAME_BYTES},
    tree::{Group, Key, Path, Value},
};

/// An axis has 32,000 levels each way, so whole numbers are exact up to the third of these.
const REACHES: [f32; 6] = [1.0, 1000.0, 32_000.0, 3.2e6, 3.2e9, f32::MAX];

#[derive(Default)]
pub struct ReadInput {
    /// What the lanes show.
    pub levels: [Levels; MAX_SEATS],
    /// Every axis, and each action that has no lane.
    pub exact: Vec<(InputName, f64)>,
}

/// What the seats hold. Each new action or axis is added to `game` while there is room, and an
/// axis's reach grows to fit its value. Only that makes it owned.
pub fn read_input(seats: &[Option<Value>; MAX_SEATS], game: &mut Cow<'_, GameInfo>) -> ReadInput {
    let (input, path) = Default::default();
    let mut reader = InputReader { game, input, seat: 0, path };
    for (seat, value) in (0..).zip(seats) {
        reader.seat = seat;
        value.iter().for_each(|value| reader.read(value));
    }
    reader.input
}

struct InputReader<'a, 'g> {
    game: &'a mut Cow<'g, GameInfo>,
    input: ReadInput,
    seat: u8,
    path: Path,
}

impl InputReader<'_, '_> {
    fn read(&mut self, value: &Value) {
        match value {
            Value::Bool(is_held) => self.action(self.name(), *is_held),
            Value::Text(text) if text.is_empty() => {}
            Value::Text(text) => self.choice(text),
            Value::Group(Group { variant, children, .. }) => {
                let variant = variant.as_deref().filter(|name| *name != "None");
                variant.inspect(|name| self.choice(name));
                for (key, child) in children {
                    self.path.0.push(key.clone());
                    self.read(child);
                    self.path.0.pop();
                }
            }
            Value::F32(number) => self.axis(as_written(*number)),
            // As an axis, a wide mask of buttons would lose its low bits.
            Value::Int(number) if *number as f64 as i128 != *number => {
                self.choice(&value.to_string())
            }
            _ => _ = value.number().inspect(|&number| self.axis(number)),
        }
    }

    fn name(&self) -> String {
        if self.path.0.is_empty() { "input".into() } else { self.path.to_string() }
    }

    /// A variant or a text is an action that is held while it is there. In a list of held keys,
    /// its place means nothing.
    fn choice(&mut self, choice: &str) {
        let named = self.path.0.iter().rposition(|key| !matches!(key, Key::Index(_)));
        let name = match named {
            Some(last) => format!("{}.{choice}", Path(self.path.0[..=last].to_vec())),
            None => choice.to_owned(),
        };
        self.action(name, true);
    }

    fn action(&mut self, name: String, is_held: bool) {
        let actions = &self.game.actions;
        let index = actions.iter().position(|known| *known == name).unwrap_or(actions.len());
        if index < MAX_ACTIONS && name.len() <= MAX_NAME_BYTES {
            if index == actions.len() {
                self.game.to_mut().actions.push(name);
            }
            self.input.levels[usize::from(self.seat)].held |= u64::from(is_held) << index;
        } else {
            let name = InputName { seat: self.seat, is_axis: false, name: name.into() };
            self.input.exact.push((name, u8::from(is_held).into()));
        }
    }

    fn axis(&mut self, exact: f64) {
        let (name, axes, value) = (self.name(), &self.game.axes, exact as f32);
        self.input.exact.push((InputName::axis(self.seat, &name), exact));
        let number = axes.iter().position(|known| known.name == name).unwrap_or(axes.len());
        if number < MAX_AXES && name.len() <= MAX_NAME_BYTES {
            if number == axes.len() {
                self.game.to_mut().axes.push(AxisInfo { number, name, reach: 1.0 });
            }
            let needed = REACHES.into_iter().find(|&reach| value.abs() <= reach).unwrap_or(0.0);
            if needed > self.game.axes[number].reach {
                self.game.to_mut().axes[number].reach = needed;
            }
            let level = self.game.axes[number].level_of(value);
            self.input.levels[usize::from(self.seat)].axes[number] = level;
        }
    }
}
