use super::*;
use crate::{
    fixtures::{piloted, platformer},
    history::replay::CONTINUE,
    sim::tree::Path,
};

/// The same inputs twice: as this build plays them, and as a build with other gravity recorded them.
fn new_and_old() -> (Sources, Branch, Branch) {
    let (mut replayer, new) = piloted(platformer(), 1, 100, "60");
    let config = new.lanes.config().replace("gravity: 42.0", "gravity: 40.0");
    let (other, _) =
        replayer.replay_under(&new, config.into(), false, &Progress::default()).unwrap();
    let mut old = new.clone();
    old.results = other.results;
    (replayer.into(), new, old)
}

#[test]
fn a_source_gives_recorded_states_and_no_others() {
    let (mut sources, new, old) = new_and_old();
    let (path, progress): (Path, _) = ("player.position.x".parse().unwrap(), Progress::default());
    let value = sources.of(&new).unwrap().value(&new, 100, &path, &progress).unwrap();
    let tree = sources.of(&new).unwrap().tree(&new, 100, &progress).unwrap();
    assert!(value.is_some() && tree.to_string().contains(&value.unwrap().to_string()));

    let source = sources.of(&old).unwrap();
    assert_eq!(source.value(&old, 100, &path, &progress), Err(StateError::Differs { step: 100 }));
    let mut is_given = Vec::new();
    let scanned = source.scan(&old, &mut (0..101).map(Exec), &progress, &mut |_, state| {
        is_given.push(state.is_some());
        CONTINUE
    });
    let is_same: Vec<_> = (0..=100).map(|step| new.hash_at(step) == old.hash_at(step)).collect();
    assert_eq!((scanned, is_given), (Ok(()), is_same));
}

#[test]
fn a_mismatch_stops_only_the_branches_that_contain_it() {
    let (sources, new, old) = new_and_old();
    let first = (0..=100).find(|&step| new.hash_at(step) != old.hash_at(step)).unwrap();
    let first = old.lanes.exec_of(first);
    sources.note_mismatch(&old, Exec(100), None);
    sources.clone().note_mismatch(&old, first, None);
    sources.note_mismatch(&old, Exec(99), None);
    assert_eq!(sources.mismatch(&old).unwrap().exec, first);

    assert_eq!(sources.can_simulate(&old, first), Err(CannotSimulate::Mismatch));
    assert_eq!(sources.can_simulate(&old, Exec(first.0 - 1)), Ok(()));
    assert_eq!((sources.mismatch(&new), sources.can_simulate(&new, Exec(100))), (None, Ok(())));
    let mut start = old.clone();
    start.truncate_after(Exec(first.0 - 1));
    assert_eq!(sources.mismatch(&start), None);
}

#[test]
fn without_the_game_nothing_is_replayed_or_simulated() {
    let (_, branch, _) = new_and_old();
    let mut sources = Sources::new(&[], 1, &branch, 0);
    assert!(matches!(sources.of(&branch).err(), Some(StateError::NoGame(_))));
    let refusal = sources.can_simulate(&branch, Exec::START).unwrap_err().to_string();
    assert!(refusal.contains("does not have the game platformer"), "{refusal}");
}
