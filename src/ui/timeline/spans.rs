//! Values that are not numbers: a flag as bars, and a bool, an enum or a text as labelled spans.

use egui::{Color32, Id, Rangef};
use tickscope_run::series::Series;

use super::{
    canvas::{Canvas, with_gap},
    strip::Strip,
};

fn flag_series<'a>(canvas: &Canvas<'a>, bit: usize) -> &'a Series {
    &canvas.session.plots.flags[bit].steps.series
}

pub fn is_flag_active(canvas: &Canvas<'_>, bit: usize) -> bool {
    flag_series(canvas, bit).extent(canvas.steps()).max > 0.0
}

/// The flag's name. When steps share a pixel, it is followed by their share in which the flag is on.
pub fn flag_name(canvas: &Canvas<'_>, bit: usize) -> String {
    let name = &canvas.branch.info.flags[bit];
    // Rounding never turns "sometimes" into 0 % or 100 %.
    match 100.0 * flag_series(canvas, bit).mean(canvas.steps()) {
        percent if percent.is_nan() || canvas.step_width() >= 1.0 => name.clone(),
        percent if 0.0 < percent && percent < 1.0 => format!("{name} <1 %"),
        percent if 99.0 < percent && percent < 100.0 => format!("{name} >99 %"),
        percent => format!("{name} {percent:.0} %"),
    }
}

/// A bar's height is the share of its steps in which the flag is on. A column with both values is
/// shaded above its bar, and keeps room for both parts, so that one odd step never vanishes.
pub fn paint_flag(canvas: &Canvas<'_>, bit: usize, rows: Rangef) {
    let (series, palette) = (flag_series(canvas, bit), canvas.palette);
    let ys = Rangef::point(rows.center()).expand(6.0);
    canvas.cached(Id::unique(("flag", bit, series.len())), rows, || {
        let (mut bars, mut shades) = (Strip::default(), Strip::default());
        for (cell, xs) in canvas.joined_cells() {
            let share = match canvas.steps_in(cell) {
                Some(steps) => series.mean(steps) as f32,
                None => (canvas.branch.results.flags(cell.last) >> bit & 1).into(),
            };
            let xs = Rangef::new(xs.min, xs.max.max(xs.min + 1.0));
            if share == 1.0 {
                bars.add(xs, ys, palette.flag());
            } else if share > 0.0 {
                let top = ys.max - (share * ys.span()).clamp(1.0, ys.span() - 3.0);
                shades.add(xs, Rangef::new(ys.min, top), palette.tint(palette.accent));
                bars.add(xs, Rangef::new(top, ys.max), palette.flag());
            }
        }
        shades.paint(&canvas.painter);
        bars.paint(&canvas.painter);
    });
}

#[derive(Clone, Copy, PartialEq)]
enum Content {
    Label(usize),
    /// Several values share the pixel.
    Mixed,
}

/// `series` holds indices into `labels`.
pub fn paint_labelled(canvas: &Canvas<'_>, series: &Series, labels: &[String], rows: Rangef) {
    let mut spans: Vec<(Rangef, Option<Content>)> = Vec::new();
    for (cell, xs) in canvas.joined_cells() {
        let extent =
            canvas.steps_in(cell).map(|steps| series.extent(steps)).filter(|it| it.has_values());
        let content = extent.map(|it| {
            if it.min == it.max { Content::Label(it.min as usize) } else { Content::Mixed }
        });
        match spans.last_mut() {
            Some((open, last)) if *last == content => open.max = xs.max,
            _ => spans.push((xs, content)),
        }
    }
    let (palette, ys) = (canvas.palette, rows.shrink(3.0));
    let fill = |content: Content| -> Color32 {
        match content {
            Content::Mixed => palette.spread(),
            Content::Label(index) if labels[index] == "false" => palette.raised,
            Content::Label(index) => palette.panel.lerp_to_gamma(palette.series(index + 4), 0.45),
        }
    };
    let spans = || spans.iter().filter_map(|&(xs, content)| Some((xs, content?)));
    let mut bands = Strip::default();
    spans().for_each(|(xs, content)| bands.add(with_gap(xs), ys, fill(content)));
    bands.paint(&canvas.painter);
    for (xs, content) in spans() {
        if let Content::Label(index) = content {
            canvas.label(xs, ys.center(), &labels[index..=index], palette.text);
        }
    }
}
