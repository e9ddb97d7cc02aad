//! A timer's lane: a ramp from its start to its end, a dot where it fired, a cross where the game cut
//! it short, and a triangle where it was restarted.

use std::ops::Range;

use egui::{Color32, Mesh, Pos2, Rangef, pos2};
use tickscope_format::{exec::Exec, timers::TimerLane, tree::Timer, words::grouped};
use tickscope_run::{cursor::TimeAxis, timer_event::TimerEvent};

use super::{
    canvas::{Canvas, MAX_MARKS_SCANNED},
    strip::Strip,
};
use crate::ui::widgets::Icon;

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

/// The executions that the lane has values for. One computed on demand covers only the
/// part in view.
pub fn known(canvas: &Canvas<'_>, path: &str) -> Range<usize> {
    let is_stored = canvas.branch.results.timers.get(path).is_some();
    let window = canvas.session.plots.timers.computed.as_ref().filter(|_| !is_stored);
    window.map_or(0..usize::MAX, |(window, _)| window.execs.clone())
}

/// Whether a countdown runs in view, or a repeating timer fires or is changed there.
pub fn is_active(canvas: &Canvas<'_>, lane: &TimerLane) -> bool {
    if canvas.execs.is_empty() {
        return false;
    }
    let has_hidden_steps =
        canvas.axis == TimeAxis::Steps && canvas.execs.len() > canvas.steps().len();
    if has_hidden_steps && canvas.step_width() >= 1.0 {
        let timers = Vec::from_iter(canvas.cells().iter().filter_map(|cell| lane.at(cell.last)));
        return timers.iter().any(|&timer| match timer {
            Timer::Countdown(countdown) => countdown.left > 0,
            Timer::Every(_) => timer != timers[0] && timer.steps_to_go() <= 1,
        });
    }
    let [first, last] = [canvas.execs.start, canvas.execs.end - 1].map(Exec::at);
    let changes = lane.changes_before(first)..lane.changes_before(Exec(last.0 + 1));
    let within =
        lane.changes.range(changes.clone()).take(MAX_MARKS_SCANNED).filter_map(|it| it.timer);
    let is_running = |timer: Timer| match timer {
        Timer::Countdown(countdown) => countdown.left > 0,
        Timer::Every(_) => {
            let moves = lane.at(first) != lane.at(Exec(last.0.min(first.0 + 1)))
                || lane.at(first) != lane.at(last);
            moves && (timer.steps_to_go() as usize) < canvas.execs.len()
        }
    };
    changes.len() > MAX_MARKS_SCANNED || within.chain(lane.at(first)).any(is_running)
}

pub fn paint(canvas: &Canvas<'_>, path: &str, lane: &TimerLane, rows: Rangef, colour: Color32) {
    let ys = Rangef::new(rows.min + 3.0, rows.max - 2.0);
    let (mut bars, mut ramps, mut marks) = (Strip::default(), Mesh::default(), Vec::new());
    let end = known(canvas, path).end;
    // A ramp comes from the step before the view.
    let top_at =
        |exec: Exec| Some(pos2(canvas.exec_x(exec), ys.max - level(lane.at(exec)?) * ys.span()));
    let mut previous =
        canvas.cells().first().and_then(|cell| top_at(canvas.lanes.exec(cell.first).parent));
    let cells = canvas.in_cells(0..lane.changes.len(), |change| lane.changes[change].exec);
    for (cell, changes) in cells.take_while(|(cell, _)| cell.last.index() < end) {
        let at_end = changes.end.checked_sub(1).and_then(|last| lane.changes[last].at(cell.last));
        let within = lane.changes.range(changes).take(CHANGES_PER_COLUMN);
        let timers = within.filter_map(|change| change.timer).chain(at_end);
        let level = timers.map(level).reduce(f32::max);
        let top = level.map(|level| pos2(cell.xs.center(), ys.max - level * ys.span()));
        let (before, Some(top)) = (std::mem::replace(&mut previous, top), top) else { continue };
        if cell.first != cell.last {
            if top.y < ys.max {
                let xs = Rangef::new(cell.xs.min, cell.xs.max.max(cell.xs.min + 1.0));
                bars.add(xs, Rangef::new(top.y.min(ys.max - 1.0), ys.max), colour);
            }
            continue;
        }
        // A restart or a firing is a straight edge.
        let is_countdown = matches!(at_end, Some(Timer::Countdown(_)));
        let goes_on = |before: &Pos2| top.y == before.y || (top.y > before.y) == is_countdown;
        if let Some(before) = before.filter(|before| before.y.min(top.y) < ys.max) {
            let to = if goes_on(&before) { top } else { pos2(top.x, before.y) };
            add_ramp(&mut ramps, [before, to], ys.max, colour);
        }
        marks.extend(canvas.lanes.timer_event(lane, cell.last).map(|event| (event, top.x)));
    }
    if let Some(last) = previous.filter(|_| canvas.execs.end < end.min(canvas.lanes.execs.len())) {
        add_ramp(&mut ramps, [last, pos2(canvas.track.max.max(last.x), last.y)], ys.max, colour);
    }
    bars.paint(&canvas.painter);
    canvas.painter.add(ramps);
    for (event, x) in marks {
        let (icon, colour) = match event {
            TimerEvent::Fired => (Icon::Dot, canvas.palette.text),
            TimerEvent::CutShort => (Icon::Cross, canvas.palette.text),
            TimerEvent::Restarted => (Icon::Forward, canvas.palette.text),
        };
        icon.paint(&canvas.painter, pos2(x, ys.center()), 3.0, colour);
    }
}

fn add_ramp(mesh: &mut Mesh, [from, to]: [Pos2; 2], floor: f32, colour: Color32) {
    let first = mesh.vertices.len() as u32;
    for corner in [from, to, pos2(from.x, floor), pos2(to.x, floor)] {
        mesh.colored_vertex(corner, colour);
    }
    mesh.add_triangle(first, first + 1, first + 2);
    mesh.add_triangle(first + 1, first + 2, first + 3);
}

/// The steps that are left, out of its length.
pub fn text_at_cursor(canvas: &Canvas<'_>, path: &str, lane: &TimerLane) -> String {
    let exec = canvas.session.cursor.exec;
    match lane.at(exec).filter(|_| known(canvas, path).contains(&exec.index())) {
        Some(Timer::Countdown(countdown)) => format!("{}/{}", countdown.left, countdown.length),
        Some(Timer::Every(every)) => format!("{}/{}", every.until_next(), every.period()),
        None => String::new(),
    }
}

pub fn describe(canvas: &Canvas<'_>, path: &str, lane: &TimerLane, x: f32) -> Option<String> {
    let exec =
        canvas.cell_under(x).filter(|cell| cell.last.index() < known(canvas, path).end)?.last;
    let value = lane.at(exec).map_or("not in the state".into(), |timer| timer.to_string());
    let note = match canvas.lanes.timer_event(lane, exec) {
        Some(TimerEvent::Fired) => ", fired",
        Some(TimerEvent::CutShort) => ", cut short by the game",
        Some(TimerEvent::Restarted) => ", restarted",
        None => "",
    };
    Some(format!("{path}\nStep {}: {value}{note}", grouped(canvas.lanes.number_at(exec))))
}
