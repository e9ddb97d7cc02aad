//! Where the runs were on the map, and alignment by that.

mod align;
mod follow;
mod line;
mod path;
mod points;
#[cfg(test)]
mod tests;

pub use align::{Aligned, align};
pub use line::{Line, smoothed};
pub use path::RunPath;
pub use points::{Map, Point, is_finite};
