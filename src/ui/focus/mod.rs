//! The keyboard's focus among the controls: its order, its ring, and the keys that it takes.

mod menus;

use egui::{
    Context, Event, FocusDirection, Id, Key, LayerId, Modifiers, Popup, Response, StrokeKind, Ui,
    Vec2, WidgetRect,
    accesskit::{Action, ActionRequest, TreeId},
    vec2,
};

pub use self::menus::{asks_for_menu, context_menu};
use super::theme::{self, Palette};
use crate::analysis::search::Direction;

/// Commands have these too, and a list that has the focus comes first.
const PAGING_KEYS: [Key; 4] = [Key::PageUp, Key::PageDown, Key::Home, Key::End];
/// Controls whose middles are this close in height are in one row.
const SAME_ROW: f32 = 6.0;
const ZOOM_PER_KEY: f32 = 1.5;
pub const POINTS_PER_ARROW: f32 = 40.0;

/// The control that takes the paging keys while it has the focus.
#[derive(Clone, Copy, PartialEq)]
struct Pager(Id);

/// The control that was last scrolled into view.
#[derive(Clone, Copy, PartialEq)]
struct Revealed(Option<Id>);

/// Those that Tab stops at, in reading order. egui goes by the order of drawing, which is backwards
/// in every row that is laid out from the right.
pub fn stops<'a>(widgets: impl Iterator<Item = &'a WidgetRect>) -> Vec<WidgetRect> {
    let mut stops: Vec<WidgetRect> =
        widgets.filter(|it| it.enabled && it.sense.is_focusable()).copied().collect();
    // What is scrolled out of sight is not beside what it is hidden behind.
    let share_a_row = |a: &WidgetRect, b: &WidgetRect| {
        (a.rect.center().y - b.rect.center().y).abs() < SAME_ROW
            && a.interact_rect.is_positive() == b.interact_rect.is_positive()
    };
    for row in stops.chunk_by_mut(share_a_row) {
        row.sort_by(|a, b| a.rect.left().total_cmp(&b.rect.left()));
    }
    stops
}

/// Moves on as Tab does.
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

/// Keeps this frame's Tab or arrow from moving the focus.
pub fn stay(ctx: &Context) {
    ctx.memory_mut(|memory| memory.move_focus(FocusDirection::None));
}

/// As it was last drawn.
pub fn focused(ctx: &Context) -> Option<WidgetRect> {
    let id = ctx.memory(|memory| memory.focused())?;
    ctx.viewport(|it| it.this_pass.widgets.get(id).or(it.prev_pass.widgets.get(id)).copied())
}

pub fn before_drawing(ctx: &Context) {
    menus::note_opener(ctx);
    reveal(ctx);
}

pub fn after_drawing(ui: &Ui) {
    menus::close_if_used(ui.ctx());
    paint_ring(ui);
}

/// Scrolls a control that has just got the focus into view.
fn reveal(ctx: &Context) {
    let focused = focused(ctx);
    let now = Revealed(focused.map(|widget| widget.id));
    let is_new = ctx.data_mut(|data| {
        std::mem::replace(data.get_temp_mut_or(Id::NULL, Revealed(None)), now) != now
    });
    let is_cut_off = |widget: &WidgetRect| {
        let wanted = widget.rect.size().min(Vec2::splat(theme::ROW)) - Vec2::splat(2.0);
        (widget.interact_rect.size() - wanted).min_elem() < 0.0
    };
    if let Some(widget) = focused.filter(|widget| is_new && is_cut_off(widget)) {
        let request = ActionRequest {
            action: Action::ScrollIntoView,
            target_tree: TreeId::ROOT,
            target_node: widget.id.accesskit_id(),
            data: None,
        };
        ctx.input_mut(|input| input.events.push(Event::AccessKitActionRequest(request)));
        ctx.request_repaint();
    }
}

/// One ring for every kind of control, painted or not.
fn paint_ring(ui: &Ui) {
    if let Some(widget) = focused(ui.ctx()).filter(|widget| widget.interact_rect.is_positive()) {
        let (painter, stroke) = (ui.ctx().layer_painter(widget.layer_id), Palette::of(ui).ring());
        painter.rect_stroke(widget.interact_rect, theme::ROUNDING, stroke, StrokeKind::Middle);
    }
}

/// Whether a key is for the control that has the focus, and so gives no command.
pub fn takes_key(ctx: &Context, key: Key, held: Modifiers) -> bool {
    let Some(id) = ctx.memory(|memory| memory.focused()) else { return false };
    let is_paging = PAGING_KEYS.contains(&key) && held.is_none();
    menus::is_menu_key(key, held)
        || (is_paging && ctx.data(|data| data.get_temp(Id::NULL)) == Some(Pager(id)))
}

/// How often a key was pressed for the control with this id, which then keeps the focus.
pub fn presses(ctx: &Context, id: Id, key: Key) -> usize {
    if !ctx.memory(|memory| memory.has_focus(id)) || Popup::is_any_open(ctx) {
        return 0;
    }
    if PAGING_KEYS.contains(&key) {
        ctx.data_mut(|data| data.insert_temp(Id::NULL, Pager(id)));
    }
    let count = ctx.input(|input| if input.modifiers.command { 0 } else { input.num_presses(key) });
    if count > 0 {
        stay(ctx);
    }
    count
}

/// The presses of `more`, less those of `less`.
pub fn net_presses(ctx: &Context, id: Id, [less, more]: [Key; 2]) -> isize {
    presses(ctx, id, more) as isize - presses(ctx, id, less) as isize
}

/// The arrows that were pressed for a control, to the right and down.
pub fn arrows(ctx: &Context, id: Id) -> Vec2 {
    let along = |keys: [Key; 2]| net_presses(ctx, id, keys) as f32;
    vec2(along([Key::ArrowLeft, Key::ArrowRight]), along([Key::ArrowUp, Key::ArrowDown]))
}

/// Lets the up and down arrows scroll the area that `ui` is in, while `response` has the focus.
pub fn scroll_by_arrows(ui: &Ui, response: &Response) {
    let lines = net_presses(ui.ctx(), response.id, [Key::ArrowDown, Key::ArrowUp]);
    if lines != 0 {
        ui.scroll_with_delta(vec2(0.0, lines as f32 * POINTS_PER_ARROW));
    }
}

/// The factor by which plus and minus were pressed to zoom a view, or `None` for 0, which resets it.
pub fn zoom(response: &Response) -> Option<f32> {
    let count = |key: Key| presses(&response.ctx, response.id, key) as i32;
    let closer = count(Key::Plus) + count(Key::Equals) - count(Key::Minus);
    (count(Key::Num0) == 0).then(|| ZOOM_PER_KEY.powi(closer))
}
