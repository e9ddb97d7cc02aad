//! Showing what was recorded, in either direction and in a loop.

use std::ops::RangeInclusive;

use super::{Handled, Session, transport::Motion};
use crate::{
    analysis::search::Direction,
    history::cursor::{Cursor, TimeAxis},
};

impl Session {
    pub(super) fn play_back(&mut self, direction: Direction) {
        self.deck.next_edges.clear();
        let x = self.axis.cursor_x(self.lanes(), self.cursor);
        self.deck.motion = Motion::Playback { x, direction };
    }

    pub(super) fn roll_playback(&mut self, mut x: f64, direction: Direction) -> Handled {
        let (lanes, axis) = (self.lanes(), self.axis);
        if let Some(steps) = &self.deck.looped {
            let [start, end] = [steps.start(), steps.end()]
                .map(|&step| axis.exec_span(lanes, lanes.exec_of(step)).end);
            if start < end {
                x = start + (x - start).rem_euclid(end - start);
            }
        }
        if direction == Direction::Back && x <= 0.0 {
            self.seek(Cursor::on_step(lanes, 0));
        } else if direction == Direction::Forward && x >= axis.length(lanes) {
            self.seek(Cursor::at_end(self.branch()));
            if self.deck.goes_on {
                self.go_live()?;
            }
        } else {
            self.cursor = axis.playhead_at(self.branch(), x);
            self.deck.motion = Motion::Playback { x, direction };
        }
        Ok(())
    }

    pub(super) fn set_axis(&mut self, axis: TimeAxis) {
        self.axis = axis;
        if let Motion::Playback { direction, .. } = self.deck.motion {
            self.play_back(direction);
        }
    }

    pub(super) fn set_loop(&mut self, steps: Option<RangeInclusive<u64>>) {
        self.deck.looped = steps.filter(|steps| steps.start() < steps.end());
    }

    pub(super) fn loop_from_here(&mut self) {
        let end = self.deck.looped.as_ref().map(|steps| *steps.end());
        let end = end.filter(|&end| end > self.step()).unwrap_or(self.lanes().steps());
        self.set_loop(Some(self.step()..=end));
    }

    pub(super) fn loop_to_here(&mut self) {
        let start = self.deck.looped.as_ref().map(|steps| *steps.start());
        let start = start.filter(|&start| start < self.step()).unwrap_or(0);
        self.set_loop(Some(start..=self.step()));
    }
}
