//! Finds the first step and the fields in which two runs, or a run and its replay, differ.
//! `docs/how-to/determinism.md` is the manual.

mod causes;
mod diff;
mod divergence;
mod fields;
mod first_steps;
mod leniency;
mod processes;
mod replay;
#[cfg(test)]
mod replay_tests;
mod reruns;
mod rollbacks;
#[cfg(test)]
mod tests;
mod verify;

pub use self::{
    diff::{Diff, diff},
    divergence::{Divergence, DivergenceKind},
    fields::{Field, Fields},
    first_steps::{FirstStep, HowItDiffers},
    leniency::{IgnoredPath, Leniency, Tolerance},
    replay::{ReplayReport, replay, replay_rest},
    reruns::{ancestry, sync_test},
    rollbacks::{NOTHING_RAN_TWICE, verify_rollbacks},
    verify::{Verification, verify, verify_leniently},
};
