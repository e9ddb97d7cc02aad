//! A time-travel debugger for games that run in fixed steps, and the tick engine under it.
//!
//! [`engine`] is what a game runs on. [`sim`] is what it implements to be hosted in the debugger.

#![warn(missing_docs)]
// Much of what the lower layers offer is asked for only by the window and the command line.
#![cfg_attr(not(feature = "debugger"), allow(dead_code, unused_imports))]

pub mod engine;
pub mod sim;

#[cfg(feature = "files")]
mod analysis;
#[cfg(feature = "files")]
mod files;
#[cfg(feature = "files")]
mod history;
#[cfg(feature = "files")]
mod words;

#[cfg(feature = "debugger")]
mod cli;
#[cfg(feature = "debugger")]
mod ui;

#[cfg(feature = "debugger")]
pub use cli::Debugger;

#[cfg(feature = "debugger")]
#[doc(hidden)]
pub mod internals;

// The samples name the library as any game does, also when they are compiled into its tests.
#[cfg(test)]
extern crate self as tickscope;
#[cfg(all(test, feature = "files"))]
mod fixtures;
