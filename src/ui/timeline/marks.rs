//! The lane of bookmarks and of what happened between frames: rewinds, pauses and config changes.

use egui::{Align2, Color32, Rangef, Stroke, epaint::QuadraticBezierShape, pos2};
use tickscope_format::{
    entry::{RewindKind, StateChange},
    words::grouped,
};
use tickscope_run::{
    cursor::TimeAxis,
    rows::{Mark, MarkKind},
};

use super::canvas::{Canvas, HIT_RADIUS, text_width};
use crate::ui::widgets::Icon;

struct Marker {
    x: f32,
    text: String,
    colour: Color32,
}

/// Whether the lane has anything to show anywhere in the run.
pub fn has_any(canvas: &Canvas<'_>) -> bool {
    let session = canvas.session;
    !canvas.lanes.marks.is_empty()
        || !session.run.bookmarks.is_empty()
        || session.ghost.first_difference().is_some()
        || session.checks.failed_step(canvas.branch).is_some()
        || (canvas.axis == TimeAxis::Steps && !canvas.lanes.stalls.is_empty())
}

/// Returns the tooltip for `pointer_x`.
pub fn paint(canvas: &Canvas<'_>, rows: Rangef, pointer_x: Option<f32>) -> Option<String> {
    let (marks, palette) = (&canvas.lanes.marks, canvas.palette);
    let x_of = |index: usize| canvas.frame_end_x(marks[index].after_frame as usize);
    let before = |frame: usize| marks.partition_point(|mark| (mark.after_frame as usize) < frame);
    // Include one more mark, because its arc may reach back into view.
    let in_view = before(canvas.frames.start - 1)..(before(canvas.frames.end) + 1).min(marks.len());

    let mut markers = Vec::new();
    let gap = if in_view.len() > 200 { 2.0 } else { 0.0 };
    for (index, x) in canvas.thinned(in_view, gap, x_of) {
        if let (MarkKind::Rewind { to, .. }, TimeAxis::Frames) = (marks[index].kind, canvas.axis) {
            paint_arc(canvas, rows, x, canvas.exec_x(to));
        }
        markers.push(marker(canvas, marks[index], x));
    }
    let on_step = |step: u64| canvas.exec_x(canvas.lanes.exec_of(step));
    let bookmarks =
        canvas.session.run.bookmarks.iter().filter(|mark| mark.step <= canvas.lanes.steps());
    markers.extend(bookmarks.map(|mark| {
        let note = if mark.note.is_empty() { "bookmark" } else { &mark.note };
        Marker { x: on_step(mark.step), text: format!("◆ {note}"), colour: palette.cursor }
    }));
    markers.extend(canvas.session.ghost.first_difference().map(|step| Marker {
        x: on_step(step),
        text: "first step that differs".into(),
        colour: palette.run_a,
    }));
    let failed = canvas.session.checks.failed_step(canvas.branch);
    let first_difference =
        canvas.session.ghost.first_difference().map(|it| canvas.lanes.exec_of(it));
    markers.extend(failed.filter(|cursor| Some(cursor.exec) != first_difference).map(|cursor| {
        Marker {
            x: canvas.exec_x(cursor.exec),
            text: "the check fails here".into(),
            colour: palette.bad,
        }
    }));
    if canvas.axis == TimeAxis::Steps {
        markers.extend(stall_markers(canvas));
    }

    markers.retain(|marker| canvas.track.expand(1.0).contains(marker.x));
    markers.sort_by(|a, b| a.x.total_cmp(&b.x));
    let next_xs = markers.iter().skip(1).map(|marker| marker.x).chain([f32::INFINITY]);
    let (mut free_from, backing) = (canvas.track.min, palette.panel.gamma_multiply(0.85));
    for (Marker { x, text, colour }, next_x) in markers.iter().zip(next_xs) {
        canvas.painter.vline(*x, rows.shrink(2.0), Stroke::new(1.5, *colour));
        // The label goes to the right if there is room, and otherwise to the left.
        let (width, y) = (text_width(text) + 8.0, rows.center());
        if x + width < next_x.min(canvas.track.max) {
            canvas.fill(Rangef::new(x + 2.0, x + width), rows.shrink(3.0), backing);
            canvas.text(x + 5.0, y, Align2::LEFT_CENTER, text, *colour);
            free_from = x + width;
            continue;
        }
        if x - width > free_from {
            canvas.fill(Rangef::new(x - width, x - 2.0), rows.shrink(3.0), backing);
            canvas.text(x - 5.0, y, Align2::RIGHT_CENTER, text, *colour);
        }
        free_from = free_from.max(*x);
    }
    let hover = markers
        .into_iter()
        .filter(|marker| pointer_x.is_some_and(|x| (x - marker.x).abs() < HIT_RADIUS));
    hover.map(|marker| marker.text).take(8).reduce(|all, text| all + "\n" + &text)
}

fn marker(canvas: &Canvas<'_>, mark: Mark, x: f32) -> Marker {
    let (lanes, palette) = (canvas.lanes, canvas.palette);
    let (text, colour) = match mark.kind {
        MarkKind::PauseGame => ("game paused".into(), palette.weak),
        MarkKind::Resume => ("resumed".into(), palette.weak),
        MarkKind::Rewind { from, to, kind } => {
            let resent = if kind == RewindKind::ResendEvents { ", resending events" } else { "" };
            (
                format!("rewind {} → {}{resent}", grouped(from), grouped(lanes.number_at(to))),
                palette.bad,
            )
        }
        MarkKind::Restart => ("started over".into(), palette.bad),
        MarkKind::State(index) => match &*lanes.changes[index as usize].1 {
            StateChange::Set { path, value } => (format!("{path} = {value}"), palette.cursor),
            StateChange::Load(_) => ("new code from here".into(), palette.cursor),
            StateChange::Input(words) => (describe_input(words), palette.weak),
        },
        MarkKind::Clock(clock) => (clock.label(), palette.weak),
        MarkKind::Config(index) => {
            let index = index as usize;
            let (old, new) = (&lanes.configs[index - 1], &lanes.configs[index]);
            (canvas.session.context.describe_change(old, new), palette.alpha)
        }
    };
    Marker { x, text, colour }
}

/// The protocol spells typed text as `text=` and its bytes, with `%` and two digits for most.
fn describe_input(words: &str) -> String {
    let typed = |text: &str| {
        let mut pieces = text.split('%');
        let mut bytes = pieces.next()?.as_bytes().to_vec();
        for piece in pieces {
            let (digits, plain) = piece.split_at_checked(2)?;
            bytes.push(u8::from_str_radix(digits, 16).ok()?);
            bytes.extend(plain.bytes());
        }
        Some(format!("typed {:?}", String::from_utf8(bytes).ok()?))
    };
    let describe = |word: &str| {
        word.strip_prefix("text=").and_then(typed).unwrap_or_else(|| format!("input {word}"))
    };
    Vec::from_iter(words.split_whitespace().map(describe)).join(", ")
}

/// The by-step axis has no lane of frames, so stalls show here.
fn stall_markers(canvas: &Canvas<'_>) -> Vec<Marker> {
    let markers = canvas.stalls(2.0).filter_map(|(number, x)| {
        let frame = canvas
            .branch
            .frame(number)
            .filter(|_| canvas.lanes.is_on_line(canvas.lanes.frames.at(number).shown))?;
        Some(Marker {
            x,
            text: format!("{} dropped", grouped(frame.dropped)),
            colour: canvas.palette.bad,
        })
    });
    markers.collect()
}

fn paint_arc(canvas: &Canvas<'_>, rows: Rangef, from_x: f32, to_x: f32) {
    let (top, colour) = (rows.min + 5.0, canvas.palette.bad);
    let to_x = to_x.max(canvas.track.min - canvas.track.span());
    let from_x = from_x.min(canvas.track.max + canvas.track.span());
    if from_x - to_x < 6.0 {
        return;
    }
    let points = [pos2(from_x, top), pos2(from_x.midpoint(to_x), rows.max + 8.0), pos2(to_x, top)];
    canvas.painter.add(QuadraticBezierShape::from_points_stroke(
        points,
        false,
        Color32::TRANSPARENT,
        Stroke::new(1.2, colour),
    ));
    Icon::Up.paint(&canvas.painter, pos2(to_x, top), 4.0, colour);
}

#[cfg(test)]
mod tests {
    #[test]
    fn input_with_no_lane_reads_as_input() {
        let described = super::describe_input("text=caf%C3%A9%20x +F13 text=%C");
        assert_eq!(described, "typed \"café x\", input +F13, input text=%C");
    }
}
