//! What the lanes do only for a captured game, which reports what is held and has no queue of edges.

use std::sync::Arc;

use tickscope_engine::{
    EdgeKind, FrameInput, Levels, MAX_SEATS, ReadEdge, SeatInput, TickDriver, TickInput, indices_in,
};
use tickscope_format::{
    entry::{CaptureEntry, Control, Frame},
    game::ActionIndex,
    hashing::hash_of,
};

use super::{Lanes, NoSim, step_numbers::StepNumbers};
use crate::rows::{ExecRow, Lineage, MarkKind};

impl Lanes {
    /// Gives a captured frame its edges: the changes in what is held since the step before it.
    pub fn add_edges_to(&self, frame: &mut Frame) {
        if frame.steps == 0 {
            frame.levels = self.levels.clone();
        }
        frame.edges = edges_between(&self.levels, &frame.levels);
    }

    pub(super) fn push_capture_entry(
        &mut self,
        driver: &mut TickDriver<ActionIndex>,
        entry: &CaptureEntry,
    ) {
        match *entry {
            CaptureEntry::Start { number, ref levels, is_again } => {
                self.start(driver, number, levels, is_again);
            }
            CaptureEntry::Skip(count) => {
                self.numbers.next = self.numbers.next.saturating_add(count)
            }
            CaptureEntry::Recount => self.numbers = StepNumbers::after(self.steps),
            CaptureEntry::Rate(rate) => self.rate = rate,
        }
    }

    fn start(
        &mut self,
        driver: &mut TickDriver<ActionIndex>,
        number: u64,
        levels: &Arc<[Levels; MAX_SEATS]>,
        is_again: bool,
    ) {
        if !is_again && self.entries > 0 {
            return;
        }
        let seats = levels.map(|Levels { held, axes }| SeatInput {
            presses: indices_in(held).collect(),
            released: 0,
            held,
            axes,
        });
        let input = TickInput { seats };
        self.hold(driver, levels.clone());
        driver.rewind_and_forget(0);
        self.numbers.next = number;
        if is_again {
            self.mark(MarkKind::Restart);
            self.open_whole_step(&input);
            self.add_exec(0, &input, true);
        } else {
            self.add_lanes_for(&input);
            let lineage = Lineage(hash_of(&(self.config_hash, number, &input)));
            let input = self.intern(&input);
            self.execs.put(0, ExecRow { input, lineage, ..self.execs.at(0) });
            self.start_entries = 1;
            self.number_newest();
        }
    }

    /// After a rollback, edges are taken against the step that play goes on from. Call it before the
    /// driver rewinds.
    pub(super) fn hold_input_of(&mut self, driver: &mut TickDriver<ActionIndex>, step: u64) {
        let seats = &self.exec(self.exec_of(step)).input.seats;
        let levels = seats.each_ref().map(|seat| Levels { held: seat.held, axes: seat.axes });
        self.hold(driver, Arc::new(levels));
    }

    /// Brings the driver to these levels, in a step that nobody sees and that a rewind must undo.
    fn hold(&mut self, driver: &mut TickDriver<ActionIndex>, levels: Arc<[Levels; MAX_SEATS]>) {
        let mut input = FrameInput::new(1);
        (input.edges, input.levels) = (edges_between(&self.levels, &levels), *levels);
        driver.update(&mut NoSim, &input);
        self.levels = levels;
    }
}

fn edges_between(
    before: &[Levels; MAX_SEATS],
    now: &[Levels; MAX_SEATS],
) -> Vec<ReadEdge<ActionIndex>> {
    let of_seat = |(seat, (before, now)): (u8, (&Levels, &Levels))| {
        let held = now.held;
        indices_in(before.held ^ held).map(ActionIndex).map(move |action| {
            let kind = if held & action.bit() == 0 { EdgeKind::Release } else { EdgeKind::Press };
            Control { seat, action }.edge(kind)
        })
    };
    (0..).zip(before.iter().zip(now)).flat_map(of_seat).collect()
}
