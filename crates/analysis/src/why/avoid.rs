//! Finds what would have kept a condition from turning true.

use std::ops::{ControlFlow, RangeInclusive};

use tickscope_format::{entry::Control, game::ActionIndex, words::grouped};
use tickscope_run::{
    branch::Branch,
    expression::Checked,
    job::Progress,
    runner::{Item, Reads, Report, Runner},
};

use super::{
    Fixes, Pace, Press, PressTrials, SECONDS_BACK, Scan,
    decision::find_decision,
    fixes::{FixSearch, Test},
    pausing::pauses,
    press::Placed,
    reach,
};
use crate::{
    blame::Decision,
    experiment::{ExperimentError, Start, unless_panic},
};

/// How many of the run's presses are changed, and for how many actions one is added.
const PRESSES: [usize; 3] = [6, 3, 2];
const ADDED_ACTIONS: [usize; 3] = [8, 3, 1];
/// Presses and releases are changed up to this long before the moment.
const SECONDS_CHANGED: u64 = 2;
/// No trial starts longer before the moment than this, so the condition is watched from there.
const SECONDS_WATCHED: u64 = 5;

#[derive(Clone, Debug)]
pub struct Avoidance {
    pub condition: Checked,
    /// The step in which it turns true. `None` if it does not, after the press that was named.
    pub step: Option<u64>,
    /// It is avoided if it is false in all of these.
    pub watched: RangeInclusive<u64>,
    /// The run's own presses are first, and of those the one that needs the least change.
    pub inputs: Vec<AvoidingInput>,
    /// Where the first of those parts from the nearest press that avoids it.
    pub decision: Option<Decision>,
    /// The state is changed just before this step.
    pub fix_step: u64,
    pub fixes: Fixes,
}

/// The changes to one press that avoid it. A part that is `None` was not tried.
#[derive(Clone, Debug)]
pub struct AvoidingInput {
    pub(super) placed: Placed,
    pub without: Option<bool>,
    pub timing: Option<Scan>,
    pub release: Option<Scan>,
}

impl AvoidingInput {
    pub fn press(&self) -> Press {
        self.placed.press
    }

    /// For how many steps it is held, if it is a press that the run lacks.
    pub fn added_for(&self) -> Option<u64> {
        let Placed { hold, is_recorded, .. } = self.placed;
        (!is_recorded).then_some(hold.release - hold.press)
    }
}

/// Whether the condition of `start` stays false in the `watched` steps. A panic avoids nothing,
/// and nor does quitting.
pub fn is_avoided(
    start: &Start<'_>,
    script: impl Iterator<Item = Item>,
    watched: &RangeInclusive<u64>,
    mut visit: impl FnMut(&Report<'_>),
) -> Result<bool, ExperimentError> {
    let mut comes = false;
    let played = start.play(script, Reads::default(), |it, monitor| {
        visit(it);
        if let Some(monitor) = monitor.filter(|_| watched.contains(&it.step)) {
            comes = it.has_quit || monitor.holds(it.step)?;
        }
        Ok(if comes { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    });
    Ok(unless_panic(played)?.is_some() && !comes)
}

struct Search<'a> {
    runner: &'a dyn Runner,
    branch: &'a Branch,
    condition: &'a Checked,
    pace: Pace,
    progress: &'a Progress,
}

/// With a `press`, this changes only that one, and is about the first time after it that the
/// condition is true. Otherwise that is in `step`. Calls `show` each time that a part is ready.
pub fn find_avoidance(
    runner: &dyn Runner,
    branch: &Branch,
    condition: &Checked,
    step: u64,
    press: Option<Press>,
    progress: &Progress,
    show: &dyn Fn(&Avoidance),
) -> Result<Avoidance, ExperimentError> {
    let (lanes, reach, pace) = (&branch.lanes, reach(branch), Pace::of(runner));
    let search = Search { runner, branch, condition, pace, progress: &progress.part(0, 2) };
    let (step, watched) = search.moment(step, press)?;
    let (inputs, fixes, condition) = (Vec::new(), Fixes::default(), condition.clone());
    let mut found = Avoidance {
        condition,
        step,
        watched: watched.clone(),
        inputs,
        decision: None,
        fix_step: 0,
        fixes,
    };
    let Some(step) = step else { return Ok(found) };
    show(&found);

    let first = step.saturating_sub(SECONDS_CHANGED * reach).max(*watched.start());
    let first = press.map_or(first, |press| press.step.min(first));
    let placed = |press| Placed::find(lanes, press, watched.end() + reach);
    let recent = (step.saturating_sub(SECONDS_BACK * reach).max(1)..=step).rev();
    let recent = recent.flat_map(|step| Press::all_at(lanes, step)).map(placed);
    let presses = match press {
        Some(press) => vec![placed(press)],
        None => recent.filter(|it| it.hold.release >= first).take(pace.pick(PRESSES)).collect(),
    };
    for placed in presses {
        found.inputs.push(search.change(placed, first..=step, &watched)?);
        found.inputs.sort_by_key(|it| {
            let own = it.placed.press.step;
            it.timing
                .as_ref()
                .and_then(|it| it.nearest(own))
                .map_or(u64::MAX, |at| at.abs_diff(own))
        });
        show(&found);
    }

    // The state and the config are tried at the press that came nearest to avoiding it.
    let nearest = found.inputs.iter().find(|it| it.timing.is_some());
    let working_step = nearest.and_then(|it| it.timing.as_ref()?.nearest(it.placed.press.step));
    let added = |action, step| {
        Placed::added(lanes, Press { control: Control::first_seat(action), step }, reach / 2)
    };
    let no_press = || added(ActionIndex(0), step.saturating_sub(reach / 2).max(first));
    let trials = search.trials(nearest.map_or_else(no_press, |it| it.placed));
    found.fix_step = trials.step();
    found.decision = find_decision(&trials, working_step, false, &progress.unreported())?;

    let input = lanes.exec(lanes.exec_of(step)).input;
    let mut actions =
        Vec::from_iter((0..branch.info.actions.len()).map(|it| ActionIndex(it as u8)));
    actions.retain(|&it| press.is_none() && !input.held(it) && !input.pressed(it));
    actions.sort_by_key(|&it| !lanes.edges.contains_key(&Control::first_seat(it)));
    let most = found.inputs.len() + pace.pick(ADDED_ACTIONS);
    for action in actions {
        if found.inputs.len() == most {
            break;
        }
        let input = search.change(added(action, step), first..=step, &watched)?;
        if !search.only_pauses(&input, *watched.end())? {
            found.inputs.push(input);
            show(&found);
        }
    }

    let search = FixSearch {
        trials: &trials,
        test: Test::Avoids(watched),
        condition: Some(search.condition),
        before: &search.start(trials.step() - 1)?,
        working_step,
        decision: found.decision.as_ref(),
    };
    let show = |fixes: &Fixes| show(&Avoidance { fixes: fixes.clone(), ..found.clone() });
    found.fixes = search.run(None, &progress.part(1, 2), &show)?;
    progress.check()?;
    Ok(found)
}

impl<'a> Search<'a> {
    fn start(&self, step: u64) -> Result<Start<'a>, ExperimentError> {
        Start::recorded(self.runner, self.branch, step, Some(self.condition), self.progress)
    }

    fn trials(&self, placed: Placed) -> PressTrials<'a> {
        let Self { runner, branch, pace, .. } = *self;
        // Otherwise any delay would avoid what happens in the run's last step.
        PressTrials { runner, branch, placed, pace, plays_past_end: true, echoes: Vec::new() }
    }

    /// The step in which the condition turns true, and the steps in which it must not be. Those
    /// begin after the last time that it was.
    fn moment(
        &self,
        step: u64,
        press: Option<Press>,
    ) -> Result<(Option<u64>, RangeInclusive<u64>), ExperimentError> {
        let (lanes, reach) = (&self.branch.lanes, reach(self.branch));
        let (from, last) = match press {
            Some(press) => (press.step, lanes.steps().min(press.step + SECONDS_BACK * reach)),
            None => (step, step),
        };
        let first = from.saturating_sub(SECONDS_WATCHED * reach).max(1);
        let script = Item::along(lanes, first..=last, |it| Item::step_of(lanes, lanes.exec_of(it)));
        let mut true_steps = Vec::new();
        self.start(first - 1)?.play(script, Reads::default(), |it, monitor| {
            let holds = monitor.map_or(Ok(false), |monitor| monitor.holds(it.step))?;
            true_steps.extend(holds.then_some(it.step));
            let is_found = holds && it.step >= from;
            Ok(if is_found { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        })?;
        let Some(mut step) = true_steps.pop_if(|step| *step >= from) else {
            let refusal = format!("{} is not true in step {}", self.condition, grouped(step));
            return press.map(|_| (None, from..=last)).ok_or(ExperimentError::Refused(refusal));
        };
        while let Some(before) = true_steps.pop_if(|it| *it + 1 == step && press.is_none()) {
            step = before;
        }
        Ok((Some(step), true_steps.last().map_or(first, |it| it + 1)..=step + reach))
    }

    fn only_pauses(&self, input: &AvoidingInput, last: u64) -> Result<bool, ExperimentError> {
        let nearest = input.timing.as_ref().and_then(|it| it.nearest(input.press().step));
        let trials = self.trials(input.placed);
        nearest.map_or(Ok(false), |at| {
            pauses(&trials, &self.start(at - 1)?, &[], trials.moved(at), last)
        })
    }

    /// Tries the press and its release in the other steps of `steps`.
    fn change(
        &self,
        placed: Placed,
        steps: RangeInclusive<u64>,
        watched: &RangeInclusive<u64>,
    ) -> Result<AvoidingInput, ExperimentError> {
        let (trials, (first, last)) = (self.trials(placed), steps.into_inner());
        let (press, reach) = (placed.hold.press, reach(self.branch));
        let avoids = |start: &Start<'_>, hold| {
            is_avoided(
                start,
                trials.script(start.step() + 1..=*watched.end(), hold),
                watched,
                |_| {},
            )
        };
        let factor = self.pace.pick([1, 2, 4]);
        let mut found = AvoidingInput { placed, without: None, timing: None, release: None };
        if press >= first {
            let nearby = trials.nearby_steps(reach);
            let tried = *nearby.start().max(watched.start())..=last.min(*nearby.end());
            let start = self.start(tried.start() - 1)?;
            // A press that is added has no step of its own, and the latest is the nearest.
            let own = (press + u64::from(!placed.is_recorded), false);
            let works = |at| avoids(&start, trials.moved(at));
            found.timing = Some(Scan::run(tried, own, factor, self.progress, works)?);
            found.without = placed.is_recorded.then(|| avoids(&start, None)).transpose()?;
        }
        let own = placed.hold.end().min(last + 1);
        let tried = own.saturating_sub(reach).max(first).max(press + 1)
            ..=last.min(own + reach).min(placed.next_press - 1);
        if placed.is_recorded && !tried.is_empty() {
            let start = self.start(tried.start() - 2)?;
            let works = |at| avoids(&start, Some(placed.released_in(at)));
            found.release = Some(Scan::run(tried, (own, false), factor, self.progress, works)?);
        }
        Ok(found)
    }
}
