//! The menu bar.

use egui::{Button, ScrollArea, TextWrapMode, Ui, containers::menu::MenuButton};

use crate::ui::{
    clock_menu,
    command_table::{COMMANDS, CommandInfo, Menu},
    context::PanelContext,
    examples::Example,
    focus::FollowFocus,
    layout::Workspace,
    recent::Recent,
};

/// The toolbar, and the menu's own frame.
const ROOM_AROUND_MENU: f32 = 48.0;

pub fn menus(ui: &mut Ui, cx: &mut PanelContext<'_>, examples: &[Example], workspace: Workspace) {
    let open = |ui: &mut Ui, title: &str, contents: &mut dyn FnMut(&mut Ui)| {
        MenuButton::from_button(Button::new(title).frame_when_inactive(false)).ui(ui, |ui| {
            // The longest menu then fits a window 720 points high. In a lower one it scrolls.
            ui.spacing_mut().item_spacing.y = 0.0;
            ui.style_mut().wrap_mode = Some(TextWrapMode::Extend);
            let room = ui.ctx().content_rect().height() - ROOM_AROUND_MENU;
            let area = ScrollArea::vertical().max_height(room).min_scrolled_height(room);
            area.show_following_focus(ui, contents);
        });
    };
    // For the whole toolbar, so that it fits a window 1280 points wide.
    ui.spacing_mut().button_padding.x = 6.0;
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        for menu in Menu::ALL {
            // In the Debug workspace, the transport buttons need the room.
            if menu == Menu::Compare && workspace != Workspace::Compare {
                continue;
            }
            if menu == Menu::Help && !examples.is_empty() {
                open(ui, "Examples", &mut |ui| {
                    for Example { name, about, command } in examples {
                        cx.out.send_if(
                            ui.button(name).on_hover_text(about).clicked(),
                            command.clone(),
                        );
                    }
                });
            }
            open(ui, &format!("{menu:?}"), &mut |ui| menu_items(ui, cx, menu));
        }
    });
}

fn menu_items(ui: &mut Ui, cx: &mut PanelContext<'_>, menu: Menu) {
    let commands: Vec<&CommandInfo> = COMMANDS.iter().filter(|info| info.menu == menu).collect();
    for (index, group) in commands.chunk_by(|a, b| a.group == b.group).enumerate() {
        if index > 0 {
            ui.separator();
        }
        group.iter().for_each(|info| cx.menu_item(ui, info));
        if menu == Menu::View && index == 1 {
            ui.menu_button("Go to panel", |ui| menu_items(ui, cx, Menu::Panels));
        }
        if menu == Menu::Run && index == 1 {
            clock_menu::in_menu(ui, cx);
        }
        if menu == Menu::File && index == 0 && !cx.settings.recent_files.is_empty() {
            ui.menu_button("Open recent", |ui| {
                ui.set_width(260.0);
                let recent = Recent::all(cx.settings);
                recent.iter().for_each(|recent| recent.show(ui, cx.out));
                if recent.is_empty() {
                    ui.weak("They have all been moved or deleted.");
                }
            });
        }
    }
}
