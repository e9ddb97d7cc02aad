//! The keyboard's focus among the controls: its order, its ring, and the keys that it takes.

use egui::{
    Context, Event, FocusDirection, Id, Key, LayerId, Modifiers, Popup, Response, Role,
    SetOpenCommand, StrokeKind, Ui, Vec2, WidgetRect,
    accesskit::{Action, ActionRequest, TreeId},
    containers::menu::{MenuState, SubMenu},
    output::OutputEvent,
    vec2,
};

use super::theme::{self, Palette};
use crate::analysis::search::Direction;

/// Commands have these too, and a list that has the focus comes first.
const PAGING_KEYS: [Key; 4] = [Key::PageUp, Key::PageDown, Key::Home, Key::End];
/// Controls whose middles are this close in height are in one row.
const SAME_ROW: f32 = 6.0;
const POINTS_PER_ARROW: f32 = 40.0;

/// The control that takes the paging keys while it has the focus.
#[derive(Clone, Copy, PartialEq)]
struct Pager(Id);

/// The control that was last scrolled into view.
#[derive(Clone, Copy, PartialEq)]
struct Revealed(Option<Id>);

/// The control that had the focus when the open menu was opened.
#[derive(Clone, Copy)]
struct Opener(Option<Id>);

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
    if !Popup::is_any_open(ctx) {
        let opener = Opener(ctx.memory(|memory| memory.focused()));
        ctx.data_mut(|data| data.insert_temp(Id::NULL, opener));
    }
    reveal(ctx);
}

pub fn after_drawing(ui: &Ui) {
    close_used_menu(ui.ctx());
    paint_ring(ui);
}

/// egui closes a menu when an item is clicked, but not when it is chosen with a key.
fn close_used_menu(ctx: &Context) {
    let Some(item) = focused(ctx).filter(|_| Popup::is_any_open(ctx)) else { return };
    let (layer, dialog) = (item.layer_id, ctx.memory(|memory| memory.top_modal_layer()));
    if layer == LayerId::background()
        || Some(layer) == dialog
        || ctx.input(|it| it.pointer.any_click())
    {
        return;
    }
    let is_choice =
        |event: &OutputEvent| matches!(event, OutputEvent::Clicked(it) if it.role == Role::Button);
    let submenu = Some(SubMenu::id_from_widget_id(item.id));
    if ctx.output(|output| output.events.iter().any(is_choice))
        && MenuState::from_id(ctx, layer.id, |menu| menu.open_item != submenu)
    {
        Popup::close_all(ctx);
        match ctx.data(|data| data.get_temp(Id::NULL)) {
            Some(Opener(Some(id))) => give(ctx, id),
            _ => ctx.request_repaint(),
        }
    }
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
    is_menu_key(key, held)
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

fn is_menu_key(key: Key, held: Modifiers) -> bool {
    key == Key::Menu || (key == Key::F10 && held.shift_only())
}

/// Whether a control's menu was just asked for, by a right click, Shift+F10 or the menu key.
pub fn asks_for_menu(response: &Response) -> bool {
    let is_asking = |event: &Event| match *event {
        Event::Key { key, pressed, modifiers, .. } => pressed && is_menu_key(key, modifiers),
        _ => false,
    };
    response.secondary_clicked()
        || (response.has_focus() && response.ctx.input(|input| input.events.iter().any(is_asking)))
}

/// A right-click menu that the keyboard opens too.
pub fn context_menu(response: &Response, contents: impl FnOnce(&mut Ui)) {
    let mut popup = Popup::context_menu(response);
    if !response.secondary_clicked() {
        let is_asked = asks_for_menu(response);
        if is_asked {
            popup = popup.open_memory(SetOpenCommand::Bool(true));
        }
        if is_asked || Popup::position_of_id(&response.ctx, popup.get_id()).is_none() {
            let top = response.interact_rect.top();
            popup = popup.anchor(response.interact_rect.with_max_y(top + theme::ROW));
        }
    }
    popup.show(contents);
}
