//! Two runs side by side. [`CompareState`] holds what is compared and the result, and handles each
//! [`CompareCommand`].

mod adjusting;
mod background;
pub mod command;
mod debugging;
mod exporting;
mod handler;
pub mod lap_choice;
pub mod overlays;
pub mod plots;
mod reference;
mod run_states;
pub mod runs;
pub mod state;
mod updating;
pub mod view;

pub use self::{
    command::{CompareCommand, CompareEffect},
    state::CompareState,
};
