//! Runs in `.tick` files. `docs/recordings.md` describes the format.

mod chunks;
mod format;
mod read;
mod stretch;
#[cfg(test)]
mod tests;
mod write;

pub use chunks::is_recording;
pub use read::{Opened, open};
pub use write::save;

pub const EXTENSION: &str = "tick";
