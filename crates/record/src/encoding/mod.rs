//! Turns the steps that a game reports into chunks. `Capture` writes them to a file, and the
//! reader of JSON Lines applies them to a run.

mod encoder;
mod inputs;
mod step;

pub use encoder::{CaptureEncoder, Checkpoint};
pub use step::{CapturedStep, compare_keys, one_line, sort_keys};
