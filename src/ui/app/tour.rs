//! Lets the benchmark bring each panel to the front, and see when it has drawn all that it will.

use egui::{Context, Ui};

use super::{App, Launch};
use crate::ui::{
    command::{Command, ViewCommand},
    command_table::COMMANDS,
    layout::{Layouts, Pane, Workspace},
};

/// One of the window's panels.
#[derive(Clone, Copy)]
pub struct Panel(Pane);

impl Panel {
    /// In the order of the menu.
    pub fn all() -> impl Iterator<Item = Self> {
        COMMANDS.iter().filter_map(|info| match info.command {
            Command::View(ViewCommand::Focus(pane)) => Some(Self(pane)),
            _ => None,
        })
    }

    /// That of its tab.
    pub fn title(self) -> String {
        self.0.title()
    }

    /// Whether it shows two runs.
    pub fn compares(self) -> bool {
        Layouts::default().show(self.0) == Workspace::Compare
    }
}

/// A window with no recovery file.
pub struct Tour(App);

impl Tour {
    /// Returns once the start of its files has been read.
    pub fn start(launch: &Launch, ctx: &Context) -> Result<Self, String> {
        let mut app = launch.app(std::sync::Arc::new(|| {})).map_err(|error| error.to_string())?;
        app.attach(ctx, None);
        Ok(Self(app))
    }

    /// The other docks show what they do at the start.
    pub fn show(&mut self, Panel(pane): Panel) {
        self.0.settings.layouts = Layouts::default();
        self.0.workspace = self.0.settings.layouts.show(pane);
    }

    /// One frame.
    pub fn draw(&mut self, ui: &mut Ui) {
        eframe::App::ui(&mut self.0, ui, &mut eframe::Frame::_new_kittest());
    }

    /// Whether anything on the screen will still change by itself.
    pub fn is_busy(&self) -> bool {
        self.0.is_busy()
    }
}
