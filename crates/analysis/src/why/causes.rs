//! Finds the earlier presses that an event or a condition depends on, by leaving out each in turn.

use std::ops::ControlFlow;

use tickscope_format::words::grouped;
use tickscope_run::{
    branch::Branch,
    expression::Checked,
    job::Progress,
    runner::{Reads, Runner},
};

use super::{Press, PressTrials, SECONDS_BACK, reach};
use crate::experiment::{ExperimentError, Start, map_in_batches, unless_panic};

const MAX_PRESSES: usize = 32;

#[derive(Clone, Debug)]
pub struct Causes {
    pub condition: Checked,
    pub step: u64,
    /// How many presses were left out, from this step on.
    pub tried: usize,
    pub first_step: u64,
    /// Each press without which the condition is false at the step, and the nearest step within a
    /// second at which it is true instead.
    pub presses: Vec<(Press, Option<u64>)>,
}

pub fn find_causes(
    runner: &dyn Runner,
    branch: &Branch,
    condition: &Checked,
    step: u64,
    progress: &Progress,
) -> Result<Causes, ExperimentError> {
    let (lanes, reach) = (&branch.lanes, reach(branch));
    let (last, mut first_step) =
        ((step + reach).min(lanes.steps()), step.saturating_sub(SECONDS_BACK * reach).max(1));
    let presses = (first_step..=step).rev().flat_map(|step| Press::all_at(lanes, step).rev());
    let mut presses: Vec<Press> = presses.take(MAX_PRESSES).collect();
    presses.reverse();
    if presses.len() == MAX_PRESSES {
        first_step = presses[0].step;
    }
    let mut starts = Vec::new();
    for &press in &presses {
        let start = Start::recorded(runner, branch, press.step - 1, Some(condition), progress)?;
        starts.push((press, start));
    }
    let true_steps = |press: Press, start: &Start<'_>, is_kept: bool| {
        let (trials, mut steps) = (PressTrials::new(runner, branch, press, last), Vec::new());
        let script = trials.script(press.step..=last, trials.own().filter(|_| is_kept));
        let played = start.play(script, Reads::default(), |it, monitor| {
            if let Some(monitor) = monitor.filter(|_| it.step.abs_diff(step) <= reach) {
                steps.extend(monitor.holds(it.step)?.then_some(it.step));
            }
            Ok(ControlFlow::Continue(()))
        });
        unless_panic(played).map(|_| steps)
    };
    if let Some((press, start)) = starts.last()
        && !true_steps(*press, start, true)?.contains(&step)
    {
        return Err(ExperimentError::Refused(format!(
            "{condition} is not true in step {}",
            grouped(step)
        )));
    }
    let found = map_in_batches(starts.iter(), progress, |(press, start)| {
        let nearest =
            true_steps(*press, start, false)?.into_iter().min_by_key(|it| it.abs_diff(step));
        Ok((nearest != Some(step)).then_some((*press, nearest)))
    })?;
    let (condition, tried) = (condition.clone(), presses.len());
    Ok(Causes {
        condition,
        step,
        tried,
        first_step,
        presses: found.into_iter().flatten().collect(),
    })
}
