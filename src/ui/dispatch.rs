//! Gives each command to its handler, and shows what came of it.

use egui::{Context, Theme};

use super::{
    app::App,
    command::{Command, Viewing},
    layout::{self, Layouts, Pane},
    notice::Notice,
    overlays::CommandPalette,
    session::{Handled, Pacing, Transport, Tuning},
};
use crate::history::cursor::Axis;

impl App {
    pub(super) fn apply(&mut self, ctx: &Context, command: Command) {
        let command = self.redirect_to_comparison(command);
        let acts_on_run = command.acts_on_run();
        let is_read = self.session.must_be_read();
        let handled = match command {
            _ if is_read.is_err() && command.needs_whole_run() => is_read,
            Command::Filing(command) => self.file(ctx, command),
            Command::Recovering(command) => self.recover(command),
            Command::Viewing(command) => self.view(ctx, command),
            Command::Transport(command) => self.session.transport(command),
            Command::Editing(command) => self.session.edit(command),
            Command::Picking(command) => {
                self.workspace = self.settings.layouts.show(Pane::Press);
                self.session.pick(command)
            }
            Command::Tuning(command) => self.tune(command),
            Command::Finding(command) => self.session.find(command),
            Command::Probing(command) => self.session.probe(command),
            Command::Checking(command) => {
                self.workspace = self.settings.layouts.show(Pane::Check);
                self.session.check(command)
            }
            Command::Pacing(command) => {
                if matches!(command, Pacing::Compare | Pacing::Add(_)) {
                    self.workspace = self.settings.layouts.show(Pane::Pacing);
                }
                self.session.pace(command)
            }
            Command::Comparing(command) => self.compare_runs(command),
            Command::Mapping(command) => self.map_keys(command),
            Command::Handling(handling) => {
                self.keyboard.controls.handle(handling);
                Ok(())
            }
            Command::CancelWork => {
                self.clerk.cancel();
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

    fn tune(&mut self, command: Tuning) -> Handled {
        if let Tuning::SetReload(reload) = command {
            self.settings.reload = reload;
        }
        self.session.tune(command)
    }

    fn view(&mut self, ctx: &Context, command: Viewing) -> Handled {
        match command {
            Viewing::Workspace(workspace) => self.workspace = workspace,
            Viewing::Show(pane) => {
                self.workspace = self.settings.layouts.show(pane);
                self.panels.reveal(pane);
            }
            Viewing::Focus(pane) => {
                self.view(ctx, Viewing::Show(pane))?;
                layout::give_keyboard(ctx, pane);
            }
            Viewing::FocusBeside(direction) => {
                let pane = self.settings.layouts.beside_focus(ctx, self.workspace, direction);
                pane.map_or(Ok(()), |pane| self.view(ctx, Viewing::Focus(pane)))?;
            }
            Viewing::ResetLayout => self.settings.layouts = Layouts::default(),
            Viewing::ToggleTheme => {
                self.settings.is_dark ^= true;
                self.apply_theme(ctx);
            }
            Viewing::ToggleBlend => self.settings.blends ^= true,
            Viewing::ToggleTrails => self.settings.shows_trails ^= true,
            Viewing::ToggleLargeScene => self.panels.is_scene_large ^= true,
            Viewing::ZoomIn => self.panels.timeline.zoom(&self.session, 2.0),
            Viewing::ZoomOut => self.panels.timeline.zoom(&self.session, 0.5),
            Viewing::ZoomToFit => self.panels.timeline.fit(&self.session),
            Viewing::ToggleAxis => {
                let other =
                    if self.session.axis == Axis::Frames { Axis::Steps } else { Axis::Frames };
                self.session.transport(Transport::SetAxis(other))?;
            }
            Viewing::Overlay(overlay) => {
                (self.overlay, self.palette) = (overlay, CommandPalette::default())
            }
            Viewing::DismissError => self.error = None,
        }
        Ok(())
    }

    pub(super) fn apply_theme(&self, ctx: &Context) {
        ctx.set_theme(Theme::from_dark_mode(self.settings.is_dark));
    }
}
