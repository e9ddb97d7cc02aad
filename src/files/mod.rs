//! What is read from disk and written to it.

pub(crate) mod atomic;
pub(crate) mod error;
mod links;
pub(crate) mod text;
pub(crate) mod watch;
