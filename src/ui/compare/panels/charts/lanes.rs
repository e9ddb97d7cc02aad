//! A flag or an action as two bands, A's above B's.

use egui::{Align, Label, Layout, Mesh, Rangef, Rect, RichText, Sense, Ui, UiBuilder};

use super::Window;
use crate::{
    analysis::compare::RunLabel,
    session::compare::view::{ComparisonView, Lane},
    ui::theme::{self, Palette},
};

pub const HEIGHT: f32 = 15.0;
const BAND_HEIGHT: f32 = 5.0;

pub fn show(ui: &mut Ui, study: &ComparisonView, lane: &Lane, row: Rect, window: &Window) {
    let palette = Palette::of(ui);
    let mut bands = Mesh::default();
    for (runner, top) in
        [(RunLabel::A, row.center().y - BAND_HEIGHT), (RunLabel::B, row.center().y)]
    {
        let ys = Rangef::new(top, top + BAND_HEIGHT - 0.5);
        for xs in on_screen(&lane.stretches[runner.index()], window) {
            bands.add_colored_rect(Rect::from_x_y_ranges(xs, ys), palette.runner(runner));
        }
    }
    ui.painter().add(bands);

    let gutter = UiBuilder::new().max_rect(row.with_max_x(window.xs.min - 6.0));
    let name = Label::new(RichText::new(&lane.name).font(theme::small()).weak()).truncate();
    ui.new_child(gutter.layout(Layout::right_to_left(Align::Center))).add(name);

    let response = ui.interact(row, ui.scope_id().with(row.top().to_bits()), Sense::hover());
    if let Some(pointer) = response.hover_pos()
        && let Some(sentence) = study.press_near(lane, window.span.value_at(window.xs, pointer.x))
    {
        response.on_hover_text_at_pointer(sentence);
    }
}

/// At most one band a pixel, and none thinner than that.
fn on_screen(mut stretches: &[std::ops::Range<f64>], window: &Window) -> Vec<Rangef> {
    let (mut bands, mut reached) = (Vec::new(), window.xs.min);
    while reached < window.xs.max {
        stretches = &stretches[stretches.partition_point(|on| window.x(on.end) < reached)..];
        let Some((on, rest)) = stretches.split_first() else { break };
        let left = window.x(on.start).max(reached);
        reached = window.x(on.end).max(left + 1.0);
        bands.extend((left < window.xs.max).then(|| Rangef::new(left, reached.min(window.xs.max))));
        stretches = rest;
    }
    bands
}
