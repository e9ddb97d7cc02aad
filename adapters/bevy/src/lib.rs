//! Captures each fixed step of a Bevy game to a file that opens in `tickscope`, and lets that
//! window pause, step and rewind the game while it runs.
//!
//! ```no_run
//! # let mut app = bevy_app::App::new();
//! app.add_plugins(tickscope_bevy::CapturePlugin::new("run.tick", "my game"));
//! ```

#![warn(missing_docs)]

mod loading;
mod markers;
mod plugin;
mod reflected;
mod requests;
mod state;
mod systems;
#[cfg(test)]
mod tests;
mod values;

pub use markers::Plane;
pub use plugin::CapturePlugin;
pub use systems::GameCapture;
pub use tickscope::{
    link::Link,
    sim::{Paint, Scene},
};
