//! A flag or an action as two bands, A's above B's.

use egui::{Align, Label, Layout, Mesh, Rangef, Rect, RichText, Sense, Ui, UiBuilder};

use super::Viewport;
use crate::{
    analysis::compare::RunLabel,
    session::compare::view::{ComparisonView, Lane},
    ui::theme::{self, Palette},
};

pub const HEIGHT: f32 = 15.0;
const BAND_HEIGHT: f32 = 5.0;

pub fn show(ui: &mut Ui, view: &ComparisonView, lane: &Lane, row: Rect, viewport: &Viewport) {
    let palette = Palette::of(ui);
    let mut bands = Mesh::default();
    for (label, top) in [(RunLabel::A, row.center().y - BAND_HEIGHT), (RunLabel::B, row.center().y)]
    {
        let ys = Rangef::new(top, top + BAND_HEIGHT - 0.5);
        for xs in on_screen(&lane.ranges[label.index()], viewport) {
            bands.add_colored_rect(Rect::from_x_y_ranges(xs, ys), palette.runner(label));
        }
    }
    ui.painter().add(bands);

    let gutter = UiBuilder::new().max_rect(row.with_max_x(viewport.xs.min - 6.0));
    let name = Label::new(RichText::new(&lane.name).font(theme::small()).weak()).truncate();
    ui.new_child(gutter.layout(Layout::right_to_left(Align::Center))).add(name);

    let response = ui.interact(row, ui.scope_id().with(row.top().to_bits()), Sense::hover());
    if let Some(pointer) = response.hover_pos()
        && let Some(sentence) =
            view.press_near(lane, viewport.span.value_at(viewport.xs, pointer.x))
    {
        response.on_hover_text_at_pointer(sentence);
    }
}

/// At most one band a pixel, and none thinner than that.
fn on_screen(mut ranges: &[std::ops::Range<f64>], viewport: &Viewport) -> Vec<Rangef> {
    let (mut bands, mut reached) = (Vec::new(), viewport.xs.min);
    while reached < viewport.xs.max {
        ranges = &ranges[ranges.partition_point(|on| viewport.x(on.end) < reached)..];
        let Some((on, rest)) = ranges.split_first() else { break };
        let left = viewport.x(on.start).max(reached);
        reached = viewport.x(on.end).max(left + 1.0);
        bands.extend(
            (left < viewport.xs.max).then(|| Rangef::new(left, reached.min(viewport.xs.max))),
        );
        ranges = rest;
    }
    bands
}
