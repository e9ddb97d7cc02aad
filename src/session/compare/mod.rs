//! Two runs side by side. [`CompareState`] holds what is compared and the result, and handles each
//! [`CompareCommand`].

mod adjusting;
mod background;
pub mod command;
mod debugging;
mod exporting;
pub mod ghosts;
mod handler;
pub mod overlays;
pub mod plots;
pub mod reference;
pub mod runs;
pub mod state;
pub mod view;

pub use self::{
    command::{CompareCommand, CompareEffect},
    state::CompareState,
};
