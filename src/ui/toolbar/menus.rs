//! The menu bar.

use egui::{Button, Ui, containers::menu::MenuButton};
use tickscope_run::file_kind::file_title;

use crate::ui::{
    clock_menu,
    command::FileCommand,
    command_table::{COMMANDS, CommandInfo, Menu},
    context::PanelContext,
    examples::Example,
    layout::Workspace,
};

pub fn menus(ui: &mut Ui, cx: &mut PanelContext<'_>, examples: &[Example], workspace: Workspace) {
    let open = |ui: &mut Ui, title: &str, contents: &mut dyn FnMut(&mut Ui)| {
        MenuButton::from_button(Button::new(title).frame_when_inactive(false)).ui(ui, contents);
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
                for path in &cx.settings.recent_files {
                    let button =
                        ui.button(file_title(path)).on_hover_text(path.display().to_string());
                    cx.out.send_if(button.clicked(), FileCommand::Open(vec![path.clone()]));
                }
            });
        }
    }
}
