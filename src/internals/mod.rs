//! What this package's own benchmarks and fuzzers need of its private layers. None of it is a
//! promise.

mod parsers;
#[cfg(feature = "debugger")]
mod window;

pub use parsers::Parser;
#[cfg(feature = "debugger")]
pub use window::window;
