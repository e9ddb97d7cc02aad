//! The lanes of frames, alpha and steps.

use egui::{Align2, Color32, Id, Rangef, Rect, Stroke, StrokeKind, pos2};
use tickscope_format::words::{counted, grouped, milliseconds};

use super::{
    canvas::{Canvas, NARROWEST_CELL, text_width, with_gap},
    cells::{Cell, Column},
    strip::Strip,
};

/// This many frames of a column are enough to find the top of a sawtooth.
const ALPHA_SAMPLES: usize = 4;
/// Between two step numbers, so that they do not read as one.
const NUMBER_GAP: f32 = 6.0;

pub fn paint_frames(canvas: &Canvas<'_>, rows: Rangef) {
    let (ys, cursor) = (rows.shrink(3.0), canvas.session.cursor.frame);
    canvas.cached(Id::unique("frames"), ys, || paint_columns(canvas, ys));
    canvas.cached(Id::unique("stalls"), ys, || paint_stalls(canvas, ys));
    outline(canvas, canvas.xs(canvas.axis.frame_span(canvas.lanes, cursor)), ys);
}

fn paint_columns(canvas: &Canvas<'_>, ys: Rangef) {
    let palette = canvas.palette;
    let all_crowded = canvas.step_width() < NARROWEST_CELL;
    let mut strip = Strip::default();
    for &Column { ref frames, xs, .. } in canvas.columns() {
        let number = frames.end - 1;
        let row = canvas.lanes.frames.at(number);
        let is_crowded = all_crowded || xs.span() < NARROWEST_CELL;
        let fill = if row.is_game_paused || (row.steps == 0 && !is_crowded) {
            palette.raised
        } else {
            palette.frame
        };
        if is_crowded {
            strip.add(xs, ys, fill);
            continue;
        }
        canvas.fill(with_gap(xs), ys, fill);
        let Some(frame) = canvas.branch.frame(number).filter(|frame| frame.dropped == 0) else {
            continue;
        };
        let (ms, steps) = (milliseconds(frame.dt_ns), counted(row.steps, "step"));
        let texts =
            [format!("{ms} ms: {steps}"), format!("{ms} ms: {}", row.steps), row.steps.to_string()];
        canvas.label(
            xs,
            ys.center(),
            &texts,
            if row.steps == 0 { palette.weak } else { palette.text },
        );
    }
    strip.paint(&canvas.painter);
}

fn paint_stalls(canvas: &Canvas<'_>, ys: Rangef) {
    let palette = canvas.palette;
    for (number, _) in canvas.stalls(1.0) {
        let xs = canvas.xs(canvas.axis.frame_span(canvas.lanes, number));
        let Some(frame) = canvas.branch.frame(number) else { continue };
        if xs.span() < 30.0 {
            canvas.fill(Rangef::new(xs.min, xs.max.max(xs.min + 2.0)), ys, palette.bad);
            continue;
        }
        canvas.fill(with_gap(xs), ys, palette.panel.lerp_to_gamma(palette.bad, 0.25));
        let (ms, dropped) = (milliseconds(frame.dt_ns), grouped(frame.dropped));
        let texts = [
            format!("{ms} ms stall: {} run, {dropped} dropped", counted(frame.steps, "step")),
            format!("{} run, {dropped} dropped", frame.steps),
            format!("{dropped} dropped"),
            format!("−{dropped}"),
        ];
        canvas.label(xs, ys.center(), &texts, palette.bad);
    }
}

fn outline(canvas: &Canvas<'_>, xs: Rangef, ys: Rangef) {
    if xs.span() >= 2.0 * NARROWEST_CELL {
        let rect = Rect::from_x_y_ranges(with_gap(xs), ys);
        canvas.painter.rect_stroke(
            rect,
            3.0,
            Stroke::new(1.0, canvas.palette.cursor),
            StrokeKind::Inside,
        );
    }
}

/// False where every frame ends exactly on a step.
pub fn has_alpha(canvas: &Canvas<'_>) -> bool {
    let is_between = |frame: usize| canvas.branch.alpha(frame).is_some_and(|alpha| alpha >= 0.005);
    let mut sampled =
        canvas.columns().iter().flat_map(|column| column.frames.clone().take(ALPHA_SAMPLES));
    canvas.is_active(Id::unique("alpha"), || sampled.any(is_between))
}

/// False where every frame runs one step, and so says no more than the lane of steps.
pub fn differ_from_steps(canvas: &Canvas<'_>) -> bool {
    canvas.is_active(Id::unique("frames"), || {
        let mut sampled =
            canvas.columns().iter().flat_map(|column| column.frames.clone().take(ALPHA_SAMPLES));
        sampled.any(|frame| canvas.lanes.frames.at(frame).steps != 1)
            || canvas.stalls(1.0).next().is_some()
    })
}

pub fn paint_alpha(canvas: &Canvas<'_>, rows: Rangef) {
    let ys = rows.shrink(2.0);
    let mut bars = Strip::default();
    for &Column { ref frames, xs, .. } in canvas.columns() {
        let alphas =
            frames.clone().take(ALPHA_SAMPLES).filter_map(|frame| canvas.branch.alpha(frame));
        let Some(alpha) = alphas.reduce(f32::max) else { continue };
        let top = ys.max - (alpha * ys.span()).max(1.0);
        bars.add(with_gap(xs), Rangef::new(top, ys.max), canvas.palette.alpha.gamma_multiply(0.7));
    }
    bars.paint(&canvas.painter);
}

pub fn paint_steps(canvas: &Canvas<'_>, rows: Rangef) {
    let (ys, cursor) = (rows.shrink(3.0), canvas.session.cursor.exec);
    canvas.cached(Id::unique("steps"), ys, || paint_cells(canvas, ys));
    let widened = paint_step_numbers(canvas, ys);
    outline(canvas, widened.unwrap_or(canvas.xs(canvas.axis.exec_span(canvas.lanes, cursor))), ys);
}

/// Numbers every step if there is room, and otherwise the round ones. A number widens a narrow
/// cell. Returns the extent of the cursor's cell, if that was widened.
fn paint_step_numbers(canvas: &Canvas<'_>, ys: Rangef) -> Option<Rangef> {
    let (palette, lanes) = (canvas.palette, canvas.lanes);
    let highest = canvas.numbers().iter().map(|it| it.last).max()?;
    let width = text_width(&highest.to_string()) + NUMBER_GAP;
    let spacing = if canvas.step_width() >= width { width } else { 2.0 * width };
    let (mut free_from, mut of_cursor) = (canvas.track.min, None);
    for (cell, number) in canvas.round_numbers(spacing) {
        let text = number.to_string();
        let xs = Rangef::point(cell.xs.center()).expand(text_width(&text) / 2.0 + 1.0);
        if xs.min < free_from || xs.max > canvas.track.max {
            continue;
        }
        free_from = xs.max;
        if xs.span() > with_gap(cell.xs).span() {
            canvas.fill(xs.expand(1.0), ys, solid_fill(canvas, cell));
            if [cell.first, cell.last] == [canvas.session.cursor.exec; 2] {
                of_cursor = Some(xs.expand(3.0));
            }
        }
        let colour = if lanes.is_on_line(cell.last) { palette.text } else { palette.weak };
        canvas.text(xs.center(), ys.center(), Align2::CENTER_CENTER, &text, colour);
    }
    of_cursor
}

/// Where there is no room for a dashed outline, a step that ran again is brighter.
fn solid_fill(canvas: &Canvas<'_>, cell: &Cell) -> Color32 {
    let (palette, lanes) = (canvas.palette, canvas.lanes);
    match lanes.is_on_line(cell.last) {
        false => palette.raised,
        true if lanes.exec(cell.last).is_rerun => palette.step.lerp_to_gamma(palette.accent, 0.4),
        true => palette.step,
    }
}

fn paint_cells(canvas: &Canvas<'_>, ys: Rangef) {
    let (palette, lanes) = (canvas.palette, canvas.lanes);
    let mut strip = Strip::default();
    for cell in canvas.cells().iter() {
        let (row, is_on_line) = (lanes.exec(cell.last), lanes.is_on_line(cell.last));
        let fill = solid_fill(canvas, cell);
        let rect = Rect::from_x_y_ranges(with_gap(cell.xs), ys);
        if cell.xs.span() < 2.0 * NARROWEST_CELL {
            let xs = if canvas.step_width() < NARROWEST_CELL {
                cell.xs.expand(0.5)
            } else {
                rect.x_range()
            };
            strip.add(xs, ys, fill);
            continue;
        }
        if row.is_rerun {
            let corners = [
                rect.left_top(),
                rect.right_top(),
                rect.right_bottom(),
                rect.left_bottom(),
                rect.left_top(),
            ];
            canvas.dashed(&corners, if is_on_line { palette.accent } else { palette.weak });
        } else {
            canvas.fill(rect.x_range(), ys, fill);
        }
        if !is_on_line {
            let stroke = Stroke::new(1.0, palette.weak.gamma_multiply(0.6));
            canvas.painter.line_segment(
                [pos2(rect.left() + 2.0, ys.center()), pos2(rect.right() - 2.0, ys.center())],
                stroke,
            );
        }
    }
    strip.paint(&canvas.painter);
}

pub fn describe_frame(canvas: &Canvas<'_>, x: f32) -> Option<String> {
    let number = canvas.frame_under(x)?;
    let Some(frame) = canvas.branch.frame(number) else {
        return Some("A step that the game ran directly, with no frame".into());
    };
    let (ms, steps) = (milliseconds(frame.dt_ns), counted(frame.steps, "step"));
    let mut text = format!("Frame {}: {ms} ms, {steps}, alpha {:.2}", grouped(number), frame.alpha);
    if frame.dropped > 0 {
        text += &format!("\n{} over the cap, dropped", counted(frame.dropped, "step"));
    }
    if canvas.lanes.frames.at(number).is_game_paused {
        text += "\nThe game was paused";
    }
    Some(text)
}

pub fn describe_step(canvas: &Canvas<'_>, x: f32) -> Option<String> {
    let exec = canvas.cell_under(x)?.last;
    let row = canvas.lanes.exec(exec);
    let notes = [
        (row.is_rerun, "\nRun again after a rewind"),
        (row.delivered_by != exec, "\nIts events are held back"),
        (!canvas.lanes.is_on_line(exec), "\nUndone by a later rewind"),
    ];
    let mut notes: String =
        notes.into_iter().filter(|(applies, _)| *applies).map(|(_, note)| note).collect();
    if let gap @ 1.. = canvas.lanes.gap_before(exec) {
        notes += &format!("\nNot captured: {} before it", counted(gap, "step"));
    }
    let hash = canvas.branch.results.hash(exec);
    Some(format!(
        "Step {} in frame {}\nHash {hash}{notes}",
        grouped(canvas.lanes.number_at(exec)),
        grouped(row.frame)
    ))
}
