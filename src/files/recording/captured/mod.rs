//! Turns the steps that a game reports into chunks. `Capture` writes them to a file, and the
//! reader of JSON Lines applies them to a run.

mod encoder;
mod inputs;
mod step;

pub use encoder::{CaptureEncoder, Checkpoint};
#[cfg(feature = "files")]
pub use step::sort_keys;
pub use step::{CapturedStep, one_line};
