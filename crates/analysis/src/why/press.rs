//! Plays the steps around one press with the press moved or left out.

use std::{
    ops::{ControlFlow, RangeInclusive},
    sync::Arc,
};

use tickscope_engine::{EdgeKind, StateHash, TickInput};
use tickscope_format::{entry::Control, game::ActionIndex};
use tickscope_run::{
    branch::Branch,
    edit::{Edit, PressAt},
    lanes::Lanes,
    replay::Halt,
    rows::EdgeOutcome,
    runner::{Item, Reads, Runner},
};

use crate::experiment::{ExperimentError, Start};

/// A press, by the step of the branch's line that took it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Press {
    pub control: Control,
    pub step: u64,
}

impl Press {
    /// The presses that `step` took.
    pub fn all_at(lanes: &Lanes, step: u64) -> impl DoubleEndedIterator<Item = Self> {
        let seats = input_at(lanes, step).seats.iter().enumerate();
        seats.flat_map(move |(seat, input)| {
            let actions = input.presses.iter().map(|&action| ActionIndex(action));
            actions.map(move |action| Self { control: Control { seat: seat as u8, action }, step })
        })
    }

    /// Where it was read. A step that was given whole has no edges.
    pub fn read_at(self, lanes: &Lanes) -> Option<PressAt> {
        let (lane, exec) = (lanes.edges.get(&self.control)?, lanes.exec_of(self.step));
        let read = lane.partition_point(|edge| edge.frame <= lanes.exec(exec).frame);
        let edge = lane.range(0..read).rev().find(|edge| {
            edge.kind == EdgeKind::Press && edge.outcome == EdgeOutcome::Taken(exec)
        })?;
        Some(PressAt { frame: edge.frame as usize, place: edge.place as usize })
    }

    /// The edit that leaves it out, or moves it to the frame of the step `to`.
    pub fn edit(self, lanes: &Lanes, to: Option<u64>) -> Option<Edit> {
        let (control, press) = (self.control, self.read_at(lanes)?);
        Some(match to {
            Some(to) => {
                Edit::Move { control, press, to: lanes.exec(lanes.exec_of(to)).frame as usize }
            }
            None => Edit::Remove { control, press },
        })
    }
}

fn input_at(lanes: &Lanes, step: u64) -> &Arc<TickInput> {
    lanes.exec(lanes.exec_of(step)).input
}

/// How a trial with the press differs from the same trial without it.
#[derive(Clone, Default)]
pub struct Comparison {
    /// The step that took the press.
    pub step: u64,
    /// The first step after which the states or the events differ.
    pub first_change: Option<u64>,
    /// The events that are sent only with the press.
    pub added: Vec<(u64, Arc<str>)>,
    /// The events that are sent only without it.
    pub removed: Vec<(u64, Arc<str>)>,
    /// The first step at which the condition is true only with the press.
    pub first_wanted: Option<u64>,
    /// The step and hash of the last state with the press that was hashed.
    last_hash: Option<(u64, StateHash)>,
}

/// A trial without the press. One serves all the trials that move it.
pub struct Without {
    first_step: u64,
    pub steps: Vec<StepWithout>,
    /// The panic in the step after those.
    fault: Option<Halt>,
    has_hashes: bool,
}

pub struct StepWithout {
    pub events: Vec<Arc<str>>,
    hash: Option<StateHash>,
    holds: bool,
}

pub struct PressTrials<'a> {
    pub runner: &'a dyn Runner,
    pub branch: &'a Branch,
    pub press: Press,
    /// The step that took its release, and the one that took the next press. Each is past the steps
    /// that trials play if there is none.
    release: u64,
    pub next_press: u64,
}

impl<'a> PressTrials<'a> {
    /// Trials may play up to step `last`.
    pub fn new(runner: &'a dyn Runner, branch: &'a Branch, press: Press, last: u64) -> Self {
        let Control { seat, action } = press.control;
        let seat_at = |step| input_at(&branch.lanes, step).seat(seat.into());
        let later = || press.step + 1..=last.min(branch.lanes.steps());
        let never = u64::from(u32::MAX);
        let next_press = later().find(|&step| seat_at(step).pressed(action)).unwrap_or(never);
        let release = later().find(|&step| seat_at(step).released(action)).unwrap_or(never);
        Self { runner, branch, press, release: release.min(next_press), next_press }
    }

    pub fn steps_held(&self) -> u64 {
        self.release - self.press.step
    }

    /// Fails unless the press where it is gave the recorded states, as far as it was compared.
    pub fn check_replays(&self, own: &Comparison) -> Result<(), ExperimentError> {
        match own.last_hash {
            Some((step, hash)) if hash != self.branch.hash_at(step) => {
                Err(ExperimentError::Differs(step))
            }
            _ => Ok(()),
        }
    }

    /// The steps within `reach` that it can move to without passing another press of its action.
    pub fn nearby_steps(&self, reach: u64) -> RangeInclusive<u64> {
        let (Control { seat, action }, step) = (self.press.control, self.press.step);
        let first = step.saturating_sub(reach).max(1);
        let is_release =
            |&step: &u64| input_at(&self.branch.lanes, step).seat(seat.into()).released(action);
        let last = (step + reach).min(self.next_press - 1).min(self.branch.lanes.steps());
        (first..=step).rfind(is_release).unwrap_or(first)..=last
    }

    /// The steps after `start` as they were recorded, but with the press in the step `at`, or left out.
    pub fn script(
        &self,
        start: &Start<'_>,
        last: u64,
        at: Option<u64>,
    ) -> impl Iterator<Item = Item> {
        let lanes: &'a Lanes = &self.branch.lanes;
        let release = at.map_or(0, |at| (at + self.release - self.press.step).min(self.next_press));
        // Trials run on all cores, which would fight over the counts of the run's own inputs.
        let mut copy: Option<(&TickInput, Arc<TickInput>)> = None;
        let mut step_of = move |step: u64, recorded: &'a TickInput| {
            let is_edited = (self.press.step..=self.release).contains(&step)
                || at.is_some_and(|at| (at..=release).contains(&step));
            if is_edited && at != Some(self.press.step) {
                return Item::Step(self.edited(step, at, release).into());
            }
            copy.take_if(|(source, _)| !std::ptr::eq(*source, recorded));
            Item::Step(copy.get_or_insert_with(|| (recorded, recorded.clone().into())).1.clone())
        };
        let steps = start.step() + 1..=last.min(lanes.steps());
        Item::along(lanes, steps, move |step| step_of(step, input_at(lanes, step)))
    }

    /// `release` is the step of the moved release.
    fn edited(&self, step: u64, at: Option<u64>, release: u64) -> TickInput {
        let lanes = &self.branch.lanes;
        let (Control { seat, action }, mut input) =
            (self.press.control, TickInput::clone(input_at(lanes, step)));
        let edited = &mut input.seats[usize::from(seat)];
        if (self.press.step..self.release).contains(&step) {
            edited.presses.retain(|&pressed| pressed != action.0);
            edited.held &= !action.bit();
        } else if step == self.release {
            edited.released &= !action.bit();
        }
        if let Some(at) = at {
            if (at..release).contains(&step) {
                edited.presses.extend((step == at).then_some(action.0));
                let recorded = input_at(lanes, step - at + self.press.step).seat(seat.into());
                edited.held |= recorded.held & action.bit();
            } else if step == release {
                edited.released |= action.bit();
            }
        }
        input
    }

    /// Plays up to step `last`. Without hashes, only events tell that the press changes something.
    pub fn without(
        &self,
        start: &Start<'_>,
        last: u64,
        has_hashes: bool,
    ) -> Result<Without, ExperimentError> {
        let (mut steps, reads) = (Vec::new(), Reads { hash: has_hashes, ..Reads::default() });
        let played = start.play(self.script(start, last, None), reads, |it, monitor| {
            let hash =
                has_hashes.then(|| it.state.hash()).transpose().map_err(Halt::at(it.step))?;
            let holds = monitor.map_or(Ok(false), |monitor| monitor.holds(it.step))?;
            steps.push(StepWithout { events: it.events.to_vec(), hash, holds });
            Ok(ControlFlow::Continue(()))
        });
        let fault = match played {
            Err(ExperimentError::Halt(halt @ Halt::Fault { .. })) => Some(halt),
            played => played.map(|()| None)?,
        };
        Ok(Without { first_step: start.step() + 1, steps, fault, has_hashes })
    }

    /// Plays the press in the step `at`, and compares that step and `steps` more with `without`,
    /// or until it has found enough.
    pub fn compare_at(
        &self,
        start: &Start<'_>,
        at: u64,
        steps: u64,
        without: &Without,
        is_enough: impl Fn(&Comparison) -> bool,
    ) -> Result<Comparison, ExperimentError> {
        let mut found = Comparison { step: at, ..Comparison::default() };
        let reads = Reads { hash: without.has_hashes, ..Reads::default() };
        start.play(self.script(start, at + steps, Some(at)), reads, |with, monitor| {
            let step = with.step;
            if step < at {
                return Ok(ControlFlow::Continue(()));
            }
            let Some(without) = without.steps.get((step - without.first_step) as usize) else {
                return Err(without.fault.clone().expect("only a panic ends it early").into());
            };
            for (list, a, b) in [
                (&mut found.added, with.events, &without.events[..]),
                (&mut found.removed, &without.events, with.events),
            ] {
                list.extend(a.iter().filter(|it| !b.contains(it)).map(|it| (step, it.clone())));
            }
            if found.first_change.is_none() {
                let hash =
                    without.hash.map(|_| with.state.hash()).transpose().map_err(Halt::at(step))?;
                found.last_hash = hash.map(|hash| (step, hash));
                found.first_change =
                    Some(step).filter(|_| with.events != without.events || hash != without.hash);
            }
            if let (None, Some(monitor)) = (found.first_wanted, monitor)
                && monitor.holds(step)?
                && !without.holds
            {
                found.first_wanted = Some(step);
            }
            Ok(if is_enough(&found) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        })?;
        Ok(found)
    }

    /// Plays the press where it is, beside a trial without it. `before` is the step before it.
    pub fn compare(
        &self,
        before: &Start<'_>,
        steps: u64,
        has_hashes: bool,
    ) -> Result<Comparison, ExperimentError> {
        let without = self.without(before, self.press.step + steps, has_hashes)?;
        self.compare_at(before, self.press.step, steps, &without, |_| false)
    }
}
