//! What this package's own benchmarks and fuzzers need of its private layers. None of it is a
//! promise.

#[cfg(feature = "debugger")]
mod window;

#[cfg(feature = "debugger")]
pub use window::window;
