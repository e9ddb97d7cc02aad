//! Gives each command to its handler, and shows what came of it.

use egui::{Context, Theme};

use super::{
    app::App,
    command::{Command, ViewCommand},
    layout::{self, Layouts, Pane},
    notice::Notice,
    overlays::CommandPalette,
    session::{ConfigCommand, Handled, PacingCommand, TransportCommand},
};
use crate::history::cursor::TimeAxis;

impl App {
    pub(super) fn apply(&mut self, ctx: &Context, command: Command) {
        let command = self.redirect_to_comparison(command);
        let acts_on_run = command.acts_on_run();
        let is_read = self.session.must_be_read();
        let handled = match command {
            _ if is_read.is_err() && command.needs_whole_run() => is_read,
            Command::File(command) => self.file(ctx, command),
            Command::Recovery(command) => self.recover(command),
            Command::View(command) => self.view(ctx, command),
            Command::Transport(command) => self.session.transport(command),
            Command::Edit(command) => self.session.edit(command),
            Command::Select(command) => {
                self.workspace = self.settings.layouts.show(Pane::Press);
                self.session.pick(command)
            }
            Command::Config(command) => self.tune(command),
            Command::Find(command) => self.session.find(command),
            Command::Plot(command) => self.session.probe(command),
            Command::Check(command) => {
                self.workspace = self.settings.layouts.show(Pane::Check);
                self.session.check(command)
            }
            Command::Pacing(command) => {
                if matches!(command, PacingCommand::Compare | PacingCommand::Add(_)) {
                    self.workspace = self.settings.layouts.show(Pane::Pacing);
                }
                self.session.pace(command)
            }
            Command::Compare(command) => self.compare_runs(command),
            Command::KeyMap(command) => self.map_keys(command),
            Command::Device(handling) => {
                self.keyboard.controls.handle(handling);
                Ok(())
            }
            Command::CancelWork => {
                self.file_jobs.cancel();
                self.session.cancel_work();
                self.compare.cancel_work();
                Ok(())
            }
        };
        if acts_on_run && self.is_refusal {
            self.error = None;
        }
        let is_refusal = acts_on_run
            && handled.is_err()
            && !self.session.notices.iter().any(|notice| notice.is_error);
        self.report(handled);
        self.is_refusal |= is_refusal;
    }

    pub(super) fn report(&mut self, handled: Handled) {
        let notices = self.session.notices.drain(..).chain(handled.err().map(Notice::error));
        for Notice { text, is_error } in notices {
            if is_error {
                (self.error, self.is_refusal) = (Some(text), false);
            } else {
                self.message = text;
            }
        }
    }

    fn tune(&mut self, command: ConfigCommand) -> Handled {
        if let ConfigCommand::SetReload(reload) = command {
            self.settings.reload = reload;
        }
        self.session.tune(command)
    }

    fn view(&mut self, ctx: &Context, command: ViewCommand) -> Handled {
        match command {
            ViewCommand::Workspace(workspace) => self.workspace = workspace,
            ViewCommand::Show(pane) => {
                self.workspace = self.settings.layouts.show(pane);
                self.panels.reveal(pane);
            }
            ViewCommand::Focus(pane) => {
                self.view(ctx, ViewCommand::Show(pane))?;
                layout::give_keyboard(ctx, pane);
            }
            ViewCommand::FocusBeside(direction) => {
                let pane = self.settings.layouts.beside_focus(ctx, self.workspace, direction);
                pane.map_or(Ok(()), |pane| self.view(ctx, ViewCommand::Focus(pane)))?;
            }
            ViewCommand::ResetLayout => self.settings.layouts = Layouts::default(),
            ViewCommand::ToggleTheme => {
                self.settings.is_dark ^= true;
                self.apply_theme(ctx);
            }
            ViewCommand::ToggleBlend => self.settings.blends ^= true,
            ViewCommand::ToggleTrails => self.settings.shows_trails ^= true,
            ViewCommand::ToggleLargeScene => self.panels.is_scene_large ^= true,
            ViewCommand::ZoomIn => self.panels.timeline.zoom(&self.session, 2.0),
            ViewCommand::ZoomOut => self.panels.timeline.zoom(&self.session, 0.5),
            ViewCommand::ZoomToFit => self.panels.timeline.fit(&self.session),
            ViewCommand::ToggleAxis => {
                let other = if self.session.axis == TimeAxis::Frames {
                    TimeAxis::Steps
                } else {
                    TimeAxis::Frames
                };
                self.session.transport(TransportCommand::SetAxis(other))?;
            }
            ViewCommand::Overlay(overlay) => {
                (self.overlay, self.palette) = (overlay, CommandPalette::default())
            }
            ViewCommand::DismissError => self.error = None,
        }
        Ok(())
    }

    pub(super) fn apply_theme(&self, ctx: &Context) {
        ctx.set_theme(Theme::from_dark_mode(self.settings.is_dark));
    }
}
