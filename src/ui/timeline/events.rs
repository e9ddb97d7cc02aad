//! The lane of events, with the stretch in which they are held back.

use egui::{Align2, Id, Rangef, Rect, Stroke, Ui, pos2, vec2};

use super::{
    canvas::{Canvas, text_width},
    marks::REACH,
    strip::Strip,
};
use crate::{
    analysis::search::event_kind,
    history::{cursor::TimeAxis, event_outcome::EventOutcome, sorted::Cutter},
    ui::{
        panels::events::{paint_verdict, verdict_colour},
        theme,
        widgets::Icon,
    },
    words::grouped,
};

const MARK_RADIUS: f32 = 4.5;

/// Returns what is under `pointer_x`.
pub fn paint(canvas: &Canvas<'_>, rows: Rangef, pointer_x: Option<f32>) -> Option<String> {
    canvas.still(Id::unique("held back"), rows, || paint_held_back(canvas, rows));
    paint_handed(canvas, rows);
    if pointer_x.is_some() {
        return paint_marks(canvas, rows, pointer_x);
    }
    canvas.still(Id::unique("events"), rows, || _ = paint_marks(canvas, rows, None));
    None
}

fn paint_marks(canvas: &Canvas<'_>, rows: Rangef, pointer_x: Option<f32>) -> Option<String> {
    let (branch, y) = (canvas.branch, rows.center());
    let events = &branch.results.events;
    let shown: Vec<_> = canvas.events().map(|(cell, range)| (range, cell.xs.center())).collect();

    let (mut tip, mut ticks) = (None, Strip::default());
    let next_xs = shown.iter().skip(1).map(|&(_, x)| x).chain([f32::INFINITY]);
    let mut last_x = f32::NEG_INFINITY;
    for (&(ref in_cell, x), next_x) in shown.iter().zip(next_xs) {
        let first = in_cell.start;
        let end = Cutter::of(in_cell.clone()).cut(|it| events[it].exec > events[first].exec).end;
        let of_step = first..end;
        // The worst news of a step is the one to show.
        let index = of_step
            .clone()
            .take(16)
            .max_by_key(|&index| branch.verdict(index) != EventOutcome::Delivered)
            .unwrap_or(first);
        let verdict = branch.verdict(index);
        let colour = verdict_colour(canvas.palette, verdict);
        if (next_x - x).min(x - last_x) < MARK_RADIUS {
            ticks.tick(x, rows.shrink(6.0), colour);
        } else {
            paint_verdict(&canvas.painter, canvas.palette, pos2(x, y), MARK_RADIUS, verdict);
        }
        last_x = x;

        let room = next_x.min(canvas.track.max + 8.0) - x - 16.0;
        if room > 0.0
            && let Some(text) = label(&events[index].name, verdict, of_step.len() - 1, room)
        {
            canvas.text(x + 8.0, y, Align2::LEFT_CENTER, &text, colour);
        }
        if pointer_x.is_some_and(|pointer| (pointer - x).abs() < REACH) {
            let lines = of_step.take(8).map(|index| {
                format!("\n{}: {}", events[index].name, branch.verdict(index).meaning())
            });
            let step = grouped(canvas.lanes.exec(events[index].exec).step);
            tip = Some(format!("Step {step}{}", lines.collect::<String>()));
        }
    }
    ticks.paint(&canvas.painter);
    tip
}

/// The longest text that fits in `room`, for an event and the `others` of its step.
fn label(name: &str, verdict: EventOutcome, others: usize, room: f32) -> Option<String> {
    let more = if others > 0 { format!(" +{others}") } else { String::new() };
    let outcome = if verdict == EventOutcome::Delivered {
        String::new()
    } else {
        format!(", {}", verdict.label())
    };
    let kind = event_kind(name);
    let texts =
        [format!("{name}{outcome}{more}"), format!("{kind}{outcome}{more}"), kind.to_owned()];
    texts.into_iter().find(|text| text_width(text) < room)
}

/// Shades the steps whose events are held back.
fn paint_held_back(canvas: &Canvas<'_>, rows: Rangef) {
    let (lanes, palette) = (canvas.lanes, canvas.palette);
    let mut shade = Strip::default();
    for cell in canvas.cells().iter().filter(|cell| lanes.exec(cell.last).delivered_by != cell.last)
    {
        shade.add(cell.xs, rows.shrink(1.0), palette.raised);
    }
    shade.paint(&canvas.painter);
}

/// Flags the `handed` mark at the cursor.
fn paint_handed(canvas: &Canvas<'_>, rows: Rangef) {
    let (lanes, palette) = (canvas.lanes, canvas.palette);

    let Some(handed) = handed_ahead(canvas) else { return };
    // Where holding back will end: by frame, that is only known once the step has run again.
    let x = match canvas.axis {
        TimeAxis::Steps => canvas.x(handed as f64),
        TimeAxis::Frames if handed <= lanes.steps() => {
            canvas.x(canvas.axis.exec_span(lanes, lanes.exec_of(handed)).end)
        }
        TimeAxis::Frames => canvas.x(canvas.axis.length(lanes) + (handed - lanes.steps()) as f64),
    };
    canvas.painter.vline(x, rows.shrink(1.0), Stroke::new(1.5, palette.weak));
    Icon::Back.paint(&canvas.painter, pos2(x - 3.0, rows.min + 5.0), 3.5, palette.weak);
}

/// The driver's `handed`, if it is ahead of the cursor.
fn handed_ahead(canvas: &Canvas<'_>) -> Option<u64> {
    let (cursor, lanes) = (canvas.session.cursor, canvas.lanes);
    let handed = if cursor.is_at_end(lanes) {
        lanes.handed()
    } else {
        lanes.exec(cursor.exec).handed.into()
    };
    (handed > cursor.step(lanes)).then_some(handed)
}

/// Beside the lane's name, where no event's label can run into it.
pub fn paint_handed_note(ui: &Ui, canvas: &Canvas<'_>, names: Rect) {
    if let Some(handed) = handed_ahead(canvas) {
        let (at, text) =
            (names.right_center() - vec2(6.0, 0.0), format!("handed {}", grouped(handed)));
        ui.painter().text(at, Align2::RIGHT_CENTER, text, theme::small(), canvas.palette.cursor);
    }
}
