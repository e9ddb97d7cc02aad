//! NaN and the infinities are shown as what they are, and break no panel.

use std::fmt::Write;

use egui::{Key, epaint::Primitive};
use serde::{Deserialize, Serialize};
use tempfile::tempdir;
use tickscope_engine::{
    TickInput, TickSim,
    sim::{Channel, Game, Paint, Role, Scene},
};
use tickscope_run::{cursor::Cursor, host::Host};

use super::{
    comparing::write,
    window::{Window, all_panes, launch},
};
use crate::{
    session::{CheckCommand, ConfigCommand, TransportCommand, compare::CompareCommand},
    ui::{command::ViewCommand, layout::Pane},
};

/// `Stray::wild` at each step, over and over.
const WILD: [f32; 8] =
    [1.0, 2.0, f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX, f32::MIN, 3.0];

tickscope_engine::actions! { enum Action { Wait } }

#[derive(Clone, Serialize, Deserialize)]
struct Config {
    reach: f32,
    speed: f32,
}

#[derive(Clone, Serialize)]
struct Stray {
    steps: usize,
    speed: f32,
    wild: f32,
    at: (f32, f32),
}

impl TickSim for Stray {
    type Event = f32;

    fn step(&mut self, _: &TickInput) -> Vec<f32> {
        self.steps += 1;
        self.wild = WILD[self.steps % WILD.len()];
        self.at = (self.steps as f32 * self.speed, self.wild);
        vec![self.wild]
    }
}

impl Game for Stray {
    type Action = Action;
    type Config = Config;

    const NAME: &'static str = "stray";
    const CONFIG: &'static str = "(reach: inf, speed: 1.0)";

    fn start(config: &Config, _: u64) -> Self {
        Self { steps: 0, speed: config.speed, wild: WILD[0], at: (0.0, 0.0) }
    }

    fn channels() -> Vec<Channel<Self>> {
        vec![
            Channel::new("wild", "", |it: &Self| it.wild),
            Channel::new("way", "m", |it: &Self| it.at.0 + 0.0 * it.wild).role(Role::Distance),
            Channel::new("x", "m", |it: &Self| it.at.0).role(Role::PositionX),
            Channel::new("y", "m", |it: &Self| it.at.1).role(Role::PositionY),
        ]
    }

    fn draw(&self, _: &Self, _: f32, scene: &mut Scene) {
        let at = self.at.into();
        scene.look_at(at, [20.0, 20.0]);
        scene.rect([0.0, 0.0], [4.0, 1.0], Paint::Solid);
        scene.circle([0.0, 0.0], self.wild, Paint::Hazard);
        scene.line([[0.0, 0.0], at, [1.0, 0.0]], 0.1, Paint::Marking);
        scene.polygon([[0.0, 0.0], [1.0, 0.0], at], Paint::Player);
    }
}

impl Window {
    /// A vertex that is no place at all would smear a triangle over the screen.
    #[track_caller]
    fn assert_paints_soundly(&self, place: &str) {
        for clipped in self.harness.ctx.tessellate(self.harness.output().shapes.clone(), 1.0) {
            let Primitive::Mesh(mesh) = clipped.primitive else { continue };
            let stray = mesh.vertices.iter().find(|vertex| !vertex.pos.is_finite());
            assert_eq!(stray, None, "{place}, within {:?}", clipped.clip_rect);
        }
    }

    fn seek(&mut self, step: u64) {
        self.send(TransportCommand::Seek(Cursor::on_step(self.session().lanes(), step)));
    }
}

#[test]
fn a_game_gone_wild_is_shown_as_it_is_in_every_panel() {
    let mut window = Window::of(launch(vec![Host::of::<Stray>()], &[&"stray"]));
    (0..2 * WILD.len()).for_each(|_| window.press(Key::Period));
    window.send(ConfigCommand::Set { path: "speed".into(), value: "2.0".into(), drag: None });
    for step in 0..WILD.len() as u64 {
        window.seek(step);
        window.assert_paints_soundly(&format!("step {step}"));
    }
    for (step, change) in [(2, "2.0 → NaN"), (3, "NaN → inf"), (4, "inf → -inf")] {
        window.seek(step);
        window.assert_shows(&format!("wild: {change}"));
        window.assert_shows("NaN or infinity in 3 shapes and the camera");
    }
    window.send(CheckCommand::DiffWithGhost);
    window.send(ViewCommand::Show(Pane::Sweep));
    window.click("Try");
    for pane in all_panes() {
        window.send(ViewCommand::Show(pane));
        window.assert_paints_soundly(&format!("{pane:?}"));
    }

    window.send(ViewCommand::Show(Pane::Course));
    window.send(CompareCommand::ToggleAlong);
    window.send(CompareCommand::ToggleDifference);
    window.send(CompareCommand::ToggleSecondCursor);
    for (step, wild) in WILD.into_iter().enumerate() {
        window.send(CompareCommand::Seek((step as f64 + 0.5) / 60.0));
        window.assert_paints_soundly(&format!("compared at step {step}"));
        assert!(wild.is_finite() || window.shows(&format!("A {wild:>7}")), "{wild}");
    }
}

#[test]
fn a_column_of_a_lap_file_shows_its_infinities_and_its_long_gaps() {
    let (folder, mut text) = (tempdir().unwrap(), "Time [s],Distance [m],Grip\n".to_owned());
    for second in 0..=40 {
        let grip = match second {
            5 | 10..20 => "NaN",
            25 => "inf",
            30 => "-inf",
            35 => "1e300",
            _ => "7",
        };
        writeln!(text, "{second},{},{grip}", 10 * second).unwrap();
    }
    let path = write(&folder, "grip.csv", &text);
    let mut window = Window::open(&[&path, &path]);
    for (distance, grip) in [(50.0, "7"), (150.0, "NaN"), (250.0, "inf"), (300.0, "-inf")] {
        window.send(CompareCommand::Seek(distance));
        window.assert_shows(&format!("A {grip:>7}"));
        window.assert_paints_soundly(grip);
    }
}
