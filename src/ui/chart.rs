//! One row of a stack of plots. The stack owns the x range, so that its rows stay linked.

use std::ops::Range;

use egui::{Color32, Id, Rect, Sense, Ui, UiBuilder};
use egui_plot::{Line, Plot, PlotPoints, PlotTransform, Points};

use super::span::Span;
use crate::history::series::{Extent, Series};

/// Lines as `Series::lines` gives them: about two points a pixel, broken at gaps.
pub struct Curve {
    pub lines: Vec<Vec<[f64; 2]>>,
    pub colour: Color32,
    /// Shades the area between the curve and this value.
    pub fill_to: Option<f64>,
}

impl Curve {
    pub fn by_step(series: &Series, steps: Range<usize>, width: f32, colour: Color32) -> Self {
        let lines = series.lines(steps, width as usize, |step| step as f64);
        Self { lines, colour, fill_to: None }
    }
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
    let (low, high) = if values.has_values() { (values.min, values.max) } else { (0.0, 0.0) };
    let air = if high > low { 0.06 * (high - low) } else { high.abs().max(1.0) };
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
    let shown = plot.show(&mut inside, |plot| {
        plot.set_plot_bounds_x(span.start..=span.end());
        plot.set_plot_bounds_y(low - air..=high + air);
        for Curve { lines, colour, fill_to } in curves {
            let (dots, lines): (Vec<_>, Vec<_>) =
                lines.into_iter().partition(|line| line.len() == 1);
            plot.points(
                Points::new("", dots.concat()).color(colour).radius(1.5).allow_hover(false),
            );
            for points in lines {
                let line = Line::new("", PlotPoints::from(points)).color(colour).width(1.5);
                let line = line.allow_hover(false).allow_band(false);
                plot.line(match fill_to {
                    Some(level) => line.fill(level as f32).fill_alpha(0.15),
                    None => line,
                });
            }
        }
    });
    shown.transform
}
