//! The panels that show a comparison.

mod panels;

pub use self::panels::{ComparePanels, delta_by_step, running_delta};
