//! Paints the rows of the state tree.

use egui::{Align2, Painter, Pos2, Response, Ui, pos2};

use super::rows::Row;
use crate::ui::{
    theme::{self, Palette},
    widgets::{Icon, named},
};

const INDENT: f32 = 12.0;

#[derive(Clone, Copy)]
pub struct RowStyle {
    pub has_changed: bool,
    pub is_plotted: bool,
    /// It shows its whole path, and is not indented.
    pub is_flat: bool,
}

pub fn paint_row(ui: &Ui, response: &Response, row: &Row<'_>, style: RowStyle) {
    let RowStyle { has_changed, is_plotted, is_flat } = style;
    let (name, depth) = if is_flat { (row.path.to_string(), 0) } else { (row.name(), row.depth()) };
    let (palette, rect, texts) = (Palette::of(ui), response.rect, row.texts());
    named(response.clone(), &format!("{}: {}", row.path, texts[0]));
    let (painter, at) = start_row(ui, response, depth, row.is_open);
    let name_colour = if is_plotted { palette.accent } else { palette.text };
    let name = painter.text(at, Align2::LEFT_CENTER, name, theme::mono(), name_colour);

    let colour = match has_changed {
        _ if !row.is_finite() => palette.bad,
        true => palette.cursor,
        false if row.link().is_some() => palette.accent,
        false => palette.weak,
    };
    let room = rect.with_min_x(name.right() + 8.0).with_max_x(rect.right() - 14.0);
    let galleys: Vec<_> =
        texts.into_iter().map(|text| painter.layout_no_wrap(text, theme::mono(), colour)).collect();
    let fitting = galleys.iter().find(|galley| galley.size().x <= room.width());
    let galley = fitting.unwrap_or(&galleys[galleys.len() - 1]);
    let left = (room.right() - galley.size().x).max(room.left());
    let corner = pos2(left, at.y - galley.size().y / 2.0);
    painter.with_clip_rect(room).galley(corner, galley.clone(), colour);
    if has_changed {
        Icon::Dot.paint(&painter, pos2(rect.right() - 7.0, at.y), 2.0, palette.cursor);
    }
}

/// Paints the row that folds the constants of the group at `row.path`.
pub fn paint_fold(ui: &Ui, response: &Response, row: &Row<'_>, text: &str) {
    let group = if row.path.0.is_empty() { "The state".into() } else { row.path.to_string() };
    named(response.clone(), &format!("{group}: {text}"));
    let (painter, at) = start_row(ui, response, row.path.0.len(), row.is_open);
    painter.text(at, Align2::LEFT_CENTER, text, theme::small(), Palette::of(ui).weak);
}

/// Paints the background and the arrow, and returns where the name goes.
fn start_row(ui: &Ui, response: &Response, depth: usize, is_open: Option<bool>) -> (Painter, Pos2) {
    let (palette, rect) = (Palette::of(ui), response.rect);
    let (painter, y) = (ui.painter().with_clip_rect(rect), rect.center().y);
    if response.has_focus() {
        painter.rect_filled(rect, theme::ROUNDING, palette.raised);
    }
    // However deep the tree, half of the width is left for the name and the value.
    let left = (rect.left() + INDENT * depth as f32).min(rect.center().x);
    if let Some(is_open) = is_open {
        ui.ctx().accesskit_node_builder(response.id, |node| node.set_expanded(is_open));
        let icon = if is_open { Icon::Down } else { Icon::Forward };
        icon.paint(&painter, pos2(left + 5.0, y), 3.0, palette.weak);
    }
    (painter, pos2(left + INDENT + 2.0, y))
}
