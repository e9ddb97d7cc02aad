//! What a run knows of its game: its description, and how its states are read.

mod axis;
mod external;
mod fault;
mod info;
pub mod readable;

pub use self::{
    axis::AxisInfo,
    external::{ExternalInfo, Save, Saves},
    fault::{Fault, fault, guard},
    info::{ActionIndex, ChannelInfo, GameInfo, MAX_NAME_BYTES},
    readable::{GameChannels, ReadableState, TimerVisit, copy_of, event_names, scene_of},
};
