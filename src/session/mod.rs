//! The open run and all that can be done with it, without any drawing.
//!
//! A [`Session`] is a set of parts. Each part owns its state, handles one kind of command, and works
//! on the shared [`SessionContext`]. Panels read the parts and send commands.

mod blame;
mod checks;
mod command;
pub mod compare;
mod config;
mod constants;
mod context;
mod cursor_state;
mod document;
mod editing;
mod editor;
mod error;
mod external;
mod factory;
pub mod file;
mod find_all;
mod game_control;
mod ghost;
mod hunting;
pub mod jobs;
mod link;
mod notices;
mod pacing;
mod parts;
mod pictures;
mod place;
mod plots;
pub mod rebuild;
mod replay_check;
mod reproduced;
mod resimulation;
mod search;
mod selection;
pub mod state_edits;
mod sweeps;
#[cfg(test)]
mod tests;
mod transport;
mod vocabulary;
mod watches;
mod why;

pub(crate) use self::command::command_enum;
pub use self::{
    blame::BlameCommand,
    checks::CheckCommand,
    command::SessionCommand,
    config::{ConfigCommand, Reload},
    constants::ConstantIn,
    context::SessionContext,
    cursor_state::CursorState,
    editing::EditCommand,
    error::{CommandResult, NO_GAME, SessionError},
    external::{ExternalCommand, GAME_NOT_CHOSEN, NOT_EXTERNAL, Trust},
    factory::SessionFactory,
    find_all::FindAll,
    hunting::{Found, FoundKind, HuntCommand, HuntPlan, HuntProgress, Hunting},
    link::{LinkStatus, Lobby},
    notices::{Notices, Topic},
    pacing::PacingCommand,
    parts::Session,
    pictures::{PictureFeed, Shortfall, ShownPicture, stored_picture_for},
    place::Place,
    plots::{
        LogLine, MAX_TIMER_EXECS, Placement, Plot, PlotCommand, Plotted, SavedRow, trail_steps,
    },
    search::FindCommand,
    selection::SelectCommand,
    sweeps::SweepCommand,
    transport::{ControlInput, SPEEDS, Transport, TransportCommand},
    watches::Watch,
    why::{Question, WhyCommand},
};
