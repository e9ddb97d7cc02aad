//! Connects the comparison to the window: its commands, its keys and its picture.

use egui::Context;

use super::App;
use crate::{
    session::{
        CommandResult, SessionCommand, TransportCommand,
        compare::{CompareCommand, CompareEffect, state::ResultTable},
    },
    ui::{
        command::{Command, ViewCommand},
        layout::{Pane, Workspace},
        picture::{PendingPicture, save_png},
    },
};

const GESTURES: &str = "Click for the cursor, Shift-click for a second one, and scroll to zoom.";

impl App {
    pub(super) fn compare_runs(&mut self, command: CompareCommand) -> CommandResult {
        match &command {
            CompareCommand::Open(_, path)
            | CompareCommand::OpenNext(path)
            | CompareCommand::OpenOverlay(path) => self.settings.note_file(path),
            CompareCommand::OpenPair(paths) => {
                paths.iter().for_each(|it| self.settings.note_file(it))
            }
            _ => {}
        }
        if self.compare.view().is_err() {
            self.notices().say(GESTURES);
        }
        match self.compare.apply(&mut self.session, &self.factory, command)? {
            CompareEffect::Nothing => {}
            CompareEffect::ShowComparison => self.workspace = Workspace::Compare,
            CompareEffect::ShowDebugger => self.workspace = Workspace::Debug,
            CompareEffect::Open(session) => self.open_with(move |_| Ok(*session)),
            CompareEffect::Export(path, write) => self.export_with(path, write)?,
            CompareEffect::TakePicture(path) => {
                (self.picture, self.workspace) =
                    (Some(PendingPicture::new(path)), Workspace::Compare);
            }
            CompareEffect::Zoom(factor) => self.compare_panels.zoom(factor),
        }
        Ok(())
    }

    pub(super) fn update_comparison(&mut self) -> CommandResult {
        if let Some(table) = self.compare.wanted_table.take() {
            self.settings.layouts.show(if table == ResultTable::Laps {
                Pane::Laps
            } else {
                Pane::Splits
            });
        }
        self.compare.setup.units.clone_from(&self.settings.units);
        let shows_ghosts = self.settings.layouts.is_showing(self.workspace, Pane::Ghost);
        self.compare.update(
            &self.session,
            &self.factory,
            self.workspace == Workspace::Compare,
            shows_ghosts,
        )
    }

    pub(super) fn poll_picture(&mut self, ctx: &Context) -> CommandResult {
        let Some(mut pending) = self.picture.take() else { return Ok(()) };
        match pending.poll(ctx)? {
            Some(picture) => {
                self.export_with(pending.path, move |path, _| save_png(&picture, path))?
            }
            None => self.picture = Some(pending),
        }
        Ok(())
    }

    /// In the comparison, the keys that move and zoom act on it. Any other command for the open run
    /// brings the debugger back, unless that run is compared: nothing is changed out of sight.
    pub(super) fn redirect_to_comparison(&mut self, command: Command) -> Command {
        use {SessionCommand::Transport, TransportCommand::*};
        if self.workspace != Workspace::Compare {
            return command;
        }
        Command::Compare(match command {
            Command::Session(Transport(Step(direction))) => CompareCommand::Step(direction),
            Command::Session(Transport(Frame(direction))) => CompareCommand::Sector(direction),
            Command::Session(Transport(ToStart)) => CompareCommand::Seek(f64::NEG_INFINITY),
            Command::Session(Transport(ToEnd)) => CompareCommand::Seek(f64::INFINITY),
            Command::View(ViewCommand::ZoomIn) => CompareCommand::Zoom(Some(2.0)),
            Command::View(ViewCommand::ZoomOut) => CompareCommand::Zoom(Some(0.5)),
            Command::View(ViewCommand::ZoomToFit) => CompareCommand::Zoom(None),
            command => {
                if matches!(&command, Command::Session(it) if it.acts_on_run())
                    && !self.compare.follows(&self.session)
                {
                    self.workspace = Workspace::Debug;
                }
                return command;
            }
        })
    }
}
