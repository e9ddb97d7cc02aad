//! The lane of events, which also shades the steps whose events are held back.

use egui::{Align2, Id, Rangef, Rect, Stroke, Ui, pos2, vec2};
use tickscope_format::words::grouped;
use tickscope_run::{cursor::TimeAxis, event_outcome::EventOutcome, expression::event_kind};

use super::{
    canvas::{Canvas, HIT_RADIUS, text_width},
    strip::Strip,
};
use crate::ui::{
    theme,
    widgets::{Icon, outcome_colour, paint_outcome},
};

const MARK_RADIUS: f32 = 4.5;

/// Returns the tooltip for `pointer_x`.
pub fn paint(canvas: &Canvas<'_>, rows: Rangef, pointer_x: Option<f32>) -> Option<String> {
    canvas.cached(Id::unique("held back"), rows, || paint_held_back(canvas, rows));
    paint_delivered_mark(canvas, rows);
    paint_preview(canvas, rows);
    if pointer_x.is_some() {
        return paint_marks(canvas, rows, pointer_x);
    }
    canvas.cached(Id::unique("events"), rows, || _ = paint_marks(canvas, rows, None));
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
        let (index, outcome) = canvas.most_notable_event(in_cell.clone());
        let of_step = branch.results.events_of(events[index].exec);
        let colour = outcome_colour(canvas.palette, outcome);
        if (next_x - x).min(x - last_x) < MARK_RADIUS {
            ticks.add(canvas.column_at(x), rows.shrink(6.0), colour);
        } else {
            paint_outcome(&canvas.painter, canvas.palette, pos2(x, y), MARK_RADIUS, outcome);
        }
        last_x = x;

        let room = next_x.min(canvas.track.max + 8.0) - x - 16.0;
        if room > 0.0
            && let Some(text) = label(&events[index].name, outcome, of_step.len() - 1, room)
        {
            canvas.text(x + 8.0, y, Align2::LEFT_CENTER, &text, colour);
        }
        if pointer_x.is_some_and(|pointer| (pointer - x).abs() < HIT_RADIUS) {
            let lines = branch
                .event_outcomes(of_step)
                .take(8)
                .map(|(index, outcome)| format!("\n{}: {}", events[index].name, outcome.meaning()));
            let step = grouped(canvas.lanes.number_at(events[index].exec));
            tip = Some(format!("Step {step}{}", lines.collect::<String>()));
        }
    }
    ticks.paint(&canvas.painter);
    tip
}

/// Marks the events that only the preview sends. Labels go to the left, clear of the branch's own.
fn paint_preview(canvas: &Canvas<'_>, rows: Rangef) {
    let Some(preview) = &canvas.session.preview else { return };
    let (own, ghost, colour) = (canvas.branch, &preview.named.branch, canvas.palette.run_a);
    let mut free_from = canvas.track.min;
    for step in preview.steps.clone().take_while(|&step| step <= own.lanes.steps()) {
        let exec = own.lanes.exec_of(step);
        let (x, own_events) = (canvas.exec_x(exec), own.results.events_of(exec));
        let is_own =
            |name: &str| own_events.clone().any(|it| *own.results.events[it].name == *name);
        let mut sent =
            ghost.results.events.range(ghost.results.events_of(ghost.lanes.exec_of(step)));
        if let Some(event) = sent.find(|event| !is_own(&event.name)) {
            Icon::Dot.paint(&canvas.painter, pos2(x, rows.center()), MARK_RADIUS, colour);
            let text = format!("{}, in the ghost", event_kind(&event.name));
            if x - 8.0 - text_width(&text) > free_from {
                canvas.text(x - 8.0, rows.center(), Align2::RIGHT_CENTER, &text, colour);
            }
            free_from = free_from.max(x + MARK_RADIUS);
        }
        if let Some(event) = own.results.events.range(own_events).next() {
            free_from = free_from.max(x + 40.0 + text_width(&event.name));
        }
    }
}

/// The longest text that fits in `room`, for an event and the `others` of its step.
fn label(name: &str, outcome: EventOutcome, others: usize, room: f32) -> Option<String> {
    let more = if others > 0 { format!(" +{others}") } else { String::new() };
    let suffix = if outcome == EventOutcome::Delivered {
        String::new()
    } else {
        format!(", {}", outcome.label())
    };
    let kind = event_kind(name);
    let texts = [format!("{name}{suffix}{more}"), format!("{kind}{suffix}{more}"), kind.to_owned()];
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

/// Marks the last step whose events were delivered, if it is ahead of the cursor.
fn paint_delivered_mark(canvas: &Canvas<'_>, rows: Rangef) {
    let (lanes, palette) = (canvas.lanes, canvas.palette);

    let Some(delivered) = delivered_ahead(canvas) else { return };
    // On the by-frame axis, its position is only known once the step has run again.
    let x = match canvas.axis {
        TimeAxis::Steps => canvas.x(delivered as f64),
        TimeAxis::Frames if delivered <= lanes.steps() => {
            canvas.x(canvas.axis.exec_span(lanes, lanes.exec_of(delivered)).end)
        }
        TimeAxis::Frames => {
            canvas.x(canvas.axis.length(lanes) + (delivered - lanes.steps()) as f64)
        }
    };
    canvas.painter.vline(x, rows.shrink(1.0), Stroke::new(1.5, palette.weak));
    Icon::Back.paint(&canvas.painter, pos2(x - 3.0, rows.min + 5.0), 3.5, palette.weak);
}

/// The last step whose events were delivered, if it is ahead of the cursor.
fn delivered_ahead(canvas: &Canvas<'_>) -> Option<u64> {
    let (cursor, lanes) = (canvas.session.cursor, canvas.lanes);
    let delivered = if cursor.is_at_end(lanes) {
        lanes.handed()
    } else {
        lanes.exec(cursor.exec).handed.into()
    };
    (delivered > cursor.step(lanes)).then_some(delivered)
}

/// Writes that step beside the lane's name, where it overlaps no event's label.
pub fn paint_delivered_note(ui: &Ui, canvas: &Canvas<'_>, names: Rect) {
    if let Some(delivered) = delivered_ahead(canvas) {
        for (y, text) in
            [(-5.5, "delivered to".into()), (5.5, format!("step {}", grouped(delivered)))]
        {
            let at = names.right_center() + vec2(-6.0, y);
            ui.painter().text(
                at,
                Align2::RIGHT_CENTER,
                text,
                theme::small(),
                canvas.palette.cursor,
            );
        }
    }
}
