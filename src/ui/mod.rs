//! The window. This is the only layer that names egui.

mod app;
pub mod chart;
mod clip;
mod clock_menu;
mod command;
mod command_table;
mod compare;
mod context;
mod controls;
mod dialogs;
mod examples;
mod external_status;
mod focus;
mod game_form;
mod key_file;
mod keyboard;
mod layout;
mod link_status;
mod list;
mod overlays;
mod panels;
mod picture;
mod recent;
mod recovery;
mod settings;
pub mod span;
mod start;
mod status;
mod test_form;
#[cfg(test)]
mod tests;
mod theme;
mod timeline;
mod toolbar;
mod widgets;

pub use self::{
    app::{Launch, tour},
    clip::Clip,
    game_form::shell_command,
};
