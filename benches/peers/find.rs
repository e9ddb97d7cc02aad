//! Find all, beside a replay that only checks hashes.

use tickscope::{internals::Played, sim::Game};

use crate::{
    HOUR, MINUTE, Outcome,
    racer::Racer,
    report::{self, Goal, medians, scaled, time},
    swarm::Swarm,
};

pub fn run() -> Outcome {
    let mut racer = Played::by_pilot::<Racer>(Racer::CONFIG, scaled(HOUR))?;
    measure(&mut racer, "a field, an hour of the racer", "car.position.x > 10")?;
    measure(&mut racer, "a channel, the same", "speed > 20 && off_track")?;
    let mut swarm = Played::by_pilot::<Swarm>(Swarm::CONFIG, MINUTE / 4)?;
    measure(&mut swarm, "one body of the swarm", "bodies[7].position.x > 10")?;
    measure(&mut swarm, "every body of the swarm", "count(bodies[*].position.x > 10) > 5")
}

fn measure(played: &mut Played, what: &str, condition: &str) -> Outcome {
    let [ours, bare] =
        medians(7, |_| Ok([time(|| played.find_all(condition))?, time(|| played.replay())?]))?;
    report::row(&format!("Find all, {what} / replay"), ours, bare, Goal::AtMost(1.5));
    Ok(())
}
