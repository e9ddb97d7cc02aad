//! A time-travel debugger for games that run in fixed steps, and the tick engine under it.
//!
//! [`engine`] is what a game runs on. [`sim`] is what it implements to be hosted in the debugger.

#![warn(missing_docs)]

pub mod engine;
pub mod sim;

#[cfg(feature = "files")]
mod analysis;
#[cfg(feature = "files")]
mod files;
#[cfg(feature = "files")]
mod history;
