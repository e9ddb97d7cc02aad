//! One row of the Plots panel: a line of text above a chart.

use egui::{Rect, RichText, Stroke, Ui, UiBuilder, vec2};

use super::{
    theme::{self, Palette},
    widgets::{short_number, split_row},
};
use crate::history::series::Extent;

const LOWEST_ROW: f32 = 48.0;
const TITLE_HEIGHT: f32 = 18.0;

pub struct PlotRow {
    title: Rect,
    pub chart: Rect,
}

impl PlotRow {
    /// Of each of `rows` that share `area`.
    pub fn height(area: Rect, rows: usize) -> f32 {
        (area.height() / rows.max(1) as f32).floor().max(LOWEST_ROW)
    }

    /// Also rules it off from the next.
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

    /// Its name and the range of what is in view, which gives way to what `right` adds.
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

/// The cursor's line passes behind it.
pub fn backed_label(ui: &mut Ui, text: RichText) {
    ui.label(text.background_color(Palette::of(ui).panel));
}
