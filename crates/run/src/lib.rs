//! A run: its branches and lanes, the sources of its states, expressions over it, the readers and
//! writers of its files, and the [`runner::Runner`] that plays trials.
//!
//! It knows nothing of what is asked of a run, or of other processes. A state that it gives is always
//! the recorded one.

pub mod branch;
mod branch_telemetry;
pub mod config;
mod crash;
pub mod cursor;
pub mod cutter;
pub mod edit;
pub mod entries;
pub mod evaluate;
pub mod event_outcome;
pub mod expression;
pub mod fields;
pub mod file_kind;
pub mod file_version;
pub mod frame_clock;
pub mod host;
pub mod ignoring;
mod interned;
pub mod job;
pub mod keyframes;
pub mod lanes;
pub mod logs;
pub mod misspelling;
pub mod overlap;
pub mod packed_vec;
pub mod picture;
pub mod play;
pub mod recipe;
pub mod recording;
pub mod replay;
pub mod rows;
pub mod run;
pub mod runner;
pub mod schedule;
pub mod series;
pub mod source;
mod state_change;
pub mod stored;
pub mod telemetry;
pub mod text;
pub mod timer_event;
mod trace;
pub mod tree_diff;
pub mod units;

pub use trace::open_trace;
