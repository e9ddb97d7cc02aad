//! Turns the players' controls into the input of the next frame.

use tickscope_engine::{EdgeKind, Levels, MAX_SEATS, ReadEdge};
use tickscope_format::{
    entry::{Axes, Control},
    game::ActionIndex,
};

use super::{Motion, Transport};
use crate::session::{context::SessionContext, document::Document, error::CommandResult};

/// What the players did since they were last asked.
#[derive(Clone, Debug, PartialEq)]
pub struct ControlInput {
    pub edges: Vec<ReadEdge<ActionIndex>>,
    pub levels: [Levels; MAX_SEATS],
    /// A key or a stick pushed an axis. A pointer that only moves does not count.
    pub is_steered: bool,
}

impl Transport {
    /// Whether `control` will be held after the next frame, given the edges queued so far.
    pub fn will_hold(&self, document: &Document, control: Control) -> bool {
        let mut edges = self.next_edges.iter().filter(|read| read.swallowed.is_none());
        match edges.rfind(|read| Control::of(read.edge) == control) {
            Some(last) => last.edge.kind == EdgeKind::Press,
            None => {
                let frame = document.branch().frame(document.cursor.frame);
                frame.is_some_and(|frame| control.is_held(&frame.levels))
            }
        }
    }

    pub(super) fn toggle(&mut self, document: &Document, control: Control) {
        let kind =
            if self.will_hold(document, control) { EdgeKind::Release } else { EdgeKind::Press };
        self.pause();
        self.pilot_plays = false;
        self.next_edges.push(control.edge(kind));
    }

    pub(super) fn read_controls(
        &mut self,
        cx: &mut SessionContext,
        input: ControlInput,
    ) -> CommandResult {
        let ControlInput { edges, levels, is_steered } = input;
        let before = std::mem::replace(&mut self.levels, levels);
        if !cx.control().takes_input(cx) {
            return Ok(());
        }
        if is_steered {
            self.give_player_control(cx)?;
        }
        self.axes_moved |= before.map(|seat| seat.axes) != levels.map(|seat| seat.axes);
        for read in edges {
            let is_press = read.edge.kind == EdgeKind::Press;
            let is_real = read.swallowed.is_none();
            if is_real && is_press {
                self.give_player_control(cx)?;
            }
            let changes =
                is_real && is_press != self.will_hold(&cx.document, Control::of(read.edge));
            // Releasing a key after scrubbing back must not start a new branch.
            let is_intended = is_press || self.has_queued_edges() || cx.document.is_at_end();
            if self.is_live() || (changes && is_intended) {
                self.next_edges.push(read);
            }
        }
        Ok(())
    }

    /// The axes of the next frame. `None` leaves them as the run has them.
    pub(super) fn take_axes(&mut self) -> Option<Axes> {
        let has_moved = std::mem::take(&mut self.axes_moved);
        let is_by_player = !self.pilot_plays && (has_moved || self.is_live());
        is_by_player.then(|| self.levels.map(|seat| seat.axes))
    }

    /// The person takes over from the pilot, and from playback.
    fn give_player_control(&mut self, cx: &mut SessionContext) -> CommandResult {
        self.pilot_plays = false;
        if matches!(self.motion, Motion::Playback { .. }) { self.go_live(cx) } else { Ok(()) }
    }
}
