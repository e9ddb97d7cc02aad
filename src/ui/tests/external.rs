//! An external game in the window, on the C sample.

use egui::{Key, Modifiers};
use tickscope_external::GameCommand;
use tickscope_fixtures::{hosts, worker};

use super::window::{Window, launch};
use crate::{
    session::{ConfigCommand, TransportCommand, Trust},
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
    let test = folder.path().join("tests").join("low.ron");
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

/// It quits in the step that its argument names, and has no state then.
const SCRIPT: &str = r#"JUMP=7 # pixels a step
TOP=$((JUMP * 2))
for word in $TICKSCOPE_CONFIG; do case $word in hero.JUMP=*) jump=${word#*=};; esac; done
config="\"config\":{\"hero.JUMP\":$JUMP,\"TOP\":$TOP},\"fixed\":[\"hero.JUMP\"]"
echo "@tickscope {\"rate\":60,$config,\"abilities\":[\"config\"]}"
y=0 n=0
while read -r request rest; do
    [ "$request" = step ] && n=$((n + 1)) y=$((y + ${jump:-$JUMP}))
    if [ $n -ge "${1:-99999}" ]; then echo '@tickscope {"state":{},"events":["exit"],"ended":true}'
    else echo "@tickscope {\"state\":{\"y\":$y}}"; fi
done
"#;

fn open_script(folder: &std::path::Path, arguments: Vec<String>) -> Window {
    let path = folder.join("game.sh");
    std::fs::write(&path, SCRIPT).unwrap();
    let game = GameCommand { path: path.clone(), runtime: Some("sh".into()), arguments };
    let mut window = Window::of(Launch { game: Some(game), ..launch(hosts(), &[&path]) });
    window.wait_until(|it| it.step() > 2);
    window
}

#[test]
fn a_value_is_written_to_the_source_on_a_click_and_then_leaves_the_config() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = open_script(folder.path(), Vec::new());
    let source = || std::fs::read_to_string(folder.path().join("game.sh")).unwrap();
    let set = |path: &str, value: &str| ConfigCommand::Set {
        path: path.into(),
        value: value.into(),
        drag: None,
    };
    window.send(set("hero.JUMP", "5"));
    window.wait_until(|it| it.session().run.branches.len() == 2);
    assert_eq!(
        window.session().run.current().name,
        "hero.JUMP 7 → 5",
        "even in play it starts anew"
    );
    window.send(TransportCommand::ToStep(1));
    window.wait_until(|it| !it.session().context.external.playing.is_busy());
    window.send(set("TOP", "3"));

    window.click("Config");
    window.click("Write to the source…");
    window.assert_shows("+ JUMP=5 # pixels a step");
    window.assert_shows("Set TOP to 3 yourself");
    window.assert_shows("game.sh:2");
    assert_eq!(source(), SCRIPT);
    window.click("Write 1 line");
    assert_eq!(source(), SCRIPT.replacen("JUMP=7", "JUMP=5", 1));
    window.wait_until(|it| &**it.session().lanes().config() == "(TOP: 3)");
    window.settle();
    assert_eq!((window.session().run.branches.len(), window.app().error()), (3, None));

    window.click("Reset TOP to 10");
    assert_eq!(&**window.session().lanes().config(), "()");
}

#[test]
fn the_step_in_which_the_game_quit_shows_its_last_state() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = open_script(folder.path(), vec!["4".into()]);
    window.wait_until(|it| it.shows("The game quit in this step."));
    assert!(window.shows("y: 21") && !window.shows("removed"));
}
