//! An action's lane. The upper row shows where each edge was read, and the lower row shows the step
//! that took it. A line joins the two.

use std::ops::{Range, RangeInclusive};

use egui::{Align2, Color32, Id, Pos2, Rangef, Rect, Shape, Stroke, Ui, pos2};
use tickscope_analysis::story::EdgeRef;
use tickscope_engine::{EdgeKind, IgnoreReason};
use tickscope_format::{entry::Control, exec::Exec, shared_vec::SharedVec};
use tickscope_run::{
    cutter::Cutter,
    rows::{ClearCause, EdgeOutcome, EdgeRow},
};

use super::{
    canvas::{Canvas, HIT_RADIUS, MAX_MARKS_SCANNED, text_width},
    cells::{Cell, Column},
    strip::Strip,
};
use crate::ui::{theme, widgets::Icon};

const MARK_RADIUS: f32 = 4.5;
const HELD_THICKNESS: f32 = 5.0;
/// When a step is narrower than this, both rows show plain ticks.
const STEP_WIDTH_FOR_MARKS: f32 = 2.5;
/// This many edges before the view are drawn too, because they may still be waiting in it.
const LOOK_BACK: usize = 64;

struct RowYs {
    read: f32,
    taken: f32,
}

impl RowYs {
    fn of(rows: Rangef) -> Self {
        Self { read: rows.min + 6.5, taken: rows.max - 7.5 }
    }
}

/// Names the two rows of the lane that is pointed at or has the selected press, or else says how many
/// edges are in the buffer at the cursor.
pub fn paint_row_names(ui: &Ui, canvas: &Canvas<'_>, control: Control, row: Rect) {
    let (ys, x) = (RowYs::of(row.y_range()), canvas.track.min - 6.0);
    let write = |y: f32, text: &str, colour: Color32| {
        ui.painter().text(pos2(x, y), Align2::RIGHT_CENTER, text, theme::small(), colour);
    };
    let is_selected = canvas.session.selected.is_some_and(|edge| edge.control == control);
    let are_named =
        !canvas.branch.info.is_external() && (is_selected || ui.rect_contains_pointer(row));
    match waiting_at_cursor(canvas, control) {
        0 if are_named => {
            write(ys.read, "read from keys", canvas.palette.weak);
            write(ys.taken, "given to game", canvas.palette.weak);
        }
        0 => {}
        waiting => write(ys.read, &format!("{waiting} waiting"), canvas.palette.cursor),
    }
}

fn waiting_at_cursor(canvas: &Canvas<'_>, control: Control) -> usize {
    let (cursor, Some(lane)) = (canvas.session.cursor, canvas.lanes.edges.get(&control)) else {
        return 0;
    };
    let (frame, is_at_end) = (cursor.frame as u32, cursor.is_at_end(canvas.lanes));
    // Just after a rewind, the cursor's state is older than the steps that have run.
    let in_frame = canvas.lanes.frames.at(cursor.frame).execs();
    let next_exec = if in_frame.contains(&cursor.exec.index()) {
        cursor.exec.index() + 1
    } else {
        in_frame.end
    };
    let read = lane.range(0..lane.partition_point(|edge| edge.frame <= frame)).rev();
    let queued = read.filter(|edge| !matches!(edge.outcome, EdgeOutcome::Ignored(_)));
    let waiting = queued.take_while(|edge| match edge.outcome {
        EdgeOutcome::Taken(exec) => exec.index() >= next_exec,
        EdgeOutcome::Cleared { after_frame, .. } => after_frame >= frame && !is_at_end,
        EdgeOutcome::Waiting | EdgeOutcome::Ignored(_) => true,
    });
    waiting.count()
}

/// Whether the action has an edge in view, or is held there.
pub fn is_active(canvas: &Canvas<'_>, control: Control) -> bool {
    let has_edge = canvas.lanes.edges.get(&control).is_some_and(|lane| {
        let before = |frame: usize| lane.partition_point(|edge| (edge.frame as usize) < frame);
        // By step, the edges that a rewind undid are among these, but are not shown.
        let rows = before(canvas.frames.start)..before(canvas.frames.end);
        let mut ends =
            rows.clone().take(MAX_MARKS_SCANNED).chain(rows.rev().take(MAX_MARKS_SCANNED));
        ends.any(|row| is_shown(canvas, &lane[row]))
    });
    let is_down = |cell: &Cell| {
        let seat = canvas.lanes.exec(cell.last).input.seat(control.seat.into());
        seat.held(control.action) || seat.pressed(control.action) || seat.released(control.action)
    };
    has_edge || canvas.is_active(Id::unique(control), || canvas.cells().iter().any(is_down))
}

/// Returns the edge under `pointer`.
pub fn paint(
    canvas: &Canvas<'_>,
    control: Control,
    rows: Rangef,
    pointer: Option<Pos2>,
) -> Option<EdgeRef> {
    let ys = RowYs::of(rows);
    paint_working_steps(canvas, control, rows);
    canvas.cached(Id::unique(("held", control)), rows, || paint_held(canvas, control, ys.taken));
    paint_direct_edges(canvas, control, ys.taken);
    let lane = canvas.lanes.edges.get(&control)?;
    let read_x = |row: usize| canvas.x(canvas.axis.edge_x(canvas.branch, &lane[row]));
    let mut nearest = Nearest { pointer, found: None };
    let mut shown = Vec::new();
    if canvas.step_width() >= STEP_WIDTH_FOR_MARKS {
        shown = canvas.thinned(rows_in_view(canvas, lane), 0.1, read_x);
        shown.retain(|&(row, _)| is_shown(canvas, &lane[row]));
    } else if pointer.is_some() {
        paint_ticks(canvas, lane, &ys, &mut nearest);
    } else {
        canvas.cached(Id::unique(("edges", control)), rows, || {
            paint_ticks(canvas, lane, &ys, &mut nearest)
        });
    }

    // Drawn last, so that it is on top.
    let selected =
        canvas.session.selected.filter(|edge| edge.control == control && edge.row < lane.len());
    shown.extend(
        selected
            .filter(|edge| is_shown(canvas, &lane[edge.row]))
            .map(|edge| (edge.row, read_x(edge.row))),
    );

    let mut labelled_to = f32::NEG_INFINITY;
    for (row, x) in shown {
        let is_selected = selected.is_some_and(|edge| edge.row == row);
        let (edge, read) = (&lane[row], pos2(x, ys.read));
        for end in paint_edge(canvas, control, edge, read, ys.taken, is_selected, &mut labelled_to)
        {
            nearest.offer(row, end);
        }
    }
    nearest.found.map(|(_, row)| EdgeRef { control, row })
}

/// Shades the steps in which the selected press works, and underlines all that were tried.
fn paint_working_steps(canvas: &Canvas<'_>, control: Control, rows: Rangef) {
    let Some((step, timing)) = canvas.session.why.timing_of(control) else { return };
    let span_of = |step: u64| canvas.axis.exec_span(canvas.lanes, canvas.lanes.exec_of(step));
    let xs_of = |steps: &RangeInclusive<u64>| {
        canvas.xs(span_of(*steps.start()).start..span_of(*steps.end()).end)
    };
    let (palette, rows) = (canvas.palette, rows.shrink(1.0));
    canvas.painter.hline(xs_of(&timing.steps.tried), rows.max, Stroke::new(1.0, palette.weak));
    let own = xs_of(&(step..=step)).expand(MARK_RADIUS);
    let texts = [format!("a press here {}", timing.goal.outcome.phrase()), "works".into()];
    for xs in timing.steps.working.iter().map(xs_of) {
        canvas.fill(xs, rows, palette.tint(palette.good));
        // The label takes the wider side of the press, so that neither covers the other.
        let shown = xs.intersection(canvas.track);
        let sides = [
            Rangef::new(shown.min, shown.max.min(own.min)),
            Rangef::new(shown.min.max(own.max), shown.max),
        ];
        let side = if sides[0].span() > sides[1].span() { sides[0] } else { sides[1] };
        canvas.label(side, RowYs::of(rows).read - 1.0, &texts, palette.good);
    }
}

/// Finds the nearest edge within the hit radius of the pointer.
struct Nearest {
    pointer: Option<Pos2>,
    found: Option<(f32, usize)>,
}

impl Nearest {
    fn offer(&mut self, row: usize, at: Pos2) {
        let Some(distance) = self.pointer.map(|pointer| pointer.distance(at)) else { return };
        if distance < self.found.map_or(HIT_RADIUS + 2.0, |(least, _)| least) {
            self.found = Some((distance, row));
        }
    }
}

fn rows_in_view(canvas: &Canvas<'_>, lane: &SharedVec<EdgeRow>) -> Range<usize> {
    let before = |frame: usize| lane.partition_point(|edge| (edge.frame as usize) < frame);
    before(canvas.frames.start).saturating_sub(LOOK_BACK)..before(canvas.frames.end)
}

fn is_shown(canvas: &Canvas<'_>, edge: &EdgeRow) -> bool {
    let exec = match edge.outcome {
        EdgeOutcome::Taken(exec) => exec,
        EdgeOutcome::Waiting => return true,
        _ => canvas.lanes.frames.at(edge.frame as usize).shown,
    };
    canvas.axis.shows(canvas.lanes, exec)
}

/// The bar starts in the middle of the step that took the press, and spans frames that ran no step.
/// When zoomed out, its thickness shows the share of steps that hold the action.
fn paint_held(canvas: &Canvas<'_>, control: Control, y: f32) {
    let is_held =
        |exec: Exec| canvas.lanes.exec(exec).input.seat(control.seat.into()).held(control.action);
    let colour = canvas.palette.panel.lerp_to_gamma(canvas.palette.good, 0.5);
    let was_held =
        canvas.cells().first().is_some_and(|cell| is_held(canvas.lanes.exec(cell.first).parent));
    let (mut bars, mut held_to) = (Strip::default(), was_held.then_some(canvas.track.min));
    for (cell, held) in canvas.cells().iter().zip(canvas.held()) {
        let from =
            held_to.unwrap_or(if cell.first == cell.last { cell.xs.center() } else { cell.xs.min });
        let holds =
            |seats: &&[u64; _]| seats[usize::from(control.seat)] & control.action.bit() != 0;
        let share = held.iter().filter(holds).count() as f32 / held.len() as f32;
        held_to = (share > 0.0).then_some(cell.xs.max);
        if let Some(to) = held_to {
            let thickness = (HELD_THICKNESS * share).max(1.0);
            bars.add(Rangef::new(from, to), Rangef::point(y).expand(thickness / 2.0), colour);
        }
    }
    bars.paint(&canvas.painter);
}

/// Paints the edges of steps that the game ran directly. No frame read them.
fn paint_direct_edges(canvas: &Canvas<'_>, control: Control, y: f32) {
    if canvas.step_width() < STEP_WIDTH_FOR_MARKS {
        return;
    }
    for cell in canvas.cells().iter() {
        let row = canvas.lanes.exec(cell.last);
        let seat = row.input.seat(control.seat.into());
        let (icon, colour) = match canvas.branch.frame(row.frame as usize) {
            None if seat.pressed(control.action) => (Icon::Down, canvas.palette.good),
            None if seat.released(control.action) => (Icon::Up, canvas.palette.weak),
            _ => continue,
        };
        icon.paint(&canvas.painter, pos2(cell.xs.center(), y), MARK_RADIUS, colour);
    }
}

fn colour_of(canvas: &Canvas<'_>, edge: &EdgeRow) -> Color32 {
    match edge.outcome {
        _ if is_minor(edge) => canvas.palette.weak,
        EdgeOutcome::Cleared { .. } => canvas.palette.bad,
        _ => canvas.palette.good,
    }
}

/// An ignored edge, or a release that was not lost.
fn is_minor(edge: &EdgeRow) -> bool {
    match edge.outcome {
        EdgeOutcome::Cleared { .. } => false,
        EdgeOutcome::Ignored(_) => true,
        EdgeOutcome::Taken(_) | EdgeOutcome::Waiting => edge.kind == EdgeKind::Release,
    }
}

fn tick_heights(edge: &EdgeRow, y: f32) -> Rangef {
    let is_repeat = edge.outcome == EdgeOutcome::Ignored(IgnoreReason::KeyRepeat);
    Rangef::point(y).expand(if is_repeat { 1.0 } else { 4.0 })
}

/// The zoomed-out view: ticks where one edge of each column was read and taken.
fn paint_ticks(canvas: &Canvas<'_>, lane: &SharedVec<EdgeRow>, ys: &RowYs, nearest: &mut Nearest) {
    let (mut read, mut taken) = (Strip::default(), Strip::default());
    let mut rows = Cutter::of(0..lane.len());
    rows.cut(|row| lane[row].frame as usize >= canvas.frames.start);
    for Column { frames, xs, next_exec } in canvas.columns() {
        let mut within = rows.cut(|row| lane[row].frame as usize >= frames.end);
        // All edges of a narrow column have the same x, so the frame need not be read.
        let is_narrow = xs.span() < STEP_WIDTH_FOR_MARKS;
        // A press stands for a crowded column. Whichever edge came first would make false stripes.
        if is_narrow
            && within.len() > 1
            && is_minor(&lane[within.start])
            && is_shown(canvas, &lane[within.start + 1])
        {
            within.start += 1;
        }
        let shown = within.take(MAX_MARKS_SCANNED).filter(|&row| is_shown(canvas, &lane[row]));
        for row in shown.take(if is_narrow { 1 } else { MAX_MARKS_SCANNED }) {
            let edge = &lane[row];
            let mut tick = |strip: &mut Strip, at: Pos2| {
                strip.add(
                    canvas.column_at(at.x),
                    tick_heights(edge, at.y),
                    colour_of(canvas, edge),
                );
                nearest.offer(row, at);
            };
            let x =
                if is_narrow { xs.min } else { canvas.x(canvas.axis.edge_x(canvas.branch, edge)) };
            tick(&mut read, pos2(x, ys.read));
            if let EdgeOutcome::Taken(exec) = edge.outcome {
                let is_here = is_narrow && exec < *next_exec;
                tick(&mut taken, pos2(if is_here { x } else { canvas.exec_x(exec) }, ys.taken));
            }
        }
    }
    read.paint(&canvas.painter);
    taken.paint(&canvas.painter);
}

/// Paints an edge from where it was read to its outcome, and returns both ends.
fn paint_edge(
    canvas: &Canvas<'_>,
    control: Control,
    edge: &EdgeRow,
    read: Pos2,
    taken_y: f32,
    is_selected: bool,
    labelled_to: &mut f32,
) -> [Pos2; 2] {
    let (painter, palette) = (&canvas.painter, canvas.palette);
    let colour = if is_selected { palette.cursor } else { colour_of(canvas, edge) };
    let icon = if edge.kind == EdgeKind::Press { Icon::Down } else { Icon::Up };
    let mut label = |at: Pos2, text: &str| {
        if at.x > *labelled_to && canvas.step_width() > 12.0 {
            canvas.text(at.x + 8.0, at.y, Align2::LEFT_CENTER, text, colour);
            *labelled_to = at.x + 8.0 + text_width(text);
        }
    };
    let end = match edge.outcome {
        EdgeOutcome::Ignored(IgnoreReason::KeyRepeat) if !is_selected => {
            painter.vline(read.x, tick_heights(edge, read.y), Stroke::new(1.0, colour));
            return [read; 2];
        }
        EdgeOutcome::Ignored(_) => {
            Icon::Cross.paint(painter, read, MARK_RADIUS - 1.0, colour);
            return [read; 2];
        }
        EdgeOutcome::Taken(exec) => {
            // A step that takes a release and then a press shows them side by side.
            let seat = canvas.lanes.exec(exec).input.seat(control.seat.into());
            let is_crowded = seat.pressed(control.action) && seat.released(control.action);
            let shift = if !is_crowded {
                0.0
            } else if edge.kind == EdgeKind::Press {
                MARK_RADIUS
            } else {
                -MARK_RADIUS
            };
            let taken = pos2(canvas.exec_x(exec) + shift, taken_y);
            let width = if is_selected { 2.0 } else { 1.0 };
            painter.line_segment(
                [read, taken],
                Stroke::new(width, colour.gamma_multiply(if is_selected { 1.0 } else { 0.7 })),
            );
            icon.paint(painter, taken, MARK_RADIUS, colour);
            taken
        }
        EdgeOutcome::Cleared { after_frame, by } => {
            let cleared = pos2(canvas.frame_end_x(after_frame as usize).max(read.x), taken_y);
            canvas.dashed(&[read, cleared], colour);
            Icon::Cross.paint(painter, cleared, MARK_RADIUS - 1.0, colour);
            label(
                cleared,
                if by == ClearCause::PauseGame {
                    "cleared by the pause"
                } else {
                    "cleared by the resume"
                },
            );
            cleared
        }
        EdgeOutcome::Waiting => {
            let end = pos2(
                canvas.frame_end_x(canvas.lanes.frame_count()).max(read.x) + 12.0,
                read.y.midpoint(taken_y),
            );
            canvas.dashed(&[read, end], colour);
            label(end - egui::vec2(4.0, 0.0), "waiting");
            end
        }
    };
    if edge.implied {
        painter.circle(read, 2.5, palette.panel, Stroke::new(1.0, colour));
    } else {
        painter.add(Shape::convex_polygon(
            icon.corners(read, MARK_RADIUS - 0.5),
            palette.panel,
            Stroke::new(1.2, colour),
        ));
    }
    [read, end]
}
