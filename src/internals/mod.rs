//! Gives this package's benchmarks and fuzzers access to its private layers. It is not stable API.

#[cfg(feature = "debugger")]
mod channels;
mod parsers;
mod played;
mod stored;
#[cfg(feature = "debugger")]
mod window;

pub use parsers::Parser;
pub use played::Played;
pub use stored::StoredRun;
#[cfg(feature = "debugger")]
pub use {
    channels::{Channel, Laps, compare_by_position, import_laps},
    window::window,
};
