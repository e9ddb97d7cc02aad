//! A flag or an action as two bands, A's above B's.

use egui::{Align, Label, Layout, Mesh, Rangef, Rect, RichText, Sense, Ui, UiBuilder};
use tickscope_laps::compare::RunLabel;

use super::Viewport;
use crate::{
    session::compare::{plots::Band, view::ComparisonView},
    ui::theme::{self, Palette},
};

pub const HEIGHT: f32 = 15.0;
const BAND_HEIGHT: f32 = 5.0;
const MAX_SAMPLED: usize = 16;

pub fn show(ui: &mut Ui, view: &ComparisonView, band: &Band, row: Rect, viewport: &Viewport) {
    let palette = Palette::of(ui);
    let mut bands = Mesh::default();
    for (label, top) in [(RunLabel::A, row.center().y - BAND_HEIGHT), (RunLabel::B, row.center().y)]
    {
        let bottom = top + BAND_HEIGHT - 0.5;
        for (xs, share) in on_screen(&band.ranges[label.index()], viewport) {
            let height = (share * (bottom - top)).max(1.0);
            let band = Rect::from_x_y_ranges(xs, bottom - height..=bottom);
            bands.add_colored_rect(band, palette.runner(label));
        }
    }
    ui.painter().add(bands);

    let gutter = UiBuilder::new().max_rect(row.with_max_x(viewport.xs.min - 6.0));
    let name = Label::new(RichText::new(&band.name).font(theme::small()).weak()).truncate();
    ui.new_child(gutter.layout(Layout::right_to_left(Align::Center))).add(name);

    let response = ui.interact(row, ui.scope_id().with(row.top().to_bits()), Sense::hover());
    if let Some(pointer) = response.hover_pos()
        && let Some(sentence) =
            view.press_near(band, viewport.span.value_at(viewport.xs, pointer.x))
    {
        response.on_hover_text_at_pointer(sentence);
    }
}

/// At most one band a pixel, each with the share of its width in which it is on. A lone short range
/// counts as a full pixel, so that it does not vanish.
fn on_screen(mut ranges: &[std::ops::Range<f64>], viewport: &Viewport) -> Vec<(Rangef, f32)> {
    let (mut bands, mut reached) = (Vec::new(), viewport.xs.min);
    while reached < viewport.xs.max {
        ranges = &ranges[ranges.partition_point(|on| viewport.x(on.end) < reached)..];
        let Some(first) = ranges.first() else { break };
        let left = viewport.x(first.start).max(reached);
        reached = viewport.x(first.end).max(left + 1.0);
        let count = ranges.partition_point(|on| viewport.x(on.start) < reached).max(1);
        // A sample of them is enough for the share, and keeps the cost to the pixels.
        let stride = count.div_ceil(MAX_SAMPLED);
        let width = |on: &std::ops::Range<f64>| {
            viewport.x(on.end).min(reached) - viewport.x(on.start).max(left)
        };
        let on: f32 = ranges[..count].iter().step_by(stride).map(width).sum();
        let share = if count == 1 { 1.0 } else { (on * stride as f32 / (reached - left)).min(1.0) };
        bands.extend(
            (left < viewport.xs.max)
                .then(|| (Rangef::new(left, reached.min(viewport.xs.max)), share)),
        );
        // The last of them may go on into the next band.
        ranges = &ranges[(count - 1).max(1)..];
    }
    bands
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ui::span::Span;

    #[test]
    fn from_far_away_a_band_is_as_tall_as_its_share() {
        let (span, xs) = (Span { start: 0.0, len: 10_000.0 }, Rangef::new(0.0, 100.0));
        let viewport = Viewport { span, xs, cursor: 0.0, second_cursor: None };
        let mut ranges: Vec<_> =
            (0..500).map(|it| f64::from(it) * 10.0).map(|it| it..it + 2.0).collect();
        ranges.push(9_000.0..9_001.0);
        let bands = on_screen(&ranges, &viewport);
        let (lone, dense) = bands.split_last().unwrap();
        assert_eq!(*lone, (Rangef::new(90.0, 91.0), 1.0));
        assert!(dense[..49].iter().all(|(_, share)| (share - 0.2).abs() < 0.03), "{dense:?}");
    }
}
