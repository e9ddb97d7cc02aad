use std::time::Duration;

use tickscope_engine::StateHash;
use tickscope_fixtures::{fresh_platformer_hashes, piloted, platformer, scripted, toy};
use tickscope_format::{entry::Control, exec::Exec, game::ActionIndex};
use tickscope_run::{
    branch::Branch,
    config,
    edit::Edit,
    job::Progress,
    replay::{Halt, Replayer},
    runner::Runner,
};

fn hash_at(replayer: &mut Replayer, branch: &Branch, step: u64) -> StateHash {
    let state = replayer.state_at(&branch.lanes, branch.lanes.exec_of(step), &Progress::default());
    state.unwrap().hash().unwrap()
}

#[test]
fn no_keyframe_is_stale_after_an_edit_or_a_new_config() {
    let (mut replayer, old) = piloted(platformer(), 0, 140, "60");
    let hold_left = Edit::Add { control: Control::first_seat(ActionIndex(0)), frames: 50..=120 };
    let mut edited = hold_left.apply(&old).unwrap();
    replayer.catch_up(&mut edited, &Progress::default()).unwrap();
    let slower = config::set(old.lanes.config(), "run.speed", "5.0").unwrap();
    let (reloaded, _) =
        replayer.replay_under(&old.log, slower.into(), false, &Progress::default()).unwrap();

    let hashes = [&old, &edited, &reloaded, &old].map(|branch| {
        assert_eq!(hash_at(&mut replayer, branch, 130), fresh_platformer_hashes(branch, 0)[130]);
        hash_at(&mut replayer, branch, 130)
    });
    assert!(hashes[0] != hashes[1] && hashes[0] != hashes[2]);
}

#[test]
fn keyframes_keep_to_their_budget_and_stay_dense_at_the_focus() {
    const BUDGET: usize = 60_000;
    let (_, branch) = piloted(platformer(), 0, 20_000, "60");
    let mut replayer = Replayer::new(platformer(), 0, BUDGET);
    replayer.keyframes().focus = 10_000;
    assert_eq!(replayer.first_mismatch(&branch, &Progress::default()), Ok(None));

    let kept = |steps: std::ops::Range<u64>| {
        steps
            .filter(|&step| replayer.keyframes().get(branch.lanes.lineage_of(step)).is_some())
            .count()
    };
    assert!(replayer.keyframes().bytes() <= BUDGET);
    assert!(kept(9_500..10_500) > 3 * kept(1_000..2_000).max(1));
    assert!(kept(1..5_000) > 0);
    for step in [19_999, 3, 10_001, 5_000] {
        assert_eq!(hash_at(&mut replayer, &branch, step), branch.results.hash(Exec(step as u32)));
    }
}

#[test]
fn a_seek_that_runs_out_of_time_goes_on_where_it_stopped() {
    let (_, branch) = piloted(platformer(), 0, 300, "60");
    let mut replayer = Replayer::new(platformer(), 0, 0);
    let no_time = Progress::within(Duration::ZERO);
    std::thread::sleep(Duration::from_millis(1));
    let tries = (1..=400).find(|_| replayer.state_at(&branch.lanes, Exec(300), &no_time).is_ok());
    assert_eq!(tries, Some(301));
}

#[test]
fn a_panic_ends_the_branch_at_the_last_good_step() {
    // Three steps in one frame: Panic is pressed in the first of the second frame.
    let (mut replayer, branch, outcome) =
        scripted(toy(), "20", r#"Until(3), Tap("Panic"), Until(9)"#);
    let Some(Halt::Fault { step: 4, fault }) = outcome.halt else { panic!("{outcome:?}") };
    assert_eq!(fault.0, "the game panicked: boom. Its input: Panic pressed");
    assert_eq!(replayer.next_fault(&branch), Some(Halt::Fault { step: 4, fault }));
    assert_eq!((branch.lanes.steps(), branch.results.len()), (3, 4));
    assert_eq!(hash_at(&mut replayer, &branch, 3), branch.results.hash(Exec(3)));
}

#[test]
fn a_config_from_a_step_on_holds_after_a_rewind() {
    let script = r#"Until(4), Config("(speed: 10.0)"), Until(6), Rewind(2), Until(3)"#;
    let (_, branch, _) = scripted(toy(), "60", script);
    let xs: Vec<f32> = (0..8).map(|exec| branch.results.channel(Exec(exec), 0)).collect();
    assert_eq!(xs, [0.0, 1.0, 2.0, 3.0, 4.0, 14.0, 24.0, 12.0]);
}

#[test]
fn another_seed_is_caught_as_a_mismatch() {
    let (_, branch) = piloted(platformer(), 1, 10, "60");
    let found = Replayer::new(platformer(), 2, 0).first_mismatch(&branch, &Progress::default());
    assert_eq!(found, Ok(Some(Exec::START)));
}

#[test]
fn cutting_a_long_branch_equals_playing_a_short_one() {
    let script = |steps| format!(r#"Until(32766), Tap("Hit"), Tap("Hit"), Until({steps})"#);
    let (_, long, _) = scripted(toy(), "60", &script(32_800));
    for steps in [32_767, 32_768, 32_769] {
        let (mut cut, short) = (long.clone(), scripted(toy(), "60", &script(steps)).1);
        cut.truncate(steps);
        let edges = |branch: &Branch| {
            branch.lanes.edges.values().flat_map(|lane| lane.iter().copied()).collect::<Vec<_>>()
        };
        assert_eq!(edges(&cut), edges(&short));
        assert!(cut.results.events.iter().eq(short.results.events.iter()));
        assert_eq!(cut.lanes.lineage_of(u64::MAX), short.lanes.lineage_of(u64::MAX));
    }
}
