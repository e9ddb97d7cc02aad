//! Two runs side by side. The [`CompareState`] holds what is compared and the result, [`CompareCommand`]
//! commands change it, and the panels only read it.

mod adjusting;
mod bench;
mod command;
mod debugging;
mod entrant;
mod exporting;
mod follower;
mod ghosts;
mod panels;
mod redirecting;
mod rival;
mod study;

#[cfg(test)]
pub use self::command::Pick;
pub use self::{
    bench::CompareState,
    command::CompareCommand,
    panels::{ComparePanels, delta_by_step, running_delta},
};
