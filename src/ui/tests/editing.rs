//! Following, changing and finding things.

use egui::{Key, Modifiers};
use egui_kittest::kittest::Queryable;
use tickscope_fixtures::toy;
use tickscope_run::cursor::Cursor;

use super::window::{Window, launch};
use crate::session::TransportCommand;

#[test]
fn a_missed_jump_is_explained_moved_and_undone() {
    let mut window = Window::open_example("A coyote jump");
    window.click("Later");
    window.assert_story("Step 43 sent no event.");
    window.assert_shows("player.coyote ran out in step 42.");
    window.assert_shows("It causes Jumped in step 49");
    assert_eq!(window.session().ghost.first_difference(), Some(42));

    window.drag(window.taken_at("Jump", 43), window.taken_at("Jump", 39), Modifiers::NONE);
    assert_eq!((window.steps_of("Jumped"), window.session().run.branches.len()), (vec![39], 2));
    window.press_with(Modifiers::COMMAND, Key::Z);
    window.assert_story("Pressed in step 43");
    window.press_with(Modifiers::COMMAND, Key::Z);
    assert_eq!((window.steps_of("Jumped"), window.session().run.branches.len()), (vec![42], 1));
    assert!(!window.session().is_unsaved);
    window.press_with(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z);
    window.assert_story("Pressed in step 43");
}

#[test]
fn presses_are_selected_removed_and_added_on_the_timeline() {
    let mut window = Window::open_example("A tap between two steps");
    window.click_at(window.taken_at("Jump", 12), Modifiers::NONE);
    window.assert_shows("Jump release");
    window.assert_story("Waited 1 step behind its press, which step 11 took.");
    window.press(Key::Delete);
    assert!(window.steps_of("Jumped").is_empty());

    window.click_at(window.taken_at("Jump", 15), Modifiers::SHIFT);
    assert_eq!(window.steps_of("Jumped"), [15]);
    window.drag(window.taken_at("Left", 8), window.taken_at("Left", 14), Modifiers::SHIFT);
    window.assert_story("Pressed in step 8");
    window.assert_story("Released in step 14.");

    window.drag(window.taken_at("Left", 14), window.taken_at("Left", 19), Modifiers::NONE);
    window.assert_story("Pressed in step 8");
    window.assert_story("Released in step 19.");
}

#[test]
fn branches_are_named_switched_and_deleted() {
    let mut window = Window::open(&[]);
    window.choose("Run", "Rewind the game to here");
    window.click("Branches");
    window.choose("More for Rewind to 37", "Rename");
    window.type_over("Second try");
    window.click("Switch to Original");
    assert_eq!((window.step(), window.session().lanes().steps()), (37, 1800));
    window.choose("More for Second try", "Delete");
    assert!(!window.shows("Second try") && window.session().chosen_ghost.is_none());
    window.press_with(Modifiers::COMMAND, Key::Z);
    window.assert_shows("Switch to Second try");
}

#[test]
fn a_field_is_plotted_back_to_step_0_and_its_last_change_is_found() {
    let mut window = Window::open(&[]);
    window.press(Key::End);
    window.harness.get_by_label_contains("player.velocity:").click();
    window.settle();
    window.harness.get_by_label_contains("player.velocity.y:").click();
    window.settle();
    // The same number is also the first channel.
    let plots = &window.session().plots.shown;
    assert_eq!(plots[0].current.steps.series.values().len(), 1801);
    let channel =
        plots.iter().find(|plot| plot.what == crate::session::Plotted::Channel(0)).unwrap();
    assert_eq!(plots[0].current.steps.series.values(), channel.current.steps.series.values());

    window.harness.get_by_label_contains("player.grounded:").click_secondary();
    window.settle();
    window.click("When did this last change?");
    let changes = [window.steps_of("Jumped"), window.steps_of("Landed")].concat();
    let last_change = window.step();
    assert_eq!(Some(last_change as u32), changes.into_iter().max());

    window.press(Key::End);
    window.harness.get_by_label_contains("player.grounded:").click_secondary();
    window.settle();
    window.click("Which line changed this?");
    window.harness.get_by_label("This game cannot say which lines it runs.");
    window.click("Go there");
    assert_eq!(window.step(), last_change);
}

#[test]
fn a_misspelt_condition_is_refused_by_a_search_and_by_a_breakpoint() {
    let mut window = Window::open(&[]);
    let step = window.step();
    window.press_with(Modifiers::COMMAND, Key::F);
    window.enter("Find text", "player.grounded == flase");
    window.click("Next");
    window.click("Pause live play on it");
    assert_eq!((window.step(), window.session().transport.breakpoints.len()), (step, 0));
    window.assert_shows("player.grounded is a bool; did you mean `false`?");
}

#[test]
fn a_condition_is_found_and_pauses_live_play() {
    let mut window = Window::open(&[&"platformer"]);
    window.press_with(Modifiers::COMMAND, Key::F);
    assert!(window.harness.get_by_label("Find text").is_focused());
    window.enter("Find text", "player.positon.y > 4");
    window.assert_shows("player.positon.y is not in the state; did you mean `player.position.y`?");
    window.enter("Find text", "player.position.y > 4");
    window.click("Pause live play on it");
    window.press(Key::P);
    window.wait_until(|window| !window.session().transport.is_moving());
    let step = window.step();
    window.assert_shows(&format!("Paused on player.position.y > 4 in step {step}."));

    window.press(Key::Home);
    window.click("Next");
    assert!(step > 0 && window.step() == step);
}

#[test]
fn the_palette_runs_a_command_by_name_and_the_help_lists_keys() {
    let mut window = Window::open(&[]);
    window.press_with(Modifiers::COMMAND, Key::K);
    window.enter("Command", "go end");
    assert_eq!(window.step(), 1800);
    window.press(Key::F1);
    window.assert_shows("Space, Up, W, Z");
    window.press(Key::Escape);
    assert!(!window.shows("Space, Up, W, Z"));
}

#[test]
fn timers_that_the_run_has_no_room_for_are_computed_in_view() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("fuses.ron");
    std::fs::write(
        &path,
        format!("(script: [{} Until(6000)])", r#"Tap("Fuse"), Frames(2),"#.repeat(70)),
    )
    .unwrap();
    let mut window = Window::of(launch(vec![toy()], &[&path]));
    window.send(TransportCommand::Seek(Cursor::on_step(window.session().lanes(), 139)));
    window.press(Key::F10);
    window.press(Key::F10);
    window.press(Key::F10);
    window.click_containing("fuses[*]");
    window.assert_shows("fuses[69] lane");
    assert!(!window.shows("fuses[3] lane"), "it is long gone");
    window.press(Key::F8);
    window.assert_shows("The run stores 64 timers. Zoom in");
}
