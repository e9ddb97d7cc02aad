//! The run: its log, its branches, the sources of their states, and the caches that replay can rebuild.

pub mod branch;
pub mod clock;
#[cfg(feature = "files")]
mod crash;
#[cfg(feature = "files")]
pub mod cursor;
#[cfg(feature = "files")]
pub mod edit;
#[cfg(feature = "files")]
pub mod event_outcome;
pub mod exact_inputs;
mod interned;
pub mod job;
#[cfg(feature = "files")]
pub mod keyframes;
pub mod lanes;
pub mod limits;
pub mod log;
pub mod overlap;
pub mod packed;
pub mod packed_log;
#[cfg(feature = "files")]
pub mod play;
pub mod pool;
pub mod recipe;
#[cfg(feature = "files")]
pub mod replay;
pub mod results;
pub mod rows;
pub mod run;
#[cfg(feature = "files")]
pub mod schedule;
#[cfg(feature = "debugger")]
pub mod series;
pub mod shared_vec;
pub mod sorted;
#[cfg(feature = "files")]
pub mod source;
#[cfg(feature = "debugger")]
mod state_change;
pub mod stored;
pub mod timers;

#[cfg(test)]
mod tests;
