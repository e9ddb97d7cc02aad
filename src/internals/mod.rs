//! What this package's own benchmarks and fuzzers need of its private layers. None of it is a
//! promise.

#[cfg(feature = "debugger")]
mod channels;
mod parsers;
mod played;
#[cfg(feature = "debugger")]
mod window;

pub use parsers::Parser;
pub use played::Played;
#[cfg(feature = "debugger")]
pub use {
    channels::{Channel, import_laps},
    window::window,
};
