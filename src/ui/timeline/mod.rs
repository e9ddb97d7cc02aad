//! The timeline: lanes of frames, steps, input, events, timers and plots, on one axis with one cursor.

mod area;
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
mod groups;
mod header;
mod heights;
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

use egui::{Rangef, Rect, Ui, UiBuilder};

use self::{
    area::{Area, AreaState},
    cache::ViewCache,
    canvas::Canvas,
    curves::PlotRow,
    filmstrip::Filmstrip,
    groups::Heading,
    lanes::Lane,
    listing::Listing,
    view::{CLOSE_SPAN, MIN_SPAN, View, extent},
};
pub use self::{arranging::channel_menu, groups::Group, header::header};
use super::{
    context::PanelContext,
    span::Span,
    widgets::{ExpressionField, empty},
};
use crate::session::Session;

const NAMES_WIDTH: f32 = 196.0;
const SCROLL_BAR_WIDTH: f32 = 12.0;
const RULER_HEIGHT: f32 = 24.0;
const OVERVIEW_HEIGHT: f32 = 20.0;
const NOTHING_PLOTTED: &str = "Click a value in State to plot it.";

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
    /// One for each [`Area`].
    areas: [AreaState; 4],
    overview_cache: Rc<ViewCache>,
}

#[derive(Default)]
struct PanelState {
    cache: Rc<ViewCache>,
    /// The view stays still while the ruler is dragged.
    is_scrubbing: bool,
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

    /// Brings the view up to date with the cursor, without drawing.
    pub fn follow(&mut self, session: &Session) {
        view::follow(&mut self.view, self.first_span.take(), session, false);
    }

    pub fn has_cursor_in_view(&self, session: &Session) -> bool {
        let x = session.axis.cursor_x(session.lanes(), session.cursor);
        self.shown_span().is_some_and(|span| (span.start..=span.end()).contains(&x))
    }

    pub fn fit(&mut self, session: &Session) {
        if let Some(view) = &mut self.view {
            view.span = Span::fitting(&extent(session), CLOSE_SPAN);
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
        match rows {
            Rows::All => self.show_all_rows(ui, cx, &canvas, body),
            Rows::Plots => {
                let plots = PlotRow::all(&canvas, cx);
                if plots.is_empty() {
                    empty(&mut ui.new_child(UiBuilder::new().max_rect(body)), NOTHING_PLOTTED);
                }
                self.show_plots(ui, cx, &canvas, (Area::PlotsPanel, body), plots);
            }
        }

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

    /// From the top: the pinned lanes, those that scroll, and the plots, which scroll by themselves.
    fn show_all_rows<'a>(
        &mut self,
        ui: &mut Ui,
        cx: &mut PanelContext<'a>,
        canvas: &Canvas<'a>,
        body: Rect,
    ) {
        let keeps_lanes = cx.session.transport.is_moving()
            || ui.rect_contains_pointer(ui.max_rect())
            || ui.input(|input| input.pointer.any_down());
        let [pinned, lanes] =
            [listing::pinned(canvas), self.listing.lanes(canvas, cx, keeps_lanes)]
                .map(|lanes| Vec::from_iter(lanes.into_iter().map(|it| it.with_height(canvas))));
        let total = |lanes: &[(Lane<'_>, f32)]| lanes.iter().map(|it| it.1).sum::<f32>();
        let (top, rest) =
            body.split_top_bottom_at_y(body.y_range().clamp(body.top() + total(&pinned)));
        self.show_area(ui, cx, canvas, (Area::Pinned, top), &pinned);

        let (mut plots, is_open) =
            (PlotRow::all(canvas, cx), !cx.settings.folded_groups.contains(&Group::Plots));
        let names = Vec::from_iter(plots.iter().map(|row| row.0[0].name.clone()));
        plots.retain(|_| is_open);
        let wanted = Vec::from_iter(plots.iter().map(|row| row.height(false)));
        let room = (rest.height() - groups::HEIGHT).max(0.0);
        let plots_room = heights::room_for_plots(&wanted, total(&lanes), room);
        let (middle, rest) = rest.split_top_bottom_at_y(rest.top() + room - plots_room);
        self.show_area(ui, cx, canvas, (Area::Lanes, middle), &lanes);

        let note = match is_open {
            _ if names.is_empty() => NOTHING_PLOTTED.into(),
            true => String::new(),
            false => names.join(", "),
        };
        let (row, bottom) = rest.split_top_bottom_at_y(rest.top() + groups::HEIGHT);
        let (group, title) = (Group::Plots, "Plots");
        let heading = Heading { group, title, is_open, idle: 0, shows_idle: false, note };
        heading.show(ui, cx, canvas, row.with_max_x(canvas.track.max));
        if bottom.is_positive() {
            self.show_plots(ui, cx, canvas, (Area::Plots, bottom), plots);
        }
    }

    fn show_plots(
        &mut self,
        ui: &mut Ui,
        cx: &mut PanelContext<'_>,
        canvas: &Canvas<'_>,
        (area, rect): (Area, Rect),
        plots: Vec<PlotRow<'_>>,
    ) {
        let wanted = Vec::from_iter(plots.iter().map(|row| row.height(area == Area::PlotsPanel)));
        let lanes =
            plots.into_iter().map(Lane::Plots).zip(heights::of_rows(&wanted, rect.height()));
        self.show_area(ui, cx, canvas, (area, rect), &Vec::from_iter(lanes));
    }
}
