//! The actions that are held, and the edges that are set up for the next frame.

use egui::{Button, RichText, ScrollArea, Ui};

use crate::{
    engine::EdgeKind,
    ui::{
        desk::Desk,
        session::Transport,
        theme::Palette,
        widgets::{Icon, mono, named, tiny_button},
    },
};

pub fn show(ui: &mut Ui, desk: &mut Desk<'_>) {
    let (session, palette) = (desk.session, Palette::of(ui));
    let (game, held, edges) = (session.game(), session.held_next(), &session.deck.next_edges);
    ScrollArea::horizontal().show(ui, |ui| {
        ui.horizontal(|ui| {
            ui.weak(if session.is_moving() { "Held now" } else { "Next frame" });
            ui.add_space(4.0);
            for slot in game.slots() {
                let (name, is_held) = (game.action_name(slot), held & slot.bit() != 0);
                let verb = if is_held { "Release" } else { "Press" };
                let keys = desk.keyboard.keys_of(slot).join(", ");
                let button =
                    named(ui.add(Button::new(name).selected(is_held)), &format!("{verb} {name}"));
                let hint = format!(
                    "{verb} {name} in the next frame. Two clicks make a tap.\nKeys: {keys}"
                );
                desk.out.send_if(button.on_hover_text(hint).clicked(), Transport::Toggle(slot));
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
                let text: RichText = mono(format!("{sign}{}", game.action_name(read.edge.action)));
                ui.label(text.color(palette.cursor));
            }
        });
    });
}
