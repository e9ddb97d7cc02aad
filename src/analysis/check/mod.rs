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

pub use self::{
    diff::{Diff, diff},
    divergence::{Divergence, DivergenceKind},
    fields::{Field, Fields},
    replay::{ReplayReport, replay},
    reruns::{ancestry, sync_test},
    verify::{Verification, verify},
};
