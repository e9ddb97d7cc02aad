//! Opening and closing menus by keyboard.

use egui::{
    Context, Event, Id, Key, LayerId, Modifiers, Popup, Response, Role, SetOpenCommand, Ui,
    containers::menu::{MenuState, SubMenu},
    output::OutputEvent,
};

use super::{focused, give};
use crate::ui::theme;

/// The control that had the focus when the open menu was opened.
#[derive(Clone, Copy)]
struct Opener(Option<Id>);

pub fn note_opener(ctx: &Context) {
    if !Popup::is_any_open(ctx) {
        let opener = Opener(ctx.memory(|memory| memory.focused()));
        ctx.data_mut(|data| data.insert_temp(Id::NULL, opener));
    }
}

/// egui closes a menu when an item is clicked, but not when it is chosen with a key.
pub fn close_if_used(ctx: &Context) {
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

pub fn is_menu_key(key: Key, held: Modifiers) -> bool {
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
