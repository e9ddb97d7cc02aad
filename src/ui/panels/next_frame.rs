//! The actions that are held, and the edges that are set up for the next frame.

use egui::{Button, RichText, ScrollArea, Ui};
use tickscope_engine::EdgeKind;
use tickscope_format::entry::Control;

use crate::{
    session::TransportCommand,
    ui::{
        context::PanelContext,
        focus::FollowFocus,
        theme::Palette,
        widgets::{Icon, mono, named, tiny_button},
    },
};

pub fn show(ui: &mut Ui, cx: &mut PanelContext<'_>) {
    let (session, palette) = (cx.session, Palette::of(ui));
    let (branch, map, edges) =
        (session.branch(), &cx.keyboard.controls.map, &session.transport.next_edges);
    ScrollArea::horizontal().show_following_focus(ui, |ui| {
        ui.horizontal(|ui| {
            ui.weak(if session.transport.is_moving() { "Held now" } else { "Next frame" });
            ui.add_space(4.0);
            for control in
                map.controls(session.game()).into_iter().filter(|&it| session.shows_control(it))
            {
                let (name, is_held) =
                    (branch.control_name(control), session.transport.will_hold(session, control));
                let action = if is_held { "Release" } else { "Press" };
                let keys = Some(map.keys_of(control)).filter(|keys| !keys.is_empty());
                let keys = keys.map(|keys| format!("\nKeys: {keys}")).unwrap_or_default();
                let button = named(
                    ui.add(Button::new(&name).selected(is_held)),
                    &format!("{action} {name}"),
                );
                let hint =
                    format!("{action} {name} in the next frame. Two clicks make a tap.{keys}");
                cx.out.send_if(
                    button.on_hover_text(hint).clicked(),
                    TransportCommand::Toggle(control),
                );
            }
            if session.transport.is_moving() || edges.is_empty() {
                return;
            }
            ui.add_space(4.0);
            cx.out.send_if(
                tiny_button(ui, Icon::Cross, "Clear the next frame").clicked(),
                TransportCommand::ClearNextFrame,
            );
            for read in edges.iter().filter(|read| read.swallowed.is_none()) {
                let sign = if read.edge.kind == EdgeKind::Press { '+' } else { '−' };
                let text: RichText =
                    mono(format!("{sign}{}", branch.control_name(Control::of(read.edge))));
                ui.label(text.color(palette.cursor));
            }
        });
    });
}
