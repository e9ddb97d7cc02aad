//! The description of a game: its name, rate, actions, axes, channels and flags.

use serde::{Deserialize, Serialize};
use tickscope_engine::{
    ActionSet, MAX_ACTIONS, MAX_AXES,
    sim::{Channel, Game, Role},
};

use super::{AxisInfo, ExternalInfo, GameChannels};
use crate::spelling::nearest_action;

const MAX_CHANNELS: usize = 1024;
const MAX_FLAGS: usize = 8;
/// A name is copied wherever its action or channel appears, so a long one would use a lot of
/// memory.
pub const MAX_NAME_BYTES: usize = 256;

/// An action of any game, as its index in `ActionSet::ALL`. A `TickInput` stores only that index,
/// so a `TickDriver<ActionIndex>` can drive any game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ActionIndex(pub u8);

impl ActionIndex {
    #[inline]
    pub fn bit(self) -> u64 {
        1 << self.0
    }

    pub fn of<A: ActionSet>(action: A) -> Option<Self> {
        A::ALL.iter().position(|&listed| listed == action).map(|index| Self(index as u8))
    }
}

impl ActionSet for ActionIndex {
    const ALL: &'static [Self] = &{
        let mut all = [Self(0); MAX_ACTIONS];
        let mut index = 0;
        while index < MAX_ACTIONS {
            all[index] = Self(index as u8);
            index += 1;
        }
        all
    };

    fn name(self) -> &'static str {
        "action"
    }
}

/// Describes a game without needing its code. Every recording stores one.
#[derive(Clone, Debug, PartialEq)]
pub struct GameInfo {
    pub name: String,
    pub steps_per_second: u32,
    pub actions: Vec<String>,
    pub axes: Vec<AxisInfo>,
    pub channels: Vec<ChannelInfo>,
    pub flags: Vec<String>,
    /// A build of the game can run its log again, and give the same states.
    pub is_replayable: bool,
    /// The game said after each step what its number was and what was held. So no input waited in a
    /// queue, steps may be missing, and actions and axes are numbered as they first appeared.
    pub has_reported_steps: bool,
    /// Its state is a tree with no type behind it. Fields may appear at any step, and they stand in
    /// for channels and shapes where it has none.
    pub has_undeclared_fields: bool,
    /// Set if it runs in a process of its own. Every state of its run is then stored.
    pub external: Option<ExternalInfo>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ChannelInfo {
    pub name: String,
    pub unit: String,
    pub role: Option<Role>,
}

impl GameInfo {
    /// A game that can be replayed, and declares nothing yet.
    pub fn bare(name: impl Into<String>, steps_per_second: u32) -> Self {
        Self {
            name: name.into(),
            steps_per_second,
            actions: Vec::new(),
            axes: Vec::new(),
            channels: Vec::new(),
            flags: Vec::new(),
            is_replayable: true,
            has_reported_steps: false,
            has_undeclared_fields: false,
            external: None,
        }
    }

    /// The game of a capture, a log or a saved trace.
    pub fn captured(name: impl Into<String>, steps_per_second: u32) -> Self {
        let mut info = Self::bare(name, steps_per_second);
        info.mark_captured();
        info
    }

    /// Sets all that a recording's `Captured` chunk says.
    pub fn mark_captured(&mut self) {
        self.is_replayable = false;
        self.has_reported_steps = true;
        self.has_undeclared_fields = true;
    }

    pub fn mark_external(&mut self, external: ExternalInfo) {
        self.has_undeclared_fields = true;
        self.external = Some(external);
    }

    pub fn is_external(&self) -> bool {
        self.external.is_some()
    }

    /// False for an action or an axis that an external game's code does not name. A game that names
    /// none may read any.
    pub fn reads_input(&self, name: &str) -> bool {
        let read = self.external.as_ref().map_or(&[][..], |external| &external.inputs_read);
        read.is_empty() || read.iter().any(|it| it == name)
    }

    /// # Panics
    /// If the game declares more than the limits allow, which is a bug in it.
    pub fn of<G: Game>() -> Self {
        let channels = GameChannels::<G>::declared();
        let describe = |channel: &Channel<G>| ChannelInfo {
            name: channel.name.into(),
            unit: channel.unit.into(),
            role: channel.role,
        };
        let info = Self {
            actions: G::Action::ALL.iter().map(|action| action.name().into()).collect(),
            axes: G::AXES.iter().map(AxisInfo::of).collect(),
            channels: channels.channels.iter().map(describe).collect(),
            flags: channels.flags.iter().map(|flag| flag.name.into()).collect(),
            ..Self::bare(G::NAME, G::STEPS_PER_SECOND)
        };
        if let Err(problem) = info.check() {
            panic!("the game {} declares {problem}", G::NAME);
        }
        info
    }

    pub fn check(&self) -> Result<(), String> {
        let channels = self.channels.iter().flat_map(|channel| [&channel.name, &channel.unit]);
        let axes = self.axes.iter().map(|axis| &axis.name);
        let names = self.actions.iter().chain(&self.flags).chain(channels).chain(axes);
        let longest_name = names.chain([&self.name]).map(String::len).max().unwrap_or(0);
        let limits = [
            ("bytes in one name", longest_name, MAX_NAME_BYTES),
            ("actions", self.actions.len(), MAX_ACTIONS),
            ("channels", self.channels.len(), MAX_CHANNELS),
            ("flags", self.flags.len(), MAX_FLAGS),
        ];
        match limits.into_iter().find(|(_, count, limit)| count > limit) {
            Some((what, count, limit)) => Err(format!("{count} {what}, and the limit is {limit}")),
            None if self.steps_per_second == 0 => Err("a step rate of 0".into()),
            None => AxisInfo::check(&self.axes),
        }
    }

    pub fn slots(&self) -> impl Iterator<Item = ActionIndex> + Clone + use<> {
        (0..self.actions.len() as u8).map(ActionIndex)
    }

    /// This recorded game with the actions, axes, channels and flags that `build` has added, as far
    /// as the limits allow. Everything that was recorded keeps its number.
    pub fn extended_by(&self, build: &Self) -> Self {
        fn extend<T: Clone>(old: &mut Vec<T>, new: &[T], limit: usize, name: fn(&T) -> &String) {
            for item in new {
                if old.len() < limit && old.iter().all(|known| name(known) != name(item)) {
                    old.push(item.clone());
                }
            }
        }
        let mut info = self.clone();
        extend(&mut info.actions, &build.actions, MAX_ACTIONS, |name| name);
        extend(&mut info.flags, &build.flags, MAX_FLAGS, |name| name);
        extend(&mut info.channels, &build.channels, MAX_CHANNELS, |channel| &channel.name);
        for axis in build.axes.iter().filter(|axis| self.axes.iter().all(|it| it.name != axis.name))
        {
            let is_free = |number: &usize| info.axes.iter().all(|it| it.number != *number);
            let number = [axis.number].into_iter().chain(0..MAX_AXES).find(is_free);
            info.axes.extend(number.map(|number| AxisInfo { number, ..axis.clone() }));
        }
        info
    }

    pub fn action_name(&self, action: ActionIndex) -> &str {
        self.actions.get(usize::from(action.0)).map_or("?", String::as_str)
    }

    /// Case does not matter.
    pub fn action_named(&self, name: &str) -> Result<ActionIndex, String> {
        let index = self.slots().find(|&index| self.action_name(index).eq_ignore_ascii_case(name));
        index.ok_or_else(|| {
            let mut names = self.actions.clone();
            // An external game may have dozens of keys, in no order that a person knows.
            if self.is_external() {
                names.sort();
            }
            let (game, names) = (&self.name, names.join(", "));
            match nearest_action(name, &self.actions) {
                Some(meant) => {
                    format!("{game} has no action {name}; did you mean `{meant}`? It has {names}")
                }
                None => format!("{game} has no action {name}; it has {names}"),
            }
        })
    }

    /// The channels of the player's x and y.
    pub fn position_channels(&self) -> Option<[usize; 2]> {
        Some([self.channel_with(Role::PositionX)?, self.channel_with(Role::PositionY)?])
    }

    pub fn channel_with(&self, role: Role) -> Option<usize> {
        self.channels.iter().position(|channel| channel.role == Some(role))
    }
}
