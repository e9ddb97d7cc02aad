//! How a session makes its game run, whether the game is in this program or is linked.

use std::time::Duration;

use tickscope_format::entry::RewindKind;

use super::{
    context::SessionContext, error::CommandResult, resimulation::Resimulation, transport::Transport,
};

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
    /// Lets `dt` of live play pass.
    fn advance(
        &self,
        cx: &mut SessionContext,
        transport: &mut Transport,
        dt: Duration,
    ) -> CommandResult;
    fn run_frame(&self, cx: &mut SessionContext, transport: &mut Transport) -> CommandResult;
    fn run_step(&self, cx: &mut SessionContext, transport: &mut Transport) -> CommandResult;
    /// Starts the branch `name`, on which the game has gone back to the cursor.
    fn rewind(&self, cx: &mut SessionContext, name: &str, kind: RewindKind) -> CommandResult;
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
