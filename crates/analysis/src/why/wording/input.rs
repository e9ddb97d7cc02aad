//! The lines about a press or a release in another step.

use std::ops::RangeInclusive;

use tickscope_format::words::{counted, grouped};
use tickscope_run::branch::Branch;

use super::{Alternative, Answer, plain, span, steps_around};
use crate::{
    experiment::Change,
    why::{
        Scan,
        press::{Hold, Placed, frame_of},
        reach,
    },
};

/// Each line has the number of steps that it moves an edge by.
pub type Lines = Vec<(u64, Answer)>;

pub fn nearest_first(mut lines: Lines) -> Vec<Answer> {
    lines.sort_by_key(|(distance, _)| *distance);
    lines.into_iter().map(|(_, line)| line).collect()
}

pub struct InputLines<'a> {
    pub branch: &'a Branch,
    pub placed: Placed,
    /// What the lines call the press.
    pub subject: String,
    /// The step that a ghost must play to, if that is not the press's.
    pub moment: u64,
}

impl InputLines<'_> {
    pub fn without(&self) -> Option<Alternative> {
        self.alternative(
            None,
            format!("No {} in {}", self.action(), grouped(self.placed.press.step)),
        )
    }

    /// `remark` gets the step that is offered, and the run of steps that it is in.
    pub fn presses(
        &self,
        scan: &Scan,
        remark: impl Fn(u64, &RangeInclusive<u64>) -> String,
    ) -> Lines {
        let (Placed { press, hold, is_recorded, .. }, subject) = (self.placed, &self.subject);
        self.lines(scan, press.step + u64::from(!is_recorded), "comes", |step, steps| {
            let side = if step < press.step { "earlier" } else { "later" };
            let shift = format!("{} {side}", counted(step.abs_diff(press.step), "step"));
            let held = counted(hold.release - hold.press, "step");
            let (name, text) = match is_recorded {
                true => (shift.clone(), format!("{subject} comes {shift} ({})", choice(steps))),
                false => (
                    format!("in {}", grouped(step)),
                    format!(
                        "{subject} is pressed in step {}{}, for {held}",
                        grouped(step),
                        among(steps)
                    ),
                ),
            };
            (self.placed.moved(step), name, text + &remark(step, steps))
        })
    }

    pub fn releases(&self, scan: &Scan) -> Lines {
        let own = self.placed.hold.end().min(scan.tried.end() + 1);
        self.lines(scan, own, "is released", |step, steps| {
            let (subject, number) = (&self.subject, grouped(step));
            let is_open =
                step == *steps.start() && steps.end() == scan.tried.end() && steps.end() > &step;
            let text = match step > own {
                true if is_open => format!("{subject} is held until step {number} or later"),
                true => format!("{subject} is held until step {number}{}", among(steps)),
                false => format!("{subject} is released in step {number}{}", among(steps)),
            };
            (self.placed.released_in(step), format!("until {number}"), text)
        })
    }

    /// One line for each run of steps that work. `line` gives its hold, its branch's name and its text.
    fn lines(
        &self,
        scan: &Scan,
        own: u64,
        verb: &str,
        line: impl Fn(u64, &RangeInclusive<u64>) -> (Hold, String, String),
    ) -> Lines {
        let lanes = &self.branch.lanes;
        // A frame gives its edges to its first step.
        let starts_frame =
            |&step: &u64| lanes.frames.at(frame_of(lanes, step)).first == lanes.exec_of(step);
        // Where steps were skipped, each that was tried is a run of its own.
        let nearest = [
            scan.working.iter().rfind(|it| *it.start() < own),
            scan.working.iter().find(|it| *it.end() > own),
        ];
        let shown =
            scan.working.iter().filter(|it| scan.has_each_step() || nearest.contains(&Some(it)));
        let line_of = |steps: &RangeInclusive<u64>| {
            let others = || steps.clone().filter(|&step| step != own);
            let Some(step) = others().filter(starts_frame).min_by_key(|it| it.abs_diff(own)) else {
                let text =
                    format!("{} {verb} in {}, where no frame starts", self.subject, span(steps));
                return others()
                    .next()
                    .map(|_| (u64::MAX, Answer { kind: "input", ..plain(text) }));
            };
            // Where steps were skipped, the run's far end is only where the trying ended.
            let (hold, name, text) =
                line(step, &if scan.has_each_step() { steps.clone() } else { step..=step });
            let alternative = self.alternative(Some(hold), format!("{} {name}", self.action()));
            Some((step.abs_diff(own), Answer { kind: "input", alternative, ..plain(text) }))
        };
        shown.filter_map(line_of).collect()
    }

    fn action(&self) -> String {
        self.branch.control_name(self.placed.press.control)
    }

    fn alternative(&self, hold: Option<Hold>, name: String) -> Option<Alternative> {
        let (lanes, press) = (&self.branch.lanes, self.placed.press);
        let first = hold.map_or(press.step, |hold| hold.press);
        let first = first.max(self.moment.saturating_sub(2 * reach(self.branch)));
        Some(Alternative {
            name,
            change: Change::Input(self.placed.edit(lanes, hold)?),
            steps: steps_around(first, self.moment, self.branch),
            press: hold.map(|hold| (press.control, frame_of(lanes, hold.press))),
        })
    }
}

fn among(steps: &RangeInclusive<u64>) -> String {
    if steps.start() == steps.end() { String::new() } else { format!(" ({})", choice(steps)) }
}

fn choice(steps: &RangeInclusive<u64>) -> String {
    format!("{}{}", if steps.start() == steps.end() { "" } else { "any of " }, span(steps))
}

/// `Tried the press in 12 of steps 1 to 103.`
pub fn tried(what: &str, scan: &Scan) -> String {
    let some = if scan.has_each_step() { String::new() } else { format!("{} of ", scan.count) };
    let none = if scan.working.is_empty() { ", and none works" } else { "" };
    format!("Tried {what} in {some}{}{none}.", span(&scan.tried))
}
