//! Controls a game that runs in processes which Tickscope starts.

use std::mem;

use tickscope_run::runner::Runner;

use crate::session::{
    context::SessionContext,
    error::CommandResult,
    game_control::GameControl,
    resimulation::Resimulation,
    state_edits,
    transport::{HostedControl, Transport},
};

pub const GAME_NOT_CHOSEN: &str = "This needs the run's game. Choose it in the File menu.";

pub const STILL_REPLAYING: &str = "The run is still being replayed. Wait, or cancel that.";

pub const CODE_NOT_IN_USE: &str =
    "The game's source has changed, and the new code has not started.";

pub struct ExternalControl;

impl GameControl for ExternalControl {
    fn has_game(&self, cx: &SessionContext) -> bool {
        cx.external.game.is_some()
    }

    fn takes_input(&self, _: &SessionContext) -> bool {
        false
    }

    fn why_no_play(&self, cx: &SessionContext) -> Option<&'static str> {
        if !self.has_game(cx) {
            Some(GAME_NOT_CHOSEN)
        } else if cx.external.is_replacing {
            Some(STILL_REPLAYING)
        } else if cx.external.opening.is_unsettled() && !needs_no_replay(cx) {
            Some(CODE_NOT_IN_USE)
        } else if cx.external.playing.has_quit_at(&cx.document) {
            Some("The game has quit here. Play from an earlier step, or start a new run.")
        } else {
            HostedControl.why_no_play(cx).filter(|_| !needs_no_replay(cx))
        }
    }

    fn why_no_rewind(&self, cx: &SessionContext) -> Option<&'static str> {
        (!self.has_game(cx))
            .then_some(GAME_NOT_CHOSEN)
            .or(cx.external.is_replacing.then_some(STILL_REPLAYING))
    }

    fn why_no_edit(&self, cx: &SessionContext) -> Option<&'static str> {
        match cx.sources.game().ok().map(Runner::abilities) {
            None => Some(GAME_NOT_CHOSEN),
            Some(it) if !it.set_value => Some("This game has not said that it can set a value."),
            Some(_) => HostedControl.why_no_play(cx),
        }
    }

    fn why_no_game_pause(&self, _: &SessionContext) -> Option<&'static str> {
        Some("This game keeps its own pause.")
    }

    fn why_no_lockstep(&self) -> Option<&'static str> {
        Some("Breakpoints already stop this game on the very step.")
    }

    fn introduction(&self, cx: &SessionContext) -> String {
        match self.has_game(cx) {
            true => "Play in the game's window. Here, P pauses, comma and period step.".into(),
            false => "Showing what was recorded.".into(),
        }
    }

    fn prepare_to_play(&self, cx: &mut SessionContext, transport: &mut Transport) -> CommandResult {
        self.why_no_play(cx).map_or(Ok(()), Err)?;
        cx.document.must_be_loaded()?;
        if cx.document.is_at_end() { Ok(()) } else { transport.end_branch_at_cursor(cx) }
    }

    fn run_step(&self, cx: &mut SessionContext, transport: &mut Transport) -> CommandResult {
        let is_stale = cx.external.opening.is_unsettled();
        self.why_no_play(cx).or(is_stale.then_some(CODE_NOT_IN_USE)).map_or(Ok(()), Err)?;
        transport.end_branch_at_cursor(cx)?;
        cx.external.playing.steps.push(mem::take(&mut transport.next_edges));
        Ok(())
    }

    fn set_value(
        &self,
        cx: &mut SessionContext,
        transport: &mut Transport,
        resimulation: &mut Resimulation,
        path: String,
        value: String,
    ) -> CommandResult {
        self.why_no_edit(cx).map_or(Ok(()), Err)?;
        state_edits::set_value(cx, transport, resimulation, path, value)
    }
}

/// A run that does not replay can still be played on in the window that made it.
fn needs_no_replay(SessionContext { document, external, .. }: &SessionContext) -> bool {
    let branch = document.branch();
    document.is_at_end() && (branch.log.is_empty() || external.playing.reaches(branch))
}
