//! One selection, in the scene, the state tree and the timeline.

use egui::{Key, Modifiers, Pos2, Rect, Shape};
use tickscope_run::cursor::Cursor;

use super::window::Window;
use crate::{
    session::{SelectCommand, TransportCommand},
    ui::theme,
};

fn swarm() -> (Window, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("swarm.ron");
    std::fs::write(&path, r#"(sim: "swarm", script: [Until(20), Here, Until(40)])"#).unwrap();
    (Window::open(&[&path]), folder)
}

fn select(window: &mut Window, path: &str) {
    window.send(SelectCommand::Part(Some(path.parse().unwrap())));
}

/// The middle of the selection's outline.
fn outline(window: &Window) -> Option<Pos2> {
    let scene: Rect = window.rect("The game");
    window.harness.output().shapes.iter().find_map(|clipped| match &clipped.shape {
        Shape::Rect(it)
            if it.stroke.color == theme::DARK.cursor && scene.contains_rect(it.rect) =>
        {
            Some(it.rect.center())
        }
        _ => None,
    })
}

#[test]
fn a_click_on_a_body_selects_it_everywhere_and_the_camera_can_follow_it() {
    let (mut window, _folder) = swarm();
    select(&mut window, "bodies[150]");
    let body = outline(&window).unwrap();
    window.send(SelectCommand::Part(None));
    assert!(outline(&window).is_none() && !window.shows("bodies[150].position.x row"));

    window.click_at(body, Modifiers::NONE);
    assert_eq!(window.session().selected_part.as_ref().unwrap().to_string(), "bodies[150]");
    window.assert_shows("bodies[150].position: (");
    window.assert_shows("bodies[150].position.x row");
    window.assert_shows("bodies[150].fright lane");
    assert!(!window.shows("bodies[151].fright lane"));

    window.wait_until(|window| window.session().plots.trail.points().count() == 41);
    let scene = window.session().state().pair().unwrap().scene(None).unwrap();
    let on_trail = window.session().plots.trail.points().nth(20).unwrap();
    assert_eq!(on_trail, (20, scene.position_of("bodies[150]").unwrap()));

    window.click("Follow");
    for key in [Key::Home, Key::End] {
        window.press(key);
        assert!(outline(&window).unwrap().distance(window.rect("The game").center()) < 2.0);
    }
}

#[test]
fn a_click_in_the_tree_selects_too() {
    let mut window = Window::open(&[]);
    assert_eq!(outline(&window), None);
    window.click_containing("player.position: ");
    assert!(outline(&window).is_some());
    window.assert_shows("player.dash_cooldown lane");
}

#[test]
fn a_selection_holds_where_it_does_not_exist_and_says_so() {
    let mut window = Window::open(&[]);
    let coins = |window: &Window| {
        let parts = window.session().state().pair().unwrap().scene(None).unwrap().parts;
        parts
            .into_iter()
            .map(|part| part.path)
            .filter(|path| path.starts_with("coins"))
            .collect::<Vec<_>>()
    };
    let (first, start) = (coins(&window).remove(0), window.session().cursor);
    select(&mut window, &first);
    let message = format!("{first} does not exist at this step");
    for step in (100..1800).step_by(100) {
        window.send(TransportCommand::Seek(Cursor::on_step(window.session().lanes(), step)));
        if !coins(&window).contains(&first) {
            break;
        }
    }
    window.assert_shows(&message);
    window.send(TransportCommand::Seek(start));
    assert!(!window.shows(&message) && outline(&window).is_some());
}
