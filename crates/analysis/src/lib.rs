//! Questions asked of runs: checks, search, why, shrink, hunt, sweeps and pacing, and the scenarios and
//! one-line tests that keep their answers.
//!
//! An experiment plays trials on a `Runner`, and never holds a game's state. It knows nothing of the
//! window or the command line.

pub mod blame;
pub mod check;
pub mod difference;
pub mod experiment;
pub mod hunt;
pub mod pacing;
pub mod scenario;
pub mod score;
pub mod search;
pub mod shrink;
pub mod story;
pub mod suite;
pub mod sweep;
pub mod testing;
pub mod why;
