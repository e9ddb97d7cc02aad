//! The run: its log, its branches, the sources of their states, and the caches that replay can rebuild.

pub mod branch;
pub mod clock;
mod crash;
pub mod cursor;
pub mod edit;
pub mod event_outcome;
pub mod job;
pub mod keyframes;
pub mod lanes;
pub mod limits;
pub mod log;
pub mod overlap;
pub mod play;
pub mod pool;
pub mod recipe;
pub mod replay;
pub mod results;
pub mod rows;
pub mod run;
pub mod schedule;
pub mod series;
pub mod shared_vec;
pub mod sorted;
pub mod source;
mod state_change;
pub mod stored;
pub mod timers;

#[cfg(test)]
mod tests;
