//! A field that a command opens takes the keyboard.

use egui::{Event, Key, Modifiers, OutputCommand, ViewportCommand, ViewportId};
use egui_kittest::kittest::Queryable;

use super::window::Window;
use crate::ui::{command::ViewCommand, keyboard::Owner, layout::Pane};

/// Each letter is a game key or a shortcut.
const TEXT: &str = "hard";

fn tap(key: Key, modifiers: Modifiers) -> [Event; 2] {
    [true, false].map(|pressed| Event::Key {
        key,
        physical_key: Some(key),
        pressed,
        repeat: false,
        modifiers,
    })
}

/// The key events and the text, as a system sends them.
fn typed(text: &str) -> impl Iterator<Item = Event> {
    text.chars().map(String::from).flat_map(|letter| {
        let [down, up] = tap(Key::from_name(&letter).unwrap(), Modifiers::NONE);
        [down, Event::Text(letter), up]
    })
}

/// Paused in the middle of a run, where a stray key would start a branch.
fn with_find_panel() -> Window {
    let mut window = Window::open_example("A coyote jump");
    window.press(Key::Home);
    window.send(ViewCommand::Show(Pane::Find));
    window.press(Key::Escape);
    window
}

#[track_caller]
fn assert_only_the_field_got_the_text(window: &Window, field: &str) {
    assert_eq!(window.harness.get_by_label(field).value().as_deref(), Some(TEXT), "{field}");
    let session = window.session();
    assert!(session.run.branches.len() == 1 && session.transport.next_edges.is_empty(), "{field}");
    assert!(!session.transport.is_moving(), "{field}");
}

#[test]
fn every_field_that_is_opened_takes_the_letters() {
    type Open = fn(&mut Window);
    let ways: [(&str, Open); 8] = [
        ("Note at 0", |window| window.click("Add here")),
        ("Note at 0", |window| window.press(Key::B)),
        ("Note at 0", |window| window.run_command("add bookmark")),
        ("Find text", |window| window.run_command("find")),
        ("Find text", |window| {
            window.click("What to find");
            window.click("A change of a field");
        }),
        ("Path", |window| window.run_command("open by path")),
        ("Command", |window| window.press_with(Modifiers::COMMAND, Key::K)),
        ("Frame schedule", |window| {
            window.click("Frame rate");
            window.click_containing("Other");
        }),
    ];
    for (field, open) in ways {
        let mut window = with_find_panel();
        open(&mut window);
        typed(TEXT).for_each(|event| window.harness.event(event));
        window.settle();
        assert_only_the_field_got_the_text(&window, field);
    }
}

#[test]
fn letters_that_arrive_in_the_same_frame_as_the_shortcut_reach_the_field() {
    let with_ctrl = |key| tap(key, Modifiers::COMMAND).to_vec();
    for (field, shortcut) in [
        ("Note at 0", typed("b").collect()),
        ("Find text", with_ctrl(Key::F)),
        ("Command", with_ctrl(Key::K)),
        ("Path", with_ctrl(Key::O)),
    ] {
        let mut window = with_find_panel();
        window.send_events(shortcut.into_iter().chain(typed(TEXT)));
        assert_only_the_field_got_the_text(&window, field);
    }
}

#[test]
fn enter_saves_the_note_and_gives_the_keyboard_back() {
    let mut window = with_find_panel();
    window.click("Add here");
    window.send_events(typed(TEXT).chain(tap(Key::Enter, Modifiers::NONE)));
    assert_eq!(window.session().run.bookmarks[0].note, TEXT);
    assert_eq!(window.app().keyboard.owner, Owner::Game);
}

#[test]
fn a_bookmark_made_by_key_during_play_leaves_the_keyboard_to_the_game() {
    let mut window = with_find_panel();
    window.send_events(typed("p"));
    window.send_events(typed("b"));
    assert_eq!(
        (window.session().run.bookmarks.len(), window.app().keyboard.owner),
        (1, Owner::Game)
    );
}

#[test]
fn a_field_copies_cuts_and_pastes() {
    let mut window = with_find_panel();
    window.press_with(Modifiers::COMMAND, Key::F);
    window.send_events(typed(TEXT).chain(tap(Key::A, Modifiers::COMMAND)));
    let press = |window: &mut Window, key: Key| {
        window.harness.input_mut().events.extend(tap(key, Modifiers::COMMAND));
        window.harness.step();
    };
    for key in [Key::C, Key::X] {
        press(&mut window, key);
        let commands = &window.harness.output().platform_output.commands;
        assert_eq!(commands, &[OutputCommand::CopyText(TEXT.into())]);
    }
    press(&mut window, Key::V);
    let commands = &window.harness.output().viewport_output[&ViewportId::ROOT].commands;
    assert!(commands.contains(&ViewportCommand::RequestPaste));
    // These letters are typed before eframe answers, and must still follow the pasted ones.
    window.harness.input_mut().events.extend(typed(&TEXT[2..]));
    window.harness.step();
    window.send_events([Event::Paste(TEXT[..2].into())]);
    assert_only_the_field_got_the_text(&window, "Find text");
    assert!(!window.session().is_game_paused());
}
