//! The delta and the channels, stacked on one axis, with the cursors across them.

mod bands;
mod corners;
mod plot;

use std::ops::Range;

use egui::{
    Align2, Key, Rangef, Rect, Response, Role, ScrollArea, Sense, Shape, Stroke, Ui, UiBuilder,
    WidgetInfo, pos2, vec2,
};
use tickscope_laps::compare::{RunLabel, XAxis, wording};

use super::float_scroll_bars;
use crate::{
    session::compare::{CompareCommand, view::ComparisonView},
    ui::{
        command::{FileCommand, Purpose},
        command_table::CommandInfo,
        context::PanelContext,
        focus::{self, FollowFocus},
        span::{Span, round_interval},
        theme::{self, Palette},
        widgets::{Icon, dropdown},
    },
};

/// The width left of the plots, for their scales and the names of the bands.
const GUTTER: f32 = 60.0;
const AXIS_HEIGHT: f32 = 20.0;
const MIN_PLOT_HEIGHT: f32 = 64.0;
/// The delta is this many times as tall as a channel.
const DELTA_SHARE: f32 = 1.3;
const TICK_SPACING: f32 = 90.0;
const GRAB_DISTANCE: f32 = 6.0;
/// One press of an arrow moves the cursor by this fraction of the view.
const ARROW_SHARE: f64 = 0.01;
const MIN_VISIBLE_SHARE: f64 = 1e-6;

#[derive(Default)]
pub struct Charts {
    /// `None` shows everything.
    zoomed: Option<Span>,
    /// The choice of runs and the axis that `zoomed` belongs to.
    zoomed_for: (u64, XAxis),
    followed: f64,
    /// The zoom that keys asked for since the last frame.
    zoom_by: Option<f64>,
    drag_target: DragTarget,
}

/// What a drag moves.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum DragTarget {
    #[default]
    View,
    Cursor,
    SecondCursor,
}

/// The part of the axis in view, where it is on the screen, and the cursors on it.
struct Viewport {
    span: Span,
    xs: Rangef,
    cursor: f64,
    second_cursor: Option<f64>,
}

impl Viewport {
    fn visible(&self) -> Range<f64> {
        self.span.start..self.span.end()
    }

    fn x(&self, x_value: f64) -> f32 {
        self.span.screen_x(self.xs, x_value)
    }
}

pub fn header(ui: &mut Ui, cx: &mut PanelContext<'_>, view: &ComparisonView) {
    dropdown(ui, "Export", "Export", |ui| {
        for purpose in [Purpose::ExportComparison, Purpose::ExportCorners, Purpose::ExportPicture] {
            cx.menu_item(ui, CommandInfo::of(FileCommand::Ask(purpose)));
        }
    });
    for label in [RunLabel::B, RunLabel::A] {
        if view.runs[label.index()].as_recorded().is_some() {
            cx.button(ui, &format!("Debug {label} here"), CompareCommand::Debug(label));
        }
    }
    ui.add_space(8.0);
    cx.button(ui, "Mark", CompareCommand::ToggleMark);
    cx.button(ui, "Second cursor", CompareCommand::ToggleSecondCursor);
    cx.button(ui, "Difference", CompareCommand::ToggleDifference);
}

impl Charts {
    pub fn zoom(&mut self, factor: Option<f64>) {
        self.zoom_by = factor.map(|factor| factor * self.zoom_by.unwrap_or(1.0));
        self.zoomed = self.zoomed.filter(|_| factor.is_some());
    }

    pub fn show(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>, view: &ComparisonView) {
        let whole = ui.available_rect_before_wrap();
        let (body, axis) = whole.split_top_bottom_at_y(whole.bottom() - AXIS_HEIGHT);
        let numbers_height = if view.corners.is_empty() { 0.0 } else { corners::HEIGHT };
        let (numbers, body) = body.split_top_bottom_at_y(body.top() + numbers_height);
        let bands_height = (bands::HEIGHT * view.bands.len() as f32).min(0.3 * body.height());
        let (plots, bands) = body.split_top_bottom_at_y(body.bottom() - bands_height);
        let xs = Rangef::new(whole.left() + GUTTER, whole.right().max(whole.left() + 2.0 * GUTTER));
        let (cursor, second_cursor) = (cx.compare.cursor, cx.compare.second_cursor);
        let area = Rect::from_x_y_ranges(xs, whole.y_range());
        let response = ui.interact(area, ui.scope_id().with("charts"), Sense::click_and_drag());
        response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, "Compared channels"));
        let span = self.navigate(&response, cx, view);
        let viewport = Viewport { span, xs, cursor, second_cursor };

        if !view.corners.is_empty() {
            corners::show(ui, view, numbers, &viewport);
        }
        paint_axis(ui, view, axis, body.y_range(), &viewport);
        paint_cursors(ui, cx, body.y_range(), view, &viewport);
        let delta_share =
            if view.is_one_lap && view.overlays.is_empty() { 0.0 } else { DELTA_SHARE };
        let height = (plots.height() / (view.plots.len() as f32 + delta_share).max(1.0)).floor();
        let height = height.max(MIN_PLOT_HEIGHT);
        scrolled(ui, "plots", plots, |ui| {
            focus::scroll_by_arrows(ui, &response);
            if delta_share > 0.0 {
                let row = next_row(ui, (delta_share * height).floor());
                plot::delta(ui, view, row, &viewport);
            }
            for channel in &view.plots {
                let row = next_row(ui, height);
                if ui.is_rect_visible(row) {
                    plot::channel(ui, cx, view, channel, row, &viewport);
                }
            }
        });
        scrolled(ui, "bands", bands, |ui| {
            focus::scroll_by_arrows(ui, &response);
            for band in &view.bands {
                let row = next_row(ui, bands::HEIGHT);
                if ui.is_rect_visible(row) {
                    bands::show(ui, view, band, row, &viewport);
                }
            }
        });
    }

    fn navigate(
        &mut self,
        response: &Response,
        cx: &mut PanelContext<'_>,
        view: &ComparisonView,
    ) -> Span {
        let (state, extent, xs) = (cx.compare, view.extent(), response.rect.x_range());
        let key = (state.choices, view.along);
        if std::mem::replace(&mut self.zoomed_for, key) != key {
            self.zoomed = None;
        }
        let min_len = (MIN_VISIBLE_SHARE * (extent.end - extent.start)).max(1e-9);
        let all = Span::fitting(&extent, min_len);
        let mut span = self.zoomed.unwrap_or(all);

        self.follow_pointer(response, cx, span);
        nudge_cursors(response, cx, span);
        if let Some(factor) = self.zoom_by.take() {
            span.zoom(factor, state.cursor, &extent, min_len);
        }
        if !response.dragged() || self.drag_target == DragTarget::View {
            span.navigate(response, xs, &extent, min_len);
        }
        if std::mem::replace(&mut self.followed, state.cursor) != state.cursor {
            span.reveal(state.cursor, 0.0);
        }
        span.keep_near(&extent);
        self.zoomed = (span.len < all.len).then_some(span);
        let zoomed = self.zoomed.map(|span| span.start..span.end());
        cx.out.send_if(zoomed != state.zoomed, CompareCommand::Zoomed(zoomed.clone()));
        focus::context_menu(response, |ui| {
            use CompareCommand::{Debug, ToggleMark, ToggleSecondCursor};
            for command in [Debug(RunLabel::A), Debug(RunLabel::B), ToggleMark, ToggleSecondCursor]
            {
                cx.menu_item(ui, CommandInfo::of(command));
            }
        });
        self.zoomed.unwrap_or(all)
    }

    /// A click moves the cursor, and with Shift the second. A drag pans only if there is somewhere
    /// to pan to and it did not start on a cursor.
    fn follow_pointer(&mut self, response: &Response, cx: &mut PanelContext<'_>, span: Span) {
        let Some(pointer) = response.interact_pointer_pos() else { return };
        let (state, xs) = (cx.compare, response.rect.x_range());
        let (has_shift, origin) =
            response.ctx.input(|input| (input.modifiers.shift, input.pointer.press_origin()));
        let origin = origin.unwrap_or(pointer).x;
        let is_on = |x_value: f64| (span.screen_x(xs, x_value) - origin).abs() <= GRAB_DISTANCE;
        let is_click = response.clicked() || response.secondary_clicked();
        if is_click || response.drag_started() {
            self.drag_target = if has_shift || !is_click && state.second_cursor.is_some_and(is_on) {
                DragTarget::SecondCursor
            } else if is_click || is_on(state.cursor) || self.zoomed.is_none() {
                DragTarget::Cursor
            } else {
                DragTarget::View
            };
        }
        if is_click || response.drag_started() || response.drag_delta().x != 0.0 {
            let x_value = span.value_at(xs, pointer.x);
            cx.out.send_if(self.drag_target == DragTarget::Cursor, CompareCommand::Seek(x_value));
            cx.out.send_if(
                self.drag_target == DragTarget::SecondCursor,
                CompareCommand::SeekSecond(x_value),
            );
        }
    }
}

/// The left and right arrows move the cursor, and with Shift the second.
fn nudge_cursors(response: &Response, cx: &mut PanelContext<'_>, span: Span) {
    let presses = focus::net_presses(&response.ctx, response.id, [Key::ArrowLeft, Key::ArrowRight]);
    let (state, by) = (cx.compare, presses as f64 * ARROW_SHARE * span.len);
    let command = if response.ctx.input(|input| input.modifiers.shift) {
        CompareCommand::SeekSecond(state.second_cursor.unwrap_or(state.cursor) + by)
    } else {
        CompareCommand::Seek(state.cursor + by)
    };
    cx.out.send_if(presses != 0, command);
}

fn scrolled(ui: &mut Ui, name: &str, rect: Rect, rows: impl FnOnce(&mut Ui)) {
    let mut inside = ui.new_child(UiBuilder::new().id_salt(name).max_rect(rect));
    inside.spacing_mut().item_spacing.y = 0.0;
    float_scroll_bars(&mut inside);
    ScrollArea::vertical()
        .auto_shrink(false)
        .min_scrolled_height(0.0)
        .show_following_focus(&mut inside, rows);
}

fn next_row(ui: &mut Ui, height: f32) -> Rect {
    ui.allocate_space(vec2(ui.available_width(), height)).1
}

fn paint_axis(ui: &Ui, view: &ComparisonView, axis: Rect, grid: Rangef, viewport: &Viewport) {
    let (palette, span) = (Palette::of(ui), viewport.span);
    let interval = round_interval(span.len * f64::from(TICK_SPACING / viewport.xs.span()));
    let first = (span.start / interval).ceil();
    let ticks = (0..=(span.len / interval) as u32).map(|tick| (first + f64::from(tick)) * interval);
    for x_value in ticks.filter(|&x_value| x_value <= span.end()) {
        ui.painter().vline(viewport.x(x_value), grid, Stroke::new(1.0, palette.rule));
        let text = wording::with_unit(tick_label(x_value, interval), view.axis_unit());
        let galley = ui.painter().layout_no_wrap(text, theme::small_mono(), palette.weak);
        let center = pos2(viewport.x(x_value), axis.center().y);
        let rect = Align2::CENTER_CENTER.anchor_size(center, galley.size());
        if rect.right() <= axis.right() {
            ui.painter().galley(rect.min, galley, palette.weak);
        }
    }
}

/// Formats a tick with the decimals that ticks `interval` apart need.
fn tick_label(value: f64, interval: f64) -> String {
    match value.abs() {
        1e7.. if interval >= 1e6 => format!("{value:.1e}"),
        _ => wording::grouped(value, (-interval.log10()).ceil().clamp(0.0, 9.0) as usize),
    }
}

fn paint_cursors(
    ui: &Ui,
    cx: &PanelContext<'_>,
    ys: Rangef,
    view: &ComparisonView,
    viewport: &Viewport,
) {
    let palette = Palette::of(ui);
    let painter = ui.painter().with_clip_rect(Rect::from_x_y_ranges(viewport.xs, ys.expand(4.0)));
    let dashed = |x: f32, colour| {
        let ends = [pos2(x, ys.min), pos2(x, ys.max)];
        painter.extend(Shape::dashed_line(&ends, Stroke::new(1.0, colour), 4.0, 3.0));
    };
    for &mark in &cx.compare.marks {
        let x = viewport.x(view.x_of(mark));
        dashed(x, palette.alpha);
        Icon::Up.paint(&painter, pos2(x, ys.max), 4.0, palette.alpha);
    }
    let x = viewport.x(viewport.cursor);
    if let Some(second) = viewport.second_cursor.map(|x_value| viewport.x(x_value)) {
        let between = Rect::from_x_y_ranges(x.min(second)..=x.max(second), ys);
        painter.rect_filled(between, 0.0, palette.cursor.gamma_multiply(0.07));
        dashed(second, palette.cursor);
    }
    painter.vline(x, ys, Stroke::new(1.0, palette.cursor));
}
