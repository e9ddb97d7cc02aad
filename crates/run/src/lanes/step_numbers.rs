//! The number of each execution, where the game gave its own.

use crate::packed_vec::PackedVec;

#[derive(Clone)]
pub(super) struct StepNumbers {
    /// One for each execution, or none while each has the number of its step.
    pub of_execs: PackedVec<u64>,
    /// The number of the next step.
    pub next: u64,
}

impl StepNumbers {
    /// Every step up to `step` has its own place as its number.
    pub fn after(step: u64) -> Self {
        Self { of_execs: PackedVec::default(), next: step + 1 }
    }
}
