//! Draws a captured state that has no shapes: each position is a labelled dot.

use std::sync::{Arc, Weak};

use egui::{Align, Align2, Button, Layout, Rect, Ui, UiBuilder, Vec2, pos2};
use tickscope_engine::sim::{Paint, Scene};
use tickscope_format::{
    exec::Exec,
    stored::StateBlock,
    tree::{Key, Path, Value},
};
use tickscope_run::{
    branch::Branch,
    fields::{Position, positions},
    stored::StoredTrees,
};

use crate::ui::{
    command::ViewCommand,
    context::PanelContext,
    settings::Settings,
    theme::{self, Palette},
    widgets::{ScenePainter, end_of, named},
};

/// Each with its name, and the coordinates that point right and up.
const PLANES: [(&str, [usize; 2]); 3] = [("XY", [0, 1]), ("XZ", [0, 2]), ("ZY", [2, 1])];
/// The view starts with room for the positions of this many states, spread over the run.
const SAMPLED_STATES: usize = 8;
/// As a share of the view's longer side.
const RADIUS: f32 = 0.008;
/// The members of each list have one of these. Things in no list have the player's.
const LIST_PAINTS: [Paint; 4] = [Paint::Mover, Paint::Goal, Paint::Hazard, Paint::Marking];
/// With more dots than this in view, members of lists are labelled only under the pointer.
const MAX_LABELS: usize = 40;
const MAX_LABEL_CHARS: usize = 24;

#[derive(Default)]
pub struct Dots {
    plane: usize,
    is_flipped: bool,
    /// The 2D engines count y from the top of the screen. Bevy does not, but its positions have a z.
    is_external: bool,
    /// It only grows, so that the view stands still while the dots move.
    view: Option<Rect>,
    has_z: bool,
    /// In the order in which they were first seen, so that each keeps its colour.
    lists: Vec<Path>,
    /// The first block of the run that the view is for.
    run: Weak<StateBlock>,
}

impl Dots {
    pub fn scene(&mut self, branch: &Branch, state: &Value, settings: &Settings) -> Scene {
        self.start_view(branch, settings.flipped_games.contains(&branch.info.name));
        let (found, mut scene) = (positions(state), Scene::default());
        self.make_room(&found);
        let Some(view) = self.view else { return scene };
        scene.look_at(view.center(), view.size() + Vec2::splat(self.side() * 0.2));
        for position in &found {
            let (at, paint) = (self.project(position), self.paint_of(&position.owner));
            scene.of(&position.owner, |it| it.circle(at, self.side() * RADIUS, paint));
        }
        scene
    }

    /// Another run's dots in the same view. A ghost shows only what has the player's paint.
    pub fn ghost_scene(&self, state: &Value) -> Scene {
        let mut scene = Scene::default();
        for position in positions(state) {
            scene.circle(self.project(&position), self.side() * RADIUS, Paint::Player);
        }
        scene
    }

    /// Offers to flip y in the corner of the picture, and the planes if any position has a z.
    pub fn buttons(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>) {
        let corner = UiBuilder::new().max_rect(ui.max_rect().shrink(8.0));
        let mut ui = ui.new_child(corner.layout(Layout::left_to_right(Align::Max)));
        cx.button(&mut ui, "Flip y", ViewCommand::FlipY);
        for (plane, (name, _)) in PLANES.iter().enumerate().take(if self.has_z { 3 } else { 0 }) {
            let button = ui.add(Button::new(*name).selected(plane == self.plane));
            if named(button, &format!("Show the {name} plane")).clicked() {
                *self = Self { plane, ..Self::default() };
            }
        }
    }

    fn start_view(&mut self, branch: &Branch, is_flipped: bool) {
        let spans = branch.results.states.spans();
        let Some(first) = spans.first().map(|span| Arc::downgrade(&span.block)) else { return };
        if !self.run.ptr_eq(&first) || self.is_flipped != is_flipped {
            let (plane, is_external) = (self.plane, branch.info.is_external());
            *self = Self { run: first, plane, is_flipped, is_external, ..Self::default() };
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

    fn side(&self) -> f32 {
        self.view.map(|view| view.size().max_elem()).filter(|&side| side > 0.0).unwrap_or(10.0)
    }

    fn paint_of(&mut self, owner: &Path) -> Paint {
        let Some(depth) = owner.0.iter().position(|key| !matches!(key, Key::Field(_))) else {
            return Paint::Player;
        };
        let known = self.lists.iter().position(|list| list.0 == owner.0[..depth]);
        let index = known.unwrap_or(self.lists.len());
        if known.is_none() && index < 4 * LIST_PAINTS.len() {
            self.lists.push(Path(owner.0[..depth].to_vec()));
        }
        LIST_PAINTS[index % LIST_PAINTS.len()]
    }

    /// A run with no third coordinate has only the first plane.
    fn project(&self, position: &Position) -> [f32; 2] {
        let axes = PLANES[if self.has_z { self.plane } else { 0 }].1;
        let [right, up] = axes.map(|axis| position.point[axis]);
        let is_y_down = (self.is_external && !self.has_z) != self.is_flipped;
        [right, if is_y_down { -up } else { up }]
    }
}

/// Names each dot of `scene` on a side where that covers no other name and no dot, if it has one.
pub fn paint_labels(ui: &Ui, painter: &ScenePainter, scene: &Scene) {
    let (area, palette) = (ui.max_rect(), Palette::of(ui));
    let dots = scene.parts.iter().filter_map(|part| {
        let rect = painter.rect_of(scene, part).filter(|rect| area.intersects(*rect))?;
        Some((part, rect, scene.shapes[part.shapes.start].1 != Paint::Player))
    });
    let mut dots: Vec<_> = dots.collect();
    dots.sort_by_key(|&(_, _, is_member)| is_member);
    let is_crowded = dots.len() > MAX_LABELS;
    let mut taken: Vec<Rect> = dots.iter().filter(|_| !is_crowded).map(|dot| dot.1).collect();
    for (part, dot, _) in dots.iter().filter(|dot| !(is_crowded && dot.2)).take(MAX_LABELS) {
        let text = end_of(&part.path, MAX_LABEL_CHARS);
        let name = ui.painter().layout_no_wrap(text, theme::small_mono(), palette.text);
        let (near, sides) = (
            dot.expand(4.0),
            [
                (Align2::CENTER_TOP, Align2::CENTER_BOTTOM),
                (Align2::CENTER_BOTTOM, Align2::CENTER_TOP),
                (Align2::RIGHT_CENTER, Align2::LEFT_CENTER),
                (Align2::LEFT_CENTER, Align2::RIGHT_CENTER),
            ],
        );
        let places = sides.map(|(side, own)| own.anchor_size(side.pos_in_rect(&near), name.size()));
        let is_free = |place: &Rect| {
            area.contains_rect(*place) && !taken.iter().any(|it| it.intersects(place.expand(2.0)))
        };
        if let Some(place) = places.into_iter().find(is_free) {
            ui.painter().rect_filled(place.expand(1.0), 2.0, palette.panel.gamma_multiply(0.8));
            ui.painter().galley(place.min, name, palette.text);
            taken.push(place);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn y_points_down_only_in_a_flat_external_game_until_it_is_flipped() {
        let up = |is_external, has_z, is_flipped| {
            let position = Position { owner: Path::default(), point: [0.0, 1.0, 0.0], has_z };
            Dots { is_external, has_z, is_flipped, ..Dots::default() }.project(&position)[1]
        };
        assert_eq!([up(false, false, false), up(true, true, false)], [1.0; 2]);
        assert_eq!([up(true, false, false), up(true, false, true)], [-1.0, 1.0]);
    }
}
