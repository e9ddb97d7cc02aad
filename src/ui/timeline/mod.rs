//! The timeline: lanes of frames, steps, input, events and timers, on one axis with one cursor.

mod axes;
mod cache;
mod canvas;
mod cells;
mod events;
mod frames;
mod gestures;
mod inputs;
mod lanes;
mod marks;
mod ruler;
mod strip;
mod timers;
mod view;

use std::rc::Rc;

use egui::{Button, Rangef, Rect, ScrollArea, Sense, Stroke, Ui, UiBuilder, vec2};

use self::{
    cache::ViewCache,
    canvas::Canvas,
    gestures::{Gestures, Hover},
    lanes::{Lane, lanes_of, paint_lane},
    view::{INITIAL_SPAN, MIN_SPAN, View, extent},
};
use super::{
    command::ViewCommand, context::PanelContext, focus::FollowFocus, layout::Pane, span::Span,
    theme, widgets::mono,
};
use crate::session::{Session, TransportCommand};
use crate::{history::cursor::TimeAxis, words::grouped};

const NAMES_WIDTH: f32 = 148.0;
const SCROLL_BAR_WIDTH: f32 = 12.0;
const RULER_HEIGHT: f32 = 20.0;
const OVERVIEW_HEIGHT: f32 = 24.0;
#[derive(Default)]
pub struct Timeline {
    /// `None` until it has been drawn once.
    view: Option<View>,
    gestures: Gestures,
    /// The view stays still while the ruler is dragged.
    is_scrubbing: bool,
    lanes_cache: Rc<ViewCache>,
    overview_cache: Rc<ViewCache>,
}

impl Timeline {
    #[cfg(test)]
    pub fn span(&self) -> Span {
        self.view.expect("the timeline has been drawn").span
    }

    #[cfg(test)]
    pub fn forget_drawings(&mut self) {
        (self.lanes_cache, self.overview_cache) = Default::default();
    }

    pub fn zoom(&mut self, session: &Session, factor: f64) {
        if let Some(view) = &mut self.view {
            view.span.zoom(factor, view.cursor_x, &extent(session), MIN_SPAN);
        }
    }

    pub fn fit(&mut self, session: &Session) {
        if let Some(view) = &mut self.view {
            view.span = Span::fitting(&extent(session), INITIAL_SPAN);
        }
    }

    pub fn header(ui: &mut Ui, cx: &mut PanelContext<'_>) {
        let session = cx.session;
        cx.button(ui, "Find…", ViewCommand::Show(Pane::Find));
        for (axis, name, hint) in [
            (TimeAxis::Steps, "By step", "Only the steps of this branch"),
            (
                TimeAxis::Frames,
                "By frame",
                "Everything in the order it happened, with stalls and steps that ran again",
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

        let span = view::follow(&mut self.view, session, self.is_scrubbing);
        let canvas = Canvas::new(
            ui,
            session,
            span,
            Rect::from_x_y_ranges(track, whole.y_range()),
            1.0,
            &mut self.lanes_cache,
        );
        let lanes = lanes_of(&canvas, cx);

        let mut body_ui = ui.new_child(UiBuilder::new().max_rect(body));
        ScrollArea::vertical()
            .auto_shrink(false)
            .scroll_source(egui::scroll_area::ScrollSource {
                drag: egui::scroll_area::DragScroll::Never,
                ..Default::default()
            })
            .show_following_focus(&mut body_ui, |ui| self.show_lanes(ui, cx, &canvas, &lanes));

        self.is_scrubbing = ruler::show_ruler(ui, cx, &canvas, ruler);
        ruler::show_overview(ui, cx, &canvas, overview, &mut self.overview_cache);
        let above_overview = Rangef::new(whole.top(), overview.top());
        ruler::paint_loop(&canvas, above_overview);
        ruler::paint_cursor(&canvas, above_overview);
    }

    fn show_lanes(
        &mut self,
        ui: &mut Ui,
        cx: &mut PanelContext<'_>,
        canvas: &Canvas<'_>,
        lanes: &[Lane<'_>],
    ) {
        // The lanes grow taller if there is room.
        let needed: f32 = lanes.iter().map(Lane::height).sum();
        let stretch = (ui.available_height() / needed).clamp(1.0, 1.5);
        let size =
            vec2(ui.available_width(), (needed * stretch).max(ui.available_height()).floor());
        let (area, _) = ui.allocate_exact_size(size, Sense::hover());
        let canvas = &canvas.clipped(ui.clip_rect());

        let mut hover = Hover::default();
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
                hover = hit;
            }
            if let Lane::Input(control) = lane {
                self.gestures.paint(canvas, *control, rows);
            }
        }
        let track = Rect::from_x_y_ranges(canvas.track, area.y_range());
        if let Some(view) = &mut self.view {
            self.gestures.handle(ui, cx, canvas, track, hover, &mut view.span);
        }
    }
}
