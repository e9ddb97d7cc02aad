//! Explains a press by experiment: what it caused, when it would have worked, and what stood in its
//! way. `docs/explaining.md` is the manual.

mod causes;
mod fixes;
mod press;
#[cfg(test)]
mod tests;
mod timing;
mod wording;

use std::{ops::RangeInclusive, sync::Arc};

use tickscope_run::{
    branch::Branch,
    expression::{Checked, event_kind},
    job::Progress,
    runner::Runner,
    stored::StoredTrees,
    tree_diff::{Difference, differences},
};

use self::press::{Comparison, PressTrials};
pub use self::{
    causes::{Causes, find_causes},
    fixes::{ConfigFixes, Fix},
    press::Press,
    wording::{Alternative, Answer, Report},
};
use crate::{
    check::Leniency,
    experiment::{ExperimentError, Start},
};

const MAX_EFFECTS: usize = 4;
const MAX_FIELDS: usize = 3;

/// What it means that a press works.
#[derive(Clone, Debug, PartialEq)]
pub struct Goal {
    pub outcome: Outcome,
    /// The outcome usually comes in the step that takes the press, so a later one does not count.
    pub is_immediate: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Condition(Checked),
    /// The kind of event that this action usually causes.
    Event(String),
    AnyChange,
}

/// A part that is `None` has not been tried yet.
#[derive(Clone, Debug)]
pub struct Explanation {
    pub press: Press,
    /// The last step that was compared.
    pub last_step: u64,
    /// The first events that happen only with the press, and only without it.
    pub effects: Vec<(u64, Arc<str>)>,
    pub prevented: Vec<(u64, Arc<str>)>,
    /// The first step that differs, and its fields: `a` is with the press.
    pub fields: Option<(u64, Vec<Difference>)>,
    pub timing: Option<Timing>,
    /// These two stay `None` for a press that works.
    pub state: Option<Vec<Fix>>,
    pub config: Option<ConfigFixes>,
}

#[derive(Clone, Debug)]
pub struct Timing {
    pub goal: Goal,
    /// Whether the press works where it is.
    pub works: bool,
    /// The step in which the outcome comes, if that is too late to count.
    pub late: Option<u64>,
    pub tried: RangeInclusive<u64>,
    /// How many of those steps were tried. It is not all if each trial must start the game again.
    pub count: u64,
    pub working: Vec<RangeInclusive<u64>>,
    /// What is sent from the press's step on, when it is left out.
    pub events_without: Vec<(u64, Arc<str>)>,
}

impl Outcome {
    /// How many steps after the press it comes.
    fn delay(&self, found: &Comparison, next_press: u64) -> Option<u64> {
        let step = match self {
            Self::Condition(_) => return Some(found.first_wanted? - found.step),
            Self::Event(kind) => found.added.iter().find(|(_, it)| event_kind(it) == kind)?.0,
            Self::AnyChange => found.first_change?,
        };
        // What happens from the next press on is that press's doing.
        (step < next_press).then(|| step - found.step)
    }
}

impl Goal {
    fn new(outcome: Outcome, results: &[(u64, Comparison)], next_press: u64) -> Self {
        let delays: Vec<u64> =
            results.iter().filter_map(|(_, it)| outcome.delay(it, next_press)).collect();
        let at_once = delays.iter().filter(|&&delay| delay == 0).count();
        Self { is_immediate: outcome != Outcome::AnyChange && at_once * 4 > delays.len(), outcome }
    }

    /// For how many steps after the press a trial must go on.
    fn steps_to_follow(&self, branch: &Branch) -> u64 {
        if self.is_immediate { 0 } else { reach(branch) }
    }

    fn is_met(&self, found: &Comparison, next_press: u64) -> bool {
        self.outcome.delay(found, next_press).is_some_and(|delay| delay == 0 || !self.is_immediate)
    }
}

/// How far a press is moved, and for how long its effects are followed: one second.
pub fn reach(branch: &Branch) -> u64 {
    u64::from(branch.info.steps_per_second).clamp(8, 240)
}

/// Calls `show` each time that a part is ready.
pub fn explain(
    runner: &dyn Runner,
    branch: &Branch,
    press: Press,
    want: Option<&Checked>,
    progress: &Progress,
    show: &dyn Fn(&Explanation),
) -> Result<Explanation, ExperimentError> {
    let reach = reach(branch);
    let before = Start::recorded(runner, branch, press.step - 1, want, progress)?;
    let trials = PressTrials::new(runner, branch, press, press.step + 2 * reach);
    let found = trials.compare(&before, reach, true)?;
    trials.check_replays(&found)?;
    let first = |events: &[(u64, Arc<str>)]| events.iter().take(MAX_EFFECTS).cloned().collect();
    let fields = found.first_change.map(|step| fields_at(&trials, &before, step));
    let mut explanation = Explanation {
        press,
        last_step: (press.step + reach).min(branch.lanes.steps()),
        effects: first(&found.added),
        prevented: first(&found.removed),
        fields: fields.transpose()?,
        timing: None,
        state: None,
        config: None,
    };
    show(&explanation);

    let timing = timing::try_nearby_steps(&trials, &found, want, &progress.part(0, 3))?;
    explanation.timing = Some(timing.clone());
    if !timing.works {
        show(&explanation);
        explanation.state = fixes::in_state(&trials, &before, &timing, &progress.part(1, 3))?;
        show(&explanation);
        explanation.config =
            Some(fixes::in_config(&trials, &timing.goal, want, &progress.part(2, 3))?);
    }
    progress.check()?;
    Ok(explanation)
}

fn fields_at(
    trials: &PressTrials<'_>,
    before: &Start<'_>,
    step: u64,
) -> Result<(u64, Vec<Difference>), ExperimentError> {
    let tree = |at| before.tree_after(trials.script(before, step, at));
    // `check_replays` has shown that an external game's trial with the press is the recorded run.
    let Branch { info, lanes, results, .. } = trials.branch;
    let stored = info.is_external().then(|| results.stored_tree(lanes.exec_of(step))).flatten();
    let with = stored.map_or_else(|| tree(Some(trials.press.step)), Ok)?;
    let lenient = Leniency::default().with_ignored_of(info);
    let found = match lenient.is_strict() {
        true => differences(&with, &tree(None)?, MAX_FIELDS),
        false => lenient.differences(&[with, tree(None)?]).into_iter().take(MAX_FIELDS).collect(),
    };
    Ok((step, found))
}
