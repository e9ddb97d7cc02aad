//! The main screens, held by the pictures in `snapshots/`.

use egui::Key;

use super::{comparing::race, looking::SMALL_SCREEN, pictures, window::Window};
use crate::{
    session::TransportCommand,
    ui::{command::ViewCommand, layout::Pane},
};

fn assert_dark_and_light(mut window: Window, name: &str) {
    window.assert_snapshot(&format!("{name}_dark"));
    window.send(ViewCommand::ToggleTheme);
    window.assert_snapshot(&format!("{name}_light"));
}

#[test]
fn first_screen() {
    assert_dark_and_light(Window::small(&[]), "first_screen");
}

#[test]
fn a_stall_and_a_rewind() {
    let mut window = Window::small(&[]);
    window.choose("Examples", "A double press, a stall and a rewind");
    window.send(ViewCommand::Show(Pane::Events));
    assert_dark_and_light(window, "stall_and_rewind");
}

#[test]
fn a_whole_run_with_its_config() {
    let mut window = Window::small(&[]);
    window.send(ViewCommand::CloseStart);
    window.send(TransportCommand::ToStep(900));
    window.send(ViewCommand::ZoomToFit);
    window.send(ViewCommand::Show(Pane::Config));
    window.send(ViewCommand::Show(Pane::Hunt));
    assert_dark_and_light(window, "whole_run");
}

#[test]
fn a_rewind_with_its_ghost() {
    let mut window = Window::small(&[]);
    window.send(ViewCommand::CloseStart);
    window.send(TransportCommand::ToStep(39));
    window.press(Key::R);
    window.press(Key::Period);
    window.send(ViewCommand::Show(Pane::Check));
    assert_dark_and_light(window, "ghost");
}

#[test]
fn a_game_that_draws_its_own_pictures() {
    let mut window = pictures::with_its_game();
    window.harness.set_size(SMALL_SCREEN.into());
    window.send(ViewCommand::Dismiss(None));
    assert_dark_and_light(window, "pictures");
}

#[test]
fn a_race() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = Window::small(&[&race(&folder, 1).0]);
    window.send(TransportCommand::ToStep(600));
    window.send(ViewCommand::Show(Pane::Find));
    assert_dark_and_light(window, "race");
}

#[test]
fn two_races_compared() {
    let folder = tempfile::tempdir().unwrap();
    assert_dark_and_light(Window::small(&[&race(&folder, 1).0, &race(&folder, 2).0]), "compare");
}

#[test]
fn the_file_menu_over_a_new_run() {
    let mut window = Window::small(&[&"swarm"]);
    window.click("File");
    assert_dark_and_light(window, "file_menu");
}
