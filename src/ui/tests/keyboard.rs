//! The window with no mouse, and as a screen reader finds it.

use std::collections::BTreeSet;

use egui::{Key, Modifiers, Role, accesskit::Action};
use egui_kittest::kittest::{AccessKitNode, NodeT, Queryable};
use tempfile::{TempDir, tempdir};
use tickscope_analysis::search::Query;
use tickscope_laps::compare::RunLabel;

use super::{
    comparing::{race, two_laps, write},
    window::{Window, all_panes, launch},
};
use crate::{
    session::{
        CheckCommand, ConfigCommand, EditCommand, FindCommand, PacingCommand, TransportCommand,
        compare::CompareCommand,
    },
    ui::{
        Launch,
        command::{FileCommand, Overlay, Purpose, ViewCommand},
        focus,
        keyboard::Owner,
        layout::{Pane, Workspace},
    },
};

const CTRL_SHIFT: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

impl Window {
    pub fn run_command(&mut self, words: &str) {
        self.press_with(Modifiers::COMMAND, Key::K);
        self.type_over(words);
    }

    #[track_caller]
    fn tab_to(&mut self, name: &str) {
        for _ in 0..100 {
            if self.focused().as_deref() == Some(name) {
                return self.settle();
            }
            self.harness.key_press(Key::Tab);
            self.harness.step();
        }
        panic!("Tab does not reach {name}");
    }

    #[track_caller]
    fn assert_focus(&self, start: &str) {
        let name = self.focused();
        assert!(name.as_ref().is_some_and(|it| it.starts_with(start)), "{name:?} has the focus");
    }

    /// Scroll bars are egui's own, and are known by their role.
    #[track_caller]
    fn assert_all_is_named(&self, place: &str) {
        let is_control = |node: &AccessKitNode<'_>| {
            let actions = [Action::Click, Action::Focus];
            actions.into_iter().any(|action| node.data().supports_action(action))
                && !matches!(node.role(), Role::ScrollBar | Role::Window)
        };
        let controls: Vec<_> = self.harness.query_all_by(is_control).collect();
        assert!(controls.len() > 10, "{place}");
        for node in controls.iter().map(|control| control.accesskit_node()) {
            let name = if node.role() == Role::Label { node.value() } else { node.label() };
            let has_name = name.is_some_and(|name| !name.trim().is_empty());
            assert!(has_name, "{place}: {:?} at {:?} has no name", node.role(), node.raw_bounds());
        }
    }
}

/// With something in every panel.
fn busy_window(folder: &TempDir) -> Window {
    let mut window = Window::open(&[&race(folder, 1).0]);
    window.send(ConfigCommand::Set { path: "top_speed".into(), value: "40.0".into(), drag: None });
    window.press(Key::E);
    window.send(EditCommand::BookmarkHere);
    window.send(FindCommand::ToggleBreakpoint(Query::DroppedStep));
    window.send(CheckCommand::DiffWithGhost);
    window.send(PacingCommand::Compare);
    window.send(ViewCommand::Show(Pane::Sweep));
    window.click("Try");
    assert!(window.session().chosen_ghost.is_some() && window.session().sweeps.sweep.is_some());
    window
}

#[test]
fn every_control_of_every_panel_menu_and_dialog_has_a_name() {
    let folder = tempdir().unwrap();
    let mut window = busy_window(&folder);
    for pane in all_panes() {
        window.send(ViewCommand::Show(pane));
        window.assert_all_is_named(&format!("{pane:?}"));
    }
    for menu in ["Run A", "Split by", "File", "Edit", "Run", "View", "Speed", "Frame rate"] {
        window.send(ViewCommand::Show(if menu.contains(['A', 'y']) {
            Pane::Splits
        } else {
            Pane::Scene
        }));
        window.click(menu);
        window.assert_all_is_named(menu);
        window.press(Key::Escape);
    }
    for overlay in [Overlay::Help, Overlay::Palette] {
        window.send(ViewCommand::Overlay(Some(overlay)));
        window.assert_all_is_named(&format!("{overlay:?}"));
        window.press(Key::Escape);
    }
    for command in [FileCommand::AskTyped(Purpose::Open), FileCommand::Restart] {
        window.send(command.clone());
        window.assert_all_is_named(&format!("{command:?}"));
        window.press(Key::Escape);
    }
    let (_folder, mut window) = two_laps();
    window.send(CompareCommand::AskColumns(RunLabel::A));
    window.assert_all_is_named("the columns");
}

#[test]
fn every_panel_takes_the_keyboard_and_tab_comes_round_through_all_its_controls() {
    let folder = tempdir().unwrap();
    let mut window = busy_window(&folder);
    for pane in all_panes() {
        window.send(ViewCommand::Focus(pane));
        let tree = window.app().settings.layouts.clone().tree(window.app().workspace).clone();
        let dock = tree.tiles.parent_of(tree.tiles.find_pane(&pane).unwrap()).unwrap();
        let focus = focus::focused(&window.harness.ctx).unwrap();
        assert!(tree.tiles.rect(dock).unwrap().contains_rect(focus.interact_rect), "{pane:?}");
    }
    window.send(ViewCommand::Focus(Pane::Config));
    let can_focus = |node: &AccessKitNode<'_>| {
        node.data().supports_action(Action::Focus) && !node.is_disabled() && !node.is_root()
    };
    let names = window.harness.query_all_by(can_focus).filter_map(|it| it.accesskit_node().label());
    let mut unvisited: BTreeSet<String> = names.collect();
    let mut visited = Vec::new();
    for _ in 0..unvisited.len() + 40 {
        window.harness.key_press(Key::Tab);
        window.harness.run_steps(3);
        let focus = focus::focused(&window.harness.ctx).unwrap();
        assert!(focus.interact_rect.is_positive(), "{:?} is out of sight", window.focused());
        visited.push(window.focused().unwrap());
    }
    unvisited.retain(|name| !visited.contains(name));
    assert_eq!(unvisited, BTreeSet::new(), "Tab went through {visited:?}");
}

#[test]
fn tab_goes_in_reading_order_and_ctrl_tab_from_dock_to_dock() {
    let mut window = Window::open(&[]);
    window.tab_to("Frame rate");
    for name in ["Debug view", "Compare view", "Scene", "Plots", "Autoplay", "Trails"] {
        window.press(Key::Tab);
        window.assert_focus(name);
    }
    window.press_with(Modifiers::SHIFT, Key::Tab);
    window.assert_focus("Autoplay");
    for name in ["Lanes", "Filter or watch", "Previous"] {
        window.press_with(Modifiers::CTRL, Key::Tab);
        window.assert_focus(name);
    }
    window.press_with(Modifiers::CTRL | Modifiers::SHIFT, Key::Tab);
    window.assert_focus("Filter or watch");
    window.press(Key::Escape);
    assert_eq!(window.app().keyboard.owner, Owner::Game);
}

#[test]
fn arrows_move_a_divider() {
    let mut window = Window::open(&[]);
    let before = window.rect("The game").width();
    window.tab_to("Divider between Scene and State");
    window.press(Key::ArrowRight);
    assert!((window.rect("The game").width() - before - 24.0).abs() < 1.0);
}

#[test]
fn presses_are_picked_moved_and_added_by_keys() {
    let mut window = Window::open_example("A coyote jump");
    window.press(Key::Home);
    window.press(Key::E);
    window.assert_shows("Right press");
    window.press(Key::E);
    window.assert_shows("Jump press");
    assert_eq!((window.step(), window.steps_of("Jumped")), (42, vec![42]));
    window.press(Key::L);
    assert!(!window.steps_of("Jumped").contains(&42) && !window.steps_of("Jumped").contains(&43));
    window.press(Key::Delete);
    window.press_with(CTRL_SHIFT, Key::E);
    window.assert_shows("Right press");

    (0..9).for_each(|_| window.press(Key::Period));
    window.tab_to("Add a press");
    window.press(Key::Enter);
    (0..3).for_each(|_| window.press(Key::ArrowDown));
    window.assert_focus("Tap Jump");
    window.press(Key::Enter);
    assert_eq!(window.steps_of("Jumped"), [window.step() as u32]);
    assert!(!window.shows("Tap Jump"), "the menu has closed");
}

#[test]
fn the_state_tree_is_walked_opened_and_searched_by_keys() {
    let mut window = Window::open(&[]);
    let step = window.step();
    window.run_command("state panel");
    for (key, name) in [
        (Key::Tab, "player:"),
        (Key::ArrowDown, "player.position:"),
        (Key::ArrowRight, "player.position:"),
        (Key::ArrowDown, "player.position.x"),
        (Key::ArrowLeft, "player.position:"),
        (Key::ArrowLeft, "player.position:"),
        (Key::ArrowDown, "player.velocity:"),
        (Key::Home, "player:"),
    ] {
        window.press(key);
        window.assert_focus(name);
    }
    assert_eq!(window.step(), step, "Home was for the list");
    (0..3).for_each(|_| window.press(Key::ArrowDown));
    window.press_with(Modifiers::SHIFT, Key::F10);
    window.press(Key::ArrowDown);
    window.press(Key::Enter);
    window.assert_shows("Found a change of player.grounded in step 36");
}

#[test]
fn the_keys_that_move_and_zoom_act_on_the_comparison_while_it_shows() {
    let (_folder, mut window) = two_laps();
    for (key, place) in [(Key::Home, "0 m"), (Key::CloseBracket, "100 m"), (Key::End, "1,000 m")] {
        window.press(key);
        window.assert_shows(&format!("s at {place}"));
    }
    window.press(Key::OpenBracket);
    window.press(Key::F10);
    window.run_command("compare panel");
    window.tab_to("Compared channels");
    window.press(Key::ArrowLeft);
    window.assert_shows("s at 895 m");
    window.run_command("splits panel");
    window.press(Key::ArrowDown);
    window.press(Key::Enter);
    window.assert_shows("s at 100 m, 100 m to the second cursor");
    assert_eq!(
        (window.session().lanes().frame_count(), window.app().workspace),
        (0, Workspace::Compare)
    );

    window.press(Key::P);
    assert_eq!(window.app().workspace, Workspace::Debug, "nothing plays out of sight");
}

#[test]
fn a_game_keeps_tab_and_escape_and_gets_no_key_that_was_for_a_control() {
    let folder = tempdir().unwrap();
    let keys = r#"(key_map: [{"Jump": ["Tab"], "Dash": ["Escape"], "Left": ["Down"]}])"#;
    let keys = Some(write(&folder, "keys.ron", keys));
    let mut window =
        Window::of(Launch { keys, ..launch(tickscope_fixtures::hosts(), &[&"platformer"]) });
    let edges = |window: &Window| window.session().transport.next_edges.len();
    window.press(Key::Tab);
    assert_eq!((edges(&window), window.focused()), (2, None));

    window.send(TransportCommand::ClearNextFrame);
    window.press_with(Modifiers::CTRL, Key::Tab);
    assert_eq!(window.app().keyboard.owner, Owner::Panel);
    window.press(Key::Escape);
    window.click("Run");
    window.press(Key::ArrowDown);
    window.press(Key::Escape);
    assert_eq!((edges(&window), window.app().keyboard.owner), (0, Owner::Game));
}

#[test]
fn letters_that_arrive_with_the_key_of_the_palette_are_not_commands() {
    let mut window = Window::open(&[]);
    for (key, modifiers) in
        [(Key::K, Modifiers::COMMAND), (Key::P, Modifiers::NONE), (Key::A, Modifiers::NONE)]
    {
        let event =
            egui::Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers };
        window.harness.input_mut().events.push(event);
    }
    window.settle();
    window.assert_focus("Command");
    assert!(
        !window.session().transport.is_moving() && window.session().transport.next_edges.is_empty()
    );
}

#[test]
fn tab_passes_over_the_config_without_changing_it_and_an_arrow_changes_it() {
    let mut window = Window::open_example("A coyote jump");
    window.run_command("config panel");
    window.tab_to("jump.height");
    assert_eq!(window.session().run.branches.len(), 1);
    window.press(Key::ArrowUp);
    window.press(Key::Tab);
    assert_eq!(window.session().run.branches.len(), 2);
    assert!(window.session().run.branches[1].name.contains("jump.height"));
}

#[test]
fn a_hold_is_added_over_the_loop() {
    let mut window = Window::open_example("A coyote jump");
    window.send(TransportCommand::Loop(Some(5..=9)));
    window.click("Add a press");
    window.click("Hold Left");
    window.assert_story("Pressed in step 5");
    window.assert_story("Released in step 9");
}

#[test]
fn plus_and_minus_zoom_the_view_that_has_the_focus() {
    let mut window = Window::open(&[]);
    let len = |window: &Window| window.app().panels.timeline.span().len;
    let before = len(&window);
    window.press(Key::Minus);
    window.run_command("timeline panel");
    window.press(Key::Minus);
    assert!((len(&window) / before - 1.5).abs() < 1e-6);
    window.press(Key::Num0);
    assert!(len(&window) > window.session().lanes().steps() as f64);
}

#[test]
fn the_name_of_a_panel_goes_to_it_and_not_to_a_command_that_mentions_it() {
    let mut window = Window::open(&[]);
    window.run_command("events");
    window.assert_focus("Filter events");
    assert_eq!(window.session().run.branches.len(), 1);
}
