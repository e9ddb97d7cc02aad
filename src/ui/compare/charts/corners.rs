//! The numbers of the corners above the plots, and the ends of their sectors.

use egui::{Align2, Rangef, Rect, Stroke, Ui, pos2};

use super::Viewport;
use crate::{
    session::compare::view::ComparisonView,
    ui::{
        compare::leader_colour,
        theme::{self, Palette},
    },
};

pub const HEIGHT: f32 = 16.0;
/// Corners that are closer than this on average are not drawn.
const MIN_SPACING: f32 = 4.0;

/// Each number is at its apex, on a bar in the colour of the run that gains in that sector.
pub fn show(ui: &Ui, view: &ComparisonView, row: Rect, viewport: &Viewport) {
    let (palette, visible) = (Palette::of(ui), viewport.visible());
    let painter = ui.painter().with_clip_rect(Rect::from_x_y_ranges(viewport.xs, row.y_range()));
    let [first, end] = [visible.start, visible.end]
        .map(|x| view.corners.partition_point(|corner| view.x_of(corner.sector.to) < x));
    let corners = &view.corners[first..view.corners.len().min(end + 1)];
    let title = pos2(viewport.xs.min - 6.0, row.center().y);
    ui.painter().text(title, Align2::RIGHT_CENTER, "Turn", theme::small(), palette.weak);

    let mut free_from = f32::MIN;
    for corner in corners.iter().filter(|_| corners.len() as f32 * MIN_SPACING < viewport.xs.span())
    {
        let [from, apex, to] =
            [corner.sector.from, corner.apex, corner.sector.to].map(|it| viewport.x(view.x_of(it)));
        let colour = leader_colour(palette, corner.sector.change_s());
        painter.hline(
            Rangef::new(from + 1.0, to - 1.0),
            row.bottom() - 1.5,
            Stroke::new(2.0, colour),
        );
        let number =
            painter.layout_no_wrap(corner.number.to_string(), theme::small(), palette.text);
        // A number that would touch the one before moves a little to the right.
        let left = (apex - number.size().x / 2.0).max(free_from);
        if left <= apex + number.size().x / 2.0 {
            free_from = left + number.size().x + 3.0;
            painter.galley(pos2(left, row.top()), number, palette.text);
        }
    }
}
