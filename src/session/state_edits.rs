//! Changes the game's state at the cursor, and plays the rest of the input on from there.

use tickscope_format::{
    entry::StateChange,
    words::{abridged, grouped},
};
use tickscope_run::{
    branch::Branch,
    cursor::Cursor,
    job::Progress,
    replay::{Halt, Replayer},
    stored::StoredTrees,
};

use super::{
    context::SessionContext,
    error::{CommandResult, NO_GAME},
    jobs::SAME_FRAME_WAIT,
    resimulation::{Plan, Resimulated, Resimulation},
    transport::Transport,
};

/// Why new code cannot continue an old branch, if it cannot.
pub fn why_no_new_code(cx: &SessionContext) -> Option<&'static str> {
    let is_all_new = old_branch(cx).is_none();
    why_no_restore(cx)
        .or(is_all_new.then_some("Neither this branch nor its ghost is from other code."))
}

pub fn set_value(
    cx: &mut SessionContext,
    transport: &mut Transport,
    resimulation: &mut Resimulation,
    path: String,
    value: String,
) -> CommandResult {
    let (cursor, name) = (cx.document.cursor, abridged(&format!("{path} = {value}")));
    let plan = Plan { name, step: Some(cx.document.step() + 1), ..Plan::default() };
    resimulation.start(cx, plan, move |game, old, progress| {
        let change = StateChange::Set { path, value };
        match game.try_change(&cursor.branch_so_far(old).lanes, &change, progress) {
            Err(Halt::Fault { fault, .. }) => return Err(format!("{fault}.").into()),
            tried => tried?,
        }
        play_on(game, old, cursor, change, progress)
    })?;
    resimulation.poll(&mut cx.document, transport, SAME_FRAME_WAIT)
}

/// Keeps the old code's steps up to the cursor, and lets this build play the rest.
pub fn continue_with_new_code(
    cx: &mut SessionContext,
    resimulation: &mut Resimulation,
) -> CommandResult {
    why_no_new_code(cx).map_or(Ok(()), Err)?;
    let Some(old) = old_branch(cx).cloned() else { return Ok(()) };
    let wanted = cx.document.step().min(old.lanes.steps());
    let stored = (0..=wanted)
        .rev()
        .find_map(|step| Some((step, old.results.stored_tree(old.lanes.exec_of(step))?)));
    let (step, tree) = stored.ok_or("The recording holds no state at or before this step.")?;
    let earlier = if step < wanted { ", the nearest one whose state was stored" } else { "" };
    cx.notices.say(format!("The old run is kept up to step {}{earlier}.", grouped(step)));

    let plan = Plan {
        name: format!("New code from step {}", grouped(step)),
        step: Some(step + 1),
        ..Plan::default()
    };
    resimulation.start(cx, plan, move |game, _, progress| {
        let (cursor, change) =
            (Cursor::on_step(&old.lanes, step), StateChange::Load(tree.to_bytes().into()));
        play_on(game, &old, cursor, change, progress)
    })
}

pub(super) fn why_no_restore(cx: &SessionContext) -> Option<&'static str> {
    match cx.sources.game() {
        _ if cx.is_external() => Some("An external game cannot load a state."),
        Err(_) => Some(NO_GAME),
        Ok(game) if !game.host.can_restore => Some(
            "This needs a game that sets Game::RESTORE, so that it can be rebuilt from its state.",
        ),
        Ok(_) => None,
    }
}

/// The current branch or else the ghost, if this build does not reproduce it.
fn old_branch(cx: &SessionContext) -> Option<&Branch> {
    let ghost = cx.document.chosen_ghost.as_ref().map(|named| &named.branch);
    [cx.document.branch()].into_iter().chain(ghost).find(|it| cx.sources.mismatch(it).is_some())
}

fn play_on(
    game: &mut Replayer,
    old: &Branch,
    cursor: Cursor,
    change: StateChange,
    progress: &Progress,
) -> CommandResult<Resimulated> {
    let (branch, halt) = game.play_with_change(old, cursor, change, progress)?;
    Ok(Resimulated { branch, problem: halt.map(|halt| format!("The changed run stops at {halt}")) })
}
