//! The samples, played through the public API.

#[path = "../../sample_sims/platformer/mod.rs"]
mod platformer;
#[path = "../../sample_sims/racer/mod.rs"]
mod racer;
#[path = "../../sample_sims/swarm/mod.rs"]
mod swarm;

mod both;
mod flocking;
mod platforming;
mod play;
mod racing;
