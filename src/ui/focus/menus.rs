//! Opening and closing menus by keyboard.

use egui::{
    Context, Event, Id, LayerId, Popup, Response, Role, SetOpenCommand, Ui, WidgetRect,
    containers::menu::{MenuState, SubMenu},
    output::OutputEvent,
};

use super::keys::is_menu_key;
use crate::ui::theme;

/// The control that had the focus when the open menu was opened.
#[derive(Clone, Copy)]
struct Opener(Option<Id>);

pub fn remember_opener(ctx: &Context) {
    if !Popup::is_any_open(ctx) {
        let opener = Opener(ctx.memory(|memory| memory.focused()));
        ctx.data_mut(|data| data.insert_temp(Id::NULL, opener));
    }
}

/// egui closes a menu when an item is clicked, but not when it is chosen with a key. This closes
/// it, and returns the control that should get the focus back.
pub fn close_if_item_used(ctx: &Context, item: &WidgetRect) -> Option<Id> {
    let (layer, dialog) = (item.layer_id, ctx.memory(|memory| memory.top_modal_layer()));
    let is_in_menu =
        Popup::is_any_open(ctx) && layer != LayerId::background() && Some(layer) != dialog;
    let is_choice =
        |event: &OutputEvent| matches!(event, OutputEvent::Clicked(it) if it.role == Role::Button);
    let submenu = Some(SubMenu::id_from_widget_id(item.id));
    let is_used = is_in_menu
        && !ctx.input(|input| input.pointer.any_click())
        && ctx.output(|output| output.events.iter().any(is_choice))
        && MenuState::from_id(ctx, layer.id, |menu| menu.open_item != submenu);
    if !is_used {
        return None;
    }
    Popup::close_all(ctx);
    ctx.request_repaint();
    ctx.data(|data| data.get_temp::<Opener>(Id::NULL))?.0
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
    menu_of(response, false, contents);
}

/// The same, which a click on a button within the control opens as well.
pub fn menu_of(response: &Response, is_button_clicked: bool, contents: impl FnOnce(&mut Ui)) {
    let mut popup = Popup::context_menu(response);
    if is_button_clicked {
        popup = popup.open_memory(SetOpenCommand::Bool(true));
    } else if !response.secondary_clicked() {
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
