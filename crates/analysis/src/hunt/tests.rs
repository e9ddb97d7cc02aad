use tickscope_fixtures::{
    begin,
    planted::{Combo, Maze},
    platformer,
};
use tickscope_run::{host::Host, replay::Replayer};

use super::*;
use crate::shrink::{FoundBy, shrink};

fn hunt<'a>(replayer: &'a Replayer, target: &'a Target, budget_steps: u64) -> Hunt<'a> {
    Hunt {
        runner: replayer,
        config: replayer.host.built_in_config.into(),
        target,
        budget_steps,
        seed: 0,
    }
}

#[test]
fn a_long_exact_sequence_is_found_in_a_twentieth_of_the_steps_of_random_play() {
    let (replayer, progress) = (begin(Host::of::<Combo>(), 0).0, Progress::default());
    let (script, status) = hunt(&replayer, &Target::Crash, 50_000).run(&progress, &|_| {}).unwrap();
    let shrunk =
        shrink(&replayer, script.unwrap(), FoundBy::Hunt, &Target::Crash, &progress, &|_| {})
            .unwrap();
    assert!(shrunk.finding.to_string().ends_with("the combo has no move"));
    assert_eq!(shrunk.script.presses(), 16);
    // The clock and the count of presses saved no state.
    assert!(status.states_saved < 20, "{status:?}");
    let random =
        hunt(&replayer, &Target::Crash, 20 * status.steps_simulated).random_play(&progress);
    assert_eq!(random.unwrap(), None);
}

#[test]
fn it_goes_back_over_old_places_with_a_key() {
    let (replayer, progress) = (begin(Host::of::<Maze>(), 0).0, Progress::default());
    let (script, _) = hunt(&replayer, &Target::Crash, 300_000).run(&progress, &|_| {}).unwrap();
    let shrunk =
        shrink(&replayer, script.unwrap(), FoundBy::Hunt, &Target::Crash, &progress, &|_| {})
            .unwrap();
    assert_eq!(shrunk.finding.to_string(), "reward is not finite");
}

#[test]
fn it_stops_at_its_budget_and_repeats_with_its_seed() {
    let replayer = begin(platformer(), 0).0;
    let target = read_target(&replayer, Some("player.position.y > 100")).unwrap();
    let run =
        |seed| Hunt { seed, ..hunt(&replayer, &target, 5_000) }.run(&Progress::default(), &|_| {});
    let [(found, first), (_, again), (_, other)] = [1, 1, 2].map(|seed| run(seed).unwrap());
    assert_eq!((found, first.steps_simulated), (None, 5_000));
    assert!(first.places == again.places && first.places != other.places);
}
