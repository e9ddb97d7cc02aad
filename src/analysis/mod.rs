//! Questions asked of runs: comparison, divergence and search.

pub mod check;
pub mod compare;
pub mod difference;
pub mod evaluate;
pub mod experiment;
pub mod fields;
pub mod hunt;
pub mod measure;
pub mod pacing;
mod recorded;
pub mod score;
pub mod search;
pub mod shrink;
pub mod spikes;
pub mod story;
pub mod sweep;
pub mod telemetry;
pub mod units;
pub mod why;
