//! Draws a captured state that has no shapes: each position is a dot.

use std::sync::{Arc, Weak};

use egui::{Align, Button, Layout, Rect, Ui, UiBuilder, Vec2, pos2};
use tickscope_engine::sim::{Paint, Scene};
use tickscope_format::{exec::Exec, stored::StateBlock, tree::Value};
use tickscope_run::{
    branch::Branch,
    fields::{Position, positions},
    stored::StoredTrees,
};

use crate::ui::widgets::named;

/// Each with its name, and the coordinates that point right and up.
const PLANES: [(&str, [usize; 2]); 3] = [("XY", [0, 1]), ("XZ", [0, 2]), ("ZY", [2, 1])];
/// The view starts with room for the positions of this many states, spread over the run.
const SAMPLED_STATES: usize = 8;
const MAX_LABELS: usize = 12;
/// As a share of the view's longer side.
const RADIUS: f32 = 0.008;
/// The same, in a small panel. A label that would cover another is left out.
const LETTER_SIZE: Vec2 = Vec2::new(0.028, 0.055);

#[derive(Default)]
pub struct Dots {
    plane: usize,
    /// It only grows, so that the view stands still while the dots move.
    view: Option<Rect>,
    has_z: bool,
    /// The first block of the run that the view is for.
    run: Weak<StateBlock>,
}

impl Dots {
    pub fn scene(&mut self, branch: &Branch, state: &Value) -> Scene {
        self.start_view(branch);
        let (found, mut scene) = (positions(state), Scene::default());
        self.make_room(&found);
        let Some(view) = self.view else { return scene };
        let side = if view.size().max_elem() > 0.0 { view.size().max_elem() } else { 10.0 };
        scene.look_at(view.center(), view.size() + Vec2::splat(side * 0.2));
        let mut labelled: Vec<Rect> = Vec::new();
        for position in &found {
            let [x, y] = self.project(position);
            scene.of(&position.owner, |it| it.circle([x, y], side * RADIUS, Paint::Player));
            if found.len() <= MAX_LABELS {
                let (text, at) = (position.owner.to_string(), [x, y + side * RADIUS * 5.0]);
                let size = side * LETTER_SIZE * Vec2::new(text.chars().count() as f32, 1.0);
                let place = Rect::from_center_size(at.into(), size);
                if !labelled.iter().any(|other| place.intersects(*other)) {
                    labelled.push(place);
                    scene.label(at, text, Paint::Marking);
                }
            }
        }
        scene
    }

    /// Offers the planes in the corner of the picture, if any position has three coordinates.
    pub fn plane_buttons(&mut self, ui: &mut Ui) {
        if !self.has_z {
            return;
        }
        let corner = UiBuilder::new().max_rect(ui.max_rect().shrink(8.0));
        let mut ui = ui.new_child(corner.layout(Layout::right_to_left(Align::Max)));
        for (plane, (name, _)) in PLANES.iter().enumerate().rev() {
            let button = ui.add(Button::new(*name).selected(plane == self.plane));
            if named(button, &format!("Show the {name} plane")).clicked() {
                *self = Self { plane, ..Self::default() };
            }
        }
    }

    fn start_view(&mut self, branch: &Branch) {
        let spans = branch.results.states.spans();
        let Some(first) = spans.first().map(|span| Arc::downgrade(&span.block)) else { return };
        if !self.run.ptr_eq(&first) {
            *self = Self { run: first, plane: self.plane, ..Self::default() };
            let sampled = spans.iter().rev().step_by(spans.len().div_ceil(SAMPLED_STATES));
            let execs = sampled.map(|span| span.execs.end - 1).chain([spans[0].execs.start]);
            for state in execs.filter_map(|exec| branch.results.stored_tree(Exec::at(exec))) {
                self.make_room(&positions(&state));
            }
        }
    }

    fn make_room(&mut self, positions: &[Position]) {
        self.has_z |= positions.iter().any(|position| position.has_z);
        for position in positions {
            let [x, y] = self.project(position);
            let dot = Some(Rect::from_pos(pos2(x, y))).filter(Rect::is_finite);
            self.view = self.view.into_iter().chain(dot).reduce(Rect::union);
        }
    }

    /// A run with no third coordinate has only the first plane.
    fn project(&self, position: &Position) -> [f32; 2] {
        PLANES[if self.has_z { self.plane } else { 0 }].1.map(|axis| position.point[axis])
    }
}
