//! The test that searches for bad input.

use tickscope_engine::sim::Game;
use tickscope_run::{host::Host, job::Progress, replay::Replayer};

use super::{KEYFRAME_BYTES, text_of};
use crate::{
    hunt::{Found, Hunt, read_target},
    scenario::write_shrunk,
    shrink::{FoundBy, shrink},
};

/// Searches `budget_steps` steps of play for input that makes the expression `until` true, or the
/// game panic. With `None`, it searches for a panic or a number that is not finite. The same `seed` repeats the search.
///
/// ```
/// # use tickscope_fixtures::{self as tickscope, Platformer};
/// use tickscope::testing::assert_hunt_finds_nothing;
///
/// assert_hunt_finds_nothing::<Platformer>(Some("player.position.x < -8"), 10_000, 0);
/// ```
///
/// # Panics
/// If it finds such input. The message holds the shrunk scenario. Also if `until` is not valid,
/// or has no value in a state that the hunt reaches.
#[track_caller]
pub fn assert_hunt_finds_nothing<G: Game>(until: Option<&str>, budget_steps: u64, seed: u64) {
    match hunt(Host::of::<G>(), until, budget_steps, seed) {
        Ok(None) => {}
        Ok(Some(report)) => panic!("{}", text_of(&report)),
        Err(error) => panic!("cannot hunt in {}: {error}", G::NAME),
    }
}

fn hunt(
    host: Host,
    until: Option<&str>,
    budget_steps: u64,
    seed: u64,
) -> Result<Option<Vec<String>>, Box<dyn std::error::Error>> {
    let replayer = Replayer::new(host, seed, KEYFRAME_BYTES);
    let (target, progress) = (read_target(&replayer, until)?, Progress::default());
    let hunt = Hunt::new(&replayer, &target, budget_steps, seed);
    let Some(Found { script, .. }) = hunt.run(&progress, &|_| {}, &mut |_| Ok(()))?.found.pop()
    else {
        return Ok(None);
    };
    let shrunk = shrink(&replayer, script, FoundBy::Hunt, &target, &progress, &|_| {})?;
    let (text, _) = write_shrunk(&replayer, &shrunk, &target, &progress)?;
    let heading = format!("The hunt found input after which {}. As a scenario:", shrunk.finding);
    Ok(Some([heading].into_iter().chain(text.lines().map(String::from)).collect()))
}

#[cfg(test)]
mod tests {
    use tickscope_fixtures::turret::Turret;

    use super::*;

    #[test]
    #[should_panic(expected = "Press(\"Shield\")")]
    fn a_failure_holds_the_scenario() {
        assert_hunt_finds_nothing::<Turret>(None, 10_000, 0);
    }

    #[test]
    #[should_panic(expected = "shot its own shield. As a scenario")]
    fn a_panic_on_the_way_to_a_condition_is_a_failure() {
        assert_hunt_finds_nothing::<Turret>(Some("distance < 0"), 10_000, 0);
    }
}
