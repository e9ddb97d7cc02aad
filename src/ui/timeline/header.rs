//! The timeline's part of its tab bar: where the cursor is, and the choice of axis.

use egui::{Button, Sense, Ui};
use tickscope_format::words::grouped;
use tickscope_run::cursor::TimeAxis;

use super::channel_menu;
use crate::{
    session::TransportCommand,
    ui::{
        command::ViewCommand,
        context::PanelContext,
        layout::Pane,
        theme,
        widgets::{clock_time, mono},
    },
};

pub fn header(ui: &mut Ui, cx: &mut PanelContext<'_>) {
    let session = cx.session;
    channel_menu(ui, cx);
    ui.add_space(8.0);
    for (axis, name, hint) in [
        (TimeAxis::Steps, "By step", "Only the steps of this branch"),
        (
            TimeAxis::Frames,
            "By frame",
            "Everything in the order it happened, with stalls and steps that ran again",
        ),
    ] {
        let button = ui.add(Button::selectable(axis == session.axis, name)).on_hover_text(hint);
        cx.out.send_if(button.clicked(), TransportCommand::SetAxis(axis));
    }
    ui.add_space(12.0);
    let (step, frame) = (session.step(), session.cursor.frame);
    let seconds = session.branch().seconds_at(step);
    ui.label(mono(format!(
        "step {}  frame {}  {}",
        grouped(session.number()),
        grouped(frame),
        clock_time(seconds)
    )));
    if session.file.is_awaiting_step() {
        ui.colored_label(theme::Palette::of(ui).cursor, "Still reading. The timeline is at");
    }
    if session.run.branches.len() > 1 {
        ui.add_space(12.0);
        let name = &session.run.branches[session.run.current].name;
        let label =
            egui::Label::new(egui::RichText::new(name).weak()).truncate().sense(Sense::CLICK);
        let label =
            ui.add_sized([(ui.available_width() - 100.0).clamp(0.0, 260.0), theme::ROW], label);
        cx.out.send_if(
            label.on_hover_text("The current branch").clicked(),
            ViewCommand::Show(Pane::Branches),
        );
    }
}
