//! The window's controls on a game that runs by itself.

use std::{cell::RefCell, path::Path};

use egui::Key;
use tickscope_analysis::search::Query;
use tickscope_external::link::{Address, LinkFolder};
use tickscope_fixtures::linked::Walker;
use tickscope_record::link::Link;
use tickscope_run::{job::Progress, recording};

use super::window::Window;
use crate::{
    recovery::{tests::wait_for_left_runs, unsaved_runs},
    session::FindCommand,
    ui::recovery::Recovery,
};

/// Also starts a game that links to it.
fn listening(mut window: Window, folder: &Path, takes_any_game: bool) -> (Window, RefCell<Walker>) {
    let (app, address) = (window.harness.state_mut(), folder.to_str().unwrap());
    app.recovery = Recovery::in_folder(&folder.join("recovery"), app.factory.wake.clone());
    app.listen(Address::parse(address), None, takes_any_game).unwrap();
    // A game that came before the socket would link later, and its first steps would be missing.
    window.wait_until(|_| LinkFolder::inside(folder).socket().exists());
    window.settle();
    (window, Walker::linked(Link::to(address).loads_states()).into())
}

impl Window {
    fn play_until(&mut self, game: &RefCell<Walker>, is_done: impl Fn(&Self, &Walker) -> bool) {
        self.wait_until(|window| {
            game.borrow_mut().frame();
            is_done(window, &game.borrow())
        });
        self.settle();
    }
}

#[test]
fn keys_pause_step_and_rewind_the_game_and_recovery_keeps_its_run() {
    let folder = tempfile::tempdir().unwrap();
    let (mut window, game) = listening(Window::open(&[&"racer"]), folder.path(), true);
    window.play_until(&game, |window, _| window.shows("Game: running"));
    let linked_at = window.step();
    window.play_until(&game, |window, _| window.step() > linked_at + 5);
    window.press(Key::P);
    window.play_until(&game, |window, game| game.is_paused && window.step() == game.state.step);
    window.assert_shows("Game: paused");

    let end = window.step() + 1;
    window.press(Key::Period);
    window.play_until(&game, |window, _| window.step() == end);
    (0..3).for_each(|_| window.press(Key::Comma));
    window.play_until(&game, |_, game| game.state.step == end - 3);
    window.assert_shows(&format!("Game: showing step {}", end - 3));

    window.send(FindCommand::ToggleBreakpoint(Query::event("Lap").unwrap()));
    window.click("Find");
    window.click("Lockstep");
    window.press(Key::H);
    window.assert_shows("Game: in lockstep");
    window.play_until(&game, |window, _| window.shows("Paused on the event Lap"));
    assert_eq!((game.borrow().state.step, window.step() % 25), (window.step(), 0));
    window.assert_shows(&format!("From step {}", end - 3));

    drop(game);
    window.wait_until(|window| window.shows("Not linked"));
    let (run, shelf) = (window.session().run.clone(), folder.path().join("recovery"));
    drop(window);
    wait_for_left_runs(&shelf, 1);
    let path = unsaved_runs(&shelf)[0].claim().unwrap().run_path();
    assert!(recording::open(&path, &Progress::default()).unwrap().run.is_same_as(&run));
}

#[test]
fn a_window_that_was_opened_on_something_else_asks_first() {
    let folder = tempfile::tempdir().unwrap();
    let (mut window, game) = listening(Window::open(&[&"racer"]), folder.path(), false);
    window.play_until(&game, |window, _| window.shows("The game walker is running."));
    assert_eq!(window.session().title, "racer");
    window.click("Link to it");
    window.play_until(&game, |window, _| window.session().title == "walker");
    assert!(!window.shows("is running."));
}
