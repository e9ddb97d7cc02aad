//! Finds the first step and the fields in which two runs, or a run and its replay, differ.
//! `docs/determinism.md` is the manual.

mod diff;
mod divergence;
mod fields;
mod replay;
#[cfg(test)]
mod replay_tests;
mod reruns;
#[cfg(test)]
mod tests;
mod verify;

#[cfg(feature = "debugger")]
pub use self::{
    diff::{Diff, diff},
    divergence::DivergenceKind,
    fields::{Field, Fields},
    replay::ReplayReport,
    reruns::{ancestry, sync_test},
    verify::Verification,
};
pub use self::{divergence::Divergence, replay::replay, verify::verify};
