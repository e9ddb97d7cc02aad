//! Keeps unsaved runs on disk, so that a window that is killed loses almost nothing.

mod autosaver;
mod dir;
#[cfg(test)]
mod tests;

pub use autosaver::Autosaver;
pub use dir::{RecoveryDir, UnsavedRun, unsaved_runs};
