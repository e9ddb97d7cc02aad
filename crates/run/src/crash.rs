//! Keeps the input of a step that panics, so that the panic can be repeated.

use tickscope_engine::{TickInput, indices_in};
use tickscope_format::{
    entry::{Entry, Frame},
    exec::Exec,
    game::{ActionIndex, Fault},
};

use crate::{
    branch::Branch,
    play::NextFrame,
    replay::{Halt, Replayer},
};

impl Branch {
    /// Ends the branch where its results end, and adds the input of the failed step to `fault`.
    ///
    /// The frame of that step stays, so its edges wait and the next step takes the same input.
    pub(super) fn end_at_fault(&mut self, step: u64, Fault(message): &mut Fault) {
        let good = self.results.len();
        self.results.truncate(good);
        // A state may also fail to be copied after its results were recorded.
        let mut suspects = (good.saturating_sub(1).max(1)..=good).rev();
        let is_it = |&exec: &usize| {
            self.lanes.execs.get(exec).is_some_and(|row| u64::from(row.step) == step)
        };
        if let Some(row) = suspects.find(is_it).map(|exec| self.lanes.exec(Exec::at(exec))) {
            // A traceback may follow the first line.
            let end = message.find('\n').unwrap_or(message.len());
            message.insert_str(end, &format!(". Its input: {}", self.spell_input(row.input)));
        }
        if good == 0 || good == self.lanes.execs.len() {
            return;
        }
        let row = self.lanes.frames.at(self.lanes.exec(Exec::at(good)).frame as usize);
        let (entry, results) = (self.log.at(row.entry as usize), self.results.clone());
        self.truncate(row.entry as usize);
        if let Entry::Frame(frame) = entry {
            let frame = Frame { steps: good as u32 - row.first.0, ..frame };
            self.push(Entry::Frame(frame)).expect("a shorter branch is inside the limits");
        }
        self.results = results;
    }

    /// `Jump pressed, Right held, Steer at 0.5`.
    pub fn spell_input(&self, input: &TickInput) -> String {
        let mut parts = Vec::new();
        for (seat, input) in (0..).zip(&input.seats) {
            let of_seat = if seat == 0 { String::new() } else { format!(" in seat {seat}") };
            let mut note = |action: u8, verb: &str| {
                let name = self.info.action_name(ActionIndex(action));
                parts.push(format!("{name} {verb}{of_seat}"));
            };
            input.presses.iter().for_each(|&action| note(action, "pressed"));
            indices_in(input.released).for_each(|action| note(action, "released"));
            indices_in(input.held).for_each(|action| note(action, "held"));
            for (number, &level) in input.axes.iter().enumerate().filter(|(_, level)| **level != 0)
            {
                parts.push(match self.info.axes.iter().find(|axis| axis.number == number) {
                    Some(axis) => format!("{} at {}{of_seat}", axis.name, axis.value_of(level)),
                    None => format!("axis {number} at {level}{of_seat}"),
                });
            }
        }
        if parts.is_empty() { "nothing pressed or held".into() } else { parts.join(", ") }
    }
}

impl Replayer {
    /// What would stop one more step, if the controls did not change.
    pub fn next_fault(&mut self, branch: &Branch) -> Option<Halt> {
        let mut trial = branch.clone();
        let frame = self.plan_frame(branch, NextFrame::default()).ok()?;
        let played = self.play_entry(&mut trial, Entry::Frame(Frame { steps: 1, ..frame }));
        played.err().filter(|halt| matches!(halt, Halt::Fault { .. }))
    }

    /// The same with no drawing, which would play the worker that shows the cursor's step on to the end.
    pub fn next_fault_undrawn(&self, branch: &Branch) -> Option<Halt> {
        let (mut game, mut branch) = (self.clone(), branch.clone());
        (game.draws, branch.store) = (false, None);
        game.next_fault(&branch)
    }
}
