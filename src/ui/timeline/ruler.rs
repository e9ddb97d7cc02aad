//! The two scrubbers: the ruler above the lanes, and the strip of the whole run below them.

use std::rc::Rc;

use egui::{
    Align2, CursorIcon, Id, Key, Rangef, Rect, Response, Sense, Stroke, StrokeKind, Ui, WidgetInfo,
    accesskit::{Action, ActionData},
    pos2,
};
use tickscope_analysis::search::Direction;
use tickscope_format::words::grouped;
use tickscope_run::rows::MarkKind;

use super::{
    cache::ViewCache,
    canvas::{Canvas, text_width},
    cells::Cell,
    lanes::paint_name,
    strip::Strip,
    view::extent,
};
use crate::{
    session::TransportCommand,
    ui::{
        context::PanelContext,
        span::Span,
        theme,
        widgets::{Icon, clock_time, outcome_colour},
    },
};

const POINTS_PER_NUMBER: f32 = 80.0;
/// The strip of the whole run shows at most one mark of each kind in this many points.
const OVERVIEW_CELL_WIDTH: f32 = 3.0;

/// Returns whether the user is scrubbing inside the view. Past an edge, the view should follow.
pub fn show_ruler(
    ui: &Ui,
    cx: &mut PanelContext<'_>,
    canvas: &Canvas<'_>,
    rect: Rect,
    name: &str,
) -> bool {
    let mut is_scrubbing = false;
    let track = Rect::from_x_y_ranges(canvas.track, rect.y_range());
    let response = scrubber(ui, cx, track, name);
    let step_at =
        |x: f32| canvas.axis.cursor_at(canvas.branch, canvas.value_at(x)).step(canvas.lanes);
    let (is_looping, origin) =
        ui.input(|input| (input.modifiers.shift, input.pointer.press_origin()));
    match (response.interact_pointer_pos(), origin) {
        (Some(pointer), Some(origin)) if is_looping => {
            let (from, to) = (step_at(origin.x), step_at(pointer.x));
            cx.out.send(TransportCommand::Loop(Some(from.min(to)..=from.max(to))));
        }
        (Some(pointer), _) if !is_looping => {
            is_scrubbing = canvas.track.contains(pointer.x);
            let x = canvas.track.expand(8.0).clamp(pointer.x);
            cx.out.send(TransportCommand::Seek(
                canvas.axis.cursor_at(canvas.branch, canvas.value_at(x)),
            ));
        }
        _ => {}
    }
    canvas.painter.rect_filled(track, 0.0, canvas.palette.backdrop);
    super::hits::paint(canvas, Rangef::new(rect.bottom() - 4.0, rect.bottom()));
    paint_numbers(canvas, rect.y_range());
    is_scrubbing
}

pub fn show_overview(
    ui: &Ui,
    cx: &mut PanelContext<'_>,
    zoomed: &Canvas<'_>,
    rect: Rect,
    cache: &mut Rc<ViewCache>,
) {
    let (session, palette) = (cx.session, zoomed.palette);
    let span = Span { start: 0.0, len: extent(session).end.max(1.0) };
    let canvas = Canvas::new(
        ui,
        session,
        span,
        Rect::from_x_y_ranges(zoomed.track, rect.y_range()),
        OVERVIEW_CELL_WIDTH,
        cache,
    );
    let strip = Rect::from_x_y_ranges(canvas.track, rect.y_range().shrink(3.0));
    if let Some(pointer) = scrubber(ui, cx, strip, "Whole run").interact_pointer_pos() {
        cx.out.send(TransportCommand::Seek(
            canvas.axis.cursor_at(canvas.branch, canvas.value_at(pointer.x)),
        ));
    }
    paint_name(ui, rect.with_max_x(strip.left()), "Whole run", theme::body(), palette.weak);
    let length = clock_time(canvas.branch.seconds_at(canvas.lanes.steps()));
    let at = pos2(strip.left() - 6.0, strip.center().y);
    ui.painter().text(at, Align2::RIGHT_CENTER, length, theme::small_mono(), palette.weak);
    canvas.painter.rect_filled(strip, 3.0, palette.raised);
    canvas.cached(Id::unique("overview"), strip.y_range(), || {
        paint_overview_marks(&canvas, strip.y_range())
    });
    super::hits::paint(&canvas, Rangef::new(strip.center().y, strip.bottom()));
    paint_bookmarks(&canvas, strip.bottom() - strip.height() / 4.0 - 1.0);

    let xs = canvas.xs(zoomed.span.start..zoomed.span.end()).intersection(canvas.track);
    let window = Rect::from_x_y_ranges(xs, rect.y_range().shrink(1.0)).expand2([2.0, 0.0].into());
    ui.painter().rect_stroke(window, 3.0, Stroke::new(1.0, palette.cursor), StrokeKind::Inside);
    let x = canvas.x(canvas.axis.cursor_x(canvas.lanes, session.cursor));
    canvas.painter.vline(x, strip.y_range(), Stroke::new(1.0, palette.cursor));
}

/// An area to drag in. The keyboard and screen readers use it as a slider over the steps.
fn scrubber(ui: &Ui, cx: &mut PanelContext<'_>, rect: Rect, name: &str) -> Response {
    let response = ui
        .interact(rect, ui.scope_id().with(name), Sense::click_and_drag())
        .on_hover_cursor(CursorIcon::ResizeHorizontal);
    let (session, id) = (cx.session, response.id);
    response.widget_info(|| WidgetInfo::slider(true, session.number() as f64, name));
    ui.ctx().accesskit_node_builder(id, |node| {
        node.set_min_numeric_value(0.0);
        node.set_max_numeric_value(session.lanes().last_number() as f64);
        [Action::SetValue, Action::Increment, Action::Decrement]
            .into_iter()
            .for_each(|action| node.add_action(action));
    });
    if response.has_focus() {
        let filter = egui::EventFilter { horizontal_arrows: true, ..Default::default() };
        ui.memory_mut(|memory| memory.set_focus_lock_filter(id, filter));
        ui.painter().rect_stroke(rect, 3.0, ui.visuals().selection.stroke, StrokeKind::Outside);
    }
    let has_focus = response.has_focus();
    ui.input(|input| {
        for (key, action, direction) in [
            (Key::ArrowLeft, Action::Decrement, Direction::Back),
            (Key::ArrowRight, Action::Increment, Direction::Forward),
        ] {
            let is_asked = (has_focus && input.key_pressed(key))
                || input.has_accesskit_action_request(id, action);
            cx.out.send_if(is_asked, TransportCommand::Step(direction));
        }
        for request in input.accesskit_action_requests(id, Action::SetValue) {
            if let Some(ActionData::NumericValue(step)) = request.data {
                cx.out.send(TransportCommand::ToStep(session.lanes().step_near(step as u64)));
            }
        }
    });
    response
}

/// Labels the round step numbers, including those of steps that a rewind undid.
fn paint_numbers(canvas: &Canvas<'_>, ys: Rangef) {
    let weak = canvas.palette.weak;
    // A number that began left of the view would lose its first digits.
    let mut free_from = canvas.track.min - 4.0;
    for (cell, number) in canvas.round_numbers(POINTS_PER_NUMBER) {
        let x = cell.xs.center();
        if x > free_from {
            canvas.painter.vline(x, ys.center()..=ys.max, Stroke::new(1.0, weak));
            let text = grouped(number);
            free_from = x + text_width(&text) + 8.0;
            if free_from < canvas.track.max {
                canvas.text(x + 4.0, ys.center(), Align2::LEFT_CENTER, &text, weak);
            }
        }
    }
}

/// Events in the upper half, stalls in the lower, and rewinds across both.
fn paint_overview_marks(canvas: &Canvas<'_>, ys: Rangef) {
    let (lanes, palette) = (canvas.lanes, canvas.palette);
    let mut ticks = Strip::default();
    let (upper, lower) =
        (Rangef::new(ys.min + 2.0, ys.center()), Rangef::new(ys.center(), ys.max - 2.0));
    for (cell, events) in canvas.events() {
        ticks.add(
            if events.len() > 1 && cell.first != cell.last {
                cell.xs
            } else {
                canvas.column_at(cell.xs.center())
            },
            upper,
            outcome_colour(palette, canvas.most_notable_event(events).1),
        );
    }
    for (_, x) in canvas.thinned(0..lanes.stalls.len(), OVERVIEW_CELL_WIDTH, |index| {
        canvas.frame_end_x(lanes.stalls[index] as usize)
    }) {
        ticks.add(canvas.column_at(x), lower, palette.bad);
    }
    for (index, x) in canvas.thinned(0..lanes.marks.len(), OVERVIEW_CELL_WIDTH, |index| {
        canvas.frame_end_x(lanes.marks[index].after_frame as usize)
    }) {
        let is_rewind = matches!(lanes.marks[index].kind, MarkKind::Rewind { .. });
        ticks.add(canvas.column_at(x), ys, if is_rewind { palette.bad } else { palette.weak });
    }
    ticks.paint(&canvas.painter);
}

fn paint_bookmarks(canvas: &Canvas<'_>, y: f32) {
    for bookmark in &canvas.session.run.bookmarks {
        Icon::Dot.paint(
            &canvas.painter,
            pos2(canvas.exec_x(canvas.lanes.exec_of(bookmark.step)), y),
            2.5,
            canvas.palette.cursor,
        );
    }
}

pub fn paint_cursor(canvas: &Canvas<'_>, ys: Rangef) {
    let x = canvas.x(canvas.axis.cursor_x(canvas.lanes, canvas.session.cursor));
    canvas.painter.vline(x, ys, Stroke::new(1.0, canvas.palette.cursor.gamma_multiply(0.8)));
    Icon::Down.paint(&canvas.painter, pos2(x, ys.min + 5.0), 6.0, canvas.palette.cursor);
}

/// Shades the steps that have no state, and draws a break where a capture left numbers out.
pub fn paint_gaps(canvas: &Canvas<'_>, ys: Rangef) {
    if !canvas.branch.info.has_reported_steps {
        return;
    }
    let (lanes, cells) = (canvas.lanes, canvas.cells());
    let skipped = |cell: &Cell| {
        let [first, last] = [cell.first, cell.last].map(|exec| lanes.number_at(exec));
        let inside = last
            .saturating_sub(first)
            .saturating_sub(cell.last_step.saturating_sub(cell.first_step).into());
        inside.saturating_add(lanes.gap_before(cell.first))
    };
    // In a log of every second step, only a longer gap is news.
    let usual = cells.iter().map(|cell| lanes.gap_before(cell.last)).min().unwrap_or(0);
    let steps_in = |cell: &Cell| u64::from(cell.last_step.saturating_sub(cell.first_step)) + 1;
    for cell in cells.iter().filter(|it| skipped(it) > usual.saturating_mul(steps_in(it))) {
        let ends = [pos2(cell.xs.min, ys.min), pos2(cell.xs.min, ys.max)];
        canvas.dashed(&ends, canvas.palette.weak);
    }
    let is_missing = |cell: &Cell| {
        [cell.first, cell.last].iter().any(|&it| !canvas.branch.results.states.has(it))
    };
    for cells in canvas.cells().chunk_by(|a, b| is_missing(a) == is_missing(b)) {
        if is_missing(&cells[0]) {
            let xs = Rangef::new(cells[0].xs.min, cells[cells.len() - 1].xs.max);
            let area = Rect::from_x_y_ranges(xs.intersection(canvas.track), ys);
            canvas.painter.rect_filled(area, 0.0, canvas.palette.weak.gamma_multiply(0.15));
            canvas.label(
                xs,
                ys.center(),
                &["not captured".into(), "gap".into()],
                canvas.palette.weak,
            );
        }
    }
}

pub fn paint_loop(canvas: &Canvas<'_>, ys: Rangef) {
    let Some(steps) = &canvas.session.transport.looped else { return };
    let [from, to] = [steps.start(), steps.end()]
        .map(|&step| canvas.axis.exec_span(canvas.lanes, canvas.lanes.exec_of(step)).end);
    let xs = canvas.xs(from..to);
    canvas.painter.rect_filled(
        Rect::from_x_y_ranges(xs, ys),
        0.0,
        canvas.palette.accent.gamma_multiply(0.08),
    );
    canvas.painter.hline(xs, ys.min + 1.5, Stroke::new(3.0, canvas.palette.accent));
}
