//! The timeline: lanes of frames, steps, input, events, timers and plots, on one axis with one cursor.

mod arranging;
mod axes;
mod cache;
mod canvas;
mod cells;
mod curves;
mod events;
mod filmstrip;
mod frames;
mod gestures;
mod hits;
mod inputs;
mod lanes;
mod listing;
mod log;
mod marks;
mod ruler;
mod spans;
mod strip;
mod timers;
mod view;

use std::rc::Rc;

use egui::{
    Button, Rangef, Rect, Role, ScrollArea, Sense, Stroke, Ui, UiBuilder, WidgetInfo, vec2,
};
use tickscope_format::words::grouped;
use tickscope_run::cursor::TimeAxis;

pub use self::arranging::channel_menu;
use self::{
    cache::ViewCache,
    canvas::Canvas,
    curves::PlotRow,
    filmstrip::Filmstrip,
    gestures::{Gestures, Hover},
    lanes::Lane,
    listing::Listing,
    view::{CLOSE_SPAN, MIN_SPAN, View, extent},
};
use super::{
    command::ViewCommand,
    context::PanelContext,
    focus::FollowFocus,
    layout::Pane,
    span::Span,
    theme,
    widgets::{ExpressionField, empty, mono},
};
use crate::session::{Plotted, Session, TransportCommand};

const NAMES_WIDTH: f32 = 196.0;
const SCROLL_BAR_WIDTH: f32 = 12.0;
const RULER_HEIGHT: f32 = 24.0;
const OVERVIEW_HEIGHT: f32 = 24.0;

/// The Timeline panel shows all rows, and the Plots panel only the plots. They share one view.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rows {
    All,
    Plots,
}

#[derive(Default)]
pub struct Timeline {
    /// `None` until it has been drawn once.
    view: Option<View>,
    pub filmstrip: Filmstrip,
    listing: Listing,
    new_row: ExpressionField,
    /// The span to start with, in place of the usual one.
    first_span: Option<Span>,
    /// One for each kind of [`Rows`].
    panels: [PanelState; 2],
    overview_cache: Rc<ViewCache>,
}

#[derive(Default)]
struct PanelState {
    gestures: Gestures,
    cache: Rc<ViewCache>,
    /// The view stays still while the ruler is dragged.
    is_scrubbing: bool,
    /// The plots when it was last drawn, so that a new one can be scrolled into view.
    plots: Option<Vec<Plotted>>,
}

impl Timeline {
    #[cfg(test)]
    pub fn span(&self) -> Span {
        self.shown_span().expect("the timeline has been drawn")
    }

    #[cfg(test)]
    pub fn forget_drawings(&mut self) {
        (self.panels[0].cache, self.overview_cache) = Default::default();
    }

    pub fn shown_span(&self) -> Option<Span> {
        self.view.map(|view| view.span).or(self.first_span)
    }

    /// It holds also before the timeline has been drawn.
    pub fn show_span(&mut self, span: Span) {
        (self.view, self.first_span) = (None, Some(span));
    }

    pub fn zoom(&mut self, session: &Session, factor: f64) {
        if let Some(view) = &mut self.view {
            view.span.zoom(factor, view.cursor_x, &extent(session), MIN_SPAN);
        }
    }

    /// Shows a few seconds around the cursor, unless the view is closer already.
    pub fn zoom_to_cursor(&mut self, session: &Session) {
        const SECONDS: f64 = 3.0;
        if let Some(view) = &mut self.view {
            let len = view.span.len.min(SECONDS * f64::from(session.game().steps_per_second));
            view.span = Span::around(session.axis.cursor_x(session.lanes(), session.cursor), len);
        }
    }

    pub fn fit(&mut self, session: &Session) {
        if let Some(view) = &mut self.view {
            view.span = Span::fitting(&extent(session), CLOSE_SPAN);
        }
    }

    pub fn header(ui: &mut Ui, cx: &mut PanelContext<'_>) {
        let session = cx.session;
        channel_menu(ui, cx);
        ui.add_space(8.0);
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
        ui.label(mono(format!(
            "step {}  frame {}  {seconds:.3} s",
            grouped(session.number()),
            grouped(frame)
        )));
        if session.file.is_awaiting_step() {
            ui.colored_label(theme::Palette::of(ui).cursor, "Still reading. The timeline is at");
        }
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

    pub fn show(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>, rows: Rows) {
        let (session, whole) = (cx.session, ui.max_rect());
        let left = whole.left() + NAMES_WIDTH.min(whole.width() / 3.0);
        let track = Rangef::new(left, (whole.right() - SCROLL_BAR_WIDTH).max(left + 1.0));
        let (ruler, rest) = whole.split_top_bottom_at_y(whole.top() + RULER_HEIGHT);
        let overview_height = if rows == Rows::All { OVERVIEW_HEIGHT } else { 0.0 };
        let (body, overview) = rest.split_top_bottom_at_y(whole.bottom() - overview_height);

        let is_scrubbing = self.panels.iter().any(|panel| panel.is_scrubbing);
        let span = view::follow(&mut self.view, self.first_span.take(), session, is_scrubbing);
        let rect = Rect::from_x_y_ranges(track, whole.y_range());
        let canvas =
            Canvas::new(ui, session, span, rect, 1.0, &mut self.panels[rows as usize].cache);
        let keeps_lanes = session.transport.is_moving()
            || ui.rect_contains_pointer(whole)
            || ui.input(|input| input.pointer.any_down());
        let lanes = match rows {
            Rows::All => self.listing.lanes(&canvas, cx, keeps_lanes),
            Rows::Plots => PlotRow::all(&canvas, cx).into_iter().map(Lane::Plots).collect(),
        };

        let mut body_ui = ui.new_child(UiBuilder::new().max_rect(body));
        if lanes.is_empty() {
            empty(
                &mut ui.new_child(UiBuilder::new().max_rect(body)),
                "Nothing is plotted. Click a value in State, or pick a channel above.",
            );
        }
        ScrollArea::vertical()
            .auto_shrink(false)
            .scroll_source(egui::scroll_area::ScrollSource {
                drag: egui::scroll_area::DragScroll::Never,
                ..Default::default()
            })
            .show_following_focus(&mut body_ui, |ui| {
                self.show_lanes(ui, cx, &canvas, &lanes, rows)
            });

        let name = if rows == Rows::All { "Scrubber" } else { "Scrubber of the plots" };
        self.panels[rows as usize].is_scrubbing = ruler::show_ruler(ui, cx, &canvas, ruler, name);
        if rows == Rows::All {
            ruler::show_overview(ui, cx, &canvas, overview, &mut self.overview_cache);
        }
        let above_overview = Rangef::new(whole.top(), overview.top());
        ruler::paint_gaps(&canvas, body.y_range());
        ruler::paint_loop(&canvas, above_overview);
        ruler::paint_cursor(&canvas, above_overview);
        if rows == Rows::All {
            let (corner, rest) = ruler.split_left_right_at_x(track.min);
            arranging::show_field(ui, cx, &mut self.new_row, corner, rest);
        }
    }

    fn show_lanes(
        &mut self,
        ui: &mut Ui,
        cx: &mut PanelContext<'_>,
        canvas: &Canvas<'_>,
        lanes: &[Lane<'_>],
        kind: Rows,
    ) {
        let heights = heights(lanes, ui.available_height(), kind);
        let size = vec2(
            ui.available_width(),
            heights.iter().sum::<f32>().max(ui.available_height()).floor(),
        );
        let (area, _) = ui.allocate_exact_size(size, Sense::hover());
        let track = Rect::from_x_y_ranges(canvas.track, area.y_range());
        let response = ui.interact(track, ui.scope_id().with("lanes"), Sense::click_and_drag());
        let name = if kind == Rows::All { "Lanes" } else { "Plotted channels" };
        response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, name));
        let (canvas, panel) = (&canvas.clipped(ui.clip_rect()), &mut self.panels[kind as usize]);
        let plots = cx.session.plots.shown.iter().map(|plot| plot.what.clone()).collect();
        let known = panel.plots.replace(plots);
        let is_new = |what: &Plotted| known.as_ref().is_some_and(|known| !known.contains(what));

        let pointer =
            ui.input(|input| input.pointer.press_origin().or(input.pointer.interact_pos()));
        let (mut hover, mut drop_target, mut new_rows) = (Hover::default(), None, Rect::NOTHING);
        let mut top = area.top();
        for (lane, height) in lanes.iter().zip(heights) {
            let rows = Rangef::new(top, top + height);
            let rect = Rect::from_x_y_ranges(area.left()..=canvas.track.max, rows);
            top = rows.max;
            if let Lane::Plots(row) = lane {
                let mut plots = row.0.iter().filter_map(|it| Some(&it.plot?.what));
                if plots.clone().any(is_new) {
                    new_rows |= rect;
                }
                if ui.rect_contains_pointer(rect) {
                    drop_target = plots.next().map(|what| (what, rect));
                }
            }
            if !ui.clip_rect().y_range().intersects(rows) {
                continue;
            }
            ui.painter().hline(
                area.left() + 8.0..=canvas.track.max,
                rows.max,
                Stroke::new(1.0, canvas.palette.rule),
            );
            if lane.show_name(ui, cx, canvas, rect.with_max_x(canvas.track.min)) {
                self.listing.toggle_fold(lane);
            }
            let pointer = pointer.filter(|pointer| rows.contains(pointer.y));
            let hit = lane.paint(ui, canvas, rows, pointer);
            if pointer.is_some() {
                hover = hit;
            }
            match *lane {
                Lane::Input(control) => panel.gestures.paint(canvas, control, rows),
                Lane::Pictures => self.filmstrip.paint(canvas, rows),
                _ => {}
            }
        }
        if new_rows.is_positive() {
            ui.scroll_to_rect(new_rows, None);
        }
        arranging::take_drop(ui, cx, area, drop_target);

        if let Some(view) = &mut self.view {
            panel.gestures.handle(ui, cx, canvas, response, hover, &mut view.span);
        }
    }
}

/// Curves share the room that is left over. On the timeline, a row that was resized keeps its height.
fn heights(lanes: &[Lane<'_>], room: f32, kind: Rows) -> Vec<f32> {
    let grows = |lane: &Lane<'_>| {
        let Lane::Plots(row) = lane else { return false };
        !row.is_spans()
            && (kind == Rows::Plots || row.0[0].plot.is_none_or(|it| it.height.is_none()))
    };
    let spare = (room - lanes.iter().map(Lane::height).sum::<f32>()).max(0.0);
    let share = (spare / lanes.iter().filter(|lane| grows(lane)).count().max(1) as f32).floor();
    lanes.iter().map(|lane| lane.height() + if grows(lane) { share } else { 0.0 }).collect()
}
