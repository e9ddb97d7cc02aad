//! The bar at the top: the menus, the transport, and the switch between workspaces.

mod menus;
mod transport;

use egui::{Align, Button, Layout, Ui};

pub use self::{menus::menus, transport::transport};
use super::{
    command::ViewCommand, command_table::CommandInfo, context::PanelContext, layout::Workspace,
    theme, widgets::named,
};

pub fn workspaces(ui: &mut Ui, cx: &mut PanelContext<'_>, current: Workspace) {
    const WIDTH: f32 = 136.0;
    if ui.available_size_before_wrap().x < WIDTH {
        ui.end_row();
    }
    let room = [ui.available_size_before_wrap().x, theme::ROW].into();
    ui.allocate_ui_with_layout(room, Layout::right_to_left(Align::Center), |ui| {
        for workspace in [Workspace::Compare, Workspace::Debug] {
            let info = CommandInfo::of(ViewCommand::Workspace(workspace));
            let response = ui.add(Button::selectable(workspace == current, info.label));
            cx.bind(named(response, &format!("{} view", info.label)), info);
        }
    });
}
