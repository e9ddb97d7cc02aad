//! A log with no shapes: its dots, and its fields that never change.

use egui::{Rect, Shape};

use super::window::Window;
use crate::{session::SelectCommand, ui::command::ViewCommand};

fn open(state: impl Fn(usize) -> String) -> (Window, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("game.jsonl");
    let line = |step| format!("{{\"step\": {step}, \"state\": {{{}}}}}\n", state(step));
    std::fs::write(&path, String::from_iter((0..200).map(line))).unwrap();
    (Window::open(&[&path]), folder)
}

/// The texts in the scene that begin with one of `names`.
fn labels(window: &Window, names: &[&str]) -> Vec<Rect> {
    let scene = window.rect("The game");
    let shapes = window.harness.output().shapes.iter();
    let texts = shapes.filter_map(|clipped| match &clipped.shape {
        Shape::Text(it) if names.iter().any(|name| it.galley.text().starts_with(name)) => {
            Some(Rect::from_min_size(it.pos, it.galley.size()))
        }
        _ => None,
    });
    texts.filter(|rect| scene.contains_rect(*rect)).collect()
}

#[test]
fn labels_cover_no_other_and_y_can_point_down() {
    let coins = vec![r#"{"x": 50, "y": 50}"#; 20].join(",");
    let (mut window, _folder) = open(|_| {
        format!(r#""coins": [{coins}], "hero": {{"x": 0, "y": 100}}, "door": {{"x": 90, "y": 0}}"#)
    });
    let all = labels(&window, &["coins", "hero", "door"]);
    assert!(all.len() > 3);
    assert!(all.iter().all(|own| all.iter().filter(|other| own.intersects(**other)).count() == 1));

    let is_hero_above =
        |it: &Window| labels(it, &["hero"])[0].top() < labels(it, &["door"])[0].top();
    assert!(is_hero_above(&window));
    window.click("Flip y");
    assert!(!is_hero_above(&window) && window.app().settings.flipped_games.contains("log"));
}

#[test]
fn a_selection_is_scrolled_to_in_a_group_that_was_closed() {
    let (mut window, _folder) = open(|_| format!(r#""walls": {:?}"#, [0; 90]));
    window.send(SelectCommand::Part(Some("walls[60]".parse().unwrap())));
    window.assert_shows("walls[60]: 0");
}

#[test]
fn what_changes_comes_first_and_the_rest_is_folded() {
    let (mut window, _folder) = open(|step| {
        let late = u8::from(step == 199);
        format!(r#""title": "a", "walls": [1, 2], "width": 3, "late": {late}, "clock": {step}"#)
    });
    window.send(ViewCommand::Show(crate::ui::layout::Pane::State));
    let fold = "The state: 3 that never change";
    assert!(window.shows("late: ") && window.shows("clock: ") && !window.shows("width: 3"));
    window.click(fold);
    assert!(window.rect("width: 3").top() > window.rect(fold).top());
    window.click(fold);

    window.send(SelectCommand::Part(Some("walls[1]".parse().unwrap())));
    window.assert_shows("walls[1]: 2");
}

#[test]
fn the_order_does_not_wait_for_play_to_stop() {
    let (mut window, _folder) =
        open(|step| format!(r#""a": 1, "b": 2, "c": 3, "d": 4, "clock": {step}"#));
    window.harness.state_mut().session.constants = Default::default();
    let session = &mut window.harness.state_mut().session;
    session.apply(crate::session::TransportCommand::ToStep(0)).unwrap();
    session.apply(crate::session::TransportCommand::TogglePlay).unwrap();
    let start = std::time::Instant::now();
    while session.constants.of(session.branch()).is_none() {
        assert!(session.transport.is_moving() && start.elapsed().as_secs() < 60);
        session.update(std::time::Duration::ZERO);
        std::thread::yield_now();
    }
}

#[test]
fn a_part_of_a_name_is_a_filter_and_no_field_to_pin() {
    let (mut window, _folder) = open(|step| format!(r#""hero": {{"health": {step}}}, "clock": 1"#));
    window.send(ViewCommand::Show(crate::ui::layout::Pane::State));
    window.enter("Filter or watch", "health");
    assert!(window.shows("hero.health: ") && !window.shows("has not been seen"));
    assert!(window.session().watches.list.is_empty());
}
