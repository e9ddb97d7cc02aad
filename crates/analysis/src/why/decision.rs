//! Picks the two presses whose lines of source are compared.

use tickscope_run::job::Progress;

use super::{PressTrials, proposals::does_much_more_in};
use crate::{
    blame::{Decision, deciding_line},
    experiment::{ExperimentError, Start},
};

/// The line at which the press parts from the same press in the step `working`. `is_at_once` says
/// that the goal is met in the press's own step or the next.
pub fn find_decision(
    trials: &PressTrials<'_>,
    working: Option<u64>,
    is_at_once: bool,
    progress: &Progress,
) -> Result<Option<Decision>, ExperimentError> {
    let (failing, can_trace) = (trials.step(), trials.runner.abilities().lines);
    let Some(working) = working.filter(|_| can_trace && trials.placed.is_recorded) else {
        return Ok(None);
    };
    // Two jumps of which one falls short run other lines too, and none of those decides it.
    if !is_at_once && !does_much_more_in(trials, working, progress)? {
        return Ok(None);
    }
    let from = failing.min(working) - 1;
    let start = Start::recorded(trials.runner, trials.branch, from, None, progress)?;
    deciding_line(&start, failing, working, |last, press| {
        trials.script(from + 1..=last, press.and_then(|at| trials.moved(at))).collect()
    })
}
