//! The lane of log lines: a tick for each step that wrote one, and its text where there is room.

use std::ops::Range;

use egui::{Align2, Id, Rangef};
use tickscope_format::{sorted::first_where, words::grouped};

use super::{
    canvas::{CHARACTER_WIDTH, Canvas, HIT_RADIUS},
    strip::Strip,
};
use crate::ui::widgets::shortened;

/// Fewer characters than this say nothing.
const SHORTEST_LABEL: usize = 8;
const MAX_LINES_IN_TIP: usize = 8;

pub fn is_active(canvas: &Canvas<'_>) -> bool {
    !lines_in_view(canvas).is_empty()
}

fn lines_in_view(canvas: &Canvas<'_>) -> Range<usize> {
    let (lines, steps) = (&canvas.session.plots.log.replayed.lines, canvas.steps());
    let before = |step: usize| lines.partition_point(|line| line.step < step as u64);
    before(steps.start)..before(steps.end)
}

/// Returns the tooltip for `pointer_x`.
pub fn paint(canvas: &Canvas<'_>, rows: Rangef, pointer_x: Option<f32>) -> Option<String> {
    let (lines, in_view) = (&canvas.session.plots.log.replayed.lines, lines_in_view(canvas));
    let x_of = |index: usize| canvas.x(canvas.step_at(lines[index].step as usize));
    canvas.cached(Id::unique(("log", lines.len())), rows, || {
        let (shown, mut ticks) =
            (canvas.thinned(in_view.clone(), canvas.column_width, x_of), Strip::default());
        let next_xs = shown.iter().skip(1).map(|&(_, x)| x).chain([canvas.track.max]);
        for (&(index, x), next_x) in shown.iter().zip(next_xs) {
            ticks.add(canvas.column_at(x), rows.shrink(4.0), canvas.palette.text);
            let room = ((next_x.min(canvas.track.max) - x - 10.0) / CHARACTER_WIDTH) as usize;
            if room >= SHORTEST_LABEL {
                let text = shortened(&lines[index].text, room).replace('\n', " ");
                canvas.text(
                    x + 5.0,
                    rows.center(),
                    Align2::LEFT_CENTER,
                    &text,
                    canvas.palette.weak,
                );
            }
        }
        ticks.paint(&canvas.painter);
    });
    let x = pointer_x?;
    let first = first_where(in_view.clone(), |index| x_of(index) > x - HIT_RADIUS);
    let near = (first..in_view.end)
        .take(MAX_LINES_IN_TIP)
        .take_while(|&index| x_of(index) < x + HIT_RADIUS);
    let texts = near.map(|index| {
        format!(
            "Step {}: {}",
            grouped(canvas.lanes.number_of(lines[index].step)),
            lines[index].text
        )
    });
    texts.reduce(|all, text| all + "\n" + &text)
}
