//! The numbers by which people know the steps.
//!
//! Everywhere else a *step* is a place on the line, counted from 0 with no holes, so a step that a
//! capture left out costs nothing. Its *number* is what the game called it. The two are equal in a
//! hosted run. Whatever shows a step, reads one from a person, or pairs the steps of two runs, goes
//! through here.

use tickscope_format::{exec::Exec, sorted::first_where};

use super::Lanes;

impl Lanes {
    #[inline]
    pub fn has_own_numbers(&self) -> bool {
        self.numbers.of_execs.len() > 0
    }

    #[inline]
    pub fn number_at(&self, exec: Exec) -> u64 {
        self.numbers.of_execs.get(exec.index()).unwrap_or_else(|| self.exec(exec).step.into())
    }

    /// Past the end of the line, the numbers count on from the last.
    #[inline]
    pub fn number_of(&self, step: u64) -> u64 {
        if !self.has_own_numbers() {
            return step;
        }
        self.number_at(self.exec_of(step)).saturating_add(step.saturating_sub(self.steps))
    }

    pub fn last_number(&self) -> u64 {
        self.number_of(self.steps)
    }

    /// How many steps have a number below this one.
    pub fn steps_below(&self, number: u64) -> u64 {
        if !self.has_own_numbers() {
            return number.min(self.steps + 1);
        }
        first_where(0..self.steps as usize + 1, |step| self.number_of(step as u64) >= number) as u64
    }

    pub fn step_numbered(&self, number: u64) -> Option<u64> {
        Some(self.step_near(number)).filter(|&step| self.number_of(step) == number)
    }

    /// The error names the steps beside the missing one.
    pub fn step_asked_for(&self, number: u64) -> Result<u64, String> {
        self.step_numbered(number).ok_or_else(|| {
            let near = self.step_near(number);
            let beside = match [near, near + 1].map(|step| self.number_of(step)) {
                [first, _] if number < first => format!("the first is {first}"),
                [last, _] if near == self.steps => format!("the last is {last}"),
                [before, after] => format!("the nearest are {before} and {after}"),
            };
            format!("there is no step {number}; {beside}")
        })
    }

    /// The last step whose number is at most this one, or else the first step.
    pub fn step_near(&self, number: u64) -> u64 {
        self.steps_below(number.saturating_add(1)).saturating_sub(1)
    }

    /// The step that has the number of `step` in `other`.
    pub fn step_matching(&self, other: &Self, step: u64) -> Option<u64> {
        self.step_numbered(other.number_of(step))
    }

    /// How many numbers were left out just before `exec`.
    pub fn gap_before(&self, exec: Exec) -> u64 {
        let row = self.exec(exec);
        let from_parent = self.number_at(exec).saturating_sub(self.number_at(row.parent));
        if row.step == 0 { 0 } else { from_parent.saturating_sub(1) }
    }

    /// Gives the next number to the newest execution. On a line the numbers always rise.
    pub(super) fn number_newest(&mut self) {
        let (exec, next) = (self.last_exec(), self.numbers.next);
        let row = self.exec(exec);
        let (step, parent) = (u64::from(row.step), row.parent);
        if !self.has_own_numbers() && next == step {
            self.numbers.next += 1;
            return;
        }
        let lowest = if step == 0 { 0 } else { self.number_at(parent).saturating_add(1) };
        for earlier in self.execs.range(self.numbers.of_execs.len()..exec.index()) {
            self.numbers.of_execs.push(earlier.step.into());
        }
        self.numbers.of_execs.put(exec.index(), next.max(lowest));
        self.numbers.next = next.max(lowest).saturating_add(1);
    }
}
