//! What the window says about linked games.

use egui::{Label, Ui};
use tickscope_format::words::{counted, grouped};

use super::{
    command::FileCommand,
    context::PanelContext,
    theme::Palette,
    widgets::{Icon, card, indicator},
};
use crate::session::{LinkStatus, Lobby};

pub fn state(ui: &mut Ui, cx: &PanelContext<'_>, status: LinkStatus) {
    let (palette, transport) = (Palette::of(ui), &cx.session.transport);
    let who = match status.games {
        1 => "Game".into(),
        count => format!("{count} peers"),
    };
    let (colour, text) = match status {
        LinkStatus { games: 0, .. } => (palette.weak, "Not linked".into()),
        LinkStatus { takes_orders: false, .. } => (palette.good, "Reading standard input".into()),
        LinkStatus { silent_for: Some(silence), .. } if transport.is_live() => {
            (palette.warning, format!("{who}: no step for {} s", grouped(silence.as_secs())))
        }
        _ if transport.is_live() && transport.is_lockstep && !transport.breakpoints.is_empty() => {
            (palette.good, format!("{who}: in lockstep"))
        }
        _ if transport.is_live() => (palette.good, format!("{who}: running")),
        LinkStatus { shown_step: Some(step), .. } => {
            (palette.cursor, format!("{who}: showing step {}", grouped(step)))
        }
        _ => (palette.cursor, format!("{who}: paused")),
    };
    indicator(ui, Icon::Dot, colour, &text);
    if status.left_out > 0 {
        ui.add_space(12.0);
        indicator(
            ui,
            Icon::Cross,
            palette.warning,
            &format!("{} left out", counted(status.left_out, "step")),
        )
        .on_hover_text(
            "The window fell behind, and the game did not wait. The timeline shows the gaps.",
        );
    }
}

pub fn tcp_address(ui: &mut Ui, lobby: &Lobby) {
    let Some(address) = &lobby.listener.tcp_address else { return };
    ui.add_space(12.0);
    let place = address.rsplit_once('/').map_or("", |(place, _)| place);
    let label =
        indicator(ui, Icon::Dot, Palette::of(ui).good, &format!("{place} (copy with token)"));
    let hint = format!("Start the game with TICKSCOPE_LINK={address}\nA click copies the address.");
    if label.on_hover_text(hint).clicked() {
        ui.ctx().copy_text(address.clone());
    }
}

/// A banner for a game that would replace the open run.
pub fn offer(ui: &mut Ui, cx: &mut PanelContext<'_>, lobby: &Lobby) {
    let Some(name) = lobby.offer() else { return };
    card(ui, Palette::of(ui).tint(Palette::of(ui).accent), |ui| {
        ui.horizontal(|ui| {
            let button = ui.button("Link to it").on_hover_text("Shows it in place of the open run");
            cx.out.send_if(button.clicked(), FileCommand::LinkOfferedGame);
            ui.add(Label::new(format!("The game {name} is running.")).truncate());
        });
    });
    ui.add_space(2.0);
}
