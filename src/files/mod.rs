//! Reads and writes files.

pub mod atomic;
pub mod capture;
pub mod error;
pub mod export;
pub mod jsonl;
#[cfg(test)]
mod kill_tests;
pub mod kind;
pub mod laps;
mod links;
pub mod recording;
pub mod recovery;
pub mod scenario;
pub mod table;
pub mod text;
pub mod version;
pub mod watch;
