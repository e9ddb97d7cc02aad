//! What the players' controls set up for the next frame.

use super::{Handled, Session, transport::Motion};
use crate::{
    engine::EdgeKind,
    history::log::{Axes, Control},
    ui::controls::ControlInput,
};

impl Session {
    /// Whether `control` will be held at the end of the next frame, as it has been set up so far.
    pub fn will_hold(&self, control: Control) -> bool {
        let mut edges = self.deck.next_edges.iter().filter(|read| read.swallowed.is_none());
        match edges.rfind(|read| Control::of(read.edge) == control) {
            Some(last) => last.edge.kind == EdgeKind::Press,
            None => {
                let frame = self.branch().frame(self.cursor.frame);
                frame.is_some_and(|frame| control.is_held(&frame.levels))
            }
        }
    }

    pub(super) fn toggle(&mut self, control: Control) {
        let kind = if self.will_hold(control) { EdgeKind::Release } else { EdgeKind::Press };
        self.pause();
        self.deck.pilot_plays = false;
        self.deck.next_edges.push(control.edge(kind));
    }

    pub(super) fn read_controls(&mut self, reading: ControlInput) -> Handled {
        let ControlInput { edges, levels, is_steered } = reading;
        let before = std::mem::replace(&mut self.deck.controls, levels);
        if self.replayer.is_err() {
            return Ok(());
        }
        if is_steered {
            self.take_controls()?;
        }
        self.deck.axes_moved |= before.map(|seat| seat.axes) != levels.map(|seat| seat.axes);
        for read in edges {
            let is_press = read.edge.kind == EdgeKind::Press;
            let is_real = read.swallowed.is_none();
            if is_real && is_press {
                self.take_controls()?;
            }
            let changes = is_real && is_press != self.will_hold(Control::of(read.edge));
            // Letting go of a key after scrubbing back must not start a new branch.
            let is_meant = is_press || self.is_set_up() || self.cursor.is_at_end(self.lanes());
            if self.is_live() || (changes && is_meant) {
                self.deck.next_edges.push(read);
            }
        }
        Ok(())
    }

    /// The axes of the next frame. `None` leaves them as the run has them.
    pub(super) fn take_axes(&mut self) -> Option<Axes> {
        let has_moved = std::mem::take(&mut self.deck.axes_moved);
        let is_by_hand = !self.deck.pilot_plays && (has_moved || self.is_live());
        is_by_hand.then(|| self.deck.controls.map(|seat| seat.axes))
    }

    /// A person takes over from the pilot, and from playback.
    fn take_controls(&mut self) -> Handled {
        self.deck.pilot_plays = false;
        if matches!(self.deck.motion, Motion::Playback { .. }) { self.go_live() } else { Ok(()) }
    }
}
