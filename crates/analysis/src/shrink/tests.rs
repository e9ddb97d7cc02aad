use tickscope_fixtures::{piloted, platformer, scripted, turret};
use tickscope_format::game::Fault;
use tickscope_run::{branch::Branch, replay::Replayer};

use super::*;
use crate::{
    hunt::read_target,
    scenario::{Line, Scenario, write_shrunk},
};

/// The items of the scenario, which has been replayed.
fn shrunk_lines(replayer: Replayer, branch: &Branch, until: Option<&str>) -> Vec<Line> {
    let (target, progress) = (read_target(&replayer, until).unwrap(), Progress::default());
    let shrunk =
        shrink(&replayer, Script::of(branch).unwrap(), FoundBy::Play, &target, &progress, &|_| {})
            .unwrap();
    let (text, _) = write_shrunk(&replayer, &shrunk, &target, &progress).unwrap();
    Scenario::parse(&text).unwrap().script
}

fn lines(script: &str) -> Vec<Line> {
    Scenario::parse(&format!("(script: [{script}])")).unwrap().script
}

#[test]
fn long_play_that_ends_in_a_fall_becomes_one_press() {
    let script = r#"PilotUntil(1500), Held([]), Frames(1), Press("Left"), Until(2500)"#;
    let (replayer, branch, _) = scripted(platformer(), "47,jitter=5ms", script);
    let found = shrunk_lines(replayer, &branch, Some(r#"event("Hurt")"#));
    assert!(
        matches!(&found[..], [Line::Press(_), Line::Until(..100), Line::Expect(_)]),
        "{found:?}"
    );
}

#[test]
fn a_panic_keeps_only_the_presses_that_cause_it() {
    let script = r#"Axis("Slide", 0.37), Tap("Fire"), Until(30), Press("Shield"), Until(70), Tap("Fire"), Until(90)"#;
    let (replayer, branch, _) = scripted(turret(), "60", script);
    let found = shrunk_lines(replayer, &branch, None);
    assert_eq!(found, lines(r#"Tap("Fire"), Press("Shield"), Until(1)"#));
}

#[test]
fn axes_are_rounded_and_a_needed_change_of_state_stays() {
    let script = r#"Axis("AimX", 12.34), Until(9), Axis("AimX", 87.65), Until(20)"#;
    let (replayer, branch, _) = scripted(turret(), "60", script);
    let found = shrunk_lines(replayer, &branch, Some("aim[0] > 50"));
    assert_eq!(found, lines(r#"Axis("AimX", 100.0), Until(1), Expect("aim[0] > 50")"#));

    let script =
        r#"Set("distance", "3.0"), Tap("Jump"), Until(9), Set("respawns", "7"), Until(20)"#;
    let (replayer, branch, _) = scripted(platformer(), "60", script);
    let found = shrunk_lines(replayer, &branch, Some("respawns == 7"));
    assert_eq!(found, lines(r#"Set("respawns", "7"), Until(1), Expect("respawns == 7")"#));
}

#[test]
fn a_run_that_does_not_fail_is_refused() {
    let (replayer, branch) = piloted(platformer(), 0, 50, "60");
    let result = shrink(
        &replayer,
        Script::of(&branch).unwrap(),
        FoundBy::Play,
        &Target::Crash,
        &Progress::default(),
        &|_| {},
    );
    assert!(matches!(result, Err(ExperimentError::Refused(_))));
}

#[test]
fn a_panic_is_the_same_if_only_its_numbers_differ() {
    let panic = |text: &str| Finding::Panic(Fault(format!("the game panicked at {text}")));
    let first = panic("a.rs:1:2: index 12 of 3");
    assert!(first.is_same_as(&panic("a.rs:1:2: index 4 of 4")));
    assert!(!first.is_same_as(&panic("a.rs:9:2: index 12 of 3")));
    assert!(!first.is_same_as(&panic("a.rs:1:2: overflow")));
}
