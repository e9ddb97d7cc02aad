//! Plays the steps around one press with the press moved or left out.

use std::{ops::RangeInclusive, sync::Arc};

use crate::{
    analysis::experiment::Trial,
    engine::{EdgeKind, TickInput},
    history::{
        branch::Branch,
        edit::{Edit, PressAt},
        lanes::Lanes,
        log::Control,
        replay::Replayer,
        rows::EdgeOutcome,
    },
    sim::host::{ActionIndex, Fault},
};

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

fn input_at(lanes: &Lanes, step: u64) -> &TickInput {
    lanes.exec(lanes.exec_of(step)).input
}

/// How a trial with the press differs from the same trial without it.
#[derive(Default)]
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
}

#[derive(Clone)]
pub struct PressTrials<'a> {
    pub replayer: Replayer,
    pub branch: &'a Branch,
    pub press: Press,
    /// The step that took its release, and the one that took the next press. Each is past the steps
    /// that trials play if there is none.
    release: u64,
    pub next_press: u64,
}

impl<'a> PressTrials<'a> {
    /// Trials may play up to step `last`.
    pub fn new(replayer: &Replayer, branch: &'a Branch, press: Press, last: u64) -> Self {
        let Control { seat, action } = press.control;
        let seat_at = |step| input_at(&branch.lanes, step).seat(seat.into());
        let later = || press.step + 1..=last.min(branch.lanes.steps());
        let never = u64::from(u32::MAX);
        let next_press = later().find(|&step| seat_at(step).pressed(action)).unwrap_or(never);
        let release = later().find(|&step| seat_at(step).released(action)).unwrap_or(never);
        Self {
            replayer: replayer.clone(),
            branch,
            press,
            release: release.min(next_press),
            next_press,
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

    /// Plays the next step as it was recorded, but with the press in the step `at`, or left out.
    pub fn advance(&mut self, trial: &mut Trial, at: Option<u64>) -> Result<(), Fault> {
        let (lanes, step) = (&self.branch.lanes, trial.step + 1);
        self.replayer.before_step(lanes, lanes.exec_of(step), &mut trial.state)?;
        if at == Some(self.press.step) {
            return trial.advance(input_at(lanes, step));
        }
        let (Control { seat, action }, mut input) =
            (self.press.control, input_at(lanes, step).clone());
        let edited = &mut input.seats[usize::from(seat)];
        if (self.press.step..self.release).contains(&step) {
            edited.presses.retain(|&pressed| pressed != action.0);
            edited.held &= !action.bit();
        } else if step == self.release {
            edited.released &= !action.bit();
        }
        if let Some(at) = at {
            let release = (at + self.release - self.press.step).min(self.next_press);
            if (at..release).contains(&step) {
                edited.presses.extend((step == at).then_some(action.0));
                let recorded = input_at(lanes, step - at + self.press.step).seat(seat.into());
                edited.held |= recorded.held & action.bit();
            } else if step == release {
                edited.released |= action.bit();
            }
        }
        trial.advance(&input)
    }

    /// Plays the press in the step after `before`, beside a trial without it, for `steps`.
    pub fn compare(&mut self, before: &Trial, steps: u64) -> Result<Comparison, Fault> {
        let (mut with, mut without, at) =
            (before.try_clone()?, before.try_clone()?, before.step + 1);
        let mut found = Comparison { step: at, ..Comparison::default() };
        for step in at..=(at + steps).min(self.branch.lanes.steps()) {
            self.advance(&mut with, Some(at))?;
            self.advance(&mut without, None)?;
            for (list, a, b) in
                [(&mut found.added, &with, &without), (&mut found.removed, &without, &with)]
            {
                let only_in_a = a.events.iter().filter(|event| !b.events.contains(event));
                list.extend(only_in_a.map(|event| (step, event.clone())));
            }
            if found.first_change.is_none()
                && (with.events != without.events || with.state.hash()? != without.state.hash()?)
            {
                found.first_change = Some(step);
            }
            if found.first_wanted.is_none() && with.holds() && !without.holds() {
                found.first_wanted = Some(step);
            }
        }
        Ok(found)
    }
}
