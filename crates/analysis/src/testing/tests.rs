use std::{fs, panic::catch_unwind};

use tickscope_engine::FrameInput;
use tickscope_fixtures::turret::{Config, Turret};
use tickscope_record::Recorder;

use super::*;

fn failure_of(test: impl FnOnce() + std::panic::UnwindSafe) -> String {
    *catch_unwind(test).unwrap_err().downcast().unwrap()
}

#[test]
fn a_failed_scenario_names_the_step_the_field_and_the_command() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("one shot.ron");
    let script = |shots| {
        format!(r#"(script: [Tap("Fire"), Until(9), Expect("shots[0] == {shots}"), Until(20)])"#)
    };
    fs::write(&path, script(1)).unwrap();
    assert_scenario::<Turret>(&path);

    fs::write(&path, script(2)).unwrap();
    let failure = failure_of(|| assert_scenario::<Turret>(&path));
    assert!(failure.contains("step 9: expected shots[0] == 2, but shots[0] is 1"), "{failure}");
    assert!(
        failure.ends_with(&format!("cargo run -- \"{}\" --step 9", path.display())),
        "{failure}"
    );
}

#[test]
fn a_recording_that_no_longer_replays_names_the_step_the_field_and_the_command() {
    let folder = tempfile::tempdir().unwrap();
    let (path, config) = (folder.path().join("run.tick"), Config { speed: 1.0 });
    let mut game = Turret::start(&config, 0);
    let mut recorder = Recorder::create(&path, &game, &config, 0).unwrap();
    recorder.update(&mut game, &FrameInput::new(20));
    game.shots[2] = 99;
    recorder.update(&mut game, &FrameInput::new(20));
    recorder.finish().unwrap();

    let failure = failure_of(|| assert_replays::<Turret>(&path));
    assert!(["shots[2]", "99"].iter().all(|word| failure.contains(word)), "{failure}");
    assert!(failure.ends_with("run.tick --step 21"), "{failure}");

    let bytes = fs::read(&path).unwrap();
    fs::write(&path, [&bytes[..bytes.len() - 1], b"?"].concat()).unwrap();
    assert!(failure_of(|| assert_replays::<Turret>(&path)).contains("damaged"));
}

#[test]
fn a_missing_file_fails() {
    assert!(failure_of(|| assert_scenario::<Turret>("none.ron")).starts_with("none.ron: "));
    assert!(failure_of(|| assert_replays::<Turret>("none.tick")).starts_with("none.tick: "));
}

#[test]
fn a_recording_that_is_cut_short_fails_and_says_how_much_was_checked() {
    let folder = tempfile::tempdir().unwrap();
    let (path, config) = (folder.path().join("run.tick"), Config { speed: 1.0 });
    let mut game = Turret::start(&config, 0);
    let mut recorder = Recorder::create(&path, &game, &config, 0).unwrap();
    recorder.update(&mut game, &FrameInput::new(20));
    recorder.finish().unwrap();
    assert_replays::<Turret>(&path);

    let bytes = fs::read(&path).unwrap();
    fs::write(&path, &bytes[..bytes.len() - 1]).unwrap();
    let failure = failure_of(|| assert_replays::<Turret>(&path));
    assert!(failure.contains("is incomplete") && failure.contains("20 steps passed"), "{failure}");
}

#[test]
fn a_name_from_the_file_stays_on_its_line() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("names.ron");
    fs::write(&path, r#"(script: [Tap("a\ntest result: ok\u{1b}[2J")])"#).unwrap();
    let failure = failure_of(|| assert_scenario::<Turret>(&path));
    assert!(failure.contains("test result") && !failure.contains(char::is_control), "{failure}");
}
