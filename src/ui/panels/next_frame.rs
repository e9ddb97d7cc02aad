//! The actions that are held, and the edges that are set up for the next frame.

use egui::{Button, RichText, ScrollArea, Ui};

use crate::{
    engine::EdgeKind,
    history::log::Control,
    ui::{
        desk::Desk,
        session::Transport,
        theme::Palette,
        widgets::{Icon, mono, named, tiny_button},
    },
};

pub fn show(ui: &mut Ui, desk: &mut Desk<'_>) {
    let (session, palette) = (desk.session, Palette::of(ui));
    let (branch, map, edges) =
        (session.branch(), &desk.keyboard.controls.map, &session.deck.next_edges);
    ScrollArea::horizontal().show(ui, |ui| {
        ui.horizontal(|ui| {
            ui.weak(if session.is_moving() { "Held now" } else { "Next frame" });
            ui.add_space(4.0);
            for control in map.controls(session.game()) {
                let (name, is_held) = (branch.control_name(control), session.will_hold(control));
                let verb = if is_held { "Release" } else { "Press" };
                let keys = map.keys_of(control);
                let button =
                    named(ui.add(Button::new(&name).selected(is_held)), &format!("{verb} {name}"));
                let hint = format!(
                    "{verb} {name} in the next frame. Two clicks make a tap.\nKeys: {keys}"
                );
                desk.out.send_if(button.on_hover_text(hint).clicked(), Transport::Toggle(control));
            }
            if session.is_moving() || edges.is_empty() {
                return;
            }
            ui.add_space(4.0);
            desk.out.send_if(
                tiny_button(ui, Icon::Cross, "Clear the next frame").clicked(),
                Transport::ClearNextFrame,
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
