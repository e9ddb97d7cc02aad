//! A row of plots on the timeline's axis, with its y axis and each plot's value at the cursor.

use egui::{Align2, Color32, Id, Rangef, Rect, Ui, pos2};
use tickscope_format::words::grouped;
use tickscope_run::{
    cursor::TimeAxis,
    series::{Extent, Series},
};

use super::{canvas::Canvas, heights::RowHeight, spans};
use crate::{
    session::{Plot, PlotCommand, Plotted},
    ui::{
        chart::{self, Curve},
        compare,
        context::PanelContext,
        span::round_interval,
        theme,
        widgets::short_number,
    },
};

/// The least, which has room for a name above a value.
const CURVES_HEIGHT: f32 = 34.0;
const SPANS_HEIGHT: f32 = 20.0;
/// The height of a line of text beside the row.
pub const LINE_HEIGHT: f32 = 15.0;
pub const MAX_HEIGHT: f32 = 600.0;
const POINTS_PER_GRID_LINE: f32 = 13.0;

pub struct RowPlot<'a> {
    pub name: String,
    pub colour: Color32,
    pub ghost_colour: Color32,
    /// `None` for what cannot be moved or resized.
    pub plot: Option<&'a Plot>,
    pub remove: Option<PlotCommand>,
    unit: &'a str,
    series: &'a Series,
    labels: &'a [String],
    ghost: Option<&'a Series>,
    /// How far the work on it has got.
    fraction: Option<f32>,
}

pub struct PlotRow<'a>(pub Vec<RowPlot<'a>>);

impl<'a> RowPlot<'a> {
    fn of_series(name: &str, unit: &'a str, series: &'a Series, colour: Color32) -> Self {
        let (plot, remove, ghost, fraction) = (None, None, None, None);
        Self {
            name: name.into(),
            colour,
            ghost_colour: colour,
            plot,
            remove,
            unit,
            series,
            labels: &[],
            ghost,
            fraction,
        }
    }

    fn of_plot(
        canvas: &Canvas<'a>,
        plot: &'a Plot,
        is_alone: bool,
        [own, ghost]: [Color32; 2],
    ) -> Self {
        let (game, palette, has_ghost) =
            (canvas.session.game(), canvas.palette, canvas.session.ghost_branch().is_some());
        let unit =
            if let Plotted::Channel(index) = plot.what { &game.channels[index].unit } else { "" };
        // Beside a ghost, the two runs keep their own colours.
        let colour = if has_ghost && is_alone { own } else { palette.series(plot.colour) };
        let steps = &plot.current.steps;
        Self {
            plot: Some(plot),
            remove: Some(PlotCommand::Toggle(plot.what.clone())),
            ghost_colour: ghost,
            labels: &steps.labels,
            // The ghost's labels have other indices.
            ghost: (has_ghost && steps.labels.is_empty()).then_some(plot.ghost_series()),
            fraction: plot.fraction(),
            ..Self::of_series(&plot.what.name(game), unit, &steps.series, colour)
        }
    }

    fn value_at_cursor(&self, canvas: &Canvas<'_>) -> Option<f64> {
        let exec = canvas.session.cursor.exec;
        match self.plot.map(|plot| &plot.what) {
            // The cursor may be on a step that a rewind undid, and the series has no such step.
            Some(&Plotted::Channel(index)) => {
                Some(canvas.branch.results.channel(exec, index).into())
            }
            _ if canvas.lanes.is_on_line(exec) => self.series.get(canvas.session.step() as usize),
            _ => None,
        }
    }

    fn text_of(&self, value: f64) -> String {
        match self.labels.get(value as usize) {
            _ if value.is_nan()
                && !self.plot.is_some_and(|it| matches!(it.what, Plotted::Channel(_))) =>
            {
                "no value".into()
            }
            Some(label) => label.clone(),
            None => format!("{} {}", short_number(value), self.unit).trim_end().into(),
        }
    }

    pub fn text_at_cursor(&self, canvas: &Canvas<'_>) -> String {
        match self.fraction.filter(|_| self.series.len() <= canvas.session.step() as usize) {
            Some(fraction) => format!("computing, {:.0} %", 100.0 * fraction),
            None => self.value_at_cursor(canvas).map_or(String::new(), |value| self.text_of(value)),
        }
    }

    pub fn ghost_text_at(&self, step: u64) -> Option<String> {
        self.ghost?.get(step as usize).map(short_number)
    }
}

impl<'a> PlotRow<'a> {
    pub fn all(canvas: &Canvas<'a>, cx: &PanelContext<'a>) -> Vec<Self> {
        let (plots, palette) = (&canvas.session.plots, canvas.palette);
        let delta = cx
            .compare
            .reference
            .delta_by_step
            .as_ref()
            .filter(|_| compare::is_race(canvas.session.game()));
        let delta = delta
            .map(|series| RowPlot::of_series("time lost to the ghost", "s", series, palette.good));
        let cost = plots.log.shows_cost.then(|| RowPlot {
            remove: Some(PlotCommand::ToggleStepCost),
            fraction: plots.log.fraction(),
            ..RowPlot::of_series(
                "step cost",
                "µs",
                &plots.log.replayed.cost_us.series,
                palette.weak,
            )
        });
        let colours = compare::run_colours(cx, palette);
        let rows = plots.rows().map(|row| {
            row.iter().map(|plot| RowPlot::of_plot(canvas, plot, row.len() == 1, colours)).collect()
        });
        delta.into_iter().chain(cost).map(|alone| vec![alone]).chain(rows).map(Self).collect()
    }

    pub fn is_spans(&self) -> bool {
        matches!(&self.0[..], [alone] if !alone.labels.is_empty())
    }

    /// A row that was resized keeps its height, unless it `always_grows`.
    pub fn height(&self, always_grows: bool) -> RowHeight {
        let usual = if self.is_spans() { SPANS_HEIGHT } else { CURVES_HEIGHT };
        let chosen = self.0[0].plot.and_then(|plot| plot.height);
        let names = LINE_HEIGHT * self.0.len() as f32 + 5.0;
        RowHeight {
            least: chosen.unwrap_or(usual).min(MAX_HEIGHT).max(names),
            grows: !self.is_spans() && (always_grows || chosen.is_none()),
        }
    }

    pub fn paint(&self, ui: &mut Ui, canvas: &Canvas<'_>, rows: Rangef) {
        // A ghost with the same name and length may still have other values.
        let ghost = canvas
            .session
            .chosen_ghost
            .as_ref()
            .map(|it| it.branch.results.hash(it.branch.lanes.tip()).to_string());
        let lengths =
            |plot: &RowPlot<'_>| [Some(plot.series), plot.ghost].map(|it| it.map(|it| it.len()));
        let plots: Vec<_> =
            self.0.iter().map(|plot| (&plot.name, plot.colour, lengths(plot))).collect();
        let id = Id::unique(("plots", plots, ghost));
        if self.is_spans() {
            return canvas.cached(id, rows, || {
                spans::paint_labelled(canvas, self.0[0].series, self.0[0].labels, rows)
            });
        }
        let all = || self.0.iter().flat_map(|plot| [plot.ghost, Some(plot.series)]).flatten();
        let steps = canvas.steps();
        let Some(values) = all().map(|series| series.extent(steps.clone())).reduce(Extent::union)
        else {
            return;
        };
        let (rect, palette) =
            (Rect::from_x_y_ranges(canvas.track, rows.shrink(3.0)), canvas.palette);
        let ys = chart::y_range(values);
        let y_of = |value: f64| {
            rect.bottom() - ((value - ys.start) / (ys.end - ys.start)) as f32 * rect.height()
        };

        let interval =
            round_interval((ys.end - ys.start) * f64::from(POINTS_PER_GRID_LINE / rect.height()));
        let multiples =
            (0..).map(|index| ((ys.start / interval).ceil() + f64::from(index)) * interval);
        let max_lines = (rect.height() / POINTS_PER_GRID_LINE) as usize + 1;
        let grid: Vec<f64> =
            multiples.take(max_lines).take_while(|&y| y <= ys.end && values.has_values()).collect();
        for &value in &grid {
            let at =
                pos2(canvas.track.min - 4.0, y_of(value).clamp(rows.min + 6.0, rows.max - 6.0));
            ui.painter().text(
                at,
                Align2::RIGHT_CENTER,
                axis_label(value, interval),
                theme::small_mono(),
                palette.weak,
            );
        }
        canvas.cached(id, rows, || {
            let rules = grid.iter().map(|&y| Curve {
                weight: chart::Weight::Plain,
                lines: vec![vec![[canvas.span.start, y], [canvas.span.end(), y]]],
                colour: if y == 0.0 { palette.frame } else { palette.raised },
                fill_to: None,
            });
            let ghosts = self
                .0
                .iter()
                .filter_map(|plot| Some(curve(canvas, plot.ghost?, plot.ghost_colour)));
            let own = self.0.iter().map(|plot| curve(canvas, plot.series, plot.colour));
            let id = ui.scope_id().with(("plot", &self.0[0].name));
            chart::draw(
                ui,
                id,
                rect,
                canvas.span,
                values,
                rules.chain(ghosts).chain(own).collect(),
            );
        });
        for plot in &self.0 {
            if let Some(value) = plot.value_at_cursor(canvas).filter(|value| ys.contains(value)) {
                let dot = pos2(canvas.exec_x(canvas.session.cursor.exec), y_of(value));
                canvas.painter.circle_filled(dot, 2.5, plot.colour);
            }
        }
    }

    pub fn describe(&self, canvas: &Canvas<'_>, x: f32) -> Option<String> {
        let step = canvas.steps_in(canvas.cell_under(x)?)?.last()?;
        let lines = self.0.iter().filter_map(|plot| {
            Some(format!("\n{}: {}", plot.name, plot.text_of(plot.series.get(step)?)))
        });
        Some(format!(
            "Step {}{}",
            grouped(canvas.lanes.number_of(step as u64)),
            lines.collect::<String>()
        ))
    }
}

/// The line has a gap over steps that a rewind undid, where that would show.
fn curve(canvas: &Canvas<'_>, series: &Series, colour: Color32) -> Curve {
    let by_step =
        Curve::by_step(series, canvas.steps(), canvas.track.span() / canvas.column_width, colour);
    let last_step = canvas.lanes.steps() as f64;
    let has_undone = canvas.lanes.execs.len() as f64 > last_step + 1.0;
    let undone_before = |step: f64| f64::from(canvas.lanes.exec_of(step as u64).0) - step;
    let is_joined = |from: &[f64; 2], to: &[f64; 2]| {
        !has_undone
            || canvas.axis == TimeAxis::Steps
            || (undone_before(to[0]) - undone_before(from[0])) as f32 * canvas.step_width() < 3.0
    };
    let pieces = by_step.lines.iter().flat_map(|line| line.chunk_by(is_joined));
    let on_axis = |&[step, value]: &[f64; 2]| [canvas.step_near(step as usize), value];
    Curve { lines: pieces.map(|piece| piece.iter().map(on_axis).collect()).collect(), ..by_step }
}

/// Has as many decimals as the grid's `interval` needs, and fits the axis.
fn axis_label(value: f64, interval: f64) -> String {
    let decimals = (-interval.log10().floor()).clamp(0.0, 20.0) as usize;
    let plain = format!("{:.decimals$}", value + 0.0);
    match plain.len() {
        ..=6 => plain,
        _ if value == 0.0 => "0".into(),
        _ => format!("{value:.1e}"),
    }
}

#[cfg(test)]
mod tests {
    use super::axis_label;

    #[test]
    fn zero_has_no_exponent_on_a_fine_axis() {
        assert_eq!([0.0, -0.0, 2e-8].map(|it| axis_label(it, 2e-8)), ["0", "0", "2.0e-8"]);
    }
}
