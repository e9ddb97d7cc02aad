//! Questions asked of runs: comparison, divergence and search.

#[cfg_attr(not(feature = "debugger"), expect(dead_code))]
pub mod check;
#[cfg(feature = "debugger")]
pub mod compare;
#[cfg_attr(not(feature = "debugger"), expect(dead_code))]
pub mod difference;
#[cfg_attr(not(feature = "debugger"), expect(dead_code))]
pub mod evaluate;
#[cfg_attr(not(feature = "debugger"), expect(dead_code))]
pub mod experiment;
#[cfg_attr(not(feature = "debugger"), expect(dead_code))]
pub mod fields;
#[cfg_attr(not(feature = "debugger"), expect(dead_code))]
pub mod hunt;
#[cfg(feature = "debugger")]
pub mod pacing;
mod recorded;
#[cfg(feature = "debugger")]
pub mod score;
#[cfg(feature = "debugger")]
pub mod search;
#[cfg_attr(not(feature = "debugger"), expect(dead_code))]
pub mod shrink;
#[cfg(feature = "debugger")]
pub mod spikes;
#[cfg(feature = "debugger")]
pub mod story;
#[cfg(feature = "debugger")]
pub mod sweep;
#[cfg_attr(not(feature = "debugger"), expect(dead_code))]
pub mod telemetry;
#[cfg_attr(not(feature = "debugger"), expect(dead_code))]
pub mod units;
#[cfg_attr(not(feature = "debugger"), expect(dead_code))]
pub mod why;
