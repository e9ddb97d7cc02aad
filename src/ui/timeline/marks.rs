//! The lane of what happened between frames: rewinds, covers and changes of config; and bookmarks.

use egui::{Align2, Color32, Rangef, Stroke, epaint::QuadraticBezierShape, pos2};

use super::canvas::{Canvas, text_width};
use crate::{
    history::{
        cursor::TimeAxis,
        log::RewindKind,
        rows::{Mark, MarkKind},
    },
    session::describe_change,
    ui::widgets::Icon,
    words::grouped,
};

/// How near the pointer must be to a mark.
pub const REACH: f32 = 7.0;

struct Pin {
    x: f32,
    text: String,
    colour: Color32,
}

/// Returns what is under `pointer_x`.
pub fn paint(canvas: &Canvas<'_>, rows: Rangef, pointer_x: Option<f32>) -> Option<String> {
    let (marks, palette) = (&canvas.lanes.marks, canvas.palette);
    let x_of = |index: usize| canvas.frame_end_x(marks[index].after_frame as usize);
    let before = |frame: usize| marks.partition_point(|mark| (mark.after_frame as usize) < frame);
    // One more, whose arc may reach back into view.
    let in_view = before(canvas.frames.start - 1)..(before(canvas.frames.end) + 1).min(marks.len());

    let mut pins = Vec::new();
    let gap = if in_view.len() > 200 { 2.0 } else { 0.0 };
    for (index, x) in canvas.thinned(in_view, gap, x_of) {
        if let (MarkKind::Rewind { to, .. }, TimeAxis::Frames) = (marks[index].kind, canvas.axis) {
            paint_arc(canvas, rows, x, canvas.exec_x(to));
        }
        pins.push(pin(canvas, marks[index], x));
    }
    let on_step = |step: u64| canvas.exec_x(canvas.lanes.exec_of(step));
    let bookmarks =
        canvas.session.run.bookmarks.iter().filter(|mark| mark.step <= canvas.lanes.steps());
    pins.extend(bookmarks.map(|mark| {
        let note = if mark.note.is_empty() { "bookmark" } else { &mark.note };
        Pin { x: on_step(mark.step), text: format!("◆ {note}"), colour: palette.cursor }
    }));
    pins.extend(canvas.session.ghost.first_difference().map(|step| Pin {
        x: on_step(step),
        text: "first step that differs".into(),
        colour: palette.run_a,
    }));
    pins.extend(canvas.session.checks.failed_step(canvas.branch).map(|cursor| Pin {
        x: canvas.exec_x(cursor.exec),
        text: "the check fails here".into(),
        colour: palette.bad,
    }));
    if canvas.axis == TimeAxis::Steps {
        pins.extend(stall_pins(canvas));
    }

    pins.retain(|pin| canvas.track.expand(1.0).contains(pin.x));
    pins.sort_by(|a, b| a.x.total_cmp(&b.x));
    let next_xs = pins.iter().skip(1).map(|pin| pin.x).chain([f32::INFINITY]);
    let (mut free_from, backing) = (canvas.track.min, palette.panel.gamma_multiply(0.85));
    for (Pin { x, text, colour }, next_x) in pins.iter().zip(next_xs) {
        canvas.painter.vline(*x, rows.shrink(2.0), Stroke::new(1.5, *colour));
        // To the right if there is room, and otherwise to the left.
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
    let pointed =
        pins.into_iter().filter(|pin| pointer_x.is_some_and(|x| (x - pin.x).abs() < REACH));
    pointed.map(|pin| pin.text).take(8).reduce(|all, text| all + "\n" + &text)
}

fn pin(canvas: &Canvas<'_>, mark: Mark, x: f32) -> Pin {
    let (lanes, palette) = (canvas.lanes, canvas.palette);
    let (text, colour) = match mark.kind {
        MarkKind::PauseGame => ("covered".into(), palette.weak),
        MarkKind::Resume => ("resumed".into(), palette.weak),
        MarkKind::Rewind { from, to, kind } => {
            let resent = if kind == RewindKind::ResendEvents { ", resending events" } else { "" };
            (
                format!("rewind {} → {}{resent}", grouped(from), grouped(lanes.exec(to).step)),
                palette.bad,
            )
        }
        MarkKind::Clock(clock) => (clock.label(), palette.weak),
        MarkKind::Config(index) => {
            let index = index as usize;
            (describe_change(&lanes.configs[index - 1], &lanes.configs[index]), palette.alpha)
        }
    };
    Pin { x, text, colour }
}

/// By step there is no lane of frames to show them in.
fn stall_pins(canvas: &Canvas<'_>) -> Vec<Pin> {
    let pins = canvas.stalls(2.0).filter_map(|(number, x)| {
        let frame = canvas
            .branch
            .frame(number)
            .filter(|_| canvas.lanes.is_on_line(canvas.lanes.frames[number].shown))?;
        Some(Pin {
            x,
            text: format!("{} dropped", grouped(frame.dropped)),
            colour: canvas.palette.bad,
        })
    });
    pins.collect()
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
