//! Shows the lines of an external game's source that would be changed, and asks before it is done.

use egui::{Label, ScrollArea, Ui};
use tickscope_external::{LineEdit, SourceEdit, SourceLine, Unclear};
use tickscope_format::words::counted;
use tickscope_run::{file_kind::file_title, runner::SourcePlace};

use crate::{
    session::ConfigCommand,
    ui::{
        context::PanelContext,
        focus::FollowFocus,
        panels::source::link,
        theme::Palette,
        widgets::{card, mono, split_row, strong, weak_note},
    },
};

const MAX_LINES_LISTED: usize = 5;

/// Returns whether it stays open.
pub fn show(ui: &mut Ui, cx: &mut PanelContext<'_>, edits: &[SourceEdit]) -> bool {
    let lines = Vec::from_iter(edits.iter().filter_map(|edit| edit.line.clone().ok()));
    let (mut is_written, mut is_closed) = (false, false);
    let buttons = |ui: &mut Ui| {
        is_closed = ui.button(if lines.is_empty() { "Close" } else { "Cancel" }).clicked();
        is_written = !lines.is_empty()
            && ui.button(format!("Write {}", counted(lines.len(), "line"))).clicked();
    };
    split_row(ui, buttons, |ui| _ = ui.label(strong("In the game's source")));
    ScrollArea::vertical().id_salt("edits").auto_shrink(false).show_following_focus(ui, |ui| {
        for edit in edits {
            card(ui, Palette::of(ui).raised, |ui| show_edit(ui, cx, edit));
        }
    });
    cx.out.send_if(is_written, ConfigCommand::WriteSource(lines));
    !is_written && !is_closed
}

fn show_edit(
    ui: &mut Ui,
    cx: &mut PanelContext<'_>,
    SourceEdit { name, value, line }: &SourceEdit,
) {
    let palette = Palette::of(ui);
    let code = |ui: &mut Ui, sign: &str, text: &str, colour| {
        ui.add(Label::new(mono(format!("{sign}{}", text.trim())).color(colour)).wrap());
    };
    match line {
        Ok(LineEdit { at, new_text }) => {
            show_place(ui, cx, at);
            code(ui, "- ", &at.text, palette.bad);
            code(ui, "+ ", new_text, palette.good);
        }
        Err(Unclear { why, lines }) => {
            ui.add(Label::new(strong(format!("Set {name} to {value} yourself"))).wrap());
            weak_note(ui, why);
            for at in lines.iter().take(MAX_LINES_LISTED) {
                show_place(ui, cx, at);
                code(ui, "", &at.text, palette.weak);
            }
            if lines.len() > MAX_LINES_LISTED {
                weak_note(ui, format!("and {} more", lines.len() - MAX_LINES_LISTED));
            }
        }
    }
}

fn show_place(ui: &mut Ui, cx: &mut PanelContext<'_>, at: &SourceLine) {
    let (file, on_disk) = (file_title(&at.file).into(), Some(at.file.clone()));
    let place = SourcePlace { file, line: at.number as u32, function: None, on_disk };
    link(ui, cx, &place, place.to_string());
}
