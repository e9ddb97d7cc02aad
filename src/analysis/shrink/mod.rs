//! Removes input from a run for as long as the same failure still happens.

mod edits;
#[cfg(test)]
mod tests;

use super::experiment::{ExperimentError, Finding, Script, ScriptTrial, Segment, Target};
use crate::{
    engine::{Levels, MAX_SEATS, SeatInput},
    history::{
        job::Progress,
        replay::{Halt, Replayer},
    },
    words::{counted, grouped},
};

/// It stops with its best script after it has simulated this many steps.
const BUDGET_STEPS: u64 = 10_000_000;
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
    /// False if the budget ran out first.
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
    replayer: &Replayer,
    script: &Script,
    target: &Target,
    progress: &Progress,
) -> Result<Option<(u64, Finding)>, Halt> {
    let mut player = ScriptTrial::start(replayer, script, target).map_err(Halt::at(0u64))?;
    for segment in &script.segments {
        progress.check()?;
        if let Some(finding) = player.play(segment) {
            return Ok(Some((player.trial.step, finding)));
        }
    }
    Ok(None)
}

/// Calls `show` with each script that is the best so far.
pub fn shrink(
    replayer: &Replayer,
    mut script: Script,
    target: &Target,
    progress: &Progress,
    show: &dyn Fn(&Script),
) -> Result<Shrunk, ExperimentError> {
    let (step, finding) = match (first_finding(replayer, &script, target, progress)?, target) {
        (Some((step, Finding::Panic(fault))), Target::Condition(_)) => {
            return Err(Halt::Fault { step, fault }.into());
        }
        (Some(found), _) => found,
        (None, Target::Condition(it)) => {
            return Err(ExperimentError::Refused(format!(
                "{it} is true after no step of this run"
            )));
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
    let mut shrinker = Shrinker {
        replayer,
        target,
        finding,
        script,
        max_steps: step,
        simulated: 0,
        progress,
        show,
    };
    loop {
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
    let Shrinker { script, finding, simulated, .. } = shrinker;
    Ok(Shrunk {
        script,
        finding,
        steps_before: step,
        presses_before,
        is_finished: simulated < BUDGET_STEPS,
    })
}

struct Shrinker<'a> {
    replayer: &'a Replayer,
    target: &'a Target,
    finding: Finding,
    /// The best so far.
    script: Script,
    max_steps: u64,
    simulated: u64,
    progress: &'a Progress,
    show: &'a dyn Fn(&Script),
}

impl Shrinker<'_> {
    /// A frame for each step reads best, but it cannot give every input that longer frames can.
    fn use_frames(&mut self) -> Result<(), Halt> {
        let script = Script { is_whole_steps: false, ..self.script.clone() };
        if self.script.is_whole_steps
            && let Some((step, finding)) =
                first_finding(self.replayer, &script, self.target, self.progress)?
            && finding.is_same_as(&self.finding)
        {
            (self.script, self.finding) = (script, finding);
            self.script.truncate(step);
        }
        Ok(())
    }

    /// Holds each action alone from the start. Removing parts in turn can miss that.
    fn try_single_actions(&mut self) -> Result<(), Halt> {
        let start =
            ScriptTrial::start(self.replayer, &self.script, self.target).map_err(Halt::at(0u64))?;
        let steps = SINGLE_ACTION_SECONDS * u64::from(self.replayer.host.info.steps_per_second);
        for action in self.replayer.host.info.slots() {
            let mut segment = Segment { steps, ..Segment::default() };
            segment.input.seats[0] = SeatInput::default().with_press(action).with_held(&[action]);
            self.keep_if_better(&start, 0, vec![segment]);
        }
        Ok(())
    }

    /// At every `stride` segments, tries the replacements that `edit` offers for the rest of the
    /// script. The steps before that place are played only once.
    fn pass(
        &mut self,
        stride: usize,
        edit: impl Fn(&[Segment], &[Levels; MAX_SEATS]) -> Vec<Vec<Segment>>,
    ) -> Result<(), Halt> {
        let mut start =
            ScriptTrial::start(self.replayer, &self.script, self.target).map_err(Halt::at(0u64))?;
        let mut index = 0;
        while index < self.script.segments.len() && self.simulated < BUDGET_STEPS {
            self.progress.report(self.simulated as usize, BUDGET_STEPS as usize)?;
            let offers = edit(&self.script.segments[index..], &start.levels);
            if offers.into_iter().any(|rest| self.keep_if_better(&start, index, rest)) {
                continue;
            }
            for segment in self.script.segments[index..].iter().take(stride) {
                start.play(segment);
                self.simulated += segment.steps;
            }
            index += stride;
        }
        Ok(())
    }

    fn keep_if_better(
        &mut self,
        start: &ScriptTrial<'_>,
        index: usize,
        mut rest: Vec<Segment>,
    ) -> bool {
        let Ok(mut player) = start.try_clone() else { return false };
        let last = rest.last().or(self.script.segments[..index].last());
        let input = last.map(Segment::input_without_edges).unwrap_or_default();
        let steps = EXTRA_SECONDS * u64::from(self.replayer.host.info.steps_per_second);
        rest.push(Segment { before: Vec::new(), input, steps });

        let finding = rest.iter().find_map(|segment| player.play(segment));
        self.simulated += player.trial.step - start.trial.step;
        let is_same =
            |it: &Finding| it.is_same_as(&self.finding) && player.trial.step <= self.max_steps;
        let Some(finding) = finding.filter(is_same) else { return false };

        edits::join_equal(&mut rest, self.script.is_whole_steps);
        let segments = [&self.script.segments[..index], &rest].concat();
        let mut script = Script { segments, config: self.script.config.clone(), ..self.script };
        script.truncate(player.trial.step);
        let is_better = edits::cost(&script) < edits::cost(&self.script);
        if is_better {
            (self.show)(&script);
            (self.script, self.finding) = (script, finding);
        }
        is_better
    }
}
