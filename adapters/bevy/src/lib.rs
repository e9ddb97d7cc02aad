//! Captures each fixed step of a Bevy game to a file that opens in `tickscope`.
//!
//! ```no_run
//! # let mut app = bevy_app::App::new();
//! app.add_plugins(tickscope_bevy::CapturePlugin::new("run.tick", "my game"));
//! ```

#![warn(missing_docs)]

mod markers;
mod plugin;
mod reflected;
mod state;
mod systems;
#[cfg(test)]
mod tests;

pub use markers::Plane;
pub use plugin::CapturePlugin;
pub use systems::GameCapture;
pub use tickscope::sim::{Paint, Scene};
