//! What the tests of several layers share: the samples, and runs of them.

pub mod brittle;
pub mod builds;
pub mod child;
pub mod crowd;
pub mod linked;
mod oracle;
#[path = "../sample_sims/platformer/mod.rs"]
mod platformer;
#[path = "../sample_sims/racer/mod.rs"]
mod racer;
#[path = "../sample_sims/swarm/mod.rs"]
mod swarm;
mod toy;
pub mod turret;
pub mod world;

#[cfg(feature = "debugger")]
pub use self::oracle::fresh_racer_hashes;
pub use self::{oracle::fresh_platformer_hashes, toy::toy};

use std::{path::Path, thread, time::Duration};

use proptest::test_runner::{Config, RngSeed};

use crate::{
    files::{
        recovery::{UnsavedRun, unsaved_runs},
        scenario::{Overrides, Scenario, ScenarioOutcome},
    },
    history::{
        branch::Branch, job::Progress, keyframes::DEFAULT_BUDGET_BYTES, play::InputSource,
        replay::Replayer,
    },
    sim::host::Host,
};

pub fn platformer() -> Host {
    Host::of::<platformer::Platformer>()
}

pub fn racer() -> Host {
    Host::of::<racer::Racer>()
}

pub fn swarm() -> Host {
    Host::of::<swarm::Swarm>()
}

pub fn turret() -> Host {
    Host::of::<turret::Turret>()
}

/// In the order of the stock binary.
pub fn hosts() -> Vec<Host> {
    vec![platformer(), racer(), swarm()]
}

pub fn begin(host: Host, seed: u64) -> (Replayer, Branch) {
    let config = host.built_in_config.into();
    let mut replayer = Replayer::new(host, seed, DEFAULT_BUDGET_BYTES);
    let branch = replayer.begin(config).unwrap();
    (replayer, branch)
}

pub fn piloted(host: Host, seed: u64, steps: u64, frames: &str) -> (Replayer, Branch) {
    let (mut replayer, mut branch) = begin(host, seed);
    let schedule = frames.parse().unwrap();
    replayer
        .play_until(&mut branch, steps, &schedule, InputSource::Pilot, &Progress::default())
        .unwrap();
    (replayer, branch)
}

/// Plays the items of a scenario's script.
pub fn scripted(host: Host, frames: &str, script: &str) -> (Replayer, Branch, ScenarioOutcome) {
    let scenario = Scenario::parse(&format!("(frames: {frames:?}, script: [{script}])")).unwrap();
    let (mut replayer, mut branch) = begin(host, 0);
    let outcome =
        scenario.play(&mut replayer, &mut branch, Overrides::default(), &Progress::default());
    (replayer, branch, outcome.unwrap())
}

/// Makes a property test try the same cases on every run, and write no files.
pub fn seeded_cases(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// A process that another test is starting holds a copy of every lock for a moment.
pub fn wait_for_left_runs(shelf: &Path, count: usize) -> Vec<UnsavedRun> {
    let listings = (0..5000).map(|_| unsaved_runs(shelf));
    let mut listings = listings.inspect(|_| thread::sleep(Duration::from_millis(2)));
    listings.find(|runs| runs.len() == count).expect("so many runs are left")
}
