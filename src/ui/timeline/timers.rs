//! A timer's lane: a bar a step, a dot where it fired, and a triangle where it was restarted.

use egui::{Rangef, pos2};

use super::{
    canvas::{Canvas, NARROWEST_CELL},
    strip::Strip,
};
use crate::{
    history::{
        rows::Exec,
        timers::{TimerEvent, TimerLane},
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
fn known_until(canvas: &Canvas<'_>, path: &str) -> usize {
    let is_stored = canvas.branch.results.timers.get(path).is_some();
    let window = canvas.session.probes.all_timers.as_ref().filter(|_| !is_stored);
    window.map_or(usize::MAX, |(window, _)| window.execs.end)
}

pub fn paint(canvas: &Canvas<'_>, path: &str, lane: &TimerLane, rows: Rangef) {
    let (colour, ys) = (canvas.palette.timer, Rangef::new(rows.min + 3.0, rows.max - 2.0));
    let (running, idle) = (colour.gamma_multiply(0.75), colour.gamma_multiply(0.3));
    let (mut bars, mut marks, end) = (Strip::default(), Vec::new(), known_until(canvas, path));
    let cells = canvas.in_cells(0..lane.changes.len(), |change| lane.changes[change].exec);
    for (cell, changes) in cells.take_while(|(cell, _)| cell.last.index() < end) {
        let at_end = changes.end.checked_sub(1).and_then(|last| lane.changes[last].at(cell.last));
        let within = lane.changes.range(changes).take(CHANGES_PER_COLUMN);
        let timers = within.filter_map(|change| change.timer).chain(at_end);
        let Some(level) = timers.map(level).reduce(f32::max) else { continue };
        let width = cell.xs.span();
        let xs = if width < NARROWEST_CELL {
            cell.xs
        } else {
            Rangef::point(cell.xs.center()).expand((0.4 * width).min(WIDEST_BAR / 2.0))
        };
        let top = ys.max - (level * ys.span()).max(1.0);
        bars.add(xs, Rangef::new(top, ys.max), if level > 0.0 { running } else { idle });
        if cell.first == cell.last {
            marks.extend(
                event_at(canvas, lane, cell.last).map(|event_at| (event_at, cell.xs.center())),
            );
        }
    }
    bars.paint(&canvas.painter);
    for (event_at, x) in marks {
        match event_at {
            TimerEvent::Fired => {
                Icon::Dot.paint(&canvas.painter, pos2(x, ys.center()), 3.0, canvas.palette.warning)
            }
            TimerEvent::Restarted => {
                Icon::Forward.paint(&canvas.painter, pos2(x, ys.center()), 3.0, canvas.palette.text)
            }
        }
    }
}

fn event_at(canvas: &Canvas<'_>, lane: &TimerLane, exec: Exec) -> Option<TimerEvent> {
    lane.event_at(canvas.lanes.exec(exec).parent, exec)
}

pub fn describe(canvas: &Canvas<'_>, path: &str, lane: &TimerLane, x: f32) -> Option<String> {
    let exec =
        canvas.cell_under(x).filter(|cell| cell.last.index() < known_until(canvas, path))?.last;
    let value = lane.at(exec).map_or("not in the state".into(), |timer| timer.to_string());
    let note = match event_at(canvas, lane, exec) {
        Some(TimerEvent::Fired) => ", fired",
        Some(TimerEvent::Restarted) => ", restarted",
        None => "",
    };
    Some(format!("{path}\nStep {}: {value}{note}", grouped(canvas.lanes.exec(exec).step)))
}
