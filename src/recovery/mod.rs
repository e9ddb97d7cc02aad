//! Keeps unsaved runs on disk, so that a window that is killed loses almost nothing.

mod autosaver;
mod dir;
#[cfg(test)]
mod kill_tests;
#[cfg(test)]
pub mod tests;

pub use autosaver::Autosaver;
pub use dir::{RecoveryDir, UnsavedRun, unsaved_runs};
