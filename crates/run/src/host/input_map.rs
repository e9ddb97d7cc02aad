//! Translates a recording's actions and axes into this build's, by name.

use std::borrow::Cow;

use tickscope_engine::{MAX_AXES, TickInput, indices_in};
use tickscope_format::game::{AxisInfo, GameInfo};

/// The default changes nothing.
#[derive(Default)]
pub struct InputMap(Option<Renumbering>);

struct Renumbering {
    /// For each recorded action, its index in this build, if it still exists.
    actions: Vec<Option<u8>>,
    /// Each axis that both have: as recorded, and in this build.
    axes: Vec<(AxisInfo, AxisInfo)>,
    /// The axis numbers that either has a name for. The others pass through.
    is_named: [bool; MAX_AXES],
}

impl InputMap {
    pub fn between(recorded: &GameInfo, build: &GameInfo) -> Self {
        if build.actions.starts_with(&recorded.actions)
            && recorded.axes.iter().all(|axis| build.axes.contains(axis))
        {
            return Self(None);
        }
        let index_of = |name: &String| Some(build.actions.iter().position(|it| it == name)? as u8);
        let pair = |old: &AxisInfo| {
            Some((old.clone(), build.axes.iter().find(|new| new.name == old.name)?.clone()))
        };
        let named = || recorded.axes.iter().chain(&build.axes);
        Self(Some(Renumbering {
            actions: recorded.actions.iter().map(index_of).collect(),
            axes: recorded.axes.iter().filter_map(pair).collect(),
            is_named: std::array::from_fn(|number| named().any(|axis| axis.number == number)),
        }))
    }

    pub fn to_build<'a>(&self, recorded: &'a TickInput) -> Cow<'a, TickInput> {
        let Some(map) = &self.0 else { return Cow::Borrowed(recorded) };
        let action = |index: u8| *map.actions.get(usize::from(index))?;
        let mask =
            |bits: u64| indices_in(bits).filter_map(action).fold(0, |mask, it| mask | 1 << it);
        let mut input = recorded.clone();
        for seat in &mut input.seats {
            seat.presses = seat.presses.iter().copied().filter_map(action).collect();
            (seat.released, seat.held) = (mask(seat.released), mask(seat.held));
            let levels = seat.axes;
            seat.axes =
                std::array::from_fn(|number| if map.is_named[number] { 0 } else { levels[number] });
            for (old, new) in &map.axes {
                seat.axes[new.number] = new.level_of(old.value_of(levels[old.number]));
            }
        }
        Cow::Owned(input)
    }

    /// The recorded index of one of this build's actions.
    pub fn to_recorded(&self, action: u8) -> Option<u8> {
        match &self.0 {
            None => Some(action),
            Some(map) => Some(map.actions.iter().position(|&it| it == Some(action))? as u8),
        }
    }
}
