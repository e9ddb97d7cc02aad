//! Reads and writes files.

#[cfg_attr(not(feature = "debugger"), expect(dead_code))]
pub mod atomic;
#[cfg(feature = "debugger")]
pub mod capture;
pub mod error;
#[cfg(feature = "debugger")]
pub mod export;
#[cfg(feature = "files")]
pub mod jsonl;
#[cfg(test)]
mod kill_tests;
#[cfg(feature = "debugger")]
pub mod kind;
#[cfg(feature = "debugger")]
pub mod laps;
mod links;
#[cfg_attr(not(feature = "debugger"), expect(dead_code))]
pub mod recording;
#[cfg(feature = "debugger")]
pub mod recovery;
#[cfg(feature = "files")]
#[cfg_attr(not(feature = "debugger"), expect(dead_code))]
pub mod scenario;
#[cfg(feature = "debugger")]
pub mod table;
#[cfg(feature = "files")]
pub mod text;
#[cfg(feature = "files")]
pub mod trace_reader;
pub mod version;
#[cfg(feature = "debugger")]
pub mod watch;
