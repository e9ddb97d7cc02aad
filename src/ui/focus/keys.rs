//! The keys that the focused control takes: arrows, paging and zoom.

use egui::{Context, Id, Key, Modifiers, Popup, Response, Ui, Vec2, vec2};

/// These are also shortcuts, but a focused list gets them first.
const PAGING_KEYS: [Key; 4] = [Key::PageUp, Key::PageDown, Key::Home, Key::End];
const ZOOM_PER_KEY: f32 = 1.5;
pub const POINTS_PER_ARROW: f32 = 40.0;

/// The control that takes the paging keys while it has the focus.
#[derive(Clone, Copy, PartialEq)]
struct PagingControl(Id);

/// Marks a field that takes Tab to complete its text.
#[derive(Clone, Copy, Default)]
struct TakesTab(bool);

pub fn set_takes_tab(ctx: &Context, id: Id, takes_tab: bool) {
    ctx.data_mut(|data| data.insert_temp(id, TakesTab(takes_tab)));
}

/// Stops this frame's Tab or arrow key from moving the focus.
pub fn stay(ctx: &Context) {
    ctx.memory_mut(|memory| memory.move_focus(egui::FocusDirection::None));
}

pub fn is_menu_key(key: Key, held: Modifiers) -> bool {
    key == Key::Menu || (key == Key::F10 && held.shift_only())
}

/// Whether the focused control takes this key. Such a key gives no command.
pub fn takes_key(ctx: &Context, key: Key, held: Modifiers) -> bool {
    let Some(id) = ctx.memory(|memory| memory.focused()) else { return false };
    let is_paging = PAGING_KEYS.contains(&key) && held.is_none();
    let TakesTab(takes_tab) = ctx.data(|data| data.get_temp(id)).unwrap_or_default();
    is_menu_key(key, held)
        || (key == Key::Tab && held.is_none() && takes_tab)
        || (is_paging && ctx.data(|data| data.get_temp(Id::NULL)) == Some(PagingControl(id)))
}

/// Counts the presses of `key` while control `id` has the focus. They do not move the focus.
fn presses(ctx: &Context, id: Id, key: Key) -> usize {
    if !ctx.memory(|memory| memory.has_focus(id)) || Popup::is_any_open(ctx) {
        return 0;
    }
    if PAGING_KEYS.contains(&key) {
        ctx.data_mut(|data| data.insert_temp(Id::NULL, PagingControl(id)));
    }
    let count = ctx.input(|input| if input.modifiers.command { 0 } else { input.num_presses(key) });
    if count > 0 {
        stay(ctx);
    }
    count
}

/// The presses of `more` minus the presses of `less`.
pub fn net_presses(ctx: &Context, id: Id, [less, more]: [Key; 2]) -> isize {
    presses(ctx, id, more) as isize - presses(ctx, id, less) as isize
}

/// The net arrow presses for a control. Right and down are positive.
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

/// Returns the zoom factor from the plus and minus keys, or `None` if 0 was pressed to reset the view.
pub fn zoom(response: &Response) -> Option<f32> {
    let count = |key: Key| presses(&response.ctx, response.id, key) as i32;
    let closer = count(Key::Plus) + count(Key::Equals) - count(Key::Minus);
    (count(Key::Num0) == 0).then(|| ZOOM_PER_KEY.powi(closer))
}
