//! Above the plots: what differed between the runs, who won, and where B lost and gained most.

use egui::{Button, Label, RichText, Ui};
use tickscope_laps::compare::{Difference, Highlight, RunLabel, Summary};

use crate::{
    session::compare::{CompareCommand, view::ComparisonView},
    ui::{
        command::ViewCommand,
        context::PanelContext,
        layout::Pane,
        theme::{self, Palette},
        widgets::{dropdown, mono, shortened, split_row, strong},
    },
};

/// Any more are in a menu.
const MAX_DIFFERENCES: usize = 3;
const MAX_VALUE_CHARS: usize = 24;

pub fn show(ui: &mut Ui, cx: &mut PanelContext<'_>, view: &ComparisonView) {
    let palette = Palette::of(ui);
    let Summary { winner, headline, caveat, highlights, details } = &view.summary;
    ui.spacing_mut().item_spacing = egui::vec2(6.0, 0.0);
    if !view.differences.is_empty() {
        differences(ui, &view.differences);
    }
    ui.horizontal_wrapped(|ui| {
        ui.label(strong(headline).color(winner.map_or(palette.text, |it| palette.runner(it))));
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        highlights.iter().for_each(|it| highlight(ui, cx, view, it));
        if !details.is_empty() {
            dropdown(ui, "Details", "Details", |ui| {
                ui.set_max_width(420.0);
                details.iter().for_each(|text| _ = ui.add(Label::new(text).wrap()));
            });
        }
    });
    if let Some(caveat) = caveat {
        let text = RichText::new(format!("⚠ {caveat}")).font(theme::small());
        ui.add(Label::new(text.color(palette.warning)).wrap());
    }
    ui.add_space(4.0);
}

fn highlight(ui: &mut Ui, cx: &mut PanelContext<'_>, view: &ComparisonView, it: &Highlight) {
    let button = ui.add(Button::new(it.sentence(RunLabel::B).trim_end_matches('.')));
    if button.on_hover_text("Marks that stretch in the plots, and shows it under Splits").clicked()
    {
        cx.out.send(CompareCommand::Seek(view.x_of(it.from)));
        cx.out.send(CompareCommand::SeekSecond(view.x_of(it.to)));
        cx.out.send(ViewCommand::Show(Pane::Splits));
    }
}

fn differences(ui: &mut Ui, all: &[Difference]) {
    let rest = |ui: &mut Ui| {
        if all.len() > MAX_DIFFERENCES {
            dropdown(ui, "All differences", format!("All {}", all.len()), |ui| {
                all.iter().for_each(|it| _ = ui.horizontal(|ui| difference(ui, it)));
            });
        }
    };
    split_row(ui, rest, |ui| {
        ui.weak("What differs from A to B:");
        for (index, it) in all.iter().take(MAX_DIFFERENCES).enumerate() {
            if index > 0 {
                ui.weak(" · ");
            }
            difference(ui, it);
        }
    });
}

fn difference(ui: &mut Ui, difference: &Difference) {
    let palette = Palette::of(ui);
    ui.label(difference.subject()).on_hover_text(difference.phrase());
    if let Some([a, b]) = difference.values() {
        ui.label(mono(shortened(&a, MAX_VALUE_CHARS)).color(palette.run_a));
        ui.weak("→");
        ui.label(mono(shortened(&b, MAX_VALUE_CHARS)).color(palette.run_b));
    }
    if let Some(remark) = difference.remark() {
        ui.weak(remark);
    }
}
