//! Controls a game that is compiled into this program.

use std::time::Duration;

use tickscope_format::{
    entry::{Entry, RewindKind},
    words::grouped,
};
use tickscope_run::{cursor::Cursor, source::CannotSimulate};

use super::Transport;
use crate::session::{
    context::SessionContext,
    error::{CommandResult, NO_GAME},
    game_control::GameControl,
    resimulation::Resimulation,
    state_edits,
};

pub struct HostedControl;

impl GameControl for HostedControl {
    fn has_game(&self, cx: &SessionContext) -> bool {
        cx.sources.game().is_ok()
    }

    fn takes_input(&self, cx: &SessionContext) -> bool {
        self.has_game(cx)
    }

    fn why_no_play(&self, cx: &SessionContext) -> Option<&'static str> {
        Some(
            match cx.sources.can_simulate(cx.document.branch(), cx.document.cursor.exec).err()? {
                CannotSimulate::NoGame(_) => NO_GAME,
                CannotSimulate::Mismatch => "This branch does not replay to here.",
            },
        )
    }

    fn why_no_rewind(&self, cx: &SessionContext) -> Option<&'static str> {
        (!self.has_game(cx)).then_some("Rewinding needs the game, which this build lacks.")
    }

    fn why_no_edit(&self, cx: &SessionContext) -> Option<&'static str> {
        self.why_no_play(cx).or(state_edits::why_no_restore(cx))
    }

    fn why_no_game_pause(&self, cx: &SessionContext) -> Option<&'static str> {
        self.why_no_play(cx)
    }

    fn why_no_lockstep(&self) -> Option<&'static str> {
        Some("No game is linked.")
    }

    fn introduction(&self, cx: &SessionContext) -> String {
        match cx.sources.game() {
            Err(CannotSimulate::NoGame(why)) => format!("Showing what was recorded, since {why}."),
            _ => "P plays and pauses, comma and period step, F1 lists all keys.".into(),
        }
    }

    fn prepare_to_play(&self, cx: &mut SessionContext, transport: &mut Transport) -> CommandResult {
        transport.end_branch_at_cursor(cx)
    }

    fn advance(
        &self,
        cx: &mut SessionContext,
        transport: &mut Transport,
        dt: Duration,
    ) -> CommandResult {
        transport.advance_live(cx, dt)
    }

    fn run_frame(&self, cx: &mut SessionContext, transport: &mut Transport) -> CommandResult {
        cx.must_not_be_seeking()?;
        transport.end_branch_at_cursor(cx)?;
        transport.play_frame(cx, transport.next_frame_ns(&cx.document))
    }

    fn run_step(&self, cx: &mut SessionContext, transport: &mut Transport) -> CommandResult {
        if cx.document.is_game_paused() {
            return Err("No step runs while the game is paused. Resume it first.".into());
        }
        cx.must_not_be_seeking()?;
        transport.end_branch_at_cursor(cx)?;
        let step = cx.document.lanes().steps();
        while cx.document.lanes().steps() == step {
            transport.play_frame(cx, transport.next_frame_ns(&cx.document))?;
        }
        cx.document.cursor = Cursor::on_step(cx.document.lanes(), step + 1);
        Ok(())
    }

    fn rewind(&self, cx: &mut SessionContext, name: &str, kind: RewindKind) -> CommandResult {
        let document = &mut cx.document;
        let mut branch = document.branch().clone();
        branch.push(Entry::Rewind { to: document.step(), kind })?;
        let delivered = grouped(branch.lanes.handed());
        document.fork(name, branch);
        document.move_to_end();
        cx.notices.say(match kind {
            RewindKind::HoldEvents => {
                format!("Rewound. Events up to step {delivered} will be held back.")
            }
            RewindKind::ResendEvents => {
                "Rewound. Steps that run again will deliver their events again.".into()
            }
        });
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
