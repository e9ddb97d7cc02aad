//! Long runs seen whole, where the timeline and the plots take their short cuts.

use egui::{Color32, Key, Rect, Shape, epaint::ClippedShape};
use tickscope_engine::{
    TickInput, TickSim,
    sim::{Flag, Game},
};
use tickscope_format::entry::RewindKind;
use tickscope_run::host::Host;

use super::window::{Window, launch};
use crate::{
    session::TransportCommand,
    ui::{command::ViewCommand, theme},
};

/// The turret, with all of `script` in view.
fn far_view(script: &str) -> (Window, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("long.ron");
    std::fs::write(&path, format!("(script: [{script}])")).unwrap();
    let mut window = Window::of(launch(vec![tickscope_fixtures::turret()], &[&path]));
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

#[test]
fn a_dip_of_a_held_axis_and_a_blip_in_undone_steps_show() {
    let dip = r#"Axis("Slide", 1.0), Until(17003), Axis("Slide", 0.0), Frames(1), Axis("Slide", 1.0), Until(25000)"#;
    let (window, _folder) = far_view(dip);
    let spreads = marks(&window, "Slide lane", theme::DARK.spread());
    assert!(matches!(spreads[..], [x] if (x - window.step_x(17_004)).abs() <= 2.0), "{spreads:?}");

    let undone = r#"Until(9003), Axis("Slide", 1.0), Frames(1), Axis("Slide", 0.0), Until(12000), Rewind(100), Until(12000)"#;
    let (mut window, _folder) = far_view(undone);
    window.send(ViewCommand::ToggleAxis);
    window.press(Key::F8);
    let spreads = marks(&window, "Slide lane", theme::DARK.spread());
    assert!(
        matches!(spreads[..], [x] if (x - window.timeline_x(9003.5)).abs() <= 2.0),
        "{spreads:?}"
    );
}

/// The rectangles of this colour within `area`.
fn bars(window: &Window, area: Rect, colour: Color32) -> Vec<Rect> {
    let meshes = meshes(window);
    let quads = meshes.iter().flat_map(|mesh| mesh.vertices.chunks_exact(4));
    let rects =
        quads.filter(|it| it[0].color == colour).map(|it| Rect::from_two_pos(it[0].pos, it[3].pos));
    rects.filter(|rect| area.contains(rect.center())).collect()
}

fn mean_height(bars: &[Rect]) -> f32 {
    let width = bars.iter().fold(Rect::NOTHING, |all, bar| all.union(*bar)).width();
    bars.iter().map(Rect::area).sum::<f32>() / width
}

#[test]
fn a_held_action_and_an_axis_show_their_share_of_the_steps() {
    let heights = |on: usize| {
        let period = format!(
            r#"Press("Shield"), Axis("Slide", 1.0), Frames({on}), Release("Shield"), Axis("Slide", 0.0), Frames({}),"#,
            5 - on
        );
        let (window, _folder) = far_view(&period.repeat(2000));
        let lane = |name| window.rect(name).with_max_x(f32::INFINITY);
        let (good, panel) = (theme::DARK.good, theme::DARK.panel);
        let held = bars(&window, lane("Shield lane"), panel.lerp_to_gamma(good, 0.5));
        let pushed = bars(&window, lane("Slide lane"), good.gamma_multiply(0.6));
        [mean_height(&held), mean_height(&pushed) - 1.0]
    };
    for (fifth, four_fifths) in heights(1).into_iter().zip(heights(4)) {
        assert!((3.0..5.0).contains(&(four_fifths / fifth)), "{fifth} and {four_fifths}");
    }
}

/// Its one flag is on in 9 of every 50 steps with seed 0, and otherwise only in step 17,004.
#[derive(Clone, serde::Serialize)]
struct Blinker {
    step: u64,
    seed: u64,
}

impl TickSim for Blinker {
    type Event = ();

    fn step(&mut self, _: &TickInput) -> Vec<()> {
        self.step += 1;
        Vec::new()
    }
}

impl Game for Blinker {
    type Action = tickscope_fixtures::turret::Action;
    type Config = ();

    const NAME: &str = "blinker";

    fn start(_: &(), seed: u64) -> Self {
        Self { step: 0, seed }
    }

    fn flags() -> Vec<Flag<Self>> {
        let is_on = |it: &Self| if it.seed == 0 { it.step % 50 < 9 } else { it.step == 17_004 };
        vec![Flag::new("lit", is_on)]
    }
}

#[test]
fn a_flag_shows_its_share_of_the_steps_and_one_step_is_enough_to_show() {
    let flag_bars = |seed: u64, label: &str| {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("long.ron");
        std::fs::write(&path, format!("(seed: {seed}, script: [Until(25000)])")).unwrap();
        let mut window = Window::of(launch(vec![Host::of::<Blinker>()], &[&path]));
        window.press(Key::F8);
        let is_label =
            |it: &ClippedShape| matches!(&it.shape, Shape::Text(it) if it.galley.text() == label);
        assert!(window.harness.output().shapes.iter().any(is_label), "{label}");
        let lane = window.rect("lit lane").with_max_x(f32::INFINITY);
        bars(&window, lane, theme::DARK.flag())
    };
    let dense = flag_bars(0, "lit 18 %");
    assert!((mean_height(&dense) / 12.0 - 0.18).abs() < 0.02 && dense.len() < 1000);
    let lone = flag_bars(1, "lit <1 %");
    assert!(matches!(lone[..], [bar] if bar.size().min_elem() >= 0.99), "{lone:?}");
}
