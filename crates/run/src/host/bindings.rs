//! How a run reads a game's state and numbers its input.

use std::{ops::Deref, sync::Arc};

use tickscope_engine::sim::{Channel, Flag, Game};
use tickscope_format::game::{ChannelInfo, GameChannels, GameInfo};

use super::input_map::InputMap;

/// Every state of a run shares one.
#[derive(Clone)]
pub struct Bindings<G>(Arc<(GameChannels<G>, InputMap)>);

impl<G: Game> Bindings<G> {
    pub fn declared() -> Self {
        Self(Arc::new((GameChannels::declared(), InputMap::default())))
    }

    /// The channels and flags that `info` names, in its order. A channel that the game no longer
    /// has reads as NaN, and such a flag as false.
    pub fn matching(info: &GameInfo, input: InputMap) -> Self {
        let declared = GameChannels::<G>::declared();
        let channel = |wanted: &ChannelInfo| {
            let found = declared.channels.iter().find(|channel| channel.name == wanted.name);
            found.cloned().unwrap_or(Channel::new("", "", |_| f32::NAN))
        };
        let flag = |wanted: &String| {
            let found = declared.flags.iter().find(|flag| flag.name == wanted);
            found.cloned().unwrap_or(Flag::new("", |_| false))
        };
        let channels = GameChannels {
            channels: info.channels.iter().map(channel).collect(),
            flags: info.flags.iter().map(flag).collect(),
        };
        Self(Arc::new((channels, input)))
    }

    pub fn input(&self) -> &InputMap {
        &self.0.1
    }
}

impl<G> Deref for Bindings<G> {
    type Target = GameChannels<G>;

    fn deref(&self) -> &Self::Target {
        &self.0.0
    }
}
