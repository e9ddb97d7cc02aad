//! Removes input from a run for as long as the same failure still happens.

mod edits;
#[cfg(test)]
mod tests;

use tickscope_engine::{Levels, MAX_SEATS, SeatInput};
use tickscope_format::words::{counted, grouped};
use tickscope_run::{job::Progress, replay::Halt, runner::Runner};

pub(crate) use self::edits::join_equal;
use crate::experiment::{
    ExperimentError, Finding, Script, ScriptStart, Segment, Target, unless_panic,
};

/// It stops with its best script after it has simulated this many steps.
const BUDGET_STEPS: u64 = 10_000_000;
const SLOW_BUDGET_STEPS: u64 = 300_000;
/// Without some press, the failure may come this many seconds later.
const EXTRA_SECONDS: u64 = 2;
const SINGLE_ACTION_SECONDS: u64 = 10;

#[derive(Clone, Debug)]
pub struct Shrunk {
    /// It ends with the step that fails.
    pub script: Script,
    pub finding: Finding,
    pub steps_before: u64,
    pub presses_before: usize,
    /// False if the budget ran out first, or it was asked to stop.
    pub is_finished: bool,
}

/// `53 steps and 1 press`.
pub fn size(steps: u64, presses: usize) -> String {
    let plural = if presses == 1 { "" } else { "es" };
    format!("{} and {} press{plural}", counted(steps, "step"), grouped(presses))
}

impl Shrunk {
    pub fn summary(&self) -> String {
        let (before, after) = (
            size(self.steps_before, self.presses_before),
            size(self.script.steps(), self.script.presses()),
        );
        format!("Shrunk from {before} to {after}, after which {}.", self.finding)
    }
}

/// Plays `script`, and returns the step that first meets `target` or panics.
pub fn first_finding(
    runner: &dyn Runner,
    script: &Script,
    target: &Target,
    progress: &Progress,
) -> Result<Option<(u64, Finding)>, ExperimentError> {
    ScriptStart::new(runner, script, target, progress)?.find(&script.segments, None)
}

/// Where a script is from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FoundBy {
    /// A panic before the target's condition holds is an error.
    Play,
    /// Such a panic is what the hunt found, and is kept.
    Hunt,
}

/// Calls `show` with each script that is the best so far.
pub fn shrink(
    runner: &dyn Runner,
    mut script: Script,
    found_by: FoundBy,
    target: &Target,
    progress: &Progress,
    show: &dyn Fn(&Script),
) -> Result<Shrunk, ExperimentError> {
    let (step, finding) = match (first_finding(runner, &script, target, progress)?, target) {
        (Some((step, Finding::Panic(fault))), Target::Condition(_))
            if found_by == FoundBy::Play =>
        {
            return Err(Halt::Fault { step, fault }.into());
        }
        (Some(found), _) => found,
        (None, Target::Condition(it)) => {
            return Err(ExperimentError::Refused(format!(
                "{it} is true after no step of this run"
            )));
        }
        (None, Target::Crash) if runner.info().is_external() => {
            let why = "this run has no error, so it needs a condition to keep";
            return Err(ExperimentError::Refused(why.into()));
        }
        (None, Target::Crash) => {
            return Err(ExperimentError::Refused(
                "this run does not panic, and its numbers stay finite, so it needs a condition to keep".into(),
            ));
        }
    };
    script.truncate(step);
    let presses_before = script.presses();
    show(&script);
    let budget = if runner.abilities().is_slow { SLOW_BUDGET_STEPS } else { BUDGET_STEPS };
    let mut shrinker = Shrinker {
        runner,
        target,
        finding,
        script,
        max_steps: step,
        simulated: 0,
        budget,
        progress,
        show,
    };
    while shrinker.may_go_on() {
        let before = shrinker.script.clone();
        shrinker.use_frames()?;
        shrinker.try_single_actions()?;
        let mut count = shrinker.script.segments.len().next_power_of_two();
        while count > 0 {
            shrinker.pass(count, |rest, _| vec![edits::without_first(rest, count)])?;
            count /= 2;
        }
        shrinker.pass(1, edits::with_fewer_presses)?;
        shrinker.pass(1, edits::with_simpler_axes)?;
        shrinker.pass(1, edits::with_shorter_wait)?;
        if shrinker.script == before {
            break;
        }
    }
    let is_finished = shrinker.may_go_on();
    let Shrinker { script, finding, .. } = shrinker;
    Ok(Shrunk { script, finding, steps_before: step, presses_before, is_finished })
}

struct Shrinker<'a> {
    runner: &'a dyn Runner,
    target: &'a Target,
    finding: Finding,
    /// The best so far.
    script: Script,
    max_steps: u64,
    simulated: u64,
    budget: u64,
    progress: &'a Progress,
    show: &'a dyn Fn(&Script),
}

impl Shrinker<'_> {
    fn may_go_on(&self) -> bool {
        self.simulated < self.budget && !self.progress.is_stopping()
    }

    /// A frame for each step reads best, but it cannot give every input that longer frames can.
    fn use_frames(&mut self) -> Result<(), ExperimentError> {
        let script = Script { is_whole_steps: false, ..self.script.clone() };
        if self.script.is_whole_steps
            && let Some((step, finding)) =
                first_finding(self.runner, &script, self.target, self.progress)?
            && finding.is_same_as(&self.finding)
        {
            (self.script, self.finding) = (script, finding);
            self.script.truncate(step);
        }
        Ok(())
    }

    /// Holds each action alone from the start. Removing parts in turn can miss that.
    fn try_single_actions(&mut self) -> Result<(), ExperimentError> {
        let start = ScriptStart::new(self.runner, &self.script, self.target, self.progress)?;
        let steps = SINGLE_ACTION_SECONDS * u64::from(self.runner.info().steps_per_second);
        let game = self.runner.info();
        for action in game.slots().filter(|&action| game.reads_input(game.action_name(action))) {
            let mut segment = Segment { steps, ..Segment::default() };
            segment.input.seats[0] = SeatInput::default().with_press(action).with_held(&[action]);
            self.keep_if_better(&start, 0, vec![segment])?;
        }
        Ok(())
    }

    /// At every `stride` segments, tries the replacements that `edit` offers for the rest of the
    /// script. The steps before that place are played only once.
    fn pass(
        &mut self,
        stride: usize,
        edit: impl Fn(&[Segment], &[Levels; MAX_SEATS]) -> Vec<Vec<Segment>>,
    ) -> Result<(), ExperimentError> {
        let mut start = ScriptStart::new(self.runner, &self.script, self.target, self.progress)?;
        let mut index = 0;
        'places: while index < self.script.segments.len() && self.may_go_on() {
            self.progress.report(self.simulated as usize, self.budget as usize)?;
            for rest in edit(&self.script.segments[index..], start.levels()) {
                if self.keep_if_better(&start, index, rest)? {
                    continue 'places;
                }
            }
            let passed =
                &self.script.segments[index..self.script.segments.len().min(index + stride)];
            self.simulated += passed.iter().map(|segment| segment.steps).sum::<u64>();
            index += stride;
            // The last segment may end in the panic.
            let Some(next) = unless_panic(start.after(passed, None))? else { break };
            start = next;
        }
        Ok(())
    }

    fn keep_if_better(
        &mut self,
        start: &ScriptStart<'_>,
        index: usize,
        mut rest: Vec<Segment>,
    ) -> Result<bool, ExperimentError> {
        if self.progress.is_stopping() {
            return Ok(false);
        }
        let last = rest.last().or(self.script.segments[..index].last());
        let input = last.map(Segment::input_without_edges).unwrap_or_default();
        let steps = EXTRA_SECONDS * u64::from(self.runner.info().steps_per_second);
        rest.push(Segment { before: Vec::new(), input, steps });

        let found = start.find(&rest, None)?;
        self.simulated += match found {
            Some((step, _)) => step - start.step(),
            None => rest.iter().map(|segment| segment.steps).sum(),
        };
        let is_same =
            |(step, it): &(u64, Finding)| it.is_same_as(&self.finding) && *step <= self.max_steps;
        let Some((step, finding)) = found.filter(is_same) else { return Ok(false) };

        edits::join_equal(&mut rest, self.script.is_whole_steps);
        let segments = [&self.script.segments[..index], &rest].concat();
        let mut script = Script { segments, config: self.script.config.clone(), ..self.script };
        script.truncate(step);
        let is_better = edits::cost(&script) < edits::cost(&self.script);
        if is_better {
            (self.show)(&script);
            (self.script, self.finding) = (script, finding);
        }
        Ok(is_better)
    }
}
