//! Names the part of the state under the pointer, selects it on a click, and marks the selection.

use egui::{
    Align2, Color32, CursorIcon, Painter, PointerButton, Rect, Response, Stroke, StrokeKind, Ui,
    vec2,
};
use tickscope_engine::sim::Scene;
use tickscope_run::source::StatePair;

use super::mouse;
use crate::{
    session::{SelectCommand, Session},
    ui::{
        context::PanelContext,
        controls::InputBinding,
        theme::{self, Palette},
        widgets::ScenePainter,
    },
};

/// The outline is this far from the shapes, and the pointer may be too.
const MARGIN: f32 = 4.0;

/// Whether the selection has a trail of its own, which then replaces the player's.
pub fn paint_trail(painter: &ScenePainter, session: &Session, palette: &Palette) -> bool {
    let trail = &session.plots.trail;
    for (step, point) in trail.points() {
        painter.dot(point, if step <= session.step() { palette.cursor } else { palette.weak });
    }
    trail.points().next().is_some()
}

pub fn show(
    ui: &Ui,
    cx: &mut PanelContext<'_>,
    picture: &Response,
    painter: &ScenePainter,
    scene: &Scene,
) {
    let (session, palette) = (cx.session, Palette::of(ui));
    let clipped = ui.painter().with_clip_rect(ui.max_rect());
    let selected =
        session.selected_part.as_ref().and_then(|path| scene.part_showing(&path.to_string()));
    if let Some((part, rect)) =
        selected.and_then(|part| Some((part, painter.rect_of(scene, part)?)))
    {
        mark(&clipped, palette, &part.path, rect, palette.cursor);
    }
    let game_takes_click =
        mouse::game_takes(picture, cx, InputBinding::Mouse(PointerButton::Primary));
    let is_free = !game_takes_click && session.sweeps.pointed.is_none() && !picture.dragged();
    let Some(pointer) = picture.hover_pos().filter(|_| is_free) else { return };

    let rects = scene.parts.iter().filter_map(|part| Some((part, painter.rect_of(scene, part)?)));
    // The corner that is furthest away makes a small shape win over a large one behind it.
    let distance = |rect: &Rect| ((pointer - rect.center()).abs() + rect.size() / 2.0).length();
    let hovered = rects
        .filter(|(_, rect)| rect.expand(MARGIN).contains(pointer))
        .min_by(|a, b| distance(&a.1).total_cmp(&distance(&b.1)));
    if let Some((part, rect)) = hovered.filter(|(part, _)| Some(*part) != selected) {
        mark(&clipped, palette, &part.path, rect, palette.text);
        ui.ctx().set_cursor_icon(CursorIcon::PointingHand);
    }
    let path = hovered.and_then(|(part, _)| part.path.parse().ok());
    cx.out.send_if(picture.clicked(), SelectCommand::Part(path));
}

/// Says why the selection has no outline, if it has none.
pub fn why_not_shown(session: &Session, moment: &StatePair, scene: &Scene) -> Option<String> {
    let path = session.selected_part.as_ref()?;
    if scene.part_showing(&path.to_string()).is_some() {
        return None;
    }
    match moment.current.value_at(path).ok()? {
        None => Some(format!("{path} does not exist at this step")),
        Some(_) => (!scene.parts.is_empty()).then(|| format!("No shape shows {path}")),
    }
}

/// Outlines `rect`, and names it.
pub fn mark(painter: &Painter, palette: &Palette, name: &str, rect: Rect, colour: Color32) {
    let rect = rect.expand(MARGIN);
    // A game's own picture may have any colour behind it.
    let edge = Stroke::new(3.5, palette.window);
    painter.rect_stroke(rect.shrink(1.0), theme::ROUNDING, edge, StrokeKind::Outside);
    painter.rect_stroke(rect, theme::ROUNDING, Stroke::new(1.5, colour), StrokeKind::Outside);
    let name = painter.layout_no_wrap(name.into(), theme::small_mono(), colour);
    let place = Align2::CENTER_BOTTOM.anchor_size(rect.center_top() - vec2(0.0, 6.0), name.size());
    let inside = painter.clip_rect().shrink(4.0);
    let corner = place.min.min(inside.max - place.size()).max(inside.min);
    let place = Rect::from_min_size(corner, place.size());
    painter.rect_filled(place.expand2(vec2(4.0, 2.0)), theme::ROUNDING, palette.window);
    painter.galley(place.min, name, colour);
}
