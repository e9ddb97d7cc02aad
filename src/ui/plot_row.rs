//! One row of the Plots panel: a line of text above a chart.

use egui::{Rect, RichText, Stroke, Ui, UiBuilder, vec2};

use super::{
    theme::{self, Palette},
    widgets::{short_number, split_row},
};
use crate::history::series::Extent;

const MIN_ROW_HEIGHT: f32 = 48.0;
const TITLE_HEIGHT: f32 = 18.0;

pub struct PlotRow {
    title: Rect,
    pub chart: Rect,
}

impl PlotRow {
    /// The height of one row when `rows` rows share `area`.
    pub fn height(area: Rect, rows: usize) -> f32 {
        (area.height() / rows.max(1) as f32).floor().max(MIN_ROW_HEIGHT)
    }

    /// Also draws the line below the row.
    pub fn new(ui: &Ui, row: Rect) -> Self {
        ui.painter().hline(
            row.x_range(),
            row.bottom() - 1.0,
            Stroke::new(1.0, Palette::of(ui).rule),
        );
        let (title, chart) = row.split_top_bottom_at_y(row.top() + TITLE_HEIGHT);
        let title = Rect::from_center_size(title.center(), vec2(title.width(), theme::ROW));
        Self { title, chart: chart.with_max_y(chart.bottom() - 3.0) }
    }

    /// Shows the name, then the range of the values in view if `right` leaves room for it.
    pub fn title(&self, ui: &mut Ui, name: RichText, values: Extent, right: impl FnOnce(&mut Ui)) {
        split_row(&mut ui.new_child(UiBuilder::new().max_rect(self.title)), right, |ui| {
            backed_label(ui, name);
            if values.min < values.max && ui.available_width() > 130.0 {
                let range = format!("{} to {}", short_number(values.min), short_number(values.max));
                backed_label(ui, RichText::new(range).font(theme::small_mono()).weak());
            }
        });
    }
}

/// A label with a background, so that the cursor's line does not cross the text.
pub fn backed_label(ui: &mut Ui, text: RichText) {
    ui.label(text.background_color(Palette::of(ui).panel));
}
