//! Gives benchmarks, fuzzers and the adapters' tests access to private layers. It is not stable API.

#[cfg(feature = "debugger")]
mod channels;
mod contents;
#[cfg(feature = "debugger")]
mod experiments;
#[cfg(feature = "debugger")]
mod external;
#[cfg(feature = "debugger")]
mod parsers;
#[cfg(feature = "debugger")]
mod played;
#[cfg(feature = "debugger")]
mod stored;
#[cfg(feature = "debugger")]
mod window;
mod window_stand_in;

pub use contents::{Contents, StoredStep};
#[cfg(feature = "debugger")]
pub use parsers::Parser;
#[cfg(feature = "debugger")]
pub use played::Played;
#[cfg(feature = "debugger")]
pub use stored::StoredRun;
pub use window_stand_in::WindowStandIn;
#[cfg(feature = "debugger")]
pub use {
    crate::ui::tour::{Panel, Tour},
    channels::{Channel, Laps, compare_by_position, import_laps},
    experiments::{Search, WhyCard, steps_to_find},
    external::External,
    window::{listening_window, tour, window, window_at},
};
