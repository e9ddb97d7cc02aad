//! Gives benchmarks, fuzzers and the adapters' tests access to private layers. It is not stable API.

#[cfg(feature = "debugger")]
mod channels;
mod contents;
mod parsers;
mod played;
mod stored;
#[cfg(feature = "debugger")]
mod window;

pub use contents::{Contents, StoredStep};
pub use parsers::Parser;
pub use played::Played;
pub use stored::StoredRun;
#[cfg(feature = "debugger")]
pub use {
    channels::{Channel, Laps, compare_by_position, import_laps},
    window::window,
};
