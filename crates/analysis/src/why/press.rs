//! Plays the steps around one press with the press moved, held for another time, or left out.

use std::{
    ops::{ControlFlow, RangeInclusive},
    sync::Arc,
};

use tickscope_engine::{EdgeKind, TickInput};
use tickscope_format::{
    entry::Control,
    game::ActionIndex,
    tree::{Path, Value},
};
use tickscope_run::{
    branch::Branch,
    edit::{Edit, PressAt},
    job::Progress,
    lanes::Lanes,
    replay::Halt,
    rows::EdgeOutcome,
    runner::{Item, Reads, Runner},
    stored::DecodedBlock,
};

use super::Pace;
use crate::experiment::{ExperimentError, Start};

/// A step that no trial reaches.
const NEVER: u64 = u32::MAX as u64;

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

    /// The presses of its action from the step `first` on that came before it, the latest first.
    pub fn earlier(self, lanes: &Lanes, first: u64) -> impl Iterator<Item = Self> {
        let presses = (first.max(1)..self.step).rev().flat_map(|step| Self::all_at(lanes, step));
        presses.filter(move |press| press.control == self.control)
    }

    /// Whether the run has an event in its step or the `steps` after that.
    pub fn is_followed_by_event(self, branch: &Branch, steps: u64) -> bool {
        branch.events_in(self.step..=branch.lanes.steps().min(self.step + steps)).next().is_some()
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
}

fn input_at(lanes: &Lanes, step: u64) -> &Arc<TickInput> {
    lanes.exec(lanes.exec_of(step)).input
}

pub fn frame_of(lanes: &Lanes, step: u64) -> usize {
    lanes.exec(lanes.exec_of(step)).frame as usize
}

/// The steps that take a press and its release.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hold {
    pub press: u64,
    pub release: u64,
    /// No step sees it held.
    is_tap: bool,
}

impl Hold {
    /// The first step that does not see it held. A tap's release waits a step longer.
    pub fn end(&self) -> u64 {
        if self.is_tap { self.press } else { self.release }
    }
}

/// A press among the other input of its action.
#[derive(Clone, Copy, Debug)]
pub struct Placed {
    pub press: Press,
    pub hold: Hold,
    /// Otherwise the run lacks this press, and trials add it.
    pub is_recorded: bool,
    /// The step that took the next press.
    pub next_press: u64,
}

impl Placed {
    /// A release or a next press after the step `last` counts as none.
    pub fn find(lanes: &Lanes, press: Press, last: u64) -> Self {
        let Control { seat, action } = press.control;
        let seat_at = |step| input_at(lanes, step).seat(seat.into());
        let later = || press.step + 1..=last.min(lanes.steps());
        let next_press = later().find(|&step| seat_at(step).pressed(action)).unwrap_or(NEVER);
        let is_tap = !seat_at(press.step).held(action);
        let release = later().find(|&step| seat_at(step).released(action));
        let release = release.unwrap_or(if is_tap { press.step + 1 } else { NEVER });
        let hold = Hold { press: press.step, release: release.min(next_press), is_tap };
        Self { press, hold, is_recorded: true, next_press }
    }

    /// A press that the run lacks, to be held for `steps`.
    pub fn added(lanes: &Lanes, press: Press, steps: u64) -> Self {
        let hold = Hold { press: press.step, release: press.step + steps, is_tap: false };
        Self { hold, is_recorded: false, ..Self::find(lanes, press, hold.release) }
    }

    /// With the press in the step `at`. It is held as long, but let go before the next press.
    pub fn moved(&self, at: u64) -> Hold {
        if self.is_recorded && at == self.press.step {
            return self.hold;
        }
        let release = (at + self.hold.release - self.hold.press).min(self.next_press - 1);
        Hold { press: at, release: release.max(at + 1), is_tap: self.hold.is_tap || release <= at }
    }

    pub fn released_in(&self, release: u64) -> Hold {
        Hold { release, is_tap: false, ..self.hold }
    }

    /// The edit that gives `hold` in its place, or leaves it out.
    pub fn edit(&self, lanes: &Lanes, hold: Option<Hold>) -> Option<Edit> {
        let (control, own) = (self.press.control, self.hold);
        let frames = |it: Hold| {
            frame_of(lanes, it.press)
                ..=frame_of(lanes, if it.is_tap { it.press } else { it.release })
        };
        if !self.is_recorded {
            return Some(Edit::Add { control, frames: frames(hold?) });
        }
        let press = self.press.read_at(lanes)?;
        let is_as_long =
            |it: Hold| it.release > NEVER / 2 || it.release - it.press == own.release - own.press;
        Some(match hold {
            None => Edit::Remove { control, press },
            Some(it) if it.is_tap == own.is_tap && is_as_long(it) => {
                Edit::Move { control, press, to: frame_of(lanes, it.press) }
            }
            Some(it) => Edit::Hold { control, press, frames: frames(it) },
        })
    }
}

pub struct PressTrials<'a> {
    pub runner: &'a dyn Runner,
    pub branch: &'a Branch,
    pub placed: Placed,
    pub(super) pace: Pace,
    /// Trials go on after the run's last step, with the input as that step left it.
    pub plays_past_end: bool,
    /// A change to only these fields counts as none.
    pub echoes: Vec<Path>,
}

impl<'a> PressTrials<'a> {
    /// Trials may play up to step `last`.
    pub fn new(runner: &'a dyn Runner, branch: &'a Branch, press: Press, last: u64) -> Self {
        let (placed, pace) = (Placed::find(&branch.lanes, press, last), Pace::of(runner));
        Self { runner, branch, placed, pace, plays_past_end: false, echoes: Vec::new() }
    }

    /// The step that took the press.
    pub fn step(&self) -> u64 {
        self.placed.press.step
    }

    /// The press as the run has it.
    pub fn own(&self) -> Option<Hold> {
        self.placed.is_recorded.then_some(self.placed.hold)
    }

    pub fn moved(&self, at: u64) -> Option<Hold> {
        Some(self.placed.moved(at))
    }

    /// The steps within `reach` that it can move to without passing another press of its action.
    pub fn nearby_steps(&self, reach: u64) -> RangeInclusive<u64> {
        let (Control { seat, action }, step) = (self.placed.press.control, self.step());
        let first = step.saturating_sub(reach).max(1);
        let is_release =
            |&step: &u64| input_at(&self.branch.lanes, step).seat(seat.into()).released(action);
        let last = (step + reach).min(self.placed.next_press - 1).min(self.branch.lanes.steps());
        (first..=step).rfind(is_release).unwrap_or(first)..=last
    }

    /// These steps as they were recorded, but with `hold` in place of the press.
    pub fn script(
        &self,
        steps: RangeInclusive<u64>,
        hold: Option<Hold>,
    ) -> impl Iterator<Item = Item> {
        let lanes: &'a Lanes = &self.branch.lanes;
        let ((first, last), own) = (steps.into_inner(), self.own());
        // Trials run on all cores, which would fight over the counts of the run's own inputs.
        let mut copy: Option<(&TickInput, Arc<TickInput>)> = None;
        let mut step_of = move |step: u64, recorded: &'a TickInput| {
            let has_step = |it: Hold| (it.press..=it.release).contains(&step);
            if hold != own && (own.is_some_and(has_step) || hold.is_some_and(has_step)) {
                return self.edited(step, hold);
            }
            copy.take_if(|(source, _)| !std::ptr::eq(*source, recorded));
            Item::Step(copy.get_or_insert_with(|| (recorded, recorded.clone().into())).1.clone())
        };
        let past_end = first.max(lanes.steps() + 1)..=if self.plays_past_end { last } else { 0 };
        let recorded = first..=last.min(lanes.steps());
        Item::along(lanes, recorded, move |step| step_of(step, input_at(lanes, step)))
            .chain(past_end.map(move |step| self.edited(step, hold)))
    }

    fn edited(&self, step: u64, hold: Option<Hold>) -> Item {
        let (lanes, Control { seat, action }) = (&self.branch.lanes, self.placed.press.control);
        let mut input = TickInput::clone(input_at(lanes, step));
        if step > lanes.steps() {
            for seat in &mut input.seats {
                (seat.presses, seat.released) = (Vec::new(), 0);
            }
        }
        let edited = &mut input.seats[usize::from(seat)];
        match self.own() {
            Some(own) if (own.press..own.release).contains(&step) => {
                edited.presses.retain(|&pressed| pressed != action.0);
                edited.held &= !action.bit();
            }
            Some(own) if step == own.release => edited.released &= !action.bit(),
            _ => {}
        }
        match hold {
            Some(hold) if (hold.press..hold.release).contains(&step) => {
                edited.presses.extend((step == hold.press).then_some(action.0));
                edited.held |= if hold.is_tap { 0 } else { action.bit() };
            }
            Some(hold) if step == hold.release => edited.released |= action.bit(),
            _ => {}
        }
        Item::Step(input.into())
    }

    /// Calls `visit` with the state after each of `steps`, with `hold` in place of the press.
    pub fn for_each_tree(
        &self,
        steps: RangeInclusive<u64>,
        hold: Option<Hold>,
        progress: &Progress,
        mut visit: impl FnMut(u64, Value),
    ) -> Result<(), ExperimentError> {
        let Branch { lanes, results, .. } = self.branch;
        let (first, last) = (*steps.start(), lanes.steps().min(*steps.end()));
        let first_edited = match hold {
            _ if hold == self.own() => NEVER,
            Some(hold) => hold.press.min(self.step()),
            None => self.step(),
        };
        let span_of = |step| results.states.span_of(lanes.exec_of(step));
        let spans: Option<Vec<_>> = (first..=last).map(span_of).collect();
        if let Some(spans) = spans.filter(|_| self.pace != Pace::Fast && last < first_edited) {
            let mut decoded: Option<(usize, DecodedBlock)> = None;
            for (step, span) in (first..).zip(spans) {
                let (exec, halt) = (lanes.exec_of(step).index(), Halt::at(step));
                let row = span.row_of(exec);
                let block = match decoded.take() {
                    Some((first_exec, block)) if first_exec == exec - row => block,
                    _ => DecodedBlock::of(&span.block).map_err(halt)?,
                };
                visit(step, block.tree(row).map_err(halt)?);
                decoded = Some((exec - row, block));
            }
            return Ok(());
        }
        let from = first.min(first_edited - 1);
        let look = || [Item::Look { is_whole: true }];
        let looked_at = (first + 1..=last).flat_map(|it| self.script(it..=it, hold).chain(look()));
        let script = self.script(from + 1..=first, hold).chain(look()).chain(looked_at);
        let start = Start::recorded(self.runner, self.branch, from, None, progress)?;
        start.play(script, Reads::default(), |it, _| {
            if it.input.is_none() {
                visit(it.step, it.state.tree().map_err(Halt::at(it.step))?);
            }
            Ok(ControlFlow::Continue(()))
        })
    }

    pub fn trees(
        &self,
        steps: RangeInclusive<u64>,
        hold: Option<Hold>,
        progress: &Progress,
    ) -> Result<Vec<Value>, ExperimentError> {
        let mut trees = Vec::new();
        self.for_each_tree(steps, hold, progress, |_, tree| trees.push(tree))?;
        Ok(trees)
    }
}
