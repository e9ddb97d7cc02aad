//! Tables, lap files, frame-time captures, and the comparison of two runs along a course.
//!
//! It reads and writes what other programs save. It never steps a game.

pub mod compare;
pub mod export;
pub mod frame_times;
pub mod lap_files;
pub mod long_text;
mod spikes;
mod stats;
pub mod step_table;
pub mod table;
