//! Commands that change the run: presses, values, branches and bookmarks.

use tickscope_analysis::{experiment::Change, search::Direction};
use tickscope_format::entry::Control;
use tickscope_run::{
    branch::Branch,
    edit::{Edit, PressAt},
};

use super::{
    context::SessionContext,
    document::Document,
    error::CommandResult,
    jobs::SAME_FRAME_WAIT,
    resimulation::{Plan, Resimulated, Resimulation, Series},
    state_edits,
    transport::Transport,
};

#[derive(Clone, Debug, PartialEq)]
pub enum EditCommand {
    Apply(Edit),
    RemoveSelected,
    /// Moves the selected press by one frame.
    NudgeSelected(Direction),
    /// Sets a field of the state to a RON value, just before the next step.
    SetValue {
        path: String,
        value: String,
    },
    /// Keeps the old code's steps up to the cursor, and plays the rest under this build.
    NewCodeFromHere,
    Undo,
    Redo,
    SwitchTo(usize),
    Rename(usize, String),
    Delete(usize),
    /// Shows this branch as the ghost, or none.
    SetGhost(Option<usize>),
    BookmarkHere,
    Annotate(u64, String),
    DeleteBookmark(u64),
}

pub fn apply(
    cx: &mut SessionContext,
    transport: &mut Transport,
    resimulation: &mut Resimulation,
    command: EditCommand,
) -> CommandResult {
    use EditCommand::*;
    let document = &mut cx.document;
    match command {
        Apply(edit) => edit_presses(cx, transport, resimulation, edit)?,
        RemoveSelected => {
            let (control, press) = selected_press(document)?;
            edit_presses(cx, transport, resimulation, Edit::Remove { control, press })?;
        }
        NudgeSelected(direction) => {
            let (control, press) = selected_press(document)?;
            let to = if direction == Direction::Back { press.frame - 1 } else { press.frame + 1 };
            let to = to.clamp(1, document.lanes().frame_count());
            edit_presses(cx, transport, resimulation, Edit::Move { control, press, to })?;
        }
        SetValue { path, value } => {
            transport.pause();
            cx.control().set_value(cx, transport, resimulation, path, value)?;
        }
        NewCodeFromHere => {
            transport.pause();
            state_edits::continue_with_new_code(cx, resimulation)?;
            resimulation.poll(&mut cx.document, transport, SAME_FRAME_WAIT)?;
        }
        Undo => document.undo().map(|()| cx.notices.say("Undone."))?,
        Redo => document.redo().map(|()| cx.notices.say("Redone."))?,
        // An earlier command in the same frame has deleted that branch.
        SwitchTo(index) | Rename(index, _) | Delete(index)
            if index >= document.run.branches.len() => {}
        SwitchTo(index) => resimulation.switch_to(cx, index)?,
        Rename(index, name) => document.rename(index, name),
        Delete(index) => document.delete(index)?,
        SetGhost(Some(index))
            if document.run.branches.get(index).is_some_and(|it| it.is_dropped()) =>
        {
            return Err("That branch must be simulated again first. Switch to it.".into());
        }
        SetGhost(index) => {
            document.chosen_ghost =
                index.and_then(|index| document.run.branches.get(index).cloned());
        }
        BookmarkHere if document.run.bookmarks.iter().any(|mark| mark.step == document.step()) => {}
        BookmarkHere => {
            document.checkpoint();
            document.run.bookmark(document.step(), String::new());
        }
        Annotate(step, note) => {
            document.checkpoint();
            document.run.bookmark(step, note);
        }
        DeleteBookmark(step) => {
            document.checkpoint();
            document.run.bookmarks.retain(|bookmark| bookmark.step != step);
        }
    }
    Ok(())
}

fn selected_press(document: &Document) -> CommandResult<(Control, PressAt)> {
    let selected = document.selected.ok_or("Select a press on the timeline first.")?;
    let press = selected.press(document.branch());
    Ok((selected.control, press.ok_or("This edge was ignored, so there is no press to change.")?))
}

fn edit_presses(
    cx: &mut SessionContext,
    transport: &mut Transport,
    resimulation: &mut Resimulation,
    edit: Edit,
) -> CommandResult {
    let control = edit.control();
    let select = match &edit {
        Edit::Add { frames, .. } | Edit::Hold { frames, .. } => Some((control, *frames.start())),
        Edit::Move { to, .. } => Some((control, *to)),
        Edit::Remove { .. } => None,
    };
    let name = format!("Edited {}", cx.document.branch().control_name(control));
    let plan = Plan { name, series: Some(Series::Presses), select, ..Plan::default() };
    play_change(cx, transport, resimulation, Change::Input(edit), None, plan)
}

/// Simulates `base`, or else the current branch, with `change`, and makes the result current.
pub fn play_change(
    cx: &mut SessionContext,
    transport: &mut Transport,
    resimulation: &mut Resimulation,
    change: Change,
    base: Option<Branch>,
    plan: Plan,
) -> CommandResult {
    if resimulation.is_running() {
        return Err("The last change is still being simulated.".into());
    }
    let branch = cx.document.branch();
    cx.sources.can_simulate(branch, branch.lanes.last_exec())?;
    transport.pause();
    resimulation.start(cx, plan, move |replayer, old, progress| {
        let (branch, halt) = change.play(replayer, base.as_ref().unwrap_or(old), progress)?;
        let problem = halt.map(|halt| format!("The edited run stops at {halt}"));
        Ok(Resimulated { branch, problem })
    })?;
    resimulation.poll(&mut cx.document, transport, SAME_FRAME_WAIT)
}
