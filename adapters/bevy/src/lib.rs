//! Lets Tickscope run a Bevy game: play it, rewind it, replay it under new code and experiment on it.
//!
//! ```no_run
//! # use bevy::prelude::*;
//! App::new().add_plugins(tickscope_bevy::Tickscope::with(DefaultPlugins)).run();
//! ```
//!
//! Then run `tickscope target/debug/my_game`. A game that is started in any other way is unchanged.
//! To record such a game's states, add a [`CapturePlugin`].

#![warn(missing_docs)]

mod capture;
mod crates;
mod keys;
mod messages;
mod node;
mod reflected;
mod state;
mod worker;

pub use capture::{CapturePlugin, GameCapture, Plane};
pub use tickscope::{
    link::Link,
    sim::{Paint, Scene},
};
pub use worker::{Tickscope, seed};
