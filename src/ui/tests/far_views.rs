//! Long runs seen whole, where the timeline and the plots take their short cuts.

use egui::{Color32, Key, Shape, epaint::ClippedShape};

use super::window::{Window, launch};
use crate::{
    fixtures,
    history::log::RewindKind,
    session::TransportCommand,
    ui::{command::ViewCommand, theme},
};

/// The turret, with all of `script` in view.
fn far_view(script: &str) -> (Window, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("long.ron");
    std::fs::write(&path, format!("(script: [{script}])")).unwrap();
    let mut window = Window::of(launch(vec![fixtures::turret()], &[&path]));
    window.send(ViewCommand::ToggleAxis);
    window.press(Key::F8);
    (window, folder)
}

fn meshes(window: &Window) -> Vec<egui::Mesh> {
    let mesh = |clipped: &ClippedShape| match &clipped.shape {
        Shape::Mesh(mesh) => Some((**mesh).clone()),
        _ => None,
    };
    window.harness.output().shapes.iter().filter_map(mesh).collect()
}

/// The x of each rectangle of this colour in a lane.
fn marks(window: &Window, lane: &str, colour: Color32) -> Vec<f32> {
    let rows = window.rect(lane).y_range();
    let meshes = meshes(window);
    let corners = meshes.iter().flat_map(|mesh| mesh.vertices.iter().step_by(4));
    corners.filter(|it| it.color == colour && rows.contains(it.pos.y)).map(|it| it.pos.x).collect()
}

#[test]
fn a_lone_press_and_a_blip_of_an_axis_show_where_they_happened() {
    let script = r#"Until(17003), Tap("Fire"), Axis("Slide", 0.5), Frames(1), Axis("Slide", 0.0), Until(25000)"#;
    let (mut window, _folder) = far_view(script);
    let good = theme::DARK.good;
    for _ in ["by step", "by frame"] {
        let ticks = marks(&window, "Fire lane", good);
        let bars = marks(&window, "Slide lane", good.gamma_multiply(0.6));
        assert_eq!((ticks.len(), bars.len()), (2, 1));
        assert!(ticks.iter().chain(&bars).all(|x| (x - window.step_x(17_004)).abs() <= 2.0));
        window.send(ViewCommand::ToggleAxis);
    }

    // So many steps went to a worker.
    let (session, plot) = (window.session(), &window.session().plots.shown[0]);
    let plain = (0..=25_000).map(|step| session.lanes().exec_of(step));
    let plain = plain.map(|exec| f64::from(session.branch().results.channel(exec, 0)));
    assert!(plot.current.steps.series.values().iter().copied().eq(plain));
}

#[test]
fn a_remembered_view_is_the_one_that_would_be_drawn_afresh() {
    let (mut window, _folder) =
        far_view(r#"Until(900), Tap("Fire"), Until(3000), Rewind(800), Tap("Fire"), Until(6000)"#);
    let changes: [fn(&mut Window); 8] = [
        |window| window.press(Key::Comma),
        |window| window.send(ViewCommand::ToggleTheme),
        |window| window.send(ViewCommand::ToggleAxis),
        |window| window.press(Key::F9),
        |window| window.send(TransportCommand::Rewind(RewindKind::HoldEvents)),
        |window| window.press(Key::Period),
        |window| window.press(Key::Home),
        |window| {
            window.harness.set_size([1440.0, 1100.0].into());
            window.settle();
        },
    ];
    for (index, change) in changes.into_iter().enumerate() {
        change(&mut window);
        let remembered = meshes(&window);
        window.harness.state_mut().panels.timeline.forget_drawings();
        window.harness.step();
        assert!(meshes(&window) == remembered, "after change {index}");
    }
}
