//! The timeline: a lane for each thing that is normally invisible, on one axis with one cursor.

mod axes;
mod canvas;
mod events;
mod frames;
mod gestures;
mod inputs;
mod marks;
mod memo;
mod ruler;
mod strip;
mod timers;

use std::{ops::Range, rc::Rc, sync::Arc};

use egui::{
    Align2, Button, Id, Rangef, Rect, Role, ScrollArea, Sense, Stroke, Ui, UiBuilder, WidgetInfo,
    vec2,
};

use self::{axes::AxisLane, canvas::Canvas, gestures::Gesture, memo::Memo};
use super::{
    command::Viewing,
    desk::Desk,
    layout::Pane,
    session::{MOST_TIMER_EXECS, Probing, Session, Transport},
    span::Span,
    theme,
    widgets::{end_of, mono},
};
use crate::{
    history::{
        cursor::{Axis, Cursor},
        log::Control,
        timers::{STORED_TIMERS, TimerLane},
    },
    words::grouped,
};

const NAMES_WIDTH: f32 = 148.0;
const SCROLL_BAR_WIDTH: f32 = 12.0;
const TIMERS_ALWAYS_LISTED: usize = 24;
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
    axis: Axis,
    cursor: Cursor,
    cursor_x: f64,
    /// It shows the whole of a file that is being read, and widens as that grows.
    fitted: Option<Span>,
}

#[derive(Clone)]
enum Lane<'a> {
    Frames,
    Alpha,
    Steps,
    Marks,
    Input(Control),
    Analog(AxisLane<'a>),
    Events,
    Timer(&'a Arc<str>, &'a TimerLane),
    Note(String),
}

impl Lane<'_> {
    fn height(&self) -> f32 {
        match self {
            Self::Frames | Self::Steps | Self::Events => 24.0,
            Self::Alpha | Self::Marks | Self::Timer(..) | Self::Note(_) => 20.0,
            Self::Input(_) | Self::Analog(_) => 30.0,
        }
    }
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

    pub fn header(ui: &mut Ui, desk: &mut Desk<'_>) {
        let session = desk.session;
        desk.button(ui, "Find…", Viewing::Show(Pane::Find));
        for (axis, name, hint) in [
            (Axis::Steps, "By step", "This branch's line of steps"),
            (Axis::Frames, "By frame", "What happened, in order, with stalls and steps run again"),
        ] {
            let button = ui.add(Button::selectable(axis == session.axis, name)).on_hover_text(hint);
            desk.out.send_if(button.clicked(), Transport::SetAxis(axis));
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
            desk.out.send_if(
                label.on_hover_text("The current branch").clicked(),
                Viewing::Show(Pane::Branches),
            );
        }
    }

    pub fn show(&mut self, ui: &mut Ui, desk: &mut Desk<'_>) {
        let (session, whole) = (desk.session, ui.max_rect());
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
        let lanes = lanes_of(&canvas, desk);

        let mut body_ui = ui.new_child(UiBuilder::new().max_rect(body));
        ScrollArea::vertical()
            .auto_shrink(false)
            .scroll_source(egui::scroll_area::ScrollSource {
                drag: egui::scroll_area::DragScroll::Never,
                ..Default::default()
            })
            .show(&mut body_ui, |ui| self.show_lanes(ui, desk, &canvas, &lanes));

        self.ruler(ui, desk, &canvas, ruler);
        self.overview(ui, desk, &canvas, overview);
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
            view.fitted = session.is_being_read().then_some(view.span);
        }
        let shows_all = view.span.start <= extent.start && extent.end < view.span.end();
        if view.axis != axis {
            view.span.start += cursor_x - view.cursor_x;
        } else if view.cursor != cursor
            && !shows_all
            && !matches!(self.gesture, Some(Gesture::Scrub))
        {
            view.span.reveal(cursor_x, if session.is_moving() { 0.25 } else { 0.1 });
        }
        (view.axis, view.cursor, view.cursor_x) = (axis, cursor, cursor_x);
        view.span.keep_near(&extent);

        let steps_per_second =
            f64::from(session.game().steps_per_second) * f64::from(session.deck.speed).exp2();
        let is_rushing =
            session.is_moving() || (session.is_following() && cursor.is_at_end(session.lanes()));
        let least = if is_rushing { SECONDS_WHILE_PLAYING * steps_per_second } else { 0.0 };
        let mut span =
            if least > view.span.len { view.span.resized(least, cursor_x) } else { view.span };
        span.keep_near(&extent);
        span
    }

    fn show_lanes(
        &mut self,
        ui: &mut Ui,
        desk: &mut Desk<'_>,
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
        self.handle_lanes(ui, desk, canvas, track, pointed);
    }
}

fn lanes_of<'a>(canvas: &Canvas<'a>, desk: &mut Desk<'_>) -> Vec<Lane<'a>> {
    let (session, branch) = (canvas.session, canvas.branch);
    let mut lanes = match session.axis {
        Axis::Frames => vec![Lane::Frames, Lane::Alpha, Lane::Steps, Lane::Marks, Lane::Events],
        Axis::Steps => vec![Lane::Steps, Lane::Marks, Lane::Events],
    };
    let other_seats = branch.lanes.edges.keys().copied().filter(|control| control.seat > 0);
    lanes.extend(branch.info.slots().map(Control::first_seat).chain(other_seats).map(Lane::Input));
    lanes.extend(AxisLane::all(canvas).into_iter().map(Lane::Analog));

    let stored = &branch.evidence.timers;
    let mut timers: Vec<_> = stored.lanes.iter().collect();
    let mut note = None;
    if stored.first_left_out.is_some() {
        let can_replay = session.replayer.is_ok() && session.mismatch.is_none();
        let is_close = canvas.execs.len() <= MOST_TIMER_EXECS;
        let wants = can_replay && is_close && session.probes.lacks_timers(&canvas.execs, branch);
        desk.out.send_if(wants, Probing::ShowTimers(canvas.execs.clone()));
        let computed = session
            .probes
            .all_timers
            .as_ref()
            .filter(|(window, _)| is_close && window.belongs_to(branch));
        timers.extend(
            computed
                .iter()
                .flat_map(|(_, all)| &all.lanes)
                .filter(|(path, _)| stored.get(path).is_none()),
        );
        let advice = if can_replay {
            "Zoom in to have the rest computed."
        } else {
            "The rest need the game."
        };
        note = (!can_replay || !is_close)
            .then(|| Lane::Note(format!("The run stores {STORED_TIMERS} timers. {advice}")));
    }
    // Of many, those that are not in the state anywhere in view would only be empty rows.
    if timers.len() > TIMERS_ALWAYS_LISTED {
        timers.retain(|(_, lane)| lane.exists_in(&canvas.execs));
    }
    lanes.extend(note);
    lanes.extend(timers.into_iter().map(|(path, lane)| Lane::Timer(path, lane)));
    lanes
}

/// Paints a lane and its name, and says what in it is under `pointer`.
fn paint_lane(
    ui: &Ui,
    canvas: &Canvas<'_>,
    lane: &Lane<'_>,
    names: Rect,
    pointer: Option<egui::Pos2>,
) -> gestures::Pointed {
    let (rows, palette) = (names.y_range(), canvas.palette);
    let announce = |text: String| {
        let label = ui.interact(names, ui.scope_id().with(&text), Sense::hover());
        label.widget_info(|| WidgetInfo::labeled(Role::Label, true, &text));
    };
    let name = |text: &str| {
        announce(format!("{text} lane"));
        paint_name(ui, names, text, theme::body(), palette.text);
    };
    let x = pointer.map(|pointer| pointer.x);
    let mut pointed = gestures::Pointed::default();
    match lane {
        Lane::Frames => {
            name("Frames");
            frames::paint_frames(canvas, rows);
            pointed.tip = x.and_then(|x| frames::describe_frame(canvas, x));
        }
        Lane::Alpha => {
            name("Alpha");
            canvas.still(Id::unique("alpha"), rows, || frames::paint_alpha(canvas, rows));
            pointed.tip = x.and_then(|x| frames::describe_frame(canvas, x));
        }
        Lane::Steps => {
            name("Steps");
            frames::paint_steps(canvas, rows);
            pointed.tip = x.and_then(|x| frames::describe_step(canvas, x));
        }
        Lane::Marks => {
            name("Rewinds, marks");
            pointed.tip = marks::paint(canvas, rows, x);
        }
        Lane::Events => {
            name("Events");
            events::paint_handed_note(ui, canvas, names);
            pointed.tip = events::paint(canvas, rows, x);
        }
        &Lane::Input(control) => {
            name(&canvas.branch.control_name(control));
            inputs::paint_row_names(ui, canvas, control, names);
            (pointed.control, pointed.edge) =
                (Some(control), inputs::paint(canvas, control, rows, pointer));
        }
        Lane::Analog(axis) => {
            name(&axis.name());
            axis.paint_value(ui, canvas, names);
            axis.paint(canvas, rows);
            pointed.tip = x.and_then(|x| axis.describe(canvas, x));
        }
        Lane::Timer(path, timer) => {
            announce(format!("{path} lane"));
            paint_name(ui, names, path, theme::small_mono(), palette.weak);
            canvas.still(Id::unique(("timer", path)), rows, || {
                timers::paint(canvas, path, timer, rows)
            });
            pointed.tip = x.and_then(|x| timers::describe(canvas, path, timer, x));
        }
        Lane::Note(text) => {
            announce(text.clone());
            canvas.text(canvas.track.min, rows.center(), Align2::LEFT_CENTER, text, palette.weak);
        }
    }
    pointed
}

fn paint_name(ui: &Ui, names: Rect, text: &str, font: egui::FontId, colour: egui::Color32) {
    let text = end_of(text, ((names.width() - 14.0) / (0.6 * font.size)) as usize);
    let painter = ui.painter().with_clip_rect(names);
    painter.text(names.left_center() + vec2(10.0, 0.0), Align2::LEFT_CENTER, text, font, colour);
}
