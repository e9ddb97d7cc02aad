//! Keys and the wheel as a real system reports them, and the edges that the game gets.

use egui::{Event, Key, Modifiers, MouseWheelSource, MouseWheelUnit, TouchPhase, vec2};
use tempfile::{TempDir, tempdir};
use tickscope_engine::EdgeKind;
use tickscope_format::entry::Control;

use super::window::{Window, launch};
use crate::ui::Launch;

const CTRL: Modifiers = Modifiers::COMMAND.plus(Modifiers::CTRL);

/// The platformer, paused at step 0, with these keys.
fn with_keys(seat: &str) -> (Window, TempDir) {
    let folder = tempdir().unwrap();
    let path = folder.path().join("keys.ron");
    std::fs::write(&path, format!("(key_map: [{{{seat}}}])")).unwrap();
    let launch =
        Launch { keys: Some(path), ..launch(tickscope_fixtures::hosts(), &[&"platformer"]) };
    (Window::of(launch), folder)
}

fn event(physical: Key, logical: Key, pressed: bool, modifiers: Modifiers) -> Event {
    Event::Key { key: logical, physical_key: Some(physical), pressed, repeat: false, modifiers }
}

fn down(key: Key) -> Event {
    event(key, key, true, Modifiers::NONE)
}

fn up(key: Key) -> Event {
    event(key, key, false, Modifiers::NONE)
}

fn tap(key: Key, modifiers: Modifiers) -> [Event; 2] {
    [true, false].map(|pressed| event(key, key, pressed, modifiers))
}

impl Window {
    /// Sends the events in a single frame.
    pub fn send_events(&mut self, events: impl IntoIterator<Item = Event>) {
        self.harness.input_mut().events.extend(events);
        self.harness.run_steps(3);
    }

    /// The edges that wait for the next frame.
    fn edges(&self) -> String {
        let edges = self.session().transport.next_edges.iter().map(|read| {
            let sign = if read.edge.kind == EdgeKind::Press { '+' } else { '-' };
            format!("{sign}{}", self.session().branch().control_name(Control::of(read.edge)))
        });
        edges.collect::<Vec<_>>().join(" ")
    }

    fn set_focus(&mut self, has_focus: bool) {
        self.harness.input_mut().focused = has_focus;
        self.send_events([Event::WindowFocused(has_focus)]);
    }
}

#[test]
fn shift_changes_no_game_key() {
    let (mut window, _folder) = with_keys(r#""Jump": [";"]"#);
    let shifted = |pressed| event(Key::Semicolon, Key::Colon, pressed, Modifiers::SHIFT);
    for event in [down(Key::Semicolon), shifted(true), shifted(false)] {
        window.send_events([event]);
    }
    assert_eq!(window.edges(), "+Jump -Jump");
    window.send_events([down(Key::Semicolon), up(Key::Semicolon), shifted(true)]);
    assert_eq!(window.edges(), "+Jump -Jump +Jump -Jump +Jump");
}

#[test]
fn a_letter_is_a_position_and_a_shifted_sign_is_what_it_types() {
    let (mut window, _folder) = with_keys(r#""Jump": ["W"], "Left": ["A"], "Dash": ["?"]"#);
    // On a French keyboard these two keys type Z and A.
    window.send_events([event(Key::W, Key::Z, true, Modifiers::NONE)]);
    window.send_events([event(Key::Q, Key::A, true, Modifiers::NONE)]);
    window.send_events([event(Key::Slash, Key::Questionmark, true, Modifiers::SHIFT)]);
    window.send_events([up(Key::Slash)]);
    assert_eq!(window.edges(), "+Jump +Dash -Dash");
}

#[test]
fn a_ctrl_that_the_game_uses_starts_no_shortcut_and_the_other_ctrl_does() {
    let (mut window, _folder) = with_keys(r#""Dash": ["ControlLeft"], "Jump": ["C"]"#);
    window.press(Key::I);
    window.press(Key::Period);
    window.send_events([
        Event::ModifiersChanged(CTRL),
        event(Key::ControlLeft, Key::ControlLeft, true, CTRL),
    ]);
    for key in [Key::C, Key::N, Key::Minus] {
        window.send_events(tap(key, CTRL));
    }
    window.send_events([up(Key::ControlLeft)]);
    assert_eq!(window.edges(), "+Dash +Jump -Jump -Dash");
    assert!(!window.shows("Save this run first?") && window.harness.ctx.zoom_factor() == 1.0);

    window.send_events([down(Key::ControlRight)]);
    window.send_events(tap(Key::N, CTRL));
    window.assert_shows("Save this run first?");
}

#[test]
fn ctrl_c_gives_its_command_when_the_game_uses_c() {
    let (mut window, _folder) = with_keys(r#""Jump": ["C"]"#);
    window.send_events(tap(Key::C, CTRL));
    assert!(window.session().is_game_paused());
}

#[test]
fn a_key_held_while_the_focus_goes_and_returns_does_not_press_again() {
    let (mut window, _folder) = with_keys(r#""Jump": ["W"]"#);
    let leave_and_return = |window: &mut Window| {
        window.harness.run_steps(50);
        // X11 reports a release for each held key.
        window.harness.input_mut().events.push(up(Key::W));
        window.set_focus(false);
        window.set_focus(true);
    };
    window.send_events([down(Key::W)]);
    leave_and_return(&mut window);
    (0..10).for_each(|_| window.send_events([down(Key::W)]));
    assert_eq!(window.edges(), "+Jump -Jump");
    window.send_events([up(Key::W), down(Key::W)]);
    assert_eq!(window.edges(), "+Jump -Jump +Jump");

    // This time it is released while the window has no focus, so it does not repeat.
    leave_and_return(&mut window);
    window.harness.run_steps(15);
    window.send_events([down(Key::W)]);
    assert_eq!(window.edges(), "+Jump -Jump +Jump -Jump +Jump");
}

#[test]
fn a_bound_wheel_taps_over_the_scene_unless_ctrl_is_held() {
    let (mut window, _folder) =
        with_keys(r#""Jump": ["MouseWheelUp"], "Dash": ["MouseWheelDown"]"#);
    let turn = |window: &mut Window, over: &str, y: f32, modifiers: Modifiers| {
        let (phase, source) = (TouchPhase::Move, MouseWheelSource::Wheel);
        let (unit, delta) = (MouseWheelUnit::Line, vec2(0.0, y));
        window.send_events([Event::PointerMoved(window.rect(over).center())]);
        let wheel = Event::MouseWheel { unit, delta, phase, source, modifiers };
        window.send_events([Event::ModifiersChanged(modifiers), wheel]);
    };
    turn(&mut window, "The game", 1.0, Modifiers::NONE);
    turn(&mut window, "The game", -1.0, Modifiers::NONE);
    turn(&mut window, "Lanes", 1.0, Modifiers::NONE);
    turn(&mut window, "The game", 1.0, CTRL);
    assert_eq!(window.edges(), "+Jump -Jump +Dash -Dash");
}
