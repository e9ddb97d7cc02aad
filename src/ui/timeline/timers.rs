//! A timer's lane: a bar for each step, a dot where the timer fired, a cross where the game cut it
//! short, and a triangle where it was restarted.

use egui::{Rangef, pos2};

use super::{
    canvas::{Canvas, NARROWEST_CELL},
    strip::Strip,
};
use crate::{
    history::timers::TimerLane,
    sim::tree::{Timer, TimerEvent},
    ui::widgets::Icon,
    words::grouped,
};

const MAX_BAR_WIDTH: f32 = 22.0;
/// How many changes in one pixel column are read to find its tallest bar.
const CHANGES_PER_COLUMN: usize = 4;

/// A countdown drains, and a repeating timer fills.
fn level(timer: Timer) -> f32 {
    match timer {
        Timer::Countdown(countdown) => countdown.left as f32 / countdown.length.max(1) as f32,
        Timer::Every(every) => every.since as f32 / every.period() as f32,
    }
    .min(1.0)
}

/// The end of the executions that the lane has values for. One computed on demand covers only the
/// part in view.
fn known_until(canvas: &Canvas<'_>, path: &str) -> usize {
    let is_stored = canvas.branch.results.timers.get(path).is_some();
    let window = canvas.session.plots.timers.computed.as_ref().filter(|_| !is_stored);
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
            Rangef::point(cell.xs.center()).expand((0.4 * width).min(MAX_BAR_WIDTH / 2.0))
        };
        let top = ys.max - (level * ys.span()).max(1.0);
        bars.add(xs, Rangef::new(top, ys.max), if level > 0.0 { running } else { idle });
        if cell.first == cell.last {
            let event = lane.event_at(canvas.lanes, cell.last);
            marks.extend(event.map(|event| (event, cell.xs.center())));
        }
    }
    bars.paint(&canvas.painter);
    for (event, x) in marks {
        let (icon, colour) = match event {
            TimerEvent::Fired => (Icon::Dot, canvas.palette.warning),
            TimerEvent::CutShort => (Icon::Cross, canvas.palette.text),
            TimerEvent::Restarted => (Icon::Forward, canvas.palette.text),
        };
        icon.paint(&canvas.painter, pos2(x, ys.center()), 3.0, colour);
    }
}

pub fn describe(canvas: &Canvas<'_>, path: &str, lane: &TimerLane, x: f32) -> Option<String> {
    let exec =
        canvas.cell_under(x).filter(|cell| cell.last.index() < known_until(canvas, path))?.last;
    let value = lane.at(exec).map_or("not in the state".into(), |timer| timer.to_string());
    let note = match lane.event_at(canvas.lanes, exec) {
        Some(TimerEvent::Fired) => ", fired",
        Some(TimerEvent::CutShort) => ", cut short by the game",
        Some(TimerEvent::Restarted) => ", restarted",
        None => "",
    };
    Some(format!("{path}\nStep {}: {value}{note}", grouped(canvas.lanes.exec(exec).step)))
}
