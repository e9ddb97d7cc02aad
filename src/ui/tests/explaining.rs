//! Why, Shrink and Hunt.

use egui::{Event, Key, Modifiers};
use egui_kittest::kittest::Queryable;
use tickscope_fixtures::{brittle::brittle, fresh_platformer_hashes, platformer, turret};
use tickscope_format::{entry::Control, game::ActionIndex};
use tickscope_run::host::Host;

use super::window::{Window, launch};
use crate::{
    session::{HuntCommand, HuntPlan, PacingCommand, SelectCommand},
    ui::{
        command::{FileCommand, ViewCommand},
        layout::Pane,
    },
};

const LATE_JUMP: &str = r#"Press("Left"), Until(42), Press("Jump"), Until(43), Here, Until(64),
    Release("Jump"), Release("Left"), Until(400)"#;
const EARLIER: &str = "it comes 1 step earlier (any of steps 1 to 42)";

fn open_text(host: Host, text: &str) -> Window {
    let mut window = Window::of(launch(vec![host.clone()], &[&host.info.name]));
    let factory = window.app().factory.clone();
    let text = text.to_owned();
    window.harness.state_mut().open_with(move |progress| factory.scenario(&text, &host, progress));
    window.settle();
    window
}

fn open(host: Host, script: &str) -> Window {
    open_text(host, &format!("(script: [{script}])"))
}

fn point_at(window: &mut Window, line: &str) {
    window.harness.event(Event::PointerMoved(window.rect(line).center()));
    window.harness.step();
    window.wait_until(|window| window.session().preview.is_some());
}

#[track_caller]
fn assert_unchanged(window: &Window) {
    let session = window.session();
    assert!(session.run.branches.len() == 1 && session.chosen_ghost.is_none());
    assert!(!session.is_unsaved && !session.undo_stack.can_undo());
}

#[test]
fn a_line_plays_as_the_ghost_and_changes_the_run_only_when_it_is_kept() {
    let mut window = open(platformer(), LATE_JUMP);
    window.assert_shows("This Jump press does not cause Jumped");
    window.assert_shows("player.coyote ran out in step 42.");
    let jump = Control::first_seat(ActionIndex(2));
    assert_eq!(window.session().why.timing_of(jump).unwrap().1.steps.working[0], 1..=42);

    point_at(&mut window, EARLIER);
    let ghost = window.session().ghost_branch().unwrap().branch.clone();
    assert!(ghost.results.events.iter().any(|it| &*it.name == "Jumped" && it.exec.0 == 42));
    window.wait_until(|window| window.session().ghost.step > 60);
    assert_eq!(window.step(), 43);
    assert_unchanged(&window);
    window.send(ViewCommand::Show(Pane::Check));
    assert!(window.session().ghost_branch().is_none());

    window.send(ViewCommand::Show(Pane::Why));
    window.click(EARLIER);
    assert_eq!((window.steps_of("Jumped"), window.steps_of("Hurt")), (vec![42], vec![]));
    let branch = window.session().branch();
    assert_eq!((branch.lanes.steps(), branch.hash_at(100)), (400, ghost.hash_at(100)));
    window.click("Ask again");
    window.assert_shows("This Jump press causes Jumped");
    window.press_with(Modifiers::COMMAND, Key::Z);
    window.assert_shows("This Jump press does not cause Jumped");
}

#[test]
fn the_list_holds_still_and_each_line_changes_the_run_that_was_asked_about() {
    let mut window = open(platformer(), LATE_JUMP);
    assert!(!window.shows("Pressed in step 43") && !window.shows("Tried the press"));
    let place = window.rect(EARLIER);
    for _ in 0..2 {
        window.click_at(place.center(), Modifiers::NONE);
        assert_eq!((window.rect(EARLIER), window.steps_of("Jumped")), (place, vec![42]));
    }
    window.click("jump.coyote_ms is 101, not 100");
    assert_eq!((window.steps_of("Jumped"), window.session().run.branches.len()), (vec![43], 2));
    window.press_with(Modifiers::COMMAND, Key::Z);
    assert!(window.steps_of("Jumped").is_empty() && window.session().why.kept().is_none());
}

#[test]
fn the_first_answer_is_one_key_away() {
    let mut window = open(platformer(), &LATE_JUMP.replace("Until(43), Here", "Until(50), Here"));
    window.send(ViewCommand::Show(Pane::Check));
    window.press(Key::Y);
    assert_eq!(window.focused().as_deref(), Some(EARLIER));
    window.press(Key::Enter);
    assert_eq!(window.steps_of("Jumped"), [42]);
}

#[test]
fn the_menu_of_an_event_asks_what_would_avoid_it() {
    let mut window = open(platformer(), LATE_JUMP);
    window.send(ViewCommand::Show(Pane::Events));
    window.harness.get_by_label_contains("Hurt in step 53, ").click_secondary();
    window.settle();
    window.click("What would avoid Hurt?");
    window.assert_shows("It is not sent up to step 113 if");
    window.click_containing("Jump in step 43 comes 1 step earlier");
    assert!(window.steps_of("Hurt").is_empty());
}

#[test]
fn a_config_that_is_kept_late_in_a_run_leaves_the_press_selected() {
    let script =
        r#"Until(300), Press("Left"), Until(342), Tap("Jump"), Until(345), Here, Until(450)"#;
    let mut window = open_text(platformer(), &format!(r#"(frames: "30", script: [{script}])"#));
    window.click_containing("jump.coyote_ms is 101, not 100");
    assert_eq!(window.steps_of("Jumped"), [343]);
    window.click("Ask again");
    window.assert_shows("This Jump press causes Jumped");
    let branch = window.session().branch();
    assert_eq!(fresh_platformer_hashes(branch, 0).last(), Some(&branch.hash_at(450)));
}

#[test]
fn the_goal_of_a_press_can_be_changed() {
    let script = r#"Until(5), Tap("Dash"), Until(8), Tap("Jump"), Until(20), Tap("Dash"), Until(21),
        Here, Until(120)"#;
    let mut window = open(platformer(), script);
    window.assert_shows("This Dash press changes nothing");
    window.assert_shows("player.dash_cooldown has 0 steps left, not 40");
    window.click("Goal…");
    window.type_over("dashing");
    window.assert_shows("This Dash press does not make dashing true");
    window.enter("What it means that the press works", "score.coins > 99");
    window.assert_shows("Nothing that was tried does that.");
    window.enter("What it means that the press works", "dashng");
    window.assert_shows("did you mean `dashing`?");
    assert_unchanged(&window);
}

#[test]
fn a_test_of_a_tuned_fix_can_fail_until_the_game_has_that_config() {
    let (mut window, folder) = (open(platformer(), LATE_JUMP), tempfile::tempdir().unwrap());
    window.click_containing("jump.coyote_ms is 101, not 100");
    window.choose("File", "Save as a test…");
    window.assert_shows(
        "It passes even if the game never gets this change: jump.coyote_ms 100 → 101",
    );
    window.click("the game's config");
    window.click("Save…");
    let path = folder.path().join("fix.ron");
    window.answer_with_path(&path);
    Window::open(&[&path]).assert_shows("step 53: expected no Hurt");
}

#[test]
fn a_hit_is_explained_and_shrunk() {
    let script = r#"Tap("Jump"), Until(60), Press("Left"), Until(200)"#;
    let mut window = open(platformer(), script);
    let hurt = window.steps_of("Hurt")[0];
    window.press(Key::Home);
    window.press_with(Modifiers::COMMAND, Key::F);
    window.enter("Find text", "Hurt");
    window.click("Why?");
    window.assert_shows(&format!("Why Hurt is sent in step {hurt}"));
    window.assert_shows("It depends on 1 of the 2 presses");
    assert_eq!(window.step(), u64::from(hurt));
    point_at(&mut window, "Left in step 61: it does not happen");

    window.click("Shrink");
    window.assert_shows("2 presses to 53 steps and 1 press");
    window.assert_shows("Press(\"Left\"),\nUntil(53),");
    assert_unchanged(&window);
    window.click("Keep as a branch");
    assert_eq!((window.steps_of("Hurt"), window.step()), (vec![53], 53));
    window.send(SelectCommand::Press(tickscope_analysis::search::Direction::Back));
    window.assert_shows("This Left press");
}

#[test]
fn a_test_of_a_hunts_result_asserts_its_condition_as_a_goal_or_as_a_bug() {
    let (folder, mut window) = (tempfile::tempdir().unwrap(), Window::open(&[&"racer"]));
    window.send(ViewCommand::Show(Pane::Hunt));
    window.enter("What to hunt for", "speed > 10");
    let save = |window: &mut Window, name: &str| {
        let path = folder.path().join(name);
        window.click("Save…");
        window.type_over(&path.display().to_string());
        window.assert_shows(&format!(" test {}", path.display()));
        let text = std::fs::read_to_string(&path).unwrap();
        assert_eq!(text.matches("Expect").count(), 1, "{text}");
        (text, Window::open(&[&path]).shows("The scenario fails"))
    };
    window.click("Save as a test…");
    window.click("It is a bug: the test fails while it happens");
    let (text, fails) = save(&mut window, "bug.ron");
    assert!(text.contains("Expect(\"!(speed > 10)\")") && fails, "{text}");
    assert_eq!(window.session().run.branches.len(), 1);

    window.click("Keep as a branch");
    window.send(ViewCommand::Overlay(Some(crate::ui::command::Overlay::SaveTest)));
    let (text, fails) = save(&mut window, "goal.ron");
    assert!(text.contains("Expect(\"speed > 10\")") && !fails, "{text}");
}

#[test]
fn a_hunt_that_ends_at_a_panic_does_not_claim_its_condition() {
    let mut window = open(turret(), "Until(1)");
    window.send(ViewCommand::Show(Pane::Hunt));
    window.enter("What to hunt for", "distance < -1000000");
    window.assert_shows("Found 1 failure, but not the condition");
    assert!(window.rect("Save as a test…").bottom() < window.rect("Start a hunt").top());
}

#[test]
fn a_panic_has_a_button_that_shrinks_it_to_a_scenario() {
    let script = r#"Tap("Fire"), Until(30), Press("Shield"), Until(70), Tap("Fire"), Until(90)"#;
    let mut window = open(turret(), script);
    window.click("Shrink");
    window.assert_shows("to 1 step and 2 presses, after which the game panicked");
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("bug.ron");
    window.send(FileCommand::SaveShrunk(path.clone()));
    Window::of(launch(vec![turret()], &[&path])).assert_shows("fails at step 1: the game panicked");

    let failed = open(turret(), r#"Until(3), Expect("distance < 0")"#);
    assert!(failed.shows("The scenario fails") && !failed.shows("Shrink"));
}

#[test]
fn a_panic_at_another_frame_rate_can_be_shrunk() {
    let script = r#"Until(1), Press("Knock"), Until(2), Press("Lean"), Until(30)"#;
    let mut window =
        open_text(brittle(), &format!(r#"(config: "(breaks: Step)", script: [{script}])"#));
    window.send(PacingCommand::Add("10".into()));
    window.send(PacingCommand::Open("10".parse().unwrap()));
    window.assert_shows("This run ends just before step 1: the game panicked");
    window.click("Shrink");
    window.assert_shows("to 1 step and 2 presses, after which the game panicked");
}

#[test]
fn a_hunt_shows_its_places_and_stops_at_its_budget() {
    let mut window = open(platformer(), "Until(10)");
    window.click("Hunt");
    window.enter("What to hunt for", "player.position.x > 25");
    window.assert_shows("Found");
    let hunting = &window.session().hunting;
    assert!(hunting.progress.hunt.as_ref().unwrap().places.len() > 10);
    assert!(hunting.found().unwrap().trail.last().unwrap()[0] > 25.0);
    assert_unchanged(&window);

    window.send(HuntCommand::Start(HuntPlan { budget_steps: 4_000, ..HuntPlan::default() }));
    assert!(window.shows("Nothing found") && window.shows("simulated 4,000 steps"));
    window.assert_shows("It came furthest in step");
    window.click("Keep as a branch");
    assert!(window.session().branch().lanes.steps() > 10);
    window.click("Shrink run");
    window.assert_shows("this run does not panic");
    window.harness.get_by_label("Start a hunt").click();
    window.harness.run_steps(3);
    window.click("Stop");
    window.assert_shows("Stopped");
}
