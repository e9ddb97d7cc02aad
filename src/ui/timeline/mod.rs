//! The timeline: a lane for each thing that is normally invisible, on one axis with one cursor.

mod axes;
mod canvas;
mod events;
mod frames;
mod gestures;
mod inputs;
mod lanes;
mod marks;
mod memo;
mod ruler;
mod strip;
mod timers;

use std::{ops::Range, rc::Rc};

use egui::{Button, Rangef, Rect, ScrollArea, Sense, Stroke, Ui, UiBuilder, vec2};

use self::{
    canvas::Canvas,
    gestures::Gesture,
    lanes::{Lane, lanes_of, paint_lane},
    memo::Memo,
};
use super::{
    command::ViewCommand, context::PanelContext, layout::Pane, span::Span, theme, widgets::mono,
};
use crate::session::{Session, TransportCommand};
use crate::{
    history::cursor::{Cursor, TimeAxis},
    words::grouped,
};

const NAMES_WIDTH: f32 = 148.0;
const SCROLL_BAR_WIDTH: f32 = 12.0;
const RULER_HEIGHT: f32 = 20.0;
const OVERVIEW_HEIGHT: f32 = 24.0;
/// In step lengths: the closest zoom, and the one that a moment opens at.
const CLOSEST: f64 = 3.0;
const CLOSE_UP: f64 = 17.0;
/// During play the view widens to this much real time, or it would rush by unreadably.
const SECONDS_WHILE_PLAYING: f64 = 2.0;

#[derive(Default)]
pub struct Timeline {
    /// `None` until it has been drawn once.
    view: Option<View>,
    gesture: Option<Gesture>,
    lanes_memo: Rc<Memo>,
    overview_memo: Rc<Memo>,
    /// Where the context menu was opened.
    menu_at: Option<gestures::Spot>,
}

#[derive(Clone, Copy)]
struct View {
    span: Span,
    /// What `span` was last brought in line with.
    axis: TimeAxis,
    cursor: Cursor,
    cursor_x: f64,
    /// It shows the whole of a file that is being read, and widens as that grows.
    fitted: Option<Span>,
}

fn extent(session: &Session) -> Range<f64> {
    0.0..session.axis.length(session.lanes())
}

impl Timeline {
    #[cfg(test)]
    pub fn span(&self) -> Span {
        self.view.expect("the timeline has been drawn").span
    }

    #[cfg(test)]
    pub fn forget_drawings(&mut self) {
        (self.lanes_memo, self.overview_memo) = Default::default();
    }

    pub fn zoom(&mut self, session: &Session, factor: f64) {
        if let Some(view) = &mut self.view {
            view.span.zoom(factor, view.cursor_x, &extent(session), CLOSEST);
        }
    }

    pub fn fit(&mut self, session: &Session) {
        if let Some(view) = &mut self.view {
            view.span = Span::fitting(&extent(session), CLOSE_UP);
        }
    }

    pub fn header(ui: &mut Ui, cx: &mut PanelContext<'_>) {
        let session = cx.session;
        cx.button(ui, "Find…", ViewCommand::Show(Pane::Find));
        for (axis, name, hint) in [
            (TimeAxis::Steps, "By step", "This branch's line of steps"),
            (
                TimeAxis::Frames,
                "By frame",
                "What happened, in order, with stalls and steps run again",
            ),
        ] {
            let button = ui.add(Button::selectable(axis == session.axis, name)).on_hover_text(hint);
            cx.out.send_if(button.clicked(), TransportCommand::SetAxis(axis));
        }
        ui.add_space(12.0);
        let (step, frame) = (session.step(), session.cursor.frame);
        let seconds = session.branch().seconds_at(step);
        ui.label(mono(format!("step {}  frame {}  {seconds:.3} s", grouped(step), grouped(frame))));
        if session.run.branches.len() > 1 {
            ui.add_space(12.0);
            let name = &session.run.branches[session.run.current].name;
            let label =
                egui::Label::new(egui::RichText::new(name).weak()).truncate().sense(Sense::CLICK);
            let label =
                ui.add_sized([(ui.available_width() - 100.0).clamp(0.0, 260.0), theme::ROW], label);
            cx.out.send_if(
                label.on_hover_text("The current branch").clicked(),
                ViewCommand::Show(Pane::Branches),
            );
        }
    }

    pub fn show(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>) {
        let (session, whole) = (cx.session, ui.max_rect());
        let left = whole.left() + NAMES_WIDTH.min(whole.width() / 3.0);
        let track = Rangef::new(left, (whole.right() - SCROLL_BAR_WIDTH).max(left + 1.0));
        let (ruler, rest) = whole.split_top_bottom_at_y(whole.top() + RULER_HEIGHT);
        let (body, overview) = rest.split_top_bottom_at_y(whole.bottom() - OVERVIEW_HEIGHT);

        let span = self.follow(session);
        let canvas = Canvas::new(
            ui,
            session,
            span,
            Rect::from_x_y_ranges(track, whole.y_range()),
            1.0,
            &mut self.lanes_memo,
        );
        let lanes = lanes_of(&canvas, cx);

        let mut body_ui = ui.new_child(UiBuilder::new().max_rect(body));
        ScrollArea::vertical()
            .auto_shrink(false)
            .scroll_source(egui::scroll_area::ScrollSource {
                drag: egui::scroll_area::DragScroll::Never,
                ..Default::default()
            })
            .show(&mut body_ui, |ui| self.show_lanes(ui, cx, &canvas, &lanes));

        self.ruler(ui, cx, &canvas, ruler);
        self.overview(ui, cx, &canvas, overview);
        let above_overview = Rangef::new(whole.top(), overview.top());
        ruler::paint_loop(&canvas, above_overview);
        ruler::paint_cursor(&canvas, above_overview);
    }

    /// Keeps the cursor in view when it moves, and in its place when the axis changes.
    fn follow(&mut self, session: &Session) -> Span {
        let (axis, cursor, extent) = (session.axis, session.cursor, extent(session));
        let cursor_x = axis.cursor_x(session.lanes(), cursor);
        let view = self.view.get_or_insert_with(|| {
            let span = if session.step() > 0 {
                Span { start: cursor_x - CLOSE_UP / 4.0, len: CLOSE_UP }
            } else {
                Span::fitting(&extent, 3.0 * CLOSE_UP)
            };
            View { span, axis, cursor, cursor_x, fitted: (session.step() == 0).then_some(span) }
        });
        if view.fitted.take() == Some(view.span) {
            view.span = Span::fitting(&extent, 3.0 * CLOSE_UP);
            view.fitted = session.is_loading.then_some(view.span);
        }
        let shows_all = view.span.shows_all(&extent);
        if view.axis != axis {
            view.span.start += cursor_x - view.cursor_x;
        } else if view.cursor != cursor
            && !shows_all
            && !matches!(self.gesture, Some(Gesture::Scrub))
        {
            view.span.reveal(cursor_x, if session.transport.is_moving() { 0.25 } else { 0.1 });
        }
        (view.axis, view.cursor, view.cursor_x) = (axis, cursor, cursor_x);
        view.span.keep_near(&extent);

        let steps_per_second =
            f64::from(session.game().steps_per_second) * f64::from(session.transport.speed).exp2();
        let is_rushing = session.transport.is_moving()
            || (session.file.is_following() && cursor.is_at_end(session.lanes()));
        let least = if is_rushing { SECONDS_WHILE_PLAYING * steps_per_second } else { 0.0 };
        let mut span =
            if least > view.span.len { view.span.resized(least, cursor_x) } else { view.span };
        span.keep_near(&extent);
        span
    }

    fn show_lanes(
        &mut self,
        ui: &mut Ui,
        cx: &mut PanelContext<'_>,
        canvas: &Canvas<'_>,
        lanes: &[Lane<'_>],
    ) {
        // Room to spare makes the lanes taller.
        let needed: f32 = lanes.iter().map(Lane::height).sum();
        let stretch = (ui.available_height() / needed).clamp(1.0, 1.5);
        let size =
            vec2(ui.available_width(), (needed * stretch).max(ui.available_height()).floor());
        let (area, _) = ui.allocate_exact_size(size, Sense::hover());
        let canvas = &canvas.clipped(ui.clip_rect());

        let mut pointed = gestures::Pointed::default();
        let pointer =
            ui.input(|input| input.pointer.press_origin().or(input.pointer.interact_pos()));
        let mut top = area.top();
        for lane in lanes {
            let rows = Rangef::new(top, top + lane.height() * stretch);
            top = rows.max;
            if !ui.clip_rect().y_range().intersects(rows) {
                continue;
            }
            let names = Rect::from_x_y_ranges(area.left()..=canvas.track.min, rows);
            ui.painter().hline(
                area.left() + 8.0..=canvas.track.max,
                rows.max,
                Stroke::new(1.0, canvas.palette.rule),
            );
            let pointer = pointer.filter(|pointer| rows.contains(pointer.y));
            let hit = paint_lane(ui, canvas, lane, names, pointer);
            if pointer.is_some() {
                pointed = hit;
            }
            if let (Lane::Input(control), Some(gesture)) = (lane, &self.gesture) {
                gesture.paint(canvas, *control, rows);
            }
        }
        let track = Rect::from_x_y_ranges(canvas.track, area.y_range());
        self.handle_lanes(ui, cx, canvas, track, pointed);
    }
}
