//! The stock debugger: it hosts the samples through the public API, as any game would.

#[path = "../sample_sims/platformer/mod.rs"]
mod platformer;
#[path = "../sample_sims/racer/mod.rs"]
mod racer;
#[path = "../sample_sims/swarm/mod.rs"]
mod swarm;

use std::process::ExitCode;

fn main() -> ExitCode {
    tickscope::Debugger::new::<platformer::Platformer>()
        .with::<racer::Racer>()
        .with::<swarm::Swarm>()
        .run()
}
