//! What the debugger's keys mean while the comparison is in view.

use super::Comparing;
use crate::ui::{
    app::App,
    command::{Command, Viewing},
    layout::Workspace,
    session::Transport,
};

impl App {
    /// In the comparison, the keys that move and zoom act on it. Any other command for the open run
    /// brings the debugger back, unless that run is compared: nothing is changed out of sight.
    pub(in crate::ui) fn redirect_to_comparison(&mut self, command: Command) -> Command {
        if self.workspace != Workspace::Compare {
            return command;
        }
        Command::Comparing(match command {
            Command::Transport(Transport::Step(direction)) => Comparing::Step(direction),
            Command::Transport(Transport::Frame(direction)) => Comparing::Sector(direction),
            Command::Transport(Transport::ToStart) => Comparing::Seek(f64::NEG_INFINITY),
            Command::Transport(Transport::ToEnd) => Comparing::Seek(f64::INFINITY),
            Command::Viewing(Viewing::ZoomIn) => Comparing::Zoom(Some(2.0)),
            Command::Viewing(Viewing::ZoomOut) => Comparing::Zoom(Some(0.5)),
            Command::Viewing(Viewing::ZoomToFit) => Comparing::Zoom(None),
            command => {
                if command.acts_on_run() && !self.compare.follows(&self.session) {
                    self.workspace = Workspace::Debug;
                }
                return command;
            }
        })
    }
}
