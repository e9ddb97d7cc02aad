//! An external game in the window, on the C sample.

use egui::{Key, Modifiers};
use tickscope_external::GameCommand;
use tickscope_fixtures::{hosts, worker};

use super::window::{Window, launch};
use crate::{
    session::{ConfigCommand, Trust},
    ui::{
        Launch,
        command::{FileCommand, Overlay, ViewCommand},
        settings::Settings,
    },
};

fn hopper() -> GameCommand {
    GameCommand { path: worker(), runtime: None, arguments: vec!["-easy".into()] }
}

/// It has played live for a while, and has then jumped in a single step.
fn played() -> Window {
    let mut window = Window::of(Launch { game: Some(hopper()), ..launch(hosts(), &[&worker()]) });
    window.wait_until(|it| it.step() > 2);
    window.press(Key::P);
    window.wait_until(|it| !it.session().context.external.playing.is_busy());
    window.click("Press Space");
    window.press(Key::Period);
    assert_eq!(window.steps_of("Jumped"), [window.step() as u32]);
    window
}

#[test]
fn a_recording_asks_for_its_game_once() {
    let (folder, mut window) = (tempfile::tempdir().unwrap(), played());
    assert!(!window.shows("Press Escape"), "the game does not read that");
    let (path, steps) = (folder.path().join("run.tick"), window.step());
    window.send(FileCommand::SaveAs(path.clone()));

    let mut window = Window::open(&[&path]);
    window.assert_shows("This is a recording of hopper");
    window.click("Choose the game…");
    window.enter("The game's file", &worker().display().to_string());
    assert_eq!(
        (window.session().trust(), window.app().error()),
        (Some(Trust::Replays(steps)), None)
    );

    let stored = ron::to_string(&window.app().settings).unwrap();
    let mut window = Window::open(&[&"racer"]);
    window.harness.state_mut().settings = ron::from_str::<Settings>(&stored).unwrap();
    window.send(FileCommand::Open(vec![path]));
    assert_eq!(window.session().context.external.game.as_ref().unwrap().command(), &hopper());
}

#[test]
fn a_game_that_does_not_start_says_why_and_leaves_the_open_run() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("game.sh");
    std::fs::write(&path, "#!/bin/sh\necho no level 9 >&2").unwrap();
    let mut window = Window::open(&[&"racer"]);
    window.send(FileCommand::OpenGame(GameCommand {
        path,
        runtime: Some("sh".into()),
        ..hopper()
    }));
    window.assert_shows("no level 9");
    assert_eq!(window.session().game().name, "racer");

    window.send(FileCommand::Open(vec![worker()]));
    window.wait_until(|it| it.session().game().name == "hopper" && it.step() > 0);
    assert_eq!(window.app().error(), None);
}

#[test]
fn a_recording_keeps_its_game_though_another_of_that_name_was_played_since() {
    let (folder, mut window) = (tempfile::tempdir().unwrap(), played());
    let path = folder.path().join("run.tick");
    window.send(FileCommand::SaveAs(path.clone()));
    let other = GameCommand { arguments: Vec::new(), ..hopper() };
    window.harness.state_mut().settings.note_game("hopper", &other);
    let window = window.followed_by(launch(hosts(), &[&path]));
    assert_eq!(window.session().context.external.opening.command, Some(hopper()));
    assert!(window.session().has_game() && window.app().error().is_none());
}

#[test]
fn tuning_shows_a_ghost_and_a_test_asserts_what_that_does_not_reach() {
    let (folder, mut window) = (tempfile::tempdir().unwrap(), played());
    window.send(ConfigCommand::Set { path: "JUMP_SPEED".into(), value: "5".into(), drag: None });
    assert_eq!(window.session().run.current().name, "JUMP_SPEED 7 → 5");
    assert_eq!(window.session().ghost.first_difference(), Some(window.step()));
    assert!(!window.session().config.text().contains("COYOTE_STEPS"));

    window.send(ViewCommand::Overlay(Some(Overlay::SaveTest)));
    window.assert_shows("player.y == 31");
    window.click("Save…");
    let test = folder.path().join("low.ron");
    window.type_over(&test.display().to_string());
    window.assert_shows(&format!("tickscope test {} --game ", test.display()));
    window.assert_shows("hopper -- -easy");

    window.send(FileCommand::SaveAs(folder.path().join("run.tick")));
    window.send(FileCommand::Open(vec![test]));
    assert_eq!((&*window.session().title, window.app().error()), ("low.ron", None));
    window.press_with(Modifiers::COMMAND, Key::N);
    window.wait_until(|it| it.session().title == "hopper" && it.step() > 0);
    assert!(window.session().config.text().contains("JUMP_SPEED"));
}
