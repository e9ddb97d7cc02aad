//! Showing what was recorded, in either direction and in a loop.

use std::ops::RangeInclusive;

use tickscope_analysis::search::Direction;
use tickscope_run::cursor::{Cursor, TimeAxis};

use super::{Motion, Transport};
use crate::session::{context::SessionContext, document::Document, error::CommandResult};

impl Transport {
    pub(super) fn start_playback(&mut self, document: &Document, direction: Direction) {
        self.next_edges.clear();
        let x = document.axis.cursor_x(document.lanes(), document.cursor);
        self.motion = Motion::Playback { x, direction };
    }

    pub(super) fn advance_playback(
        &mut self,
        cx: &mut SessionContext,
        mut x: f64,
        direction: Direction,
    ) -> CommandResult {
        let document = &mut cx.document;
        let (lanes, axis) = (document.lanes(), document.axis);
        if let Some(steps) = &self.looped {
            let [start, end] = [steps.start(), steps.end()]
                .map(|&step| axis.exec_span(lanes, lanes.exec_of(step)).end);
            if start < end {
                x = start + (x - start).rem_euclid(end - start);
            }
        }
        if direction == Direction::Back && x <= 0.0 {
            self.seek_step(document, 0);
        } else if direction == Direction::Forward && x >= axis.length(lanes) {
            self.seek(document, Cursor::at_end(document.branch()));
            if self.continues_live {
                self.go_live(cx)?;
            }
        } else {
            document.cursor = axis.playhead_at(document.branch(), x);
            self.motion = Motion::Playback { x, direction };
        }
        Ok(())
    }

    pub(super) fn set_axis(&mut self, document: &mut Document, axis: TimeAxis) {
        document.axis = axis;
        if let Motion::Playback { direction, .. } = self.motion {
            self.start_playback(document, direction);
        }
    }

    pub(super) fn set_loop(&mut self, steps: Option<RangeInclusive<u64>>) {
        self.looped = steps.filter(|steps| steps.start() < steps.end());
    }

    pub(super) fn loop_from_cursor(&mut self, document: &Document) {
        let end = self.looped.as_ref().map(|steps| *steps.end());
        let end = end.filter(|&end| end > document.step()).unwrap_or(document.lanes().steps());
        self.set_loop(Some(document.step()..=end));
    }

    pub(super) fn loop_to_cursor(&mut self, document: &Document) {
        let start = self.looped.as_ref().map(|steps| *steps.start());
        let start = start.filter(|&start| start < document.step()).unwrap_or(0);
        self.set_loop(Some(start..=document.step()));
    }
}
