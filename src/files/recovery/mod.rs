//! Unsaved runs on disk, so that a window that is killed loses next to nothing.

mod keeper;
mod locker;
#[cfg(test)]
mod tests;

pub use keeper::Keeper;
pub use locker::{LeftRun, Locker, left_runs};
