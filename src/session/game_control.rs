//! How a session makes its game run, whether the game is in this program, linked or external.

use std::time::Duration;

use tickscope_format::entry::RewindKind;

use super::{
    context::SessionContext,
    error::CommandResult,
    external::ExternalControl,
    link::LinkedControl,
    resimulation::Resimulation,
    transport::{HostedControl, Transport},
};

impl SessionContext {
    /// A linked game that takes orders comes before one that is compiled in.
    pub fn control(&self) -> &'static dyn GameControl {
        match (self.link.takes_orders(), self.is_external()) {
            (true, _) => &LinkedControl,
            (_, true) => &ExternalControl,
            _ => &HostedControl,
        }
    }

    /// Any other game's rewind only starts a branch, and holds no events back.
    pub fn rewinds_as_rollback(&self) -> bool {
        !self.link.takes_orders() && !self.is_external()
    }
}

/// All that makes new steps. Each `why_no_…` gives the reason if that cannot be done at the cursor.
pub trait GameControl {
    /// Whether there is a game to run at all.
    fn has_game(&self, cx: &SessionContext) -> bool;
    /// Whether the window's keys and gamepads play it.
    fn takes_input(&self, cx: &SessionContext) -> bool;
    fn why_no_play(&self, cx: &SessionContext) -> Option<&'static str>;
    fn why_no_rewind(&self, cx: &SessionContext) -> Option<&'static str>;
    fn why_no_edit(&self, cx: &SessionContext) -> Option<&'static str>;
    fn why_no_game_pause(&self, cx: &SessionContext) -> Option<&'static str>;
    fn why_no_lockstep(&self) -> Option<&'static str>;
    /// What the status bar says when a session starts.
    fn introduction(&self, cx: &SessionContext) -> String;

    /// Makes the cursor the place from which live play goes on.
    fn prepare_to_play(&self, cx: &mut SessionContext, transport: &mut Transport) -> CommandResult;
    /// Lets that much live play pass. A game in another process keeps its own time.
    fn advance(&self, _: &mut SessionContext, _: &mut Transport, _: Duration) -> CommandResult {
        Ok(())
    }
    fn run_frame(&self, cx: &mut SessionContext, transport: &mut Transport) -> CommandResult {
        self.run_step(cx, transport)
    }
    fn run_step(&self, cx: &mut SessionContext, transport: &mut Transport) -> CommandResult;
    /// Starts the branch `name`, on which the game has gone back to the cursor.
    fn rewind(&self, cx: &mut SessionContext, name: &str, _: RewindKind) -> CommandResult {
        let document = &mut cx.document;
        document.fork(name, document.cursor.branch_so_far(document.branch()));
        document.move_to_end();
        cx.notices.say("Rewound. The old future is kept under Branches.");
        Ok(())
    }
    /// Sets a field of the state to a RON value, and runs on from there.
    fn set_value(
        &self,
        cx: &mut SessionContext,
        transport: &mut Transport,
        resimulation: &mut Resimulation,
        path: String,
        value: String,
    ) -> CommandResult;
}
