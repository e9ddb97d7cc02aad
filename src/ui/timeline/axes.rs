//! An analog axis's lane: the value that each step saw, above or below a middle line.

use egui::{Align2, Id, Rangef, Rect, Stroke, Ui, pos2};
use tickscope_format::{exec::Exec, game::AxisInfo, words::grouped};
use tickscope_run::series::{Extent, Series};

use super::{canvas::Canvas, cells::Cell, strip::Strip};
use crate::ui::{theme, widgets::short_number};

/// At most this many of a cell's undone steps are read.
const MAX_UNDONE_SAMPLES: usize = 256;

#[derive(Clone, Copy)]
pub struct AxisLane<'a> {
    seat: u8,
    axis: &'a AxisInfo,
}

impl<'a> AxisLane<'a> {
    /// Every axis of seat 0, and those that another seat has moved.
    pub fn all(canvas: &Canvas<'a>) -> Vec<Self> {
        let axes = &canvas.branch.info.axes;
        let seats = (0..).zip(canvas.lanes.axes_moved).flat_map(|(seat, moved)| {
            let shown = axes.iter().filter(move |axis| seat == 0 || moved[axis.number]);
            shown.map(move |axis| Self { seat, axis })
        });
        seats.collect()
    }

    pub fn name(self) -> String {
        match self.seat {
            0 => self.axis.name.clone(),
            seat => format!("{}, seat {seat}", self.axis.name),
        }
    }

    pub fn has_moved(self, canvas: &Canvas<'_>) -> bool {
        canvas.lanes.axes_moved[usize::from(self.seat)][self.axis.number]
    }

    /// Writes its value at the cursor.
    pub fn paint_value(self, ui: &Ui, canvas: &Canvas<'_>, names: Rect) {
        let text = short_number(self.value(canvas, canvas.session.cursor.exec));
        let at = pos2(names.right() - 6.0, names.bottom() - 6.0);
        ui.painter().text(at, Align2::RIGHT_CENTER, text, theme::small(), canvas.palette.weak);
    }

    pub fn paint(self, canvas: &Canvas<'_>, rows: Rangef) {
        let known = self.series(canvas).map(|series| series.len());
        let id = Id::unique(("axis", self.seat, self.axis.number, known));
        canvas.cached(id, rows, || self.paint_bars(canvas, rows));
    }

    /// The axis's level at each step. It may still be incomplete.
    fn series<'c>(self, canvas: &Canvas<'c>) -> Option<&'c Series> {
        let axis = canvas.session.plots.axes.get(&(self.seat.into(), self.axis.number))?;
        Some(&axis.steps.series)
    }

    /// A bar reaches from the middle line to the mean of each cell. If the values in a cell differ,
    /// a pale line spans them, so that a change of one step shows in either direction.
    fn paint_bars(self, canvas: &Canvas<'_>, rows: Rangef) {
        let (middle, half) = (rows.center(), rows.span() / 2.0 - 2.0);
        let per_level = half * self.axis.value_of(1) / self.axis.reach;
        let y = |level: f64| middle - per_level * level as f32;
        // The margin keeps the smallest value visible.
        let ys = |low: f64, high: f64| Rangef::new(y(high), y(low)).expand(0.5);
        let (mut means, mut ranges) = (Strip::default(), Strip::default());
        for cell in canvas.cells() {
            let (mean, extent) = self.summary(canvas, cell);
            let xs = Rangef::new(cell.xs.min, cell.xs.max.max(cell.xs.min + 1.0));
            if mean != 0.0 {
                means.add(
                    xs,
                    ys(mean.min(0.0), mean.max(0.0)),
                    canvas.palette.good.gamma_multiply(0.6),
                );
            }
            if extent.min < extent.max {
                ranges.add(xs, ys(extent.min, extent.max), canvas.palette.spread());
            }
        }
        canvas.painter.hline(canvas.track, middle, Stroke::new(1.0, canvas.palette.raised));
        means.paint(&canvas.painter);
        ranges.paint(&canvas.painter);
    }

    pub fn describe(self, canvas: &Canvas<'_>, x: f32) -> Option<String> {
        let exec = canvas.cell_under(x)?.last;
        let step = grouped(canvas.lanes.number_at(exec));
        Some(format!("{}\nStep {step}: {}", self.name(), self.value(canvas, exec)))
    }

    fn value(self, canvas: &Canvas<'_>, exec: Exec) -> f64 {
        canvas.branch.axis_value(exec, self.seat, self.axis)
    }

    fn level(self, canvas: &Canvas<'_>, exec: Exec) -> i16 {
        canvas.lanes.exec(exec).input.seat(self.seat.into()).axis(self.axis.number)
    }

    /// The mean and the extent of the levels in a cell.
    fn summary(self, canvas: &Canvas<'_>, cell: &Cell) -> (f64, Extent) {
        let steps = cell.first_step as usize..cell.last_step as usize + 1;
        let is_on_line = [cell.first, cell.last].into_iter().all(|it| canvas.lanes.is_on_line(it));
        let count = match self.series(canvas) {
            Some(series) if is_on_line && steps.end <= series.len() => {
                return (series.mean(steps.clone()), series.extent(steps));
            }
            // The series is still being read, or the axis has never moved.
            _ if is_on_line => 2,
            // The series lacks the steps that a rewind undid.
            _ => (cell.last.index() - cell.first.index() + 1).min(MAX_UNDONE_SAMPLES),
        };
        let level = |index| f64::from(self.level(canvas, canvas.sample(cell, index, count)));
        let levels: Series = (0..count).map(level).collect();
        (levels.mean(0..count), levels.extent(0..count))
    }
}
