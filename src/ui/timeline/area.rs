//! A stack of lanes that scrolls as one, and takes the pointer's gestures.

use egui::{
    Align, Align2, Rangef, Rect, Role, ScrollArea, Sense, Stroke, Ui, UiBuilder, WidgetInfo,
    scroll_area::{DragScroll, ScrollSource},
    style::ScrollAnimation,
    vec2,
};
use tickscope_analysis::story::EdgeRef;
use tickscope_engine::sim::scene::is_within;
use tickscope_format::tree::Path;

use super::{
    Timeline, arranging,
    canvas::{Canvas, text_width},
    gestures::{Gestures, Hover},
    lanes::Lane,
};
use crate::{
    session::Plotted,
    ui::{
        context::PanelContext,
        focus::FollowFocus,
        theme::{self, Palette},
        widgets::{Icon, named},
    },
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Area {
    Pinned,
    Lanes,
    Plots,
    PlotsPanel,
}

#[derive(Default)]
pub struct AreaState {
    gestures: Gestures,
    /// The plots and what was selected when it was last drawn. What is new is scrolled into view.
    plots: Option<Vec<Plotted>>,
    press: Option<EdgeRef>,
    body: Option<Path>,
}

impl Area {
    fn name(self) -> &'static str {
        match self {
            Self::Pinned => "Pinned lanes",
            Self::Lanes => "Lanes",
            Self::Plots => "Rows of plots",
            Self::PlotsPanel => "Plotted channels",
        }
    }
}

impl Timeline {
    /// Each of `lanes` comes with its height.
    pub(super) fn show_area(
        &mut self,
        ui: &mut Ui,
        cx: &mut PanelContext<'_>,
        canvas: &Canvas<'_>,
        (area, rect): (Area, Rect),
        lanes: &[(Lane<'_>, f32)],
    ) {
        let mut ui = ui.new_child(UiBuilder::new().id_salt(area.name()).max_rect(rect));
        ui.shrink_clip_rect(rect);
        ScrollArea::vertical()
            .auto_shrink(false)
            .min_scrolled_height(0.0)
            .scroll_source(ScrollSource { drag: DragScroll::Never, ..Default::default() })
            .show_following_focus(&mut ui, |ui| self.show_lanes(ui, cx, canvas, area, lanes));
    }

    fn show_lanes(
        &mut self,
        ui: &mut Ui,
        cx: &mut PanelContext<'_>,
        canvas: &Canvas<'_>,
        area: Area,
        lanes: &[(Lane<'_>, f32)],
    ) {
        let height = lanes.iter().map(|it| it.1).sum::<f32>().max(ui.available_height()).floor();
        let (whole, _) = ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::hover());
        let track = Rect::from_x_y_ranges(canvas.track, whole.y_range());
        // The keys do nothing there that they cannot do in the other lanes.
        let is_tab_stop = area != Area::Pinned && !lanes.is_empty();
        let sense = if is_tab_stop { Sense::click_and_drag() } else { Sense::CLICK | Sense::DRAG };
        let response = ui.interact(track, ui.scope_id().with("lanes"), sense);
        response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, area.name()));
        let (canvas, state) = (&canvas.clipped(ui.clip_rect()), &mut self.areas[area as usize]);
        let plots = cx.session.plots.shown.iter().map(|plot| plot.what.clone()).collect();
        let known = state.plots.replace(plots);
        let is_new = |what: &Plotted| known.as_ref().is_some_and(|known| !known.contains(what));
        let (press, body) = (cx.session.selected, cx.session.plots.selected_body());
        let new_press = press.filter(|_| state.press != press);
        let new_body = body.filter(|_| state.body.as_ref() != body).map(ToString::to_string);
        (state.press, state.body) = (press, body.cloned());

        let pointer =
            ui.input(|input| input.pointer.press_origin().or(input.pointer.interact_pos()));
        let (mut hover, mut drop_target, mut to_reveal) = (Hover::default(), None, Rect::NOTHING);
        let (mut top, in_view) = (whole.top(), ui.clip_rect().y_range());
        let (mut above, mut below) = (Vec::new(), Vec::new());
        for (lane, height) in lanes {
            let rows = Rangef::new(top, top + height);
            let rect = Rect::from_x_y_ranges(whole.left()..=canvas.track.max, rows);
            top = rows.max;
            match lane {
                Lane::Plots(row) => {
                    let mut plots = row.0.iter().filter_map(|it| Some(&it.plot?.what));
                    if plots.clone().any(is_new) {
                        to_reveal |= rect;
                    }
                    if ui.rect_contains_pointer(rect) {
                        drop_target = plots.next().map(|what| (what, rect));
                    }
                }
                Lane::Input(control) if new_press.is_some_and(|it| it.control == *control) => {
                    to_reveal = rect
                }
                Lane::Timer((path, _))
                    if new_body.as_ref().is_some_and(|it| is_within(path, it)) =>
                {
                    to_reveal |= rect
                }
                _ => {}
            }
            if rows.center() < in_view.min {
                above.push(rect);
            } else if rows.center() > in_view.max {
                below.push(rect);
            }
            if !in_view.intersects(rows) {
                continue;
            }
            let rule = Stroke::new(1.0, canvas.palette.rule);
            ui.painter().hline(whole.left() + 8.0..=canvas.track.max, rows.max - 0.5, rule);
            if lane.show_name(ui, cx, canvas, rect) {
                self.listing.toggle_fold(lane);
                ui.ctx().request_repaint();
            }
            let pointer = pointer.filter(|pointer| rows.contains(pointer.y));
            let hit = lane.paint(ui, canvas, rows, pointer);
            if pointer.is_some() {
                hover = hit;
            }
            match *lane {
                Lane::Input(control) => state.gestures.paint(canvas, control, rows),
                Lane::Pictures => self.filmstrip.paint(canvas, rows),
                _ => {}
            }
        }
        let corners = Rect::from_x_y_ranges(canvas.track, in_view);
        if more_button(ui, corners, Align2::RIGHT_TOP, above.len(), area) {
            ui.scroll_to_rect(above[above.len() - 1], Some(Align::BOTTOM));
        }
        if more_button(ui, corners, Align2::RIGHT_BOTTOM, below.len(), area) {
            ui.scroll_to_rect(below[0], Some(Align::TOP));
        }
        if to_reveal.is_positive() {
            ui.scroll_to_rect_animation(to_reveal, None, ScrollAnimation::none());
        }
        arranging::take_drop(ui, cx, whole, drop_target);

        if let Some(view) = &mut self.view {
            state.gestures.handle(ui, cx, canvas, response, hover, &mut view.span);
        }
    }
}

/// Says in a corner how many rows are out of view that way, since the wheel over the lanes zooms.
/// Returns whether it was clicked.
fn more_button(ui: &Ui, within: Rect, corner: Align2, count: usize, area: Area) -> bool {
    if count == 0 {
        return false;
    }
    let (icon, side) =
        if corner == Align2::RIGHT_TOP { (Icon::Up, "above") } else { (Icon::Down, "below") };
    let (text, palette) = (format!("{count} more"), Palette::of(ui));
    let rect =
        corner.align_size_within_rect(vec2(text_width(&text) + 20.0, 14.0), within.shrink(1.0));
    let response = ui.interact(rect, ui.scope_id().with(side), Sense::CLICK);
    let response = named(response, &format!("{}: {text} {side}", area.name()));
    ui.painter().rect_filled(rect, theme::ROUNDING, palette.hovered);
    let colour = if response.hovered() { palette.accent } else { palette.text };
    icon.paint(ui.painter(), rect.left_center() + vec2(9.0, 0.0), 3.0, colour);
    let at = rect.left_center() + vec2(16.0, 0.0);
    ui.painter().text(at, Align2::LEFT_CENTER, text, theme::small(), colour);
    response.clicked()
}
