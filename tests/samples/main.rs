//! The two samples, played through the public API.

#[path = "../../sample_sims/platformer/mod.rs"]
mod platformer;
#[path = "../../sample_sims/racer/mod.rs"]
mod racer;

mod both;
mod platforming;
mod play;
mod racing;
