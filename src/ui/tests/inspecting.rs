//! Questions about one value: how the ghost's differs, when it dropped, and when an event comes.

use egui::{Key, Modifiers, vec2};
use egui_kittest::kittest::{NodeT, Queryable};
use tempfile::TempDir;

use super::window::Window;
use crate::session::{ConfigCommand, TransportCommand};

fn racer() -> (Window, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("lap.ron");
    std::fs::write(&path, r#"(sim: "racer", script: [PilotUntil(500), Here, PilotUntil(600)])"#)
        .unwrap();
    (Window::open(&[&path]), folder)
}

fn open_menu(window: &mut Window, row: &str) {
    let row = window.harness.get_by_label_contains(row).rect();
    window.click_at(row.right_center() - vec2(8.0, 0.0), Modifiers::NONE);
}

#[test]
fn the_ghosts_value_stands_beside_each_that_differs_and_the_rest_can_be_hidden() {
    let (mut window, _folder) = racer();
    assert!(!window.shows("Only differences"));
    let heading = window.harness.get_by_label_contains("car.heading: ").accesskit_node().label();
    let old = heading.unwrap().rsplit(' ').next().unwrap().to_owned();
    window.send(ConfigCommand::Set { path: "grip".into(), value: "15.0".into(), drag: None });
    window.assert_shows(&format!(", ghost {old}"));

    open_menu(&mut window, "car.heading: ");
    window.click("Pin it to the top");
    let pinned =
        window.harness.get_by_label_contains("Watch car.heading: ").accesskit_node().label();
    assert!(pinned.unwrap().ends_with(&format!(", ghost {old}")));

    assert!(window.shows("car.throttle: "));
    window.harness.get_by_label_contains("Only differences (").click();
    window.settle();
    assert!(window.shows("car.position.x: ") && !window.shows("car.throttle: "));
    window.send(TransportCommand::ToStep(1));
    window.assert_shows("Only differences (0)");
    window.assert_shows("Nothing differs here. The two part at step ");
}

#[test]
fn the_last_drop_of_a_field_or_a_channel_is_found_and_a_rise_is_none() {
    let (mut window, _folder) = racer();
    let branch = window.session().branch().clone();
    let last_drop = |name: &str, until: u64| {
        let channel = branch.info.channels.iter().position(|it| it.name == name).unwrap();
        let at = |step| branch.results.channel(branch.lanes.exec_of(step), channel);
        let drops = |step: u64| step > 0 && at(step) < at(step - 1);
        let last = (1..=until).rfind(|&step| drops(step)).unwrap();
        ((0..last).rfind(|&step| !drops(step)).unwrap() + 1, last)
    };
    window.press(Key::End);
    open_menu(&mut window, "car.throttle: ");
    window.click("When did this last drop?");
    let (first, last) = last_drop("throttle", 600);
    assert_eq!(window.step(), first);
    window.assert_shows("car.throttle last dropped from ");
    window.assert_shows(&format!(" in steps {first} to {last}."));

    let rising = (1..=600).rfind(|&step| last_drop("speed", step).1 < step).unwrap();
    window.send(TransportCommand::ToStep(rising));
    window.enter("Filter or watch", "speed");
    open_menu(&mut window, "Watch speed: ");
    window.click("When did this last drop?");
    assert_eq!(window.step(), last_drop("speed", rising).0);

    window.press(Key::End);
    window.harness.get_by_label("speed row").click_secondary();
    window.settle();
    window.click("When did this last drop?");
    assert_eq!(window.step(), last_drop("speed", 600).0);
}

#[test]
fn a_timers_lane_finds_where_it_began_to_run_down() {
    let mut window = Window::open(&[]);
    window.harness.set_size(vec2(1440.0, 1800.0));
    window.settle();
    window.harness.get_by_label("player.coyote lane").click_secondary();
    window.settle();
    window.click("When did this last drop?");
    window.assert_shows("player.coyote last dropped from ");
}

#[test]
fn an_empty_run_asks_for_play_and_a_pause_shows_the_last_seconds() {
    let mut window = Window::open(&[&"racer"]);
    window.assert_shows("Press Play to start.");
    window.click("Play");
    window.wait_until(|window| window.step() >= 200);
    window.press(Key::P);
    assert!(!window.session().transport.is_moving() && !window.shows("Press Play to start."));
    let span = window.app().panels.timeline.span();
    assert_eq!(span.len, 180.0);
    assert!(span.start < window.step() as f64 - 150.0, "{span:?}");
}

#[test]
fn a_breakpoint_waits_for_an_event_that_has_not_happened_and_a_typo_gets_a_hint() {
    let mut window = Window::open(&[&"platformer"]);
    window.press_with(Modifiers::COMMAND, Key::F);
    window.enter("Find text", "Landed");
    window.assert_shows("No step has sent this event yet.");
    window.click("Pause live play on it");
    window.press(Key::P);
    window.wait_until(|window| !window.session().transport.is_moving());
    assert_eq!(window.steps_of("Landed"), [window.step() as u32]);

    window.enter("Find text", "player.grouned");
    window.assert_shows("Did you mean player.grounded?");
    window.enter("Find text", "Lnded");
    window.harness.get_by_label("Did you mean Landed?").click();
    window.settle();
    window.click("Find all");
    assert_eq!(window.session().search.hits().len(), 1);
}
