//! Unsaved runs on disk, so that a window that is killed loses next to nothing.

mod keeper;
mod locker;
#[cfg(test)]
mod tests;

pub use keeper::Autosaver;
pub use locker::{RecoveryDir, UnsavedRun, unsaved_runs};
