//! Stepping, playing, scrubbing and rewinding.

use egui::{Event, Key, Modifiers, pos2};
use egui_kittest::kittest::Queryable;
use tickscope_fixtures::toy;
use tickscope_format::{entry::Control, game::ActionIndex};
use tickscope_run::{cursor::Cursor, rows::EdgeOutcome};

use super::window::{Window, launch};
use crate::session::TransportCommand;

/// A new platformer that a person plays.
fn unpiloted() -> Window {
    let mut window = Window::open(&[&"platformer"]);
    window.click("Autoplay");
    window
}

fn taken_steps(window: &Window, action: u8) -> Vec<u32> {
    let lanes = window.session().lanes();
    let edges = lanes.edges[&Control::first_seat(ActionIndex(action))].iter();
    edges
        .filter_map(|edge| {
            if let EdgeOutcome::Taken(exec) = edge.outcome {
                Some(lanes.exec(exec).step)
            } else {
                None
            }
        })
        .collect()
}

#[test]
fn a_bare_start_shows_a_press_that_waits_and_then_rests() {
    let mut window = Window::open(&[]);
    window.assert_shows("step 37  frame 74");
    window.assert_story("Waited 1 step behind an earlier press, which step 37 took.");
    assert_eq!(window.harness.run(), 1, "a paused window asked to be drawn again");
}

#[test]
fn buttons_and_keys_step_by_frame_and_by_step() {
    let mut window = Window::open(&[]);
    window.click("Frame forward");
    window.assert_shows("step 37  frame 75");
    window.click("Step forward");
    window.assert_shows("step 38  frame 76");
    window.assert_shows("player.jump_buffer: 6 of 6 left");
    window.press(Key::Comma);
    window.press(Key::Comma);
    window.assert_shows("player.grounded: true → false");
    window.press(Key::OpenBracket);
    window.assert_shows("step 35  frame 71");
    assert!(!window.session().is_unsaved);
}

#[test]
fn a_tap_set_up_while_paused_waits_for_a_step() {
    let mut window = Window::open(&[&"platformer"]);
    window.click("Frame rate");
    window.click("120 Hz");
    window.click("Press Jump");
    window.click("Release Jump");
    window.click("Frame forward");
    window.assert_shows("step 0  frame 1");
    window.click("Frame forward");
    window.click("Step forward");
    assert_eq!((window.steps_of("Jumped"), taken_steps(&window, 2)), (vec![1], vec![1, 2]));
}

#[test]
fn keys_play_live_and_losing_focus_lets_them_go() {
    let mut window = Window::open(&[&"platformer"]);
    window.assert_shows("Keyboard: game");
    window.harness.key_down(Key::ArrowRight);
    window.harness.key_press(Key::P);
    window.wait_until(|window| window.step() >= 5);
    // A second key on the action, and then the first goes up: neither is an edge.
    window.harness.key_down(Key::D);
    window.harness.key_up(Key::ArrowRight);
    window.wait_until(|window| window.step() >= 10);
    let lost_at = window.step() as u32;
    window.harness.input_mut().focused = false;
    window.harness.run_steps(3);
    window.harness.input_mut().focused = true;
    window.harness.run_steps(3);
    assert_eq!(taken_steps(&window, 1), [1, lost_at + 1]);
    assert!(!window.session().transport.pilot_plays);
}

#[test]
fn speed_and_the_simulated_rate_set_how_many_steps_run() {
    for (speed, rate, steps, frames) in [
        ("16×", "Screen's frame rate", 512, 512),
        ("1/16×", "Screen's frame rate", 2, 32),
        ("2×", "30 Hz", 64, 32),
    ] {
        let mut window = Window::open(&[&"racer"]);
        window.click("Speed");
        window.click(speed);
        window.click("Frame rate");
        window.click(rate);
        window.harness.event(Event::Key {
            key: Key::P,
            physical_key: None,
            pressed: true,
            repeat: false,
            modifiers: Modifiers::NONE,
        });
        window.harness.run_steps(32);
        let lanes = window.session().lanes();
        assert_eq!(
            (lanes.steps(), lanes.frame_count(), lanes.dropped),
            (steps, frames, 0),
            "{speed} {rate}"
        );
    }
}

#[test]
fn scrubbing_moves_every_panel_and_changes_nothing() {
    let mut window = Window::open(&[]);
    let (entries, y) = (window.session().branch().log.len(), window.rect("Scrubber").center().y);
    window.drag(pos2(window.step_x(40), y), pos2(window.step_x(34), y), Modifiers::NONE);
    window.assert_shows("step 34 ");
    window.assert_shows("player.grounded: true");

    window.click_at(window.rect("Whole run").center(), Modifiers::NONE);
    assert!((850..950).contains(&window.step()), "{}", window.step());
    // Down and up within one frame.
    let pos = pos2(window.step_x(window.step() + 3), y);
    let clicked = window.step() + 3;
    let button = |pressed| Event::PointerButton {
        pos,
        button: egui::PointerButton::Primary,
        pressed,
        modifiers: Modifiers::NONE,
    };
    window.harness.hover_at(pos);
    window.settle();
    window.harness.input_mut().events.extend([button(true), button(false)]);
    window.settle();
    assert_eq!(window.step(), clicked);
    window.harness.get_by_label("Scrubber").set_value_accesskit(1234.0);
    window.settle();
    window.assert_shows("step 1,234 ");
    assert!(window.rect("Scrubber").x_range().contains(window.step_x(1234)));
    assert_eq!(
        (window.session().branch().log.len(), window.session().is_unsaved),
        (entries, false)
    );
}

#[test]
fn the_cursor_keeps_its_place_between_the_axes() {
    let mut window = Window::open(&[]);
    window.send(TransportCommand::Seek(Cursor::on_step(window.session().lanes(), 45)));
    let x = window.step_x(45);
    window.click("By step");
    assert!((window.step_x(45) - x).abs() < 0.5);
    assert!(window.step() == 45 && !window.shows("Frames lane"));
}

#[test]
fn the_two_rewinds_differ_in_what_they_hand_on() {
    for (is_resending, outcome) in [(false, "lost"), (true, "delivered")] {
        let mut window = unpiloted();
        (0..6).for_each(|_| window.press(Key::Period));
        (0..3).for_each(|_| window.press(Key::Comma));
        if is_resending {
            window.press_with(Modifiers::COMMAND | Modifiers::SHIFT, Key::R);
        } else {
            window.choose("Run", "Rewind the game to here");
        }
        window.press(Key::Space);
        window.press(Key::Period);
        window.click("Events");
        window.assert_shows(&format!("Jumped in step 4, {outcome}"));
        let run = &window.session().run;
        assert_eq!([0, 1].map(|index| run.branches[index].branch.lanes.steps()), [6, 4]);
    }
}

#[test]
fn a_cover_clears_what_waits_and_runs_no_step() {
    let mut window = unpiloted();
    window.choose("Run", "Pause or resume the game");
    window.press(Key::Space);
    window.click("Frame forward");
    window.click("Step forward");
    window.assert_shows("No step runs while the game is paused");
    window.click("Resume");
    window.click("Step forward");
    assert_eq!((window.step(), window.steps_of("Jumped")), (1, vec![]));
    assert!(!window.shows("No step runs"));
}

#[test]
fn playback_reverses_and_loops() {
    let mut window = Window::open(&[]);
    window.press(Key::U);
    window.wait_until(|window| !window.session().transport.is_moving());
    assert_eq!(window.step(), 0);

    window.send(TransportCommand::Loop(Some(10..=20)));
    window.press(Key::P);
    let steps: Vec<u64> = (0..40).map(|_| (window.harness.step(), window.step()).1).collect();
    assert!(steps.iter().all(|step| (10..=20).contains(step)) && !steps.is_sorted(), "{steps:?}");
}

#[test]
fn a_game_key_during_playback_takes_over_on_a_new_branch() {
    let mut window = Window::open(&[]);
    window.press(Key::P);
    window.press(Key::X);
    let session = window.session();
    assert!(session.transport.is_live() && session.lanes().steps() < 60);
    assert_eq!(session.run.branches[0].branch.lanes.steps(), 1800);
}

#[test]
fn a_key_that_the_game_uses_needs_ctrl_for_the_debugger() {
    let mut window = Window::of(launch(vec![toy()], &[]));
    window.press(Key::P);
    assert!(!window.session().transport.is_moving());
    window.press_with(Modifiers::COMMAND, Key::P);
    assert!(window.session().transport.is_moving());
    assert_eq!(window.steps_of("Hit"), [1]);
}

#[test]
fn a_panic_in_the_game_stops_at_the_last_good_step() {
    let mut window = Window::of(launch(vec![toy()], &[]));
    window.press(Key::Period);
    window.press(Key::X);
    window.press(Key::Period);
    window.assert_shows("Stopped at step 1. Step 2 cannot run: the game panicked: boom");
    window.assert_shows("x: 0.0 → 1.0");
    window.press(Key::Comma);
    window.assert_shows("the game panicked: boom");
}

#[test]
fn a_frame_back_and_forward_crosses_a_rewind_without_a_new_branch() {
    let mut window = Window::open(&[]);
    window.choose("Run", "Rewind the game to here");
    window.click("Frame back");
    assert_eq!(window.step(), 1800);
    window.click("Frame forward");
    assert_eq!((window.step(), window.session().run.branches.len()), (37, 2));
}
