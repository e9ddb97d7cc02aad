//! A timer's lane: a bar a step, a dot where it fired, and a triangle where it was restarted.

use egui::{Mesh, Rangef, Rect, pos2};

use super::canvas::{Canvas, Cell, NARROWEST_CELL};
use crate::{
    history::{
        rows::Exec,
        timers::{Happening, TimerLane},
    },
    sim::tree::Timer,
    ui::widgets::Icon,
    words::grouped,
};

const WIDEST_BAR: f32 = 22.0;
/// Enough of a column's changes to find its tallest bar.
const CHANGES_PER_COLUMN: usize = 4;

/// A countdown drains, and a repeating timer fills.
fn level(timer: Timer) -> f32 {
    match timer {
        Timer::Countdown(countdown) => countdown.left as f32 / countdown.length.max(1) as f32,
        Timer::Every(every) => every.since as f32 / every.period() as f32,
    }
    .min(1.0)
}

/// A lane that was computed on demand knows nothing past its window.
fn known_cells<'a>(canvas: &'a Canvas<'_>, path: &str) -> impl Iterator<Item = &'a Cell> {
    let is_stored = canvas.branch.evidence.timers.get(path).is_some();
    let window = canvas.session.probes.all_timers.as_ref().filter(|_| !is_stored);
    let end = window.map_or(usize::MAX, |(window, _)| window.execs.end);
    canvas.cells.iter().take_while(move |cell| cell.last.index() < end)
}

pub fn paint(canvas: &Canvas<'_>, path: &str, lane: &TimerLane, rows: Rangef) {
    let (colour, ys) = (canvas.palette.timer, Rangef::new(rows.min + 3.0, rows.max - 2.0));
    let (mut bars, mut marks) = (Mesh::default(), Vec::new());
    for cell in known_cells(canvas, path) {
        let mut timers = vec![lane.at(cell.last)];
        if cell.first != cell.last {
            let changes =
                lane.changes.range(lane.changes_before(cell.first)..lane.changes_before(cell.last));
            timers.extend(changes.take(CHANGES_PER_COLUMN).map(|change| change.timer));
        }
        let Some(level) = timers.into_iter().flatten().map(level).reduce(f32::max) else {
            continue;
        };
        let width = cell.xs.span();
        let xs = if width < NARROWEST_CELL {
            cell.xs
        } else {
            Rangef::point(cell.xs.center()).expand((0.4 * width).min(WIDEST_BAR / 2.0))
        };
        let bar = Rect::from_x_y_ranges(xs, ys.max - (level * ys.span()).max(1.0)..=ys.max);
        bars.add_colored_rect(bar, colour.gamma_multiply(if level > 0.0 { 0.75 } else { 0.3 }));
        if cell.first == cell.last {
            marks.extend(
                happening(canvas, lane, cell.last).map(|happening| (happening, cell.xs.center())),
            );
        }
    }
    canvas.painter.add(bars);
    for (happening, x) in marks {
        match happening {
            Happening::Fired => {
                Icon::Dot.paint(&canvas.painter, pos2(x, ys.center()), 3.0, canvas.palette.warning)
            }
            Happening::Restarted => {
                Icon::Forward.paint(&canvas.painter, pos2(x, ys.center()), 3.0, canvas.palette.text)
            }
        }
    }
}

fn happening(canvas: &Canvas<'_>, lane: &TimerLane, exec: Exec) -> Option<Happening> {
    lane.happening(canvas.lanes.exec(exec).parent, exec)
}

pub fn describe(canvas: &Canvas<'_>, path: &str, lane: &TimerLane, x: f32) -> Option<String> {
    let exec = known_cells(canvas, path).find(|cell| cell.xs.contains(x))?.last;
    let value = lane.at(exec).map_or("not in the state".into(), |timer| timer.to_string());
    let note = match happening(canvas, lane, exec) {
        Some(Happening::Fired) => ", fired",
        Some(Happening::Restarted) => ", restarted",
        None => "",
    };
    Some(format!("{path}\nStep {}: {value}{note}", grouped(canvas.lanes.exec(exec).step)))
}
