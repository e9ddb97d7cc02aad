//! The meanings that a channel can have.

use serde::{Deserialize, Serialize};

/// What a channel means, where the debugger can make use of that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Role {
    /// How far along the course, from 0 and never reset. Runs are compared by it.
    Distance,
    /// The number of the lap being driven.
    Lap,
    /// A number that changes at each checkpoint. Splits are taken there.
    Checkpoint,
    /// The player's x in the scene, for trails and the course map.
    PositionX,
    /// The player's y in the scene.
    PositionY,
}

impl Role {
    /// The role that a channel's name suggests. Of a path such as `player.x`, the last key counts.
    #[doc(hidden)]
    pub fn suggested_by(name: &str) -> Option<Self> {
        match name.rsplit('.').next()?.to_ascii_lowercase().as_str() {
            "distance" => Some(Self::Distance),
            "lap" => Some(Self::Lap),
            "x" => Some(Self::PositionX),
            "y" => Some(Self::PositionY),
            _ => None,
        }
    }
}
