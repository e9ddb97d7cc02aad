//! An analog axis's lane: the value that each step saw, above or below a middle line.

use egui::{Align2, Id, Mesh, Rangef, Rect, Stroke, Ui, pos2};

use super::canvas::{Canvas, Cell};
use crate::{
    history::{rows::Exec, series::Series},
    sim::host::AxisInfo,
    ui::{theme, widgets::short_number},
    words::grouped,
};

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

    /// Writes its value at the cursor.
    pub fn paint_value(self, ui: &Ui, canvas: &Canvas<'_>, names: Rect) {
        let text = short_number(self.value(canvas, canvas.session.cursor.exec).into());
        let at = pos2(names.right() - 6.0, names.bottom() - 6.0);
        ui.painter().text(at, Align2::RIGHT_CENTER, text, theme::small(), canvas.palette.weak);
    }

    pub fn paint(self, canvas: &Canvas<'_>, rows: Rangef) {
        let known = self.series(canvas).map(|series| series.values().len());
        let id = Id::unique(("axis", self.seat, self.axis.number, known));
        canvas.still(id, rows, || self.paint_bars(canvas, rows));
    }

    /// It may still be being read.
    fn series<'c>(self, canvas: &Canvas<'c>) -> Option<&'c Series> {
        let trace = canvas.session.plots.axes.get(&(self.seat.into(), self.axis.number))?;
        Some(&trace.steps.series)
    }

    fn paint_bars(self, canvas: &Canvas<'_>, rows: Rangef) {
        let (middle, half) = (rows.center(), rows.span() / 2.0 - 2.0);
        let extents = canvas.cells().iter().map(|cell| (cell, self.extent(canvas, cell)));
        let mut bars = Mesh::default();
        for (cell, extent) in extents.filter(|(_, extent)| extent.span() > 0.0) {
            let y = |value: f32| middle - half * value / self.axis.reach;
            // The least push still shows.
            let ys = Rangef::new(y(extent.max) - 0.5, y(extent.min) + 0.5);
            let colour = canvas.palette.good.gamma_multiply(0.6);
            bars.add_colored_rect(Rect::from_x_y_ranges(cell.xs, ys), colour);
        }
        canvas.painter.hline(canvas.track, middle, Stroke::new(1.0, canvas.palette.raised));
        canvas.painter.add(bars);
    }

    pub fn describe(self, canvas: &Canvas<'_>, x: f32) -> Option<String> {
        let exec = canvas.cell_under(x)?.last;
        let step = grouped(canvas.lanes.exec(exec).step);
        Some(format!("{}\nStep {step}: {}", self.name(), self.value(canvas, exec)))
    }

    fn value(self, canvas: &Canvas<'_>, exec: Exec) -> f32 {
        let seat = canvas.lanes.exec(exec).input.seat(self.seat.into());
        self.axis.value_of(seat.axis(self.axis.number))
    }

    /// From the middle to the farthest values either way. Of steps that a rewind undid, only a cell's
    /// first and last count.
    fn extent(self, canvas: &Canvas<'_>, cell: &Cell) -> Rangef {
        let ends = [cell.first, cell.last];
        let steps = cell.first_step as usize..cell.last_step as usize;
        let stands = ends.iter().all(|&exec| canvas.lanes.is_on_line(exec));
        let between = self.series(canvas).filter(|_| stands).map(|series| series.extent(steps));
        let peaks =
            between.into_iter().filter(|it| it.has_values()).flat_map(|it| [it.min, it.max]);
        let peaks = peaks.map(|level| self.axis.value_of(level as i16));
        let values = ends.into_iter().map(|exec| self.value(canvas, exec)).chain(peaks);
        values.fold(Rangef::point(0.0), |extent, value| {
            Rangef::new(extent.min.min(value), extent.max.max(value))
        })
    }
}
