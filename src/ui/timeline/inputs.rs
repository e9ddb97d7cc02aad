//! An action's lane: edges as read above, as a step took them below, and their wait between.

use std::ops::Range;

use egui::{Align2, Color32, Mesh, Pos2, Rangef, Rect, Shape, Stroke, Ui, pos2};

use super::{
    canvas::{Canvas, text_width},
    marks::REACH,
};
use crate::{
    analysis::story::EdgeRef,
    engine::{EdgeKind, IgnoreReason},
    history::{
        log::Control,
        rows::{Clearer, EdgeRow, Exec, Fate},
        shared_vec::SharedVec,
    },
    ui::{theme, widgets::Icon},
};

const MARK_RADIUS: f32 = 4.5;
/// With fewer points a step than this, both rows show plain ticks.
const STEP_WIDTH_FOR_MARKS: f32 = 2.5;
/// How far before the view to look for edges that were still waiting in it.
const LOOK_BACK: usize = 64;

struct Rows {
    read: f32,
    taken: f32,
}

impl Rows {
    fn of(rows: Rangef) -> Self {
        Self { read: rows.min + 7.0, taken: rows.max - 7.5 }
    }
}

/// Also says how many edges are in the buffer at the cursor.
pub fn paint_row_names(ui: &Ui, canvas: &Canvas<'_>, control: Control, names: Rect) {
    let (ys, x) = (Rows::of(names.y_range()), names.right() - 6.0);
    let write = |y: f32, text: &str, colour: Color32| {
        ui.painter().text(pos2(x, y), Align2::RIGHT_CENTER, text, theme::small(), colour);
    };
    match waiting_at_cursor(canvas, control) {
        0 => write(ys.read, "read", canvas.palette.weak),
        waiting => write(ys.read, &format!("{waiting} waiting"), canvas.palette.cursor),
    }
    write(ys.taken, "step", canvas.palette.weak);
}

fn waiting_at_cursor(canvas: &Canvas<'_>, control: Control) -> usize {
    let (cursor, Some(lane)) = (canvas.session.cursor, canvas.lanes.edges.get(&control)) else {
        return 0;
    };
    let (frame, is_at_end) = (cursor.frame as u32, cursor.is_at_end(canvas.lanes));
    // Just after a rewind, the cursor's state is older than the steps that have run.
    let in_frame = canvas.lanes.frames[cursor.frame].execs();
    let next_exec = if in_frame.contains(&cursor.exec.index()) {
        cursor.exec.index() + 1
    } else {
        in_frame.end
    };
    let read = lane.range(0..lane.partition_point(|edge| edge.frame <= frame)).rev();
    let queued = read.filter(|edge| !matches!(edge.fate, Fate::Ignored(_)));
    let waiting = queued.take_while(|edge| match edge.fate {
        Fate::Taken(exec) => exec.index() >= next_exec,
        Fate::Cleared { after_frame, .. } => after_frame >= frame && !is_at_end,
        Fate::Waiting | Fate::Ignored(_) => true,
    });
    waiting.count()
}

/// Returns the edge under `pointer`.
pub fn paint(
    canvas: &Canvas<'_>,
    control: Control,
    rows: Rangef,
    pointer: Option<Pos2>,
) -> Option<EdgeRef> {
    let ys = Rows::of(rows);
    paint_held(canvas, control, ys.taken);
    paint_given(canvas, control, ys.taken);
    let lane = canvas.lanes.edges.get(&control)?;
    let read_x = |row: usize| canvas.x(canvas.axis.edge_x(canvas.branch, &lane[row]));
    let has_marks = canvas.step_width() >= STEP_WIDTH_FOR_MARKS;
    let mut shown =
        canvas.thinned(rows_in_view(canvas, lane), if has_marks { 0.1 } else { 1.0 }, read_x);
    shown.retain(|&(row, _)| is_shown(canvas, &lane[row]));

    // Drawn last, so that it is on top.
    let selected =
        canvas.session.selected.filter(|edge| edge.control == control && edge.row < lane.len());
    shown.extend(
        selected
            .filter(|edge| is_shown(canvas, &lane[edge.row]))
            .map(|edge| (edge.row, read_x(edge.row))),
    );

    let mut nearest: Option<(f32, usize)> = None;
    let mut labelled_to = f32::NEG_INFINITY;
    for (row, x) in shown {
        let is_selected = selected.is_some_and(|edge| edge.row == row);
        let ends = if has_marks || is_selected {
            paint_journey(
                canvas,
                control,
                &lane[row],
                pos2(x, ys.read),
                ys.taken,
                is_selected,
                &mut labelled_to,
            )
        } else {
            paint_ticks(canvas, &lane[row], x, &ys)
        };
        let distance = pointer
            .into_iter()
            .flat_map(|pointer| ends.map(|end| end.distance(pointer)))
            .reduce(f32::min);
        if let Some(distance) =
            distance.filter(|&distance| distance < nearest.map_or(REACH + 2.0, |near| near.0))
        {
            nearest = Some((distance, row));
        }
    }
    nearest.map(|(_, row)| EdgeRef { control, row })
}

fn rows_in_view(canvas: &Canvas<'_>, lane: &SharedVec<EdgeRow>) -> Range<usize> {
    let before = |frame: usize| lane.partition_point(|edge| (edge.frame as usize) < frame);
    before(canvas.frames.start).saturating_sub(LOOK_BACK)..before(canvas.frames.end)
}

fn is_shown(canvas: &Canvas<'_>, edge: &EdgeRow) -> bool {
    let exec = match edge.fate {
        Fate::Taken(exec) => exec,
        Fate::Waiting => return true,
        _ => canvas.lanes.frames[edge.frame as usize].shown,
    };
    canvas.axis.shows(canvas.lanes, exec)
}

/// From the middle of a step that presses, and on across frames that ran no step.
fn paint_held(canvas: &Canvas<'_>, control: Control, y: f32) {
    let is_held =
        |exec: Exec| canvas.lanes.exec(exec).input.seat(control.seat.into()).held(control.action);
    let colour = canvas.palette.panel.lerp_to_gamma(canvas.palette.good, 0.5);
    let was_held =
        canvas.cells.first().is_some_and(|cell| is_held(canvas.lanes.exec(cell.first).parent));
    let (mut bars, mut held_to) = (Mesh::default(), was_held.then_some(canvas.track.min));
    for cell in canvas.cells.iter() {
        let from =
            held_to.unwrap_or(if cell.first == cell.last { cell.xs.center() } else { cell.xs.min });
        held_to = (is_held(cell.first) || is_held(cell.last)).then_some(cell.xs.max);
        if let Some(to) = held_to {
            bars.add_colored_rect(Rect::from_x_y_ranges(from..=to, y - 2.5..=y + 2.5), colour);
        }
    }
    canvas.painter.add(bars);
}

/// The edges of steps that were given whole, which no frame read.
fn paint_given(canvas: &Canvas<'_>, control: Control, y: f32) {
    if canvas.step_width() < STEP_WIDTH_FOR_MARKS {
        return;
    }
    for cell in canvas.cells.iter() {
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
    match (edge.fate, edge.kind) {
        (Fate::Cleared { .. }, _) => canvas.palette.bad,
        (Fate::Ignored(_), _) | (_, EdgeKind::Release) => canvas.palette.weak,
        (_, EdgeKind::Press) => canvas.palette.good,
    }
}

fn paint_tick(canvas: &Canvas<'_>, edge: &EdgeRow, at: Pos2) -> Pos2 {
    let half = if edge.fate == Fate::Ignored(IgnoreReason::KeyRepeat) { 1.0 } else { 4.0 };
    canvas.painter.vline(
        at.x,
        at.y - half..=at.y + half,
        Stroke::new(1.0, colour_of(canvas, edge)),
    );
    at
}

/// From too far to see the wait between them.
fn paint_ticks(canvas: &Canvas<'_>, edge: &EdgeRow, x: f32, ys: &Rows) -> [Pos2; 2] {
    let read = paint_tick(canvas, edge, pos2(x.floor() + 0.5, ys.read));
    let Fate::Taken(exec) = edge.fate else { return [read; 2] };
    let taken = paint_tick(canvas, edge, pos2(canvas.exec_x(exec).floor() + 0.5, ys.taken));
    [read, taken]
}

/// Returns both ends.
fn paint_journey(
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
    let end = match edge.fate {
        Fate::Ignored(IgnoreReason::KeyRepeat) if !is_selected => {
            return [paint_tick(canvas, edge, read); 2];
        }
        Fate::Ignored(_) => {
            Icon::Cross.paint(painter, read, MARK_RADIUS - 1.0, colour);
            return [read; 2];
        }
        Fate::Taken(exec) => {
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
        Fate::Cleared { after_frame, by } => {
            let cleared = pos2(canvas.frame_end_x(after_frame as usize).max(read.x), taken_y);
            canvas.dashed(&[read, cleared], colour);
            Icon::Cross.paint(painter, cleared, MARK_RADIUS - 1.0, colour);
            label(
                cleared,
                if by == Clearer::Cover { "cleared by a cover" } else { "cleared by a resume" },
            );
            cleared
        }
        Fate::Waiting => {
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
