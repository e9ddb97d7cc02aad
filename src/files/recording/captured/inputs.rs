//! Finds actions and axes in input of any type, as they first appear.

use crate::{
    engine::{Levels, MAX_ACTIONS, MAX_AXES},
    sim::{
        host::{AxisInfo, GameInfo},
        tree::{Group, Key, Path, Value},
    },
};

/// An axis has 32,000 levels each way, so whole numbers are exact up to the third of these.
const REACHES: [f32; 6] = [1.0, 1000.0, 32_000.0, 3.2e6, 3.2e9, f32::MAX];
/// Well within the limit on a name, which is in bytes.
const MAX_NAME_CHARS: usize = 64;

/// What `input` holds. Each new action or axis is added to `game` while there is room, and an
/// axis's reach grows to fit its value.
pub fn levels_of(input: &Value, game: &mut GameInfo) -> Levels {
    let mut reader = InputReader { game, levels: Levels::default(), path: Path::default() };
    reader.read(input);
    reader.levels
}

struct InputReader<'a> {
    game: &'a mut GameInfo,
    levels: Levels,
    path: Path,
}

impl InputReader<'_> {
    fn read(&mut self, value: &Value) {
        match value {
            Value::Bool(is_held) => self.action(self.name(), *is_held),
            Value::Text(text) if !text.is_empty() => self.choice(text),
            Value::Group(Group { variant, children, .. }) => {
                let variant = variant.as_deref().filter(|name| *name != "None");
                variant.inspect(|name| self.choice(name));
                for (key, child) in children {
                    self.path.0.push(key.clone());
                    self.read(child);
                    self.path.0.pop();
                }
            }
            _ => _ = value.number().inspect(|&number| self.axis(number as f32)),
        }
    }

    fn name(&self) -> String {
        if self.path.0.is_empty() { "input".into() } else { shortened(&self.path.to_string()) }
    }

    /// A variant or a text is an action that is held while it is there. In a list of held keys,
    /// its place means nothing.
    fn choice(&mut self, choice: &str) {
        let named = self.path.0.iter().rposition(|key| !matches!(key, Key::Index(_)));
        let name = match named {
            Some(last) => format!("{}.{choice}", Path(self.path.0[..=last].to_vec())),
            None => choice.to_owned(),
        };
        self.action(shortened(&name), true);
    }

    fn action(&mut self, name: String, is_held: bool) {
        let actions = &mut self.game.actions;
        let index = actions.iter().position(|known| *known == name).unwrap_or(actions.len());
        if index < MAX_ACTIONS {
            actions.extend((index == actions.len()).then_some(name));
            self.levels.held |= u64::from(is_held) << index;
        }
    }

    fn axis(&mut self, value: f32) {
        let (name, axes) = (self.name(), &mut self.game.axes);
        let number = axes.iter().position(|known| known.name == name).unwrap_or(axes.len());
        if number < MAX_AXES {
            axes.extend((number == axes.len()).then_some(AxisInfo { number, name, reach: 1.0 }));
            let needed = REACHES.into_iter().find(|&reach| value.abs() <= reach).unwrap_or(0.0);
            axes[number].reach = axes[number].reach.max(needed);
            self.levels.axes[number] = axes[number].level_of(value);
        }
    }
}

fn shortened(name: &str) -> String {
    name.chars().take(MAX_NAME_CHARS).collect()
}
