use tickscope_fixtures::{piloted, platformer};
use tickscope_format::{
    exec::Exec,
    stored::SceneDetail,
    tree::{Path, Value},
};
use tickscope_run::{
    branch::Branch, job::Progress, play::InputSource, replay::CONTINUE, source::*,
};

/// The same inputs twice: as this build plays them, and as a build with other gravity recorded them.
fn new_and_old() -> (Sources, Branch, Branch) {
    let (mut replayer, new) = piloted(platformer(), 1, 100, "60");
    let config = new.lanes.config().replace("gravity: 42.0", "gravity: 40.0");
    let (other, _) =
        replayer.replay_under(&new.log, config.into(), false, &Progress::default()).unwrap();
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

/// `old` of [`new_and_old`], with the states that its build would have stored.
fn stored_by_old_build(sources: &mut Sources, new: &Branch) -> (Branch, Branch) {
    let config = new.lanes.config().replace("gravity: 42.0", "gravity: 40.0");
    let mut game = sources.game().unwrap().clone();
    let (mut other, _) =
        game.replay_under(&new.log, config.into(), false, &Progress::default()).unwrap();
    store_states(&mut other, sources, 0..usize::MAX, &Progress::default()).unwrap();
    let mut old = new.clone();
    old.results = other.results.clone();
    other.results.states = Default::default();
    (old, other)
}

fn trees(sources: &mut Sources, branch: &Branch) -> Vec<Option<Value>> {
    let (mut trees, mut execs) = (Vec::new(), (0..branch.results.len()).map(Exec::at));
    let source = sources.of(branch).unwrap();
    let scanned = source.scan(branch, &mut execs, &Progress::default(), &mut |_, state| {
        trees.push(state.map(|state| state.tree().unwrap()));
        CONTINUE
    });
    scanned.map(|()| trees).unwrap()
}

#[test]
fn stored_states_stand_in_where_replay_differs_and_the_mismatch_is_known() {
    let (mut sources, new, _) = new_and_old();
    let (old, truth) = stored_by_old_build(&mut sources, &new);
    let expected = trees(&mut sources, &truth);
    let tree = sources.of(&old).unwrap().tree(&old, 100, &Progress::default());
    assert_eq!(tree.ok(), expected[100]);
    assert_eq!(sources.can_simulate(&old, Exec(100)), Err(CannotSimulate::Mismatch));

    for _ in 0..2 {
        assert_eq!(trees(&mut sources, &old), expected);
    }
    let first = (0..=100).find(|&step| new.hash_at(step) != old.hash_at(step));
    assert_eq!(sources.mismatch(&old).map(|mismatch| mismatch.step), first);
}

#[test]
fn stored_states_stand_in_for_a_game_that_halts() {
    let (mut sources, mut branch, _) = new_and_old();
    let expected = trees(&mut sources, &branch);
    store_states(&mut branch, &mut sources, 0..101, &Progress::default()).unwrap();
    branch.lanes.configs[0] = "not a config".into();
    let mut sources = Sources::new(&[platformer()], 1, &branch, 0);
    assert_eq!(trees(&mut sources, &branch), expected);
    assert!(sources.mismatch(&branch).is_some_and(|it| it.step == 0 && it.halt.is_some()));
}

#[test]
fn each_sample_reads_without_its_game_as_it_replays() {
    let progress = Progress::default();
    for host in tickscope_fixtures::hosts() {
        let (replayer, mut branch) = piloted(host, 1, 150, "60");
        let (mut game, mut no_game) = (Sources::from(replayer), Sources::new(&[], 1, &branch, 0));
        store_states(&mut branch, &mut game, 10..151, &progress).unwrap();
        branch.truncate_after(Exec(145));
        assert_eq!(branch.results.states.gaps(0..151, SceneDetail::Whole), [0..10, 146..151]);
        for exec in [10, 11, 137, 138, 145].map(Exec) {
            let [replayed, stored] = [&mut game, &mut no_game].map(|sources| {
                sources.of(&branch).unwrap().pair(&branch, exec, &progress).unwrap()
            });
            assert_eq!(stored.current.tree(), replayed.current.tree());
            assert_eq!(stored.scene(None), replayed.scene(None));
        }
        let unstored = no_game.of(&branch).unwrap().tree(&branch, 9, &progress);
        assert!(matches!(unstored, Err(StateError::NoGame(_))));
    }
}

#[test]
fn a_long_run_is_stored_in_parts_with_the_shapes_of_its_player() {
    let ((replayer, mut branch), progress) =
        (piloted(platformer(), 1, 4300, "60"), Progress::default());
    let (mut game, mut no_game) = (Sources::from(replayer), Sources::new(&[], 1, &branch, 0));
    game.store_for_saving(&mut branch, &progress);
    assert!(branch.results.states.gaps(0..4301, SceneDetail::Player).is_empty());
    for exec in [1, 4095, 4096, 4097, 4300].map(Exec) {
        let [replayed, stored] = [&mut game, &mut no_game]
            .map(|sources| sources.of(&branch).unwrap().pair(&branch, exec, &progress).unwrap());
        assert_eq!(stored.current.tree(), replayed.current.tree());
        let [whole, ghost] = [replayed, stored].map(|pair| pair.scene(None).unwrap().shapes);
        let players =
            whole.iter().filter(|(_, paint)| *paint == tickscope_engine::sim::Paint::Player);
        assert!(!ghost.is_empty() && ghost.len() == players.count());
    }
}

#[test]
fn storing_while_playing_gives_the_blocks_that_a_replay_does() {
    let (schedule, progress) = ("25".parse().unwrap(), Progress::default());
    let blocks = |branch: &Branch| {
        let spans = branch.results.states.spans().iter();
        Vec::from_iter(spans.map(|it| (it.execs.clone(), it.block.bytes().unwrap().into_owned())))
    };
    for (host, is_small) in [
        (platformer(), true),
        (tickscope_fixtures::racer(), true),
        (tickscope_fixtures::swarm(), false),
    ] {
        let steps = if is_small { 300 } else { 3 };
        let (mut game, mut played) = tickscope_fixtures::begin(host, 1);
        game.play_for_saving(&mut played, steps, &schedule, InputSource::Pilot, &progress).unwrap();
        let mut replayed = played.clone();
        replayed.results.states = Default::default();
        Sources::from(game).store_for_saving(&mut replayed, &progress);
        assert_eq!(blocks(&played).len(), if is_small { 3 } else { 0 });
        assert_eq!(blocks(&played), blocks(&replayed));
    }
}

#[test]
fn a_far_step_comes_from_a_snapshot_and_leaves_the_keyframes_alone() {
    let ((_, branch), (game, _)) =
        (piloted(platformer(), 0, 4000, "60"), tickscope_fixtures::begin(platformer(), 0));
    let (mut snapshots, bytes) = (Snapshots::default(), game.keyframes().bytes());
    let mut hash_at = |step| {
        let state = snapshots.state(&game, &branch, Exec(step), &Progress::default());
        state.unwrap().map(|state| state.hash().unwrap())
    };
    assert_eq!([hash_at(3999), hash_at(3000)], [3999, 3000].map(|it| Some(branch.hash_at(it))));
    assert_eq!(hash_at(500), None, "a replay is as fast");
    assert_eq!(game.keyframes().bytes(), bytes);
}
