//! Paints what the rows of several lists have in common.

use egui::{Align2, Pos2, Response, Ui, vec2};
use tickscope_format::words::grouped;

use crate::ui::theme::{self, Palette};

const DIGIT_WIDTH: f32 = 7.2;
const MARGIN: f32 = 6.0;

/// Paints the background of a row that is current or under the pointer.
pub fn highlight_row(ui: &Ui, row: &Response, is_current: bool) {
    let palette = Palette::of(ui);
    if is_current || row.hovered() {
        let fill = if is_current { palette.tint(palette.cursor) } else { palette.raised };
        ui.painter().rect_filled(row.rect, theme::ROUNDING, fill);
    }
}

/// Paints `step` at the start of a row, in a column that `last_step` fits. Returns where it ends.
pub fn paint_step_column(ui: &Ui, row: &Response, step: u64, last_step: u64) -> Pos2 {
    let width = DIGIT_WIDTH * grouped(step.max(last_step)).len() as f32;
    let end = row.rect.left_center() + vec2(MARGIN + width, 0.0);
    let painter = ui.painter().with_clip_rect(row.rect);
    painter.text(end, Align2::RIGHT_CENTER, grouped(step), theme::mono(), Palette::of(ui).weak);
    end
}
