//! Rows of numbers whose columns end at fixed shares of the width.

use egui::{Align2, Color32, Response, Role, Sense, Ui, WidgetInfo, pos2, vec2};

use crate::ui::theme::{self, Palette};

pub const ROW_HEIGHT: f32 = 20.0;

/// A row that cannot be clicked.
pub fn row(ui: &mut Ui, cells: &[(String, Color32)], ends: &[f32]) -> Response {
    let (_, response) =
        ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::hover());
    fill(ui, &response, cells, ends, false);
    response
}

/// The first cell starts at the left, and each other one ends at its share in `ends`.
pub fn fill(
    ui: &Ui,
    response: &Response,
    cells: &[(String, Color32)],
    ends: &[f32],
    is_highlighted: bool,
) {
    let rect = response.rect;
    if is_highlighted {
        ui.painter().rect_filled(rect, theme::ROUNDING, Palette::of(ui).raised);
    }
    let inside = rect.shrink2(vec2(4.0, 0.0));
    let anchors = std::iter::once((0.0, Align2::LEFT_CENTER))
        .chain(ends.iter().map(|&end| (end, Align2::RIGHT_CENTER)));
    for ((text, colour), (share, align)) in cells.iter().zip(anchors) {
        let at = pos2(inside.left() + share * inside.width(), rect.center().y);
        ui.painter().text(at, align, text, theme::mono(), *colour);
    }
    response.widget_info(|| {
        let texts: Vec<&str> = cells.iter().map(|(text, _)| text.trim()).collect();
        WidgetInfo::labeled(Role::Row, true, texts.join("; "))
    });
}

pub fn headings(ui: &mut Ui, titles: &[&str], ends: &[f32]) {
    let weak = Palette::of(ui).weak;
    let cells: Vec<_> = titles.iter().map(|&title| (title.to_owned(), weak)).collect();
    row(ui, &cells, ends);
}
