//! What is read from disk and written to it.

pub mod atomic;
pub mod capture;
pub mod error;
pub mod export;
pub mod kind;
pub mod laps;
mod links;
pub mod recording;
pub mod scenario;
pub mod table;
pub mod text;
pub mod watch;
