//! The status bar, and the banners for what must not be missed.

use egui::{Label, ProgressBar, ScrollArea, Ui};
use tickscope_run::file_kind::file_title;

use super::{
    command::{Command, Overlay, ViewCommand},
    context::PanelContext,
    external_status,
    keyboard::Owner,
    layout::{Pane, Workspace},
    link_status,
    theme::Palette,
    widgets::{Icon, card, indicator, mono, split_row, tiny_button},
};
use crate::session::{
    EditCommand, ExternalCommand, HuntCommand, Lobby, Topic, TransportCommand, jobs::JobStatus,
};

pub fn bar(
    ui: &mut Ui,
    cx: &mut PanelContext<'_>,
    workspace: Workspace,
    job: Option<JobStatus>,
    lobby: Option<&Lobby>,
) {
    let session = cx.session;
    // Under a comparison of two files, the open run's name would seem to be theirs.
    let shows_run = workspace == Workspace::Debug || cx.compare.follows(session);
    let right = |ui: &mut Ui| {
        let link = &session.context.link;
        let is_external = session.context.is_external();
        let is_usual = !is_external && (link.status().is_none() || link.takes_config);
        if shows_run && (is_usual || session.config.path().is_some()) {
            config_state(ui, cx);
            ui.add_space(12.0);
        }
        match session.context.link.status() {
            Some(status) => link_status::state(ui, cx, status),
            None if is_external && cx.keyboard.owner != Owner::Panel => {
                external_status::state(ui, cx)
            }
            None => keyboard_owner(ui, cx.keyboard.owner),
        }
        lobby.into_iter().for_each(|lobby| link_status::tcp_address(ui, lobby));
        if let Some(JobStatus { label, fraction }) = job {
            ui.add_space(12.0);
            cx.out.send_if(tiny_button(ui, Icon::Cross, "Cancel").clicked(), Command::CancelWork);
            ui.add(ProgressBar::new(fraction).desired_width(100.0).desired_height(6.0));
            ui.weak(label);
        }
    };
    split_row(ui, right, |ui| {
        if shows_run || session.is_unsaved {
            ui.label(&session.title);
        }
        if session.is_unsaved {
            ui.weak("(not saved)");
        }
        if session.file.is_following() {
            ui.weak("(following)").on_hover_text(
                "Steps that are added to the file show here. At the end, the cursor goes along.",
            );
        }
        ui.add_space(12.0);
        ui.weak(&session.context.notices.status);
    });
}

fn config_state(ui: &mut Ui, cx: &mut PanelContext<'_>) {
    let (config, palette) = (&cx.session.config, Palette::of(ui));
    let is_edited = *config.text() != config.saved;
    let (icon, colour, text) = match (config.path().map(file_title), &config.file_error) {
        (file, Some(_)) => (
            Icon::Cross,
            palette.bad,
            format!("{} has an error", file.as_deref().unwrap_or("The config")),
        ),
        (Some(file), None) if is_edited => {
            (Icon::Dot, palette.cursor, format!("{file} differs from this branch"))
        }
        (Some(file), None) => (Icon::Dot, palette.good, format!("{file} is current")),
        (None, None) => (Icon::Dot, palette.weak, "No config file is watched".into()),
    };
    cx.out.send_if(indicator(ui, icon, colour, &text).clicked(), ViewCommand::Show(Pane::Config));
}

fn keyboard_owner(ui: &mut Ui, owner: Owner) {
    let palette = Palette::of(ui);
    let (colour, text) = match owner {
        Owner::Game => (palette.good, "Keyboard: game"),
        Owner::Debugger => (palette.weak, "Keyboard: debugger"),
        Owner::Panel => (palette.cursor, "Keyboard: panel (Esc to leave)"),
        Owner::Elsewhere => (palette.weak, "Keyboard: another window"),
    };
    indicator(ui, Icon::Dot, colour, text);
}

pub fn banners(ui: &mut Ui, cx: &mut PanelContext<'_>) {
    let (palette, is_external) = (Palette::of(ui), cx.session.context.is_external());
    for banner in cx.session.context.notices.banners() {
        let colour = match banner.topic {
            Topic::CodeChanged | Topic::NoGame | Topic::SavedTest => palette.accent,
            Topic::Mismatch => palette.warning,
            _ => palette.bad,
        };
        card(ui, palette.tint(colour), |ui| {
            ui.horizontal_top(|ui| {
                let dismiss = tiny_button(ui, Icon::Cross, "Dismiss");
                cx.out.send_if(dismiss.clicked(), ViewCommand::Dismiss(Some(banner.topic)));
                match banner.topic {
                    Topic::Build => compiler_output(ui, &banner.text),
                    Topic::CodeChanged => code_change(ui, cx, &banner.text),
                    Topic::GameStopped => {
                        if cx.session.hunting.has_panic {
                            cx.button(ui, "Shrink", HuntCommand::Shrink(None));
                        }
                        compiler_output(ui, &banner.text);
                    }
                    Topic::Start if cx.session.context.external.is_reload_due() => {
                        beside_buttons(ui, 90.0, |ui| compiler_output(ui, &banner.text));
                        cx.button(ui, "Try again", ExternalCommand::Reload);
                    }
                    Topic::Start => {
                        let is_for_run = cx.session.context.external.opening.is_unsettled();
                        let form = if is_for_run { Overlay::ChooseGame } else { Overlay::OpenGame };
                        beside_buttons(ui, 160.0, |ui| compiler_output(ui, &banner.text));
                        cx.button(ui, "Change how it starts…", ViewCommand::Overlay(Some(form)));
                    }
                    Topic::NoGame => external_status::no_game(ui, cx, &banner.text),
                    Topic::SavedTest => external_status::saved_test(ui, &banner.text),
                    Topic::Mismatch if is_external => {
                        external_status::mismatch(ui, cx, &banner.text)
                    }
                    Topic::Desync => desync(ui, cx, &banner.text),
                    _ => _ = ui.add(Label::new(&banner.text).wrap().selectable(true)),
                }
            });
        });
        ui.add_space(2.0);
    }
}

/// Leaves `width` free at the right of a banner.
pub fn beside_buttons(ui: &mut Ui, width: f32, contents: impl FnOnce(&mut Ui)) {
    ui.vertical(|ui| {
        ui.set_width(ui.available_width() - width);
        contents(ui);
    });
}

/// A compiler and a traceback put marks under the code, so all but the first line is in monospace.
fn compiler_output(ui: &mut Ui, text: &str) {
    let Some((headline, output)) = text.split_once('\n') else {
        ui.add(Label::new(text).wrap().selectable(true));
        return;
    };
    ui.vertical(|ui| {
        ui.add(Label::new(headline).wrap().selectable(true));
        let area = ScrollArea::both()
            .max_height(160.0)
            .min_scrolled_height(160.0)
            .auto_shrink([false, true]);
        area.show(ui, |ui| ui.add(Label::new(mono(output)).extend().selectable(true)));
    });
}

fn desync(ui: &mut Ui, cx: &mut PanelContext<'_>, text: &str) {
    beside_buttons(ui, 90.0, |ui| _ = ui.add(Label::new(text).wrap().selectable(true)));
    if let Some(step) = cx.session.ghost.first_difference() {
        cx.out.send_if(ui.button("Go there").clicked(), TransportCommand::ToStep(step));
    }
}

fn code_change(ui: &mut Ui, cx: &mut PanelContext<'_>, text: &str) {
    let is_external = cx.session.context.is_external();
    let width = if is_external { 90.0 } else { 240.0 };
    beside_buttons(ui, width, |ui| _ = ui.add(Label::new(text).wrap().selectable(true)));
    if let Some(cursor) = cx.session.checks.failed_step(cx.session.branch()) {
        if ui
            .button("Go there")
            .on_hover_text("Goes to that step, and shows both values of each field")
            .clicked()
        {
            cx.out.send(TransportCommand::Seek(cursor));
            cx.out.send(ViewCommand::Show(Pane::Check));
        }
        if !is_external {
            cx.button(ui, "New code from here", EditCommand::NewCodeFromHere);
        }
    }
}
