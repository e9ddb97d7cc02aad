//! Seeking and stepping in an hour of play.

use std::time::Duration;

use tickscope::{engine::state_hash, internals::Played, sim::Game};

use crate::{
    HOUR, Outcome,
    bodies::scattered,
    racer::Racer,
    report::{self, Goal, percentile, scaled, time, timed},
    swarm::Swarm,
};

const SEEKS: u64 = 1_000;
const STEPS_WALKED: u64 = 2_000;

pub fn racer() -> Outcome {
    measure::<Racer>("the racer", Racer::CONFIG)
}

pub fn swarm() -> Outcome {
    assert!(Swarm::CONFIG.contains("bodies: 300"));
    measure::<Swarm>("a swarm of 2,000", &Swarm::CONFIG.replace("bodies: 300", "bodies: 2000"))
}

fn measure<G: Game>(name: &str, config: &str) -> Outcome {
    let hour = scaled(HOUR);
    let mut played = Played::by_pilot::<G>(config, hour)?;
    let (replay, middle) = timed(|| {
        let mut game = G::start(&ron::from_str(config)?, 0);
        played.inputs().take(hour as usize / 2).for_each(|input| drop(game.step(input)));
        Ok(game)
    })?;
    if played.seek(hour / 2)? != state_hash(&middle)? {
        return Err("a seek gave another state than a plain replay".into());
    }

    let targets = (0..scaled(SEEKS)).map(|seek| (scattered(seek) * hour as f32) as u64);
    let mut seeks = targets.map(|step| time(|| played.seek(step))).collect::<Outcome<Vec<_>>>()?;
    let work = format!("Seek in {name}, 99th % / replay to the middle");
    report::row(&work, percentile(&mut seeks, 99), replay, Goal::TimesFaster(1000.0));
    let [used, budget] = played.keyframe_bytes().map(|bytes| bytes >> 20);
    report::note(&format!("keyframes take {used} of {budget} MiB"));

    let steps = hour / 3..hour / 3 + scaled(STEPS_WALKED);
    let backwards = walk(&mut played, steps.clone().rev())?;
    let forwards = walk(&mut played, steps)?;
    report::row(&format!("Step back in {name} / forwards"), backwards, forwards, Goal::AtMost(3.0));
    Ok(())
}

/// The mean time of a step.
fn walk(played: &mut Played, mut steps: impl Iterator<Item = u64>) -> Outcome<Duration> {
    Ok(time(|| steps.try_for_each(|step| played.seek(step).map(drop)))?
        / scaled(STEPS_WALKED) as u32)
}
