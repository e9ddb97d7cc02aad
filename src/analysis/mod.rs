//! Questions asked of runs: comparison, divergence and search.

pub mod compare;
pub mod difference;
mod recorded;
pub mod search;
pub mod spikes;
pub mod story;
pub mod telemetry;
pub mod units;
