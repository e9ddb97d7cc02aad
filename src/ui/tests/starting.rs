//! The first screen, the toolbar and the menus, in a small window.

use egui::Key;
use egui_kittest::kittest::Queryable;
use tickscope_external::GameCommand;

use super::{comparing::race, looking::SMALL_SCREEN, window::Window};

#[test]
fn the_first_screen_leads_to_ones_own_game_until_it_is_closed() {
    let mut window = Window::small(&[]);
    window.click("Open your game…");
    window.assert_shows("Open a game");
    window.click("Cancel");
    let narrow = window.rect("The game").width();
    window.click_containing("stay with the demonstration");
    assert!(!window.shows("Open your game…") && window.rect("The game").width() > narrow);
    assert!(!Window::small(&[&"racer"]).shows("Open your game…"));
}

#[test]
fn a_recent_run_is_one_click_away_unless_it_is_gone() {
    let (folder, mut window) = (tempfile::tempdir().unwrap(), Window::small(&[]));
    let script = super::comparing::write(&folder, "main.py", "");
    let app = window.harness.state_mut();
    for path in [race(&folder, 1).0, folder.path().join("gone.tick"), script] {
        app.settings.note_file(&path);
    }
    let path = super::comparing::write(&folder, "project.godot", "");
    app.settings.note_game("Moles", &GameCommand { path, runtime: None, arguments: Vec::new() });
    app.panels.start = Some(Default::default());
    window.settle();
    assert!(window.shows("Open the game main.py") && !window.shows("gone.tick"));
    window.assert_shows("Open the game Moles");
    window.click("Open the run 1.tick");
    assert_eq!(window.session().game().name, "racer");
    assert!(!window.shows("Open your game…"));
}

#[test]
fn every_item_of_every_menu_is_in_view() {
    let mut window = Window::small(&[]);
    window.harness.state_mut().settings.note_file("a.tick".as_ref());
    for (menu, last) in
        [("File", "Quit"), ("Run", "Compare with a capture…"), ("View", "Reset layout")]
    {
        window.click(menu);
        let bottom = window.rect(last).bottom();
        assert!(bottom < SMALL_SCREEN[1] - 8.0, "{last} ends at {bottom}");
        window.press(Key::Escape);
    }
}

#[test]
fn the_transport_goes_to_both_ends_and_names_its_keys() {
    let mut window = Window::small(&[]);
    window.click("Go to end");
    assert_eq!(window.step(), 1800);
    window.click("Go to start");
    assert_eq!(window.step(), 0);
    window.harness.get_by_label("Step forward").hover();
    window.harness.run_steps(60);
    window.assert_shows("One fixed update");
    assert_eq!(window.rect("File").center().y, window.rect("Compare view").center().y);
}
