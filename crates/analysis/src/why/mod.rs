//! Explains a press by experiment: what it caused, when it would have worked, and what stood in its
//! way. `docs/how-to/explaining.md` is the manual.

mod avoid;
mod causes;
mod comparison;
mod decision;
mod echoes;
mod fixes;
mod goal;
mod pausing;
mod press;
mod proposals;
mod scan;
#[cfg(test)]
mod tests;
mod timing;
mod wording;

use tickscope_format::tree::{Path, Value};
use tickscope_run::{
    branch::Branch,
    expression::Checked,
    job::Progress,
    runner::Runner,
    tree_diff::{Difference, differences},
};

pub use self::{
    avoid::{Avoidance, AvoidingInput, find_avoidance},
    causes::{Causes, find_causes},
    fixes::{Fix, Fixes, Holds, NewValue},
    goal::{Goal, Outcome},
    press::Press,
    scan::Scan,
    timing::Timing,
    wording::{Alternative, Answer, Report},
};
use self::{
    comparison::{Comparison, Sent},
    decision::find_decision,
    echoes::{echo_above, echoes_among},
    fixes::{Expired, FixSearch, Test},
    press::{Placed, PressTrials},
};
use crate::{
    blame::Decision,
    check::Leniency,
    experiment::{ExperimentError, Start},
};

/// How many of the fields that a press first changes are kept.
const MAX_FIELDS: usize = 64;
/// How far before a moment the presses that led to it are looked for.
const SECONDS_BACK: u64 = 10;

/// What a trial costs. Each search is bounded by counts that depend on this and never on the time,
/// so that its answer is always the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Pace {
    Fast,
    /// A step takes about a millisecond.
    Forks,
    /// And each trial plays the run from step 0.
    Restarts,
}

impl Pace {
    fn of(runner: &dyn Runner) -> Self {
        let abilities = runner.abilities();
        match (abilities.is_slow, abilities.snapshots) {
            (false, _) => Self::Fast,
            (true, true) => Self::Forks,
            (true, false) => Self::Restarts,
        }
    }

    /// `limits` are in the order of the variants.
    fn pick<T: Copy>(self, limits: [T; 3]) -> T {
        limits[self as usize]
    }
}

/// A part that is `None` or empty has not been tried, or not yet.
#[derive(Clone, Debug)]
pub struct Explanation {
    placed: Placed,
    /// The last step that was compared.
    pub last_step: u64,
    /// The events that happen only with the press, and only without it.
    pub effects: Vec<Sent>,
    pub prevented: Vec<Sent>,
    /// The first step that differs, and its fields: `a` is with the press.
    pub fields: Option<(u64, Vec<Difference>)>,
    /// With no goal but any change, one to these fields does not count.
    echoes: Vec<Path>,
    /// If it has no usual event: what the same press did at other times. The first is the default.
    pub goals: Vec<Checked>,
    pub timing: Option<Timing>,
    /// The steps that could take the release.
    pub release: Option<Scan>,
    /// The rest is tried only for a press that does not work.
    pub decision: Option<Decision>,
    pub fixes: Fixes,
    expired: Option<Expired>,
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
    let (reach, aside) = (reach(branch), &progress.unreported());
    let mut before = Start::recorded(runner, branch, press.step - 1, want, aside)?;
    let mut trials = PressTrials::new(runner, branch, press, press.step + 3 * reach);
    let mut own = Comparison::of_own(&trials, &before, reach, true)?;
    own.check_replays(branch)?;
    let fields = own.first_change.map(|step| fields_at(&trials, step, aside));
    let mut found = Explanation {
        placed: trials.placed,
        last_step: (press.step + reach).min(branch.lanes.steps()),
        effects: own.added.clone(),
        prevented: own.removed.clone(),
        fields: fields.transpose()?,
        echoes: Vec::new(),
        goals: Vec::new(),
        timing: None,
        release: None,
        decision: None,
        fixes: Fixes::default(),
        expired: None,
    };
    show(&found);

    // An external game's events are mostly sounds, and many of its keys have none.
    let (is_external, has_events) = (branch.info.is_external(), !branch.results.events.is_empty());
    let may_propose = want.is_none() && (is_external || !has_events);
    let timing = (!may_propose || timing::suggests_event(&trials))
        .then(|| timing::try_nearby_steps(&trials, &own, want, false, &progress.part(0, 6)))
        .transpose()?
        .filter(|it| !may_propose || it.goal.outcome != Outcome::AnyChange);
    if timing.is_none() {
        found.goals = proposals::propose_goals(&trials, &progress.part(0, 6))?;
    }
    let guess = found.goals.first().cloned();
    let condition = want.or(guess.as_ref());
    if guess.is_some() {
        before = Start::recorded(runner, branch, press.step - 1, condition, aside)?;
        own.first_wanted = Comparison::of_own(&trials, &before, reach, false)?.first_wanted;
    } else if let (None, Some((_, fields))) = (&timing, &found.fields) {
        found.echoes = echoes_among(fields);
        trials.echoes.clone_from(&found.echoes);
        if !found.echoes.is_empty() {
            own = Comparison::of_own(&trials, &before, reach, true)?;
        }
    }
    let timing = match timing {
        Some(timing) => timing,
        None => timing::try_nearby_steps(&trials, &own, condition, true, &progress.part(1, 6))?,
    };
    found.timing = Some(timing.clone());
    show(&found);
    found.release = timing::try_releases(&trials, &before, &timing, &progress.part(2, 6))?;
    if !timing.works {
        let is_at_once = timing.goal.usual_delay.is_some();
        let working_step = timing.nearest_at_once(press.step);
        found.decision = find_decision(&trials, working_step, is_at_once, aside)?;
        show(&found);
        let changed = found.fields.as_ref().map_or(&[][..], |(_, fields)| fields);
        let search = FixSearch {
            trials: &trials,
            test: Test::Works(timing.goal.clone()),
            condition,
            before: &before,
            working_step: working_step.or(timing.steps.nearest(press.step)),
            decision: found.decision.as_ref(),
        };
        found.expired = search.expired_timer(changed, aside)?;
        let show = |fixes: &Fixes| show(&Explanation { fixes: fixes.clone(), ..found.clone() });
        found.fixes = search.run(found.expired.as_ref(), &progress.rest(3, 6), &show)?;
    }
    progress.check()?;
    Ok(found)
}

fn fields_at(
    trials: &PressTrials<'_>,
    step: u64,
    progress: &Progress,
) -> Result<(u64, Vec<Difference>), ExperimentError> {
    let tree =
        |hold| Ok::<_, ExperimentError>(trials.trees(step..=step, hold, progress)?.remove(0));
    let mut fields = differing(trials.branch, tree(trials.own())?, tree(None)?, MAX_FIELDS);
    fields.sort_by_cached_key(|it| echo_above(&it.path).is_some());
    Ok((step, fields))
}

/// The first fields that differ, but for those that the run ignores.
fn differing(branch: &Branch, a: Value, b: Value, limit: usize) -> Vec<Difference> {
    let lenient = Leniency::default().with_ignored_of(&branch.info);
    match lenient.is_strict() {
        true => differences(&a, &b, limit),
        false => lenient.differences(&[a, b]).into_iter().take(limit).collect(),
    }
}
