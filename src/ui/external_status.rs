//! What the window says about an external game.

use egui::{Label, Ui};
use tickscope_format::words::grouped;

use super::{
    command::{Overlay, ViewCommand},
    context::PanelContext,
    layout::Pane,
    status::beside_buttons,
    theme::Palette,
    widgets::{Icon, indicator, mono, strong},
};
use crate::session::{ExternalCommand, TransportCommand, Trust};

const MAX_FIELDS_NAMED: usize = 6;

pub fn state(ui: &mut Ui, cx: &mut PanelContext<'_>) {
    let (session, palette) = (cx.session, Palette::of(ui));
    let external = &session.context.external;
    let (colour, text) = match () {
        _ if external.game.is_none() => (palette.weak, "No game"),
        _ if external.playing.is_starting() => (palette.cursor, "Game: starting"),
        _ if !external.playing.has_window() => (palette.weak, "Game: no window"),
        _ if session.transport.is_live() => (palette.good, "Game: running"),
        _ => (palette.cursor, "Game: paused"),
    };
    indicator(ui, Icon::Dot, colour, text);
    let Some(trust) = session.trust() else { return };
    let (icon, colour, text) = match trust {
        Trust::Replays(_) => (Icon::Dot, palette.good, "Replays exactly"),
        Trust::Checking(_) => (Icon::Dot, palette.weak, "Not replayed yet"),
        Trust::Differs(_) => (Icon::Cross, palette.bad, "Does not replay"),
    };
    let hint = match trust {
        Trust::Replays(step) | Trust::Checking(step) => {
            format!("A second process has reproduced this branch up to step {}.", grouped(step))
        }
        Trust::Differs(step) => format!("In a second process, step {} differs.", grouped(step)),
    };
    ui.add_space(12.0);
    let label = indicator(ui, icon, colour, text).on_hover_text(hint);
    cx.out.send_if(label.clicked(), ViewCommand::Show(Pane::Check));
}

/// The banner of a branch that does not replay. `text` is for when the cause is not known.
pub fn mismatch(ui: &mut Ui, cx: &mut PanelContext<'_>, text: &str) {
    let session = cx.session;
    let Some((result, fields)) = session.drift() else {
        beside_buttons(ui, 220.0, |ui| _ = ui.add(Label::new(text).wrap().selectable(true)));
        return cx.button(ui, "Replay under the saved code", ExternalCommand::Reload);
    };
    let paths: Vec<String> = fields.iter().map(ToString::to_string).collect();
    beside_buttons(ui, 250.0, |ui| {
        ui.label(strong(format!("{}. Experiments are off until it replays.", result.headline)));
        if !paths.is_empty() {
            let more = if paths.len() > MAX_FIELDS_NAMED { " and more" } else { "" };
            let named = paths[..paths.len().min(MAX_FIELDS_NAMED)].join(", ");
            ui.add(Label::new(mono(format!("{named}{more}"))).wrap().selectable(true));
        }
        ui.add(Label::new(result.notes.join(" ")).wrap().selectable(true));
    });
    if let Some(cursor) = session.checks.failed_step(session.branch())
        && ui.button("Go there").on_hover_text("Shows both values of each field").clicked()
    {
        cx.out.send(TransportCommand::Seek(cursor));
        cx.out.send(ViewCommand::Show(Pane::Check));
    }
    let hint = "Leaves them out of every check of this game, from now on";
    let ignore = (!paths.is_empty()).then(|| ExternalCommand::Ignore(fields).into());
    cx.button_for(ui, "Ignore these fields", hint, ignore);
}

pub fn no_game(ui: &mut Ui, cx: &mut PanelContext<'_>, text: &str) {
    ui.horizontal_wrapped(|ui| {
        cx.button(ui, "Choose the game…", ViewCommand::Overlay(Some(Overlay::ChooseGame)));
        ui.label(text);
    });
}

/// `text` is a sentence, and on the next line the command.
pub fn saved_test(ui: &mut Ui, text: &str) {
    let (sentence, command) = text.split_once('\n').unwrap_or_default();
    beside_buttons(ui, 70.0, |ui| {
        ui.label(sentence);
        ui.add(Label::new(mono(command)).wrap().selectable(true));
    });
    if ui.button("Copy").clicked() {
        ui.ctx().copy_text(command.into());
    }
}
