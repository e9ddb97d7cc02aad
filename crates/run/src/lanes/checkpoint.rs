//! The lanes at an earlier entry of their log, so that cutting a branch reads little of it again.

use std::mem::take;

use tickscope_format::entry::Control;

use super::Lanes;
use crate::rows::EdgeOutcome;

/// It has only the lengths of the lists that later lanes continue. Copies of their last blocks
/// would add a fifth to the memory of a long run.
pub struct Checkpoint {
    rest: Lanes,
    frames: usize,
    execs: usize,
    edges: Vec<(Control, usize)>,
}

impl Checkpoint {
    pub fn of(lanes: &Lanes) -> Self {
        let mut rest = lanes.clone();
        let edges = take(&mut rest.edges).into_iter().map(|(control, lane)| (control, lane.len()));
        Self {
            frames: take(&mut rest.frames).len(),
            execs: take(&mut rest.execs).len(),
            edges: edges.collect(),
            rest,
        }
    }

    /// Puts `lanes` back as they were. They must have been read from the same log.
    pub fn restore(&self, lanes: &mut Lanes) {
        let mut later = std::mem::replace(lanes, self.rest.clone());
        (lanes.frames, lanes.execs) = (later.frames, later.execs);
        lanes.frames.truncate(self.frames);
        lanes.execs.truncate(self.execs);
        for &(control, len) in &self.edges {
            let mut lane = later.edges.remove(&control).expect("a lane is never removed");
            lane.truncate(len);
            lanes.edges.insert(control, lane);
        }
        for (control, row) in lanes.waiting.values() {
            let lane = lanes.edges.get_mut(control).expect("a waiting edge has a lane");
            lane.get_mut(*row).outcome = EdgeOutcome::Waiting;
        }
    }
}
