//! Controls games that run in their own process.

use crate::session::{
    context::SessionContext, error::CommandResult, game_control::GameControl,
    resimulation::Resimulation, transport::Transport,
};

pub struct LinkedControl;

impl GameControl for LinkedControl {
    fn has_game(&self, _: &SessionContext) -> bool {
        true
    }

    fn takes_input(&self, _: &SessionContext) -> bool {
        false
    }

    fn why_no_play(
        &self,
        SessionContext { link, document, sources, .. }: &SessionContext,
    ) -> Option<&'static str> {
        link.why_no_load(document, sources).filter(|_| !link.is_at_own_state(document))
    }

    fn why_no_rewind(&self, cx: &SessionContext) -> Option<&'static str> {
        cx.link.why_no_load(&cx.document, &cx.sources)
    }

    fn why_no_edit(&self, cx: &SessionContext) -> Option<&'static str> {
        cx.link.why_no_load(&cx.document, &cx.sources)
    }

    fn why_no_game_pause(&self, _: &SessionContext) -> Option<&'static str> {
        Some("A linked game keeps its own pause.")
    }

    fn why_no_lockstep(&self) -> Option<&'static str> {
        None
    }

    fn introduction(&self, _: &SessionContext) -> String {
        "Linked. P pauses and plays the game, and period steps it.".into()
    }

    fn prepare_to_play(&self, cx: &mut SessionContext, _: &mut Transport) -> CommandResult {
        self.why_no_play(cx).map_or(Ok(()), Err)?;
        cx.link.breakpoint_hit = None;
        Ok(())
    }

    fn run_step(&self, cx: &mut SessionContext, transport: &mut Transport) -> CommandResult {
        self.prepare_to_play(cx, transport).map(|()| cx.link.steps_to_ask_for += 1)
    }

    fn set_value(
        &self,
        cx: &mut SessionContext,
        transport: &mut Transport,
        _: &mut Resimulation,
        path: String,
        value: String,
    ) -> CommandResult {
        cx.link.load_with_value(&cx.document, &mut cx.sources, path, value)?;
        self.run_step(cx, transport)
    }
}
