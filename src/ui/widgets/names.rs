//! Names for screen readers and tests.

use egui::{Response, Role, WidgetInfo};

/// Gives a button the name by which screen readers and tests find it.
pub fn named(response: Response, name: &str) -> Response {
    response.widget_info(|| WidgetInfo::labeled(Role::Button, response.enabled(), name));
    response
}

/// Names a field that has no label beside it.
pub fn name_field(response: Response, name: &str) -> Response {
    response.ctx.accesskit_node_builder(response.id, |node| node.set_label(name));
    response
}
