//! One row of a stack of plots. The stack owns the x range, so that its rows stay linked.

use std::ops::Range;

use egui::{Color32, Id, Mesh, Pos2, Rect, Sense, Ui, UiBuilder};
use egui_plot::{Line, Plot, PlotPoints, PlotTransform, Points};
use tickscope_run::series::{Extent, Series};

use super::span::Span;

const LINE_WIDTH: f32 = 1.5;
/// A line is noise if it moves up and down this many times as far as it moves sideways, along its
/// whole length. A few steep edges look better as a line.
const NOISY_TRAVEL: f32 = 2.0;
/// Bars replace a line only if none would be wider than this.
const WIDEST_BAR: f32 = 4.0;

/// Lines as `Series::lines` gives them: about two points a pixel, broken at gaps.
pub struct Curve {
    pub lines: Vec<Vec<[f64; 2]>>,
    pub colour: Color32,
    /// Shades the area between the curve and this value.
    pub fill_to: Option<f64>,
    pub weight: Weight,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Weight {
    Plain,
    /// Wide enough to show on both sides of an equal curve that is drawn `Over` it.
    Under,
    Over,
}

impl Weight {
    /// `None` draws bars, which would hide another curve.
    fn line_width(self, is_noise: bool) -> Option<f32> {
        match (self, is_noise) {
            (Self::Plain, true) => None,
            (Self::Under, false) => Some(4.0),
            (Self::Plain | Self::Over, false) => Some(LINE_WIDTH),
            (Self::Under, true) => Some(1.0),
            (Self::Over, true) => Some(0.8),
        }
    }
}

impl Curve {
    pub fn by_step(series: &Series, steps: Range<usize>, width: f32, colour: Color32) -> Self {
        let lines = series.lines(steps, width as usize, |step| step as f64);
        Self { lines, colour, fill_to: None, weight: Weight::Plain }
    }
}

/// The values from the bottom of a chart to its top.
pub fn y_range(values: Extent) -> Range<f64> {
    let (low, high) = if values.has_values() { (values.min, values.max) } else { (0.0, 0.0) };
    let margin = if high > low { 0.06 * (high - low) } else { high.abs().max(1.0) };
    low - margin..high + margin
}

/// Draws `curves` in `rect`, with `values` filling its height.
pub fn draw(
    ui: &mut Ui,
    id: Id,
    rect: Rect,
    span: Span,
    values: Extent,
    curves: Vec<Curve>,
) -> PlotTransform {
    let plot = Plot::new(id)
        .width(rect.width())
        .height(rect.height())
        .min_size(egui::Vec2::ZERO)
        .sense(Sense::hover())
        .show_background(false)
        .show_axes(false)
        .show_grid(false)
        .show_x(false)
        .show_y(false)
        .show_crosshair(false)
        .allow_zoom(false)
        .allow_drag(false)
        .allow_scroll(false)
        .allow_boxed_zoom(false)
        .allow_double_click_reset(false);
    let mut inside = ui.new_child(UiBuilder::new().max_rect(rect));
    let (ys, mut bars) = (y_range(values), Mesh::default());
    let place = |&[x, y]: &[f64; 2]| {
        let height = ((y - ys.start) / (ys.end - ys.start)) as f32;
        Pos2::new(span.screen_x(rect.x_range(), x), rect.bottom() - height * rect.height())
    };
    let shown = plot.show(&mut inside, |plot| {
        plot.set_plot_bounds_x(span.start..=span.end());
        plot.set_plot_bounds_y(ys.start..=ys.end);
        for Curve { lines, colour, fill_to, weight } in curves {
            let (dots, lines): (Vec<_>, Vec<_>) =
                lines.into_iter().partition(|line| line.len() == 1);
            plot.points(
                Points::new("", dots.concat()).color(colour).radius(1.5).allow_hover(false),
            );
            for points in lines {
                let places: Vec<Pos2> = points.iter().map(place).collect();
                let Some(width) = weight.line_width(fill_to.is_none() && is_noise(&places)) else {
                    add_bars(&mut bars, &places, colour);
                    continue;
                };
                // A wide line is pale, so that the one over it keeps its colour.
                let colour = if width > LINE_WIDTH { colour.gamma_multiply(0.6) } else { colour };
                let line = Line::new("", PlotPoints::from(points)).color(colour).width(width);
                let line = line.allow_hover(false).allow_band(false);
                plot.line(match fill_to {
                    Some(level) => line.fill(level as f32).fill_alpha(0.15),
                    None => line,
                });
            }
        }
    });
    ui.painter().with_clip_rect(rect).add(bars);
    shown.transform
}

fn is_noise(line: &[Pos2]) -> bool {
    let strides = || line.array_windows().map(|[from, to]| *to - *from);
    let travel = strides().fold(egui::Vec2::ZERO, |sum, stride| sum + stride.abs());
    let steep = strides().filter(|stride| stride.y.abs() > 1.0).count();
    travel.y > NOISY_TRAVEL * travel.x
        && 3 * steep > line.len()
        && line.array_windows().all(|[from, _, to]| (to.x - from.x).abs() <= WIDEST_BAR)
}

/// A zigzag this tight looks the same as a bar for each pixel, at a fraction of the triangles.
fn add_bars(bars: &mut Mesh, line: &[Pos2], colour: Color32) {
    bars.reserve_vertices(2 * line.len());
    bars.reserve_triangles(line.len());
    let mut joint = line[0];
    for pair in line.chunks(2) {
        let end = pair[pair.len() - 1];
        let bar = Rect::from_two_pos(pair[0], end).union(Rect::from_pos(joint));
        bars.add_colored_rect(bar.expand2([0.25, LINE_WIDTH / 2.0].into()), colour);
        joint = end;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bars_cover_every_point_of_a_noisy_line_and_leave_no_hole() {
        let height = |index: u16| if index == 500 { -570.0 } else { f32::from(index * 7 % 11) };
        let line: Vec<Pos2> =
            (0..1001).map(|at| Pos2::new(f32::from(at) / 2.0, height(at))).collect();
        let mut mesh = Mesh::default();
        add_bars(&mut mesh, &line, Color32::WHITE);
        let bars: Vec<Rect> =
            mesh.vertices.chunks(4).map(|it| Rect::from_two_pos(it[0].pos, it[3].pos)).collect();
        assert!(is_noise(&line));
        assert!(line.iter().all(|&point| bars.iter().any(|bar| bar.contains(point))));
        assert!(bars.array_windows().all(|[left, right]| left.intersects(*right)));
    }

    #[test]
    fn the_lowest_and_highest_of_wide_columns_make_a_band() {
        let column = |at: f32| [Pos2::new(3.0 * at, 0.0), Pos2::new(3.0 * at + 2.99, 50.0)];
        assert!(is_noise(&Vec::from_iter((0..100_u16).map(f32::from).flat_map(column))));
    }

    #[test]
    fn a_smooth_a_square_or_a_sparse_line_stays_a_line() {
        let line = |gap: f32, height: fn(f32) -> f32| -> Vec<Pos2> {
            (0..500_u16).map(f32::from).map(|at| Pos2::new(at * gap, height(at))).collect()
        };
        assert!(!is_noise(&line(0.5, |at| 40.0 * (at / 60.0).sin())));
        assert!(!is_noise(&line(0.5, |at| 90.0 * ((at / 20.0).floor() % 2.0))));
        assert!(!is_noise(&line(3.0, |at| 90.0 * (at % 2.0))));
    }
}
