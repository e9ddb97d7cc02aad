//! A place in a branch, and the two axes that it can be drawn on.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use tickscope_format::{exec::Exec, sorted::first_where};

use crate::{branch::Branch, lanes::Lanes, rows::EdgeRow};

/// The share of a frame's first step over which its edges are spread, left of the step's middle.
const EDGE_ROOM: f64 = 0.42;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cursor {
    /// The frame that it is in, or at the end of.
    pub frame: usize,
    pub exec: Exec,
    /// At a frame's end, the frame's alpha. `None` is exactly on the step.
    pub alpha: Option<f32>,
}

impl Cursor {
    pub fn on_exec(lanes: &Lanes, exec: Exec) -> Self {
        Self { frame: lanes.exec(exec).frame as usize, exec, alpha: None }
    }

    /// On `step`, or on the last one.
    pub fn on_step(lanes: &Lanes, step: u64) -> Self {
        Self::on_exec(lanes, lanes.exec_of(step))
    }

    /// At the end of `frame`, or of the last one.
    pub fn after_frame(branch: &Branch, frame: usize) -> Self {
        let frame = frame.min(branch.lanes.frame_count());
        Self { frame, exec: branch.lanes.frames.at(frame).shown, alpha: branch.alpha(frame) }
    }

    /// Where play goes on from. Just after a rewind, there is nothing to blend from.
    pub fn at_end(branch: &Branch) -> Self {
        let (last, exec) = (Self::after_frame(branch, usize::MAX), branch.lanes.tip());
        if last.exec == exec { last } else { Self { exec, alpha: None, ..last } }
    }

    pub fn is_at_end(self, lanes: &Lanes) -> bool {
        self.exec == lanes.tip() && self.frame == lanes.frame_count()
    }

    pub fn step(self, lanes: &Lanes) -> u64 {
        lanes.exec(self.exec).step.into()
    }

    pub fn step_back(self, lanes: &Lanes) -> Self {
        let row = lanes.exec(self.exec);
        Self::on_exec(lanes, if row.step == 0 { self.exec } else { row.parent })
    }

    /// `None` if that step has yet to be played.
    pub fn step_forward(self, lanes: &Lanes) -> Option<Self> {
        let (step, next) = (self.step(lanes), Exec(self.exec.0 + 1));
        if lanes.is_on_line(self.exec) {
            (step < lanes.steps()).then(|| Self::on_step(lanes, step + 1))
        } else {
            (next.index() < lanes.execs.len()).then(|| Self::on_exec(lanes, next))
        }
    }

    pub fn frame_back(self, branch: &Branch) -> Self {
        let just_rewound = self.is_at_end(&branch.lanes) && !self.shows_its_frame(&branch.lanes);
        Self::after_frame(branch, self.frame.saturating_sub(usize::from(!just_rewound)))
    }

    /// `None` if that frame has yet to be played.
    pub fn frame_forward(self, branch: &Branch) -> Option<Self> {
        let lanes = &branch.lanes;
        let frame = self.frame + usize::from(self.shows_its_frame(lanes));
        (!self.is_at_end(lanes) && frame <= lanes.frame_count())
            .then(|| Self::after_frame(branch, frame))
    }

    /// The branch as it stood at this moment.
    pub fn branch_so_far(self, whole: &Branch) -> Branch {
        let mut branch = whole.clone();
        if self.is_at_end(&whole.lanes) {
            // What followed the last frame, such as a rewind, stays.
        } else if self.shows_its_frame(&whole.lanes) {
            branch.truncate(whole.entries_through(self.frame));
        } else {
            branch.truncate_after(self.exec);
        }
        branch
    }

    /// The same moment in a branch that may differ: the same frame if that shows the same step,
    /// and otherwise the same step.
    pub fn carried(self, from: &Branch, to: &Branch) -> Self {
        let step = self.step(&from.lanes);
        let frame = to.lanes.frames.get(self.frame);
        let has_exec = self.exec.index() < to.lanes.execs.len();
        let is_alike = has_exec
            && self.step(&to.lanes) == step
            && to.lanes.exec(self.exec).frame == from.lanes.exec(self.exec).frame
            && frame.is_some_and(|frame| frame.shown == from.lanes.frames.at(self.frame).shown)
            && (self.shows_its_frame(&from.lanes)
                || !self.is_at_end(&from.lanes)
                || self.is_at_end(&to.lanes));
        if is_alike { self } else { Self::on_step(&to.lanes, step) }
    }

    fn shows_its_frame(self, lanes: &Lanes) -> bool {
        lanes.frames.at(self.frame).shown == self.exec
    }
}

/// Both axes are measured in step lengths, and keep the order of the log.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum TimeAxis {
    /// What really happened, in order, with stalls and steps run again.
    #[default]
    Frames,
    /// The branch's line of steps. Step n covers n − 1 to n, and all that a rewind undid has no width.
    Steps,
}

impl TimeAxis {
    pub fn length(self, lanes: &Lanes) -> f64 {
        self.frame_end(lanes, lanes.frame_count())
    }

    pub fn shows(self, lanes: &Lanes, exec: Exec) -> bool {
        self == Self::Frames || lanes.is_on_line(exec)
    }

    pub fn frame_end(self, lanes: &Lanes, frame: usize) -> f64 {
        match self {
            Self::Frames => lanes.frames.at(frame).end_x,
            Self::Steps => steps_before(lanes, Exec::at(lanes.frames.at(frame).execs().end)),
        }
    }

    pub fn frame_span(self, lanes: &Lanes, frame: usize) -> Range<f64> {
        self.frame_end(lanes, frame.saturating_sub(1))..self.frame_end(lanes, frame)
    }

    pub fn exec_span(self, lanes: &Lanes, exec: Exec) -> Range<f64> {
        let row = lanes.exec(exec);
        match self {
            _ if exec == Exec::START => 0.0..0.0,
            Self::Frames => {
                let frame = lanes.frames.at(row.frame as usize);
                let span = self.frame_span(lanes, row.frame as usize);
                let width = (span.end - span.start) / f64::from(frame.steps);
                let start = span.start + width * f64::from(exec.0 - frame.first.0);
                start..start + width
            }
            Self::Steps if lanes.is_on_line(exec) => {
                f64::from(row.step.saturating_sub(1))..f64::from(row.step)
            }
            Self::Steps => steps_before(lanes, exec)..steps_before(lanes, exec),
        }
    }

    pub fn exec_x(self, lanes: &Lanes, exec: Exec) -> f64 {
        let span = self.exec_span(lanes, exec);
        span.start.midpoint(span.end)
    }

    /// Where an edge was read. A frame keeps the order of its edges, not their times.
    pub fn edge_x(self, branch: &Branch, edge: &EdgeRow) -> f64 {
        let frame = edge.frame as usize;
        let span = self.frame_span(&branch.lanes, frame);
        let room = match (self, branch.lanes.frames.at(frame).steps) {
            (Self::Frames, 0) => span.end - span.start,
            (Self::Frames, steps) => EDGE_ROOM * (span.end - span.start) / f64::from(steps),
            (Self::Steps, _) => EDGE_ROOM,
        };
        let edges = branch.frame(frame).map_or(0, |frame| frame.edges.len());
        let place = f64::from(edge.place) + if edge.implied { 0.5 } else { 1.0 };
        span.start + room * place / (edges + 1) as f64
    }

    pub fn cursor_x(self, lanes: &Lanes, cursor: Cursor) -> f64 {
        let is_on_step =
            cursor.alpha.is_none() && lanes.exec(cursor.exec).frame as usize == cursor.frame;
        if is_on_step || self == Self::Steps {
            self.exec_x(lanes, cursor.exec)
        } else {
            self.frame_end(lanes, cursor.frame)
        }
    }

    /// The first frame that ends after `x`. It may be one past the last.
    pub fn frame_at(self, lanes: &Lanes, x: f64) -> usize {
        first_where(1..lanes.frames.len(), |frame| self.frame_end(lanes, frame) > x)
    }

    /// The first execution that ends after `x`. It may be one past the last.
    pub fn exec_at(self, lanes: &Lanes, x: f64) -> usize {
        match self {
            Self::Steps if x >= lanes.steps() as f64 => lanes.execs.len(),
            Self::Steps => lanes.exec_of(x.max(0.0) as u64 + 1).index(),
            Self::Frames => Self::exec_in_frame_at(lanes, self.frame_at(lanes, x), x),
        }
    }

    /// As `exec_at` by frame, when the frame at `x` is known.
    pub fn exec_in_frame_at(lanes: &Lanes, frame: usize, x: f64) -> usize {
        let Some(row) = lanes.frames.get(frame) else { return lanes.execs.len() };
        // The last one ends where its frame does.
        let but_last = row.first.index()..row.execs().end - usize::from(row.steps > 0);
        first_where(but_last, |exec| Self::Frames.exec_span(lanes, Exec::at(exec)).end > x)
    }

    /// What a click at `x` means: the step there, or the frame if that ran none.
    pub fn cursor_at(self, branch: &Branch, x: f64) -> Cursor {
        let lanes = &branch.lanes;
        if x <= 0.0 {
            return if self == Self::Steps {
                Cursor::on_step(lanes, 0)
            } else {
                Cursor::on_exec(lanes, Exec::START)
            };
        }
        match lanes.frames.get(self.frame_at(lanes, x)) {
            None => Cursor::at_end(branch),
            Some(row) if row.steps == 0 => Cursor::after_frame(branch, self.frame_at(lanes, x)),
            Some(row) => Cursor::on_exec(lanes, Exec::at(self.exec_at(lanes, x)).min(row.shown)),
        }
    }

    /// What was on screen at `x`, for playback in either direction.
    pub fn playhead_at(self, branch: &Branch, x: f64) -> Cursor {
        match self {
            Self::Frames => Cursor::after_frame(branch, self.frame_at(&branch.lanes, x) - 1),
            Self::Steps => Cursor {
                alpha: Some((x - x.ceil() + 1.0) as f32),
                ..Cursor::on_step(&branch.lanes, x.ceil() as u64)
            },
        }
    }
}

/// How many steps of the line had run before `exec`.
fn steps_before(lanes: &Lanes, exec: Exec) -> f64 {
    if exec != Exec::START && exec.index() < lanes.execs.len() && lanes.is_on_line(exec) {
        return f64::from(lanes.exec(exec).step.saturating_sub(1));
    }
    let steps = 1..lanes.steps() as usize + 1;
    (first_where(steps, |step| lanes.exec_of(step as u64) >= exec) - 1) as f64
}
