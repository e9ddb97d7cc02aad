//! The window. This is the only layer that names egui.

mod app;
pub mod chart;
mod clock_menu;
mod command;
mod compare;
mod context;
mod controls;
mod dialogs;
mod dispatch;
mod drawing;
mod filing;
mod focus;
mod keyboard;
mod launch;
mod layout;
mod list;
mod notice;
mod overlays;
mod panels;
mod plot_row;
mod recovering;
mod screenshot;
mod session;
mod settings;
pub mod span;
mod status;
#[cfg(test)]
mod tests;
mod theme;
mod timeline;
mod toolbar;
mod verbs;
mod widgets;

pub use launch::Launch;
