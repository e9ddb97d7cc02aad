//! Tells whether a change only pauses the game, which would avoid anything.

use std::ops::ControlFlow;

use tickscope_run::{
    replay::Halt,
    runner::{Item, Reads},
};

use super::{PressTrials, differing, press::Hold};
use crate::experiment::{ExperimentError, Start};

const MAX_FIELDS: usize = 256;

/// Whether what was moving just after `start` stands still from then until `last`, or is gone.
/// `edits` are played first, and `hold` takes the place of the press.
pub fn pauses(
    trials: &PressTrials<'_>,
    start: &Start<'_>,
    edits: &[Item],
    hold: Option<Hold>,
    last: u64,
) -> Result<bool, ExperimentError> {
    let at = start.step() + 1;
    let recorded = trials.trees(at - 1..=at, trials.own(), start.progress)?;
    let Ok([before, after]) = <[_; 2]>::try_from(recorded) else { return Ok(false) };
    let moving = differing(trials.branch, before, after, MAX_FIELDS);

    // Some games read their input after they update, so they stop a step later.
    let looked_at = |steps| trials.script(steps, hold).chain([Item::Look { is_whole: true }]);
    let script =
        edits.iter().cloned().chain(looked_at(at..=at + 1)).chain(looked_at(at + 2..=last));
    let mut trees = Vec::new();
    start.play(script, Reads::default(), |it, _| {
        if it.input.is_none() {
            trees.push(it.state.tree().map_err(Halt::at(it.step))?);
        }
        Ok(ControlFlow::Continue(()))
    })?;
    let [.., early, late] = &trees[..] else { return Ok(false) };
    let moves_on = |path| late.at(path).is_some_and(|it| Some(it) != early.at(path));
    // A clock or an animation may run on in a pause.
    Ok(moving.len() > 1
        && 3 * moving.iter().filter(|it| moves_on(&it.path)).count() <= moving.len())
}
