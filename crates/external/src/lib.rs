//! Games in other processes: those that Tickscope starts and steps, and the window's end of the link.
//!
//! It trusts nothing that another process sends. It knows nothing of the session or of experiments.

mod command;
mod config;
mod conform;
mod display;
mod engines;
mod game;
mod ignored;
mod inputs;
pub mod link;
mod live;
mod pool;
mod position;
mod source_edit;
mod state;
#[cfg(test)]
mod tests;
pub mod worker;

pub use self::{
    command::GameCommand,
    conform::{Check, conform},
    display::has_display,
    engines::{BuildError, CargoTarget},
    game::ExternalGame,
    live::{LiveGame, LiveStep},
    source_edit::{LineEdit, SourceEdit, SourceLine, Unclear, write_lines},
};
