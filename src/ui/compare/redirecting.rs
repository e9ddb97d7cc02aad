//! What the debugger's keys mean while the comparison is in view.

use super::CompareCommand;
use crate::ui::{
    app::App,
    command::{Command, ViewCommand},
    layout::Workspace,
    session::TransportCommand,
};

impl App {
    /// In the comparison, the keys that move and zoom act on it. Any other command for the open run
    /// brings the debugger back, unless that run is compared: nothing is changed out of sight.
    pub(in crate::ui) fn redirect_to_comparison(&mut self, command: Command) -> Command {
        if self.workspace != Workspace::Compare {
            return command;
        }
        Command::Compare(match command {
            Command::Transport(TransportCommand::Step(direction)) => {
                CompareCommand::Step(direction)
            }
            Command::Transport(TransportCommand::Frame(direction)) => {
                CompareCommand::Sector(direction)
            }
            Command::Transport(TransportCommand::ToStart) => {
                CompareCommand::Seek(f64::NEG_INFINITY)
            }
            Command::Transport(TransportCommand::ToEnd) => CompareCommand::Seek(f64::INFINITY),
            Command::View(ViewCommand::ZoomIn) => CompareCommand::Zoom(Some(2.0)),
            Command::View(ViewCommand::ZoomOut) => CompareCommand::Zoom(Some(0.5)),
            Command::View(ViewCommand::ZoomToFit) => CompareCommand::Zoom(None),
            command => {
                if command.acts_on_run() && !self.compare.follows(&self.session) {
                    self.workspace = Workspace::Debug;
                }
                return command;
            }
        })
    }
}
