//! A time-travel debugger for games that run in fixed steps, and the tick engine under it.
//!
//! | To | Use | Feature |
//! |---|---|---|
//! | Capture the states of any game | `Capture` | `record` |
//! | Run a game in fixed steps, with timers and buffered input | [`engine`] | |
//! | Describe it to the debugger | [`sim::Game`] | |
//! | Record it from its own loop | `Recorder` | `record` |
//! | Save a trace of its channels, and read any run as one | `save_trace`, `open_trace` | `record`, `files` |
//! | Let the window pause, step and rewind either | `link` | `record` |
//! | Test it with scenarios and recordings | `testing` | `files` |
//! | Give it the window and the command line | `Debugger` | `debugger`, the default |
//! | Play it there with gamepads | | `gamepad` |
//!
//! This is a whole hosted game. `docs/your-game.md` goes on from here.
//!
#![cfg_attr(feature = "debugger", doc = "```no_run")]
#![cfg_attr(not(feature = "debugger"), doc = "```ignore")]
#![doc = include_str!("../examples/smallest.rs")]
//! ```

#![warn(missing_docs)]

pub mod engine;
#[cfg(feature = "record")]
pub mod link;
pub mod sim;
#[cfg(feature = "files")]
pub mod testing;

#[cfg(feature = "files")]
mod analysis;
#[cfg(feature = "record")]
mod capture;
#[cfg(feature = "record")]
mod files;
#[cfg(feature = "record")]
#[cfg_attr(not(feature = "debugger"), expect(dead_code))]
mod history;
#[cfg(feature = "files")]
#[cfg_attr(not(feature = "debugger"), expect(dead_code))]
mod runner;
#[cfg(feature = "record")]
#[cfg_attr(not(feature = "debugger"), expect(dead_code))]
mod words;

#[cfg(feature = "debugger")]
mod cli;
#[cfg(feature = "debugger")]
mod session;
#[cfg(feature = "debugger")]
mod ui;

#[cfg(feature = "record")]
pub use capture::{Capture, Recorder};
#[cfg(feature = "debugger")]
pub use cli::Debugger;
#[cfg(feature = "files")]
pub use files::trace_reader::open_trace;
#[cfg(feature = "record")]
pub use files::{error::RecordError, recording::save_trace};

#[cfg(feature = "files")]
#[doc(hidden)]
pub mod internals;

// The samples name the library as any game does, also when they are compiled into its tests.
#[cfg(test)]
extern crate self as tickscope;
#[cfg(all(test, feature = "debugger"))]
mod fixtures;

/// Compiles the code on these pages as tests.
#[cfg(all(doctest, feature = "debugger"))]
#[doc = include_str!("../docs/your-game.md")]
#[doc = include_str!("../docs/input.md")]
#[doc = include_str!("../docs/traces.md")]
struct Manual;
