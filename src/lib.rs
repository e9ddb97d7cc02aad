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
//! This is a whole hosted game. `docs/tutorials/rust.md` goes through a larger one.
//!
#![cfg_attr(feature = "debugger", doc = "```no_run")]
#![cfg_attr(not(feature = "debugger"), doc = "```ignore")]
#![doc = include_str!("../examples/smallest.rs")]
//! ```

#![warn(missing_docs)]

pub use tickscope_engine::{self as engine, actions, log, sim};

#[cfg(feature = "record")]
pub mod link;
#[cfg(feature = "record")]
pub use {
    tickscope_format::files::error::RecordError,
    tickscope_record::{Capture, Recorder, save_trace},
};

#[cfg(feature = "files")]
#[doc(hidden)]
pub mod internals;
#[cfg(feature = "files")]
pub use {tickscope_analysis::testing, tickscope_run::open_trace};

#[cfg(feature = "debugger")]
mod cli;
#[cfg(feature = "debugger")]
mod recovery;
#[cfg(feature = "debugger")]
mod session;
#[cfg(feature = "debugger")]
mod ui;
#[cfg(feature = "debugger")]
mod watch;
#[cfg(feature = "debugger")]
pub use cli::Debugger;

/// Compiles the code on these pages as tests.
#[cfg(all(doctest, feature = "debugger"))]
#[doc = include_str!("../docs/reference/engine.md")]
#[doc = include_str!("../docs/reference/input.md")]
#[doc = include_str!("../docs/how-to/traces.md")]
struct Manual;
