//! Which key does what, for each seat. `docs/reference/input.md` describes the file.

use std::fmt;

use serde::{
    Deserialize, Deserializer,
    de::{MapAccess, Visitor},
};
use tickscope_engine::{MAX_SEATS, sim::Rejection};
use tickscope_format::{
    config::{self, RonError},
    entry::Control,
    game::{ActionIndex, GameInfo},
    spelling::unknown,
    tree::{Key, Path},
};
use tickscope_run::host::Host;

use super::source::InputBinding;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Action(ActionIndex),
    /// `index` is its position in the game's list of axes. `sign` is the direction of the push.
    Axis {
        index: usize,
        sign: i8,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Binding {
    pub seat: u8,
    pub source: InputBinding,
    pub target: Target,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct KeyMap {
    pub bindings: Vec<Binding>,
}

impl KeyMap {
    /// Returns the game's default keys, and an error for each one that is invalid.
    pub fn built_in(host: &Host) -> (Self, Vec<String>) {
        let (mut map, mut problems) = (Self::default(), Vec::new());
        if !host.key_map.is_empty() {
            match Self::parse(host.key_map, &host.info) {
                Ok(parsed) => map = parsed,
                Err(error) => problems.push(format!("Game::KEY_MAP: {error}")),
            }
        }
        for &(key, action) in &host.keys {
            if let Err(cause) = map.bind(0, key, Target::Action(action)) {
                problems.push(format!("Game::KEYS: {cause}"));
            }
        }
        (map, problems)
    }

    pub fn parse(text: &str, game: &GameInfo) -> Result<Self, RonError> {
        let KeyMapFile { key_map: seats } = config::parse(text)?;
        let refuse = |path: &Path, cause: String| {
            config::rejected(text, &Rejection::new(path.to_string(), cause))
        };
        let mut map = Self::default();
        for (seat, SeatKeys(rows)) in seats.iter().enumerate() {
            let path = Path(vec![Key::Field("key_map".into()), Key::Index(seat)]);
            if seat >= MAX_SEATS {
                return Err(refuse(&path, format!("there are at most {MAX_SEATS} seats")));
            }
            for (name, keys) in rows {
                let path = path.child(Key::Entry(name.clone()));
                let target = target_named(name, game).map_err(|cause| refuse(&path, cause))?;
                for (index, key) in keys.iter().enumerate() {
                    map.bind(seat as u8, key, target)
                        .map_err(|cause| refuse(&path.child(Key::Index(index)), cause))?;
                }
            }
        }
        Ok(map)
    }

    /// Writes this map as RON. Seat 0 lists every action and axis, even those with no key.
    pub fn to_ron(&self, game: &GameInfo) -> String {
        let mut text = String::from("// One map for each seat.\n(\n    key_map: [\n");
        for seat in 0..self.seats() {
            text += "        {\n";
            for (name, target) in targets(game) {
                let keys = self.names_for(seat, target);
                if seat == 0 || !keys.is_empty() {
                    text += &format!("            {name:?}: {keys:?},\n");
                }
            }
            text += "        },\n";
        }
        text + "    ],\n)\n"
    }

    /// Counts the seats up to the last one that has a key. The result is at least 1.
    pub fn seats(&self) -> u8 {
        self.bindings.iter().map(|binding| binding.seat + 1).max().unwrap_or(1)
    }

    pub fn binds(&self, source: InputBinding) -> bool {
        self.bindings.iter().any(|binding| binding.source == source)
    }

    /// All of seat 0's actions, and those of other seats that have a key.
    pub fn controls(&self, game: &GameInfo) -> Vec<Control> {
        let seats = (0..self.seats())
            .flat_map(|seat| game.slots().map(move |action| Control { seat, action }));
        seats.filter(|&control| control.seat == 0 || !self.keys_of(control).is_empty()).collect()
    }

    pub fn keys_of(&self, control: Control) -> String {
        self.names_for(control.seat, Target::Action(control.action)).join(", ")
    }

    /// Keys and what they do, for the help.
    pub fn rows(&self, game: &GameInfo) -> Vec<(String, String)> {
        let all = (0..self.seats()).flat_map(|seat| {
            targets(game).into_iter().map(move |(name, target)| {
                let name = if seat == 0 { name } else { format!("{name}, seat {seat}") };
                (self.names_for(seat, target).join(", "), name)
            })
        });
        all.filter(|(keys, _)| !keys.is_empty()).collect()
    }

    fn names_for(&self, seat: u8, target: Target) -> Vec<String> {
        let bound =
            self.bindings.iter().filter(|bound| (bound.seat, bound.target) == (seat, target));
        bound.map(|binding| binding.source.to_string()).collect()
    }

    fn bind(&mut self, seat: u8, key: &str, target: Target) -> Result<(), String> {
        let binding = Binding { seat, source: key.parse()?, target };
        if binding.source.is_two_way() && matches!(target, Target::Action(_)) {
            return Err(format!(
                "`{key}` moves both ways, so it can drive an axis but not an action"
            ));
        }
        if matches!(binding.source, InputBinding::Wheel(_)) && !matches!(target, Target::Action(_))
        {
            return Err(format!("`{key}` only taps, so it can drive an action but not an axis"));
        }
        if !self.bindings.contains(&binding) {
            self.bindings.push(binding);
        }
        Ok(())
    }
}

/// Lists the names that a map can bind. `Walk` pushes that axis up, and `-Walk` pushes it down.
fn targets(game: &GameInfo) -> Vec<(String, Target)> {
    let actions = game.slots().map(|slot| (game.action_name(slot).into(), Target::Action(slot)));
    let axes = game.axes.iter().enumerate().flat_map(|(index, axis)| {
        [("", 1), ("-", -1)]
            .map(|(mark, sign)| (format!("{mark}{}", axis.name), Target::Axis { index, sign }))
    });
    actions.chain(axes).collect()
}

fn target_named(typed: &str, game: &GameInfo) -> Result<Target, String> {
    let targets = targets(game);
    let found = targets.iter().find(|(name, _)| name.eq_ignore_ascii_case(typed));
    found.map(|&(_, target)| target).ok_or_else(|| {
        let names: Vec<&str> = targets.iter().map(|(name, _)| name.as_str()).collect();
        unknown(format_args!("action of {}", game.name), typed, &names)
    })
}

#[derive(Deserialize)]
struct KeyMapFile {
    key_map: Vec<SeatKeys>,
}

/// One seat's rows, in file order. A map type would drop the first of two rows with the same name.
struct SeatKeys(Vec<(String, Vec<String>)>);

impl<'de> Deserialize<'de> for SeatKeys {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(SeatKeys(Vec::new()))
    }
}

impl<'de> Visitor<'de> for SeatKeys {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map from actions to lists of keys")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut rows: A) -> Result<Self, A::Error> {
        while let Some(row) = rows.next_entry()? {
            self.0.push(row);
        }
        Ok(self)
    }
}
