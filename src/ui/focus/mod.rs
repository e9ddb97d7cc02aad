//! Keyboard focus: the Tab order, the focus ring, and the keys that a focused control takes.

mod keys;
mod menus;

use egui::{
    Align, Context, Id, LayerId, ScrollArea, StrokeKind, Ui, Vec2, WidgetRect,
    scroll_area::ScrollAreaOutput, style::ScrollAnimation,
};
use tickscope_analysis::search::Direction;

pub use self::{
    keys::{
        POINTS_PER_ARROW, arrows, net_presses, scroll_by_arrows, set_takes_tab, stay, takes_key,
        zoom,
    },
    menus::{asks_for_menu, context_menu, menu_of},
};
use super::theme::{self, Palette};

/// Controls whose centres are this close in height are in one row.
const SAME_ROW: f32 = 6.0;

#[derive(Clone, Copy, Default)]
struct State {
    /// A field that a command has opened, and that does not have the focus yet.
    opening_field: Option<Id>,
    focused_last_frame: Option<Id>,
    /// A control that has just got the focus and is out of view.
    scroll_to: Option<Id>,
}

fn with_state<R>(ctx: &Context, change: impl FnOnce(&mut State) -> R) -> R {
    ctx.data_mut(|data| change(data.get_temp_mut_or_default(Id::NULL)))
}

/// Returns the controls that Tab stops at, in reading order. egui uses the order of drawing, which
/// is backwards in a row that is laid out from the right.
pub fn stops<'a>(widgets: impl Iterator<Item = &'a WidgetRect>) -> Vec<WidgetRect> {
    let mut stops: Vec<WidgetRect> =
        widgets.filter(|it| it.enabled && it.sense.is_focusable()).copied().collect();
    // A control that is scrolled out of view, even partly, shares no row with those that it is behind.
    let y = |it: &WidgetRect| {
        if it.interact_rect.is_positive() { it.interact_rect } else { it.rect }.center().y
    };
    let share_a_row = |a: &WidgetRect, b: &WidgetRect| {
        (y(a) - y(b)).abs() < SAME_ROW
            && a.interact_rect.is_positive() == b.interact_rect.is_positive()
    };
    for row in stops.chunk_by_mut(share_a_row) {
        row.sort_by(|a, b| a.rect.left().total_cmp(&b.rect.left()));
    }
    stops
}

/// Moves the focus to the next or previous Tab stop.
pub fn advance(ctx: &Context, direction: Direction) {
    let mut stops = ctx.viewport(|it| stops(it.prev_pass.widgets.get_layer(LayerId::background())));
    if direction == Direction::Back {
        stops.reverse();
    }
    let focused = ctx.memory(|memory| memory.focused());
    let next = stops.iter().skip_while(|stop| Some(stop.id) != focused).nth(1);
    if let Some(stop) = next.or(stops.first()) {
        give(ctx, stop.id);
    }
}

pub fn give(ctx: &Context, id: Id) {
    stay(ctx);
    ctx.memory_mut(|memory| memory.request_focus(id));
    ctx.request_repaint();
}

/// Gives the focus to a text field that is drawn from the next frame on. Until it has the focus,
/// keys reach neither the game nor the commands.
pub fn open_field(ctx: &Context, id: Id) {
    with_state(ctx, |state| state.opening_field = Some(id));
    ctx.request_repaint();
}

pub fn is_field_opening(ctx: &Context) -> bool {
    with_state(ctx, |state| state.opening_field.is_some())
}

/// The focused control, as it was last drawn.
pub fn focused(ctx: &Context) -> Option<WidgetRect> {
    let id = ctx.memory(|memory| memory.focused())?;
    ctx.viewport(|it| it.this_pass.widgets.get(id).or(it.prev_pass.widgets.get(id)).copied())
}

pub fn before_drawing(ctx: &Context) {
    menus::remember_opener(ctx);
    // A dialog that has just closed blocks the focus for one more frame.
    if ctx.memory(|memory| memory.top_modal_layer().is_none())
        && let Some(field) = with_state(ctx, |state| state.opening_field.take())
    {
        give(ctx, field);
    }
    let is_cut_off = |widget: &WidgetRect| {
        let wanted = widget.rect.size().min(Vec2::splat(theme::ROW)) - Vec2::splat(2.0);
        (widget.interact_rect.size() - wanted).min_elem() < 0.0
    };
    let focused = focused(ctx);
    with_state(ctx, |state| {
        let now = focused.map(|widget| widget.id);
        let is_new = std::mem::replace(&mut state.focused_last_frame, now) != now;
        state.scroll_to = now.filter(|_| is_new && focused.as_ref().is_some_and(is_cut_off));
    });
}

pub fn after_drawing(ui: &Ui) {
    if let Some(item) = focused(ui.ctx())
        && let Some(opener) = menus::close_if_item_used(ui.ctx(), &item)
    {
        give(ui.ctx(), opener);
    }
    paint_ring(ui);
}

pub trait FollowFocus {
    /// Like `show`, but also scrolls to a control inside when that gets the focus.
    fn show_following_focus<R>(
        self,
        ui: &mut Ui,
        contents: impl FnOnce(&mut Ui) -> R,
    ) -> ScrollAreaOutput<R>;
}

impl FollowFocus for ScrollArea {
    fn show_following_focus<R>(
        self,
        ui: &mut Ui,
        contents: impl FnOnce(&mut Ui) -> R,
    ) -> ScrollAreaOutput<R> {
        let target = with_state(ui.ctx(), |state| state.scroll_to);
        let drawn = |ui: &Ui| ui.ctx().viewport(|it| it.this_pass.widgets.get(target?).copied());
        self.show(ui, |ui| {
            let is_outside = drawn(ui).is_some();
            let result = contents(ui);
            if let Some(widget) = drawn(ui).filter(|it| !is_outside && it.layer_id == ui.layer_id())
            {
                ui.scroll_to_rect_animation(
                    widget.rect,
                    Some(Align::Center),
                    ScrollAnimation::none(),
                );
            }
            result
        })
    }
}

/// Paints the same focus ring on egui's widgets and on our painted ones.
fn paint_ring(ui: &Ui) {
    if let Some(widget) = focused(ui.ctx()).filter(|widget| widget.interact_rect.is_positive()) {
        let (painter, stroke) = (ui.ctx().layer_painter(widget.layer_id), Palette::of(ui).ring());
        painter.rect_stroke(widget.interact_rect, theme::ROUNDING, stroke, StrokeKind::Middle);
    }
}
