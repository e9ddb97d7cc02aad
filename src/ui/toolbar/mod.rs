//! The bar at the top: the menus, the transport, and the switch between workspaces.

mod menus;
mod transport;

use egui::{Align, Button, Layout, Ui};

pub use self::{
    menus::{Example, menus},
    transport::transport,
};
use super::{command::Viewing, desk::Desk, layout::Workspace, theme, verbs::Verb, widgets::named};

pub fn workspaces(ui: &mut Ui, desk: &mut Desk<'_>, current: Workspace) {
    const WIDTH: f32 = 136.0;
    if ui.available_size_before_wrap().x < WIDTH {
        ui.end_row();
    }
    let room = [ui.available_size_before_wrap().x, theme::ROW].into();
    ui.allocate_ui_with_layout(room, Layout::right_to_left(Align::Center), |ui| {
        for workspace in [Workspace::Compare, Workspace::Debug] {
            let verb = Verb::of(Viewing::Workspace(workspace));
            let response = ui.add(Button::selectable(workspace == current, verb.label));
            desk.bind(named(response, &format!("{} view", verb.label)), verb);
        }
    });
}
