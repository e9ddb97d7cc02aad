//! Explains in plain words what happened to one press or release.

use tickscope_engine::{EdgeKind, IgnoreReason};
use tickscope_format::{
    entry::Control,
    exec::Exec,
    shared_vec::SharedVec,
    words::{counted, grouped, milliseconds},
};
use tickscope_run::{
    branch::Branch,
    edit::PressAt,
    rows::{ClearCause, EdgeOutcome, EdgeRow},
};

/// An edge, as its row in a control's lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EdgeRef {
    pub control: Control,
    pub row: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Story {
    pub title: String,
    pub lines: Vec<StoryLine>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct StoryLine {
    pub text: String,
    /// This line says that the edge arrived, or why it did not.
    pub is_outcome: bool,
    pub place: Option<StoryMoment>,
}

/// The moment that a line refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StoryMoment {
    Frame(usize),
    Exec(Exec),
}

impl EdgeRef {
    pub fn get(self, branch: &Branch) -> Option<&EdgeRow> {
        branch.lanes.edges.get(&self.control)?.get(self.row)
    }

    /// The press of `control` that was read last, up to the end of `frame`.
    pub fn last_press(branch: &Branch, control: Control, frame: usize) -> Option<Self> {
        let lane = branch.lanes.edges.get(&control)?;
        let end = lane.partition_point(|edge| edge.frame as usize <= frame);
        let row = (0..end)
            .rev()
            .find(|&row| lane[row].kind == EdgeKind::Press && was_queued(&lane[row]))?;
        Some(Self { control, row })
    }

    /// The press that an edit of this edge would change: itself, or the one that it releases.
    pub fn press(self, branch: &Branch) -> Option<PressAt> {
        let lane = branch.lanes.edges.get(&self.control)?;
        let edge = lane.get(self.row).filter(|edge| was_queued(edge))?;
        let press = if edge.kind == EdgeKind::Press {
            edge
        } else {
            queued_before(lane, self.row).next()?
        };
        (press.kind == EdgeKind::Press)
            .then_some(PressAt { frame: press.frame as usize, place: press.place as usize })
    }

    pub fn story(self, branch: &Branch) -> Option<Story> {
        let lane = branch.lanes.edges.get(&self.control)?;
        let edge = lane.get(self.row)?;
        let mut writer = StoryWriter { branch, lane, row: self.row, edge, lines: Vec::new() };
        writer.write();
        let title = format!("{} {}", branch.control_name(self.control), noun(edge.kind));
        Some(Story { title, lines: writer.lines })
    }
}

struct StoryWriter<'a> {
    branch: &'a Branch,
    lane: &'a SharedVec<EdgeRow>,
    row: usize,
    edge: &'a EdgeRow,
    lines: Vec<StoryLine>,
}

impl StoryWriter<'_> {
    fn write(&mut self) {
        self.describe_frame();
        match self.edge.outcome {
            EdgeOutcome::Taken(exec) => {
                self.describe_wait(exec);
                self.describe_step(exec);
                self.describe_release();
                self.describe_events(exec);
            }
            EdgeOutcome::Waiting => {
                self.add_outcome("Still waiting in the buffer for a step.".into(), None)
            }
            EdgeOutcome::Ignored(reason) => {
                self.add_outcome(
                    format!("Never arrived: {}.", why_ignored(reason, self.edge.kind)),
                    None,
                );
            }
            EdgeOutcome::Cleared { after_frame, by } => {
                let cause = match by {
                    ClearCause::PauseGame => "the game was paused",
                    ClearCause::Resume => "the game resumed",
                };
                let text = format!(
                    "Never arrived: cleared when {cause}, after frame {}.",
                    grouped(after_frame)
                );
                self.add_outcome(text, Some(StoryMoment::Frame(after_frame as usize)));
            }
        }
    }

    fn describe_frame(&mut self) {
        let frame = self.edge.frame as usize;
        let ran = match self.branch.lanes.frames.at(frame).steps {
            0 => "no step".into(),
            steps => counted(steps, "step"),
        };
        let how = if self.edge.implied {
            "Supplied by the driver, to close a press, in"
        } else {
            "Read in"
        };
        self.add_line(
            format!("{how} frame {}, which ran {ran}.", grouped(frame)),
            Some(StoryMoment::Frame(frame)),
        );
    }

    fn describe_wait(&mut self, taken_by: Exec) {
        let lanes = &self.branch.lanes;
        let first_chance = lanes.frames.at(self.edge.frame as usize).first;
        // An edge that the same step took caused no delay.
        let ahead: Vec<(EdgeKind, Exec)> = queued_before(self.lane, self.row)
            .map_while(|edge| match edge.outcome {
                EdgeOutcome::Taken(exec) if exec >= first_chance => Some((edge.kind, exec)),
                _ => None,
            })
            .filter(|&(_, exec)| exec < taken_by)
            .collect();
        let Some(&(kind, exec)) = ahead.first() else { return };
        let (steps, step) = (counted(taken_by.0 - first_chance.0, "step"), self.step(exec));
        let text = match (ahead.len(), self.edge.kind) {
            (1, EdgeKind::Release) => {
                format!("Waited {steps} behind its press, which step {step} took.")
            }
            (1, _) => {
                format!("Waited {steps} behind an earlier {}, which step {step} took.", noun(kind))
            }
            (edges, _) => {
                format!("Waited {steps} behind {edges} earlier edges; step {step} took the last.")
            }
        };
        self.add_line(text, Some(StoryMoment::Exec(exec)));
    }

    fn describe_step(&mut self, exec: Exec) {
        let lanes = &self.branch.lanes;
        let (read_in, taken_in) = (self.edge.frame as usize, lanes.exec(exec).frame as usize);
        let waited =
            milliseconds(lanes.frames.at(taken_in).end_ns - lanes.frames.at(read_in).end_ns);
        let when = if read_in == taken_in {
            "in the same frame".into()
        } else {
            format!("{waited} ms after it was read")
        };
        let verb = if self.edge.kind == EdgeKind::Press { "Pressed" } else { "Released" };
        self.add_outcome(
            format!("{verb} in step {}, {when}.", self.step(exec)),
            Some(StoryMoment::Exec(exec)),
        );
        if !lanes.is_on_line(exec) {
            self.add_line("A rewind undid that step, and the edge with it.".into(), None);
        }
    }

    fn describe_release(&mut self) {
        if self.edge.kind == EdgeKind::Release {
            return;
        }
        let later = self.lane.range(self.row + 1..self.lane.len());
        let release = later
            .filter(|edge| was_queued(edge))
            .find(|edge| !matches!(edge.outcome, EdgeOutcome::Cleared { .. }));
        match release.map(|release| release.outcome) {
            Some(EdgeOutcome::Taken(exec)) => {
                self.add_line(
                    format!("Released in step {}.", self.step(exec)),
                    Some(StoryMoment::Exec(exec)),
                );
            }
            Some(_) => self.add_line("Its release is waiting in the buffer.".into(), None),
            None => self.add_line("Not released yet.".into(), None),
        }
    }

    fn describe_events(&mut self, exec: Exec) {
        let (step, events) = (self.step(exec), self.branch.results.events_of(exec));
        if events.is_empty() {
            self.add_line(format!("Step {step} sent no event."), Some(StoryMoment::Exec(exec)));
        }
        for (index, outcome) in self.branch.event_outcomes(events) {
            let name = &self.branch.results.events[index].name;
            let text = format!("Step {step} sent {name}, which was {}.", outcome.meaning());
            self.add_line(text, Some(StoryMoment::Exec(exec)));
        }
    }

    fn step(&self, exec: Exec) -> String {
        grouped(self.branch.lanes.number_at(exec))
    }

    fn add_line(&mut self, text: String, place: Option<StoryMoment>) {
        self.lines.push(StoryLine { text, is_outcome: false, place });
    }

    fn add_outcome(&mut self, text: String, place: Option<StoryMoment>) {
        self.lines.push(StoryLine { text, is_outcome: true, place });
    }
}

fn was_queued(edge: &EdgeRow) -> bool {
    !matches!(edge.outcome, EdgeOutcome::Ignored(_))
}

/// Nearest first.
fn queued_before(lane: &SharedVec<EdgeRow>, row: usize) -> impl Iterator<Item = &EdgeRow> {
    lane.range(0..row).rev().filter(|edge| was_queued(edge))
}

fn noun(kind: EdgeKind) -> &'static str {
    match kind {
        EdgeKind::Press => "press",
        EdgeKind::Release => "release",
    }
}

fn why_ignored(reason: IgnoreReason, kind: EdgeKind) -> &'static str {
    match (reason, kind) {
        (IgnoreReason::KeyRepeat, _) => "it was the keyboard repeating a held key",
        (IgnoreReason::OtherKey, EdgeKind::Press) => "another key already held this action down",
        (IgnoreReason::OtherKey, EdgeKind::Release) => "another key still held this action down",
        (IgnoreReason::AlreadyDown, _) => "the action was already down, so this was a repeat",
        (IgnoreReason::NoPress, _) => "no press was waiting for it",
        _ => "the driver had no use for it",
    }
}
