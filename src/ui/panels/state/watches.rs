//! The watches above the state tree.

use egui::{Label, ScrollArea, Sense, Ui};
use tickscope_format::tree::Value;

use super::rows::{can_plot, summary};
use crate::{
    session::{PlotCommand, Plotted, Watch},
    ui::{
        command::ViewCommand,
        context::PanelContext,
        focus::FollowFocus,
        theme::Palette,
        widgets::{Icon, mono, named, shortened, split_row, tiny_button},
    },
};

const MAX_VALUE_CHARS: usize = 20;

pub fn show(ui: &mut Ui, cx: &mut PanelContext<'_>) {
    let watches = &cx.session.watches.list;
    if watches.is_empty() {
        return;
    }
    let area = ScrollArea::vertical().id_salt("watches").max_height(ui.available_height() / 2.0);
    area.show_following_focus(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        watches.iter().for_each(|watch| show_watch(ui, cx, watch));
    });
    ui.separator();
}

fn show_watch(ui: &mut Ui, cx: &mut PanelContext<'_>, watch: &Watch) {
    let (palette, text) = (Palette::of(ui), &watch.text);
    let (value, colour) = match &watch.value {
        Err(_) => ("error".into(), palette.bad),
        Ok(None) => ("absent".into(), palette.weak),
        Ok(Some(value)) if value.number().is_some_and(|it| !it.is_finite()) => {
            (summary(value), palette.bad)
        }
        Ok(Some(value)) => {
            (summary(value), if watch.has_changed { palette.cursor } else { palette.weak })
        }
    };
    let plotted = watch.expression.clone().map(Plotted::Expression);
    let is_plotted = plotted.as_ref().is_some_and(|it| cx.session.plots.shows(it));
    let can_plot = matches!(&watch.value, Ok(value) if value.as_ref().is_none_or(can_plot));
    let (mut is_removed, mut is_clicked) = (false, false);
    let right = |ui: &mut Ui| {
        is_removed = tiny_button(ui, Icon::Cross, &format!("Stop watching {text}")).clicked();
        ui.label(mono(shortened(&value, MAX_VALUE_CHARS)).color(colour))
            .on_hover_ui(|ui| tip(ui, watch));
    };
    split_row(ui, right, |ui| {
        let name = mono(text).color(if is_plotted { palette.accent } else { palette.text });
        let label = Label::new(name).selectable(false).show_tooltip_when_elided(false);
        let response =
            named(ui.add(label.sense(Sense::click())), &format!("Watch {text}: {value}"));
        let response = response.on_hover_ui(|ui| {
            tip(ui, watch);
            if can_plot {
                ui.weak("Click to plot it.");
            }
        });
        is_clicked = response.clicked();
    });
    cx.out.send_if(is_removed, ViewCommand::ToggleWatch(text.clone()));
    if let Some(plotted) = plotted.filter(|_| is_clicked && can_plot) {
        cx.out.send(PlotCommand::Toggle(plotted));
    }
}

fn tip(ui: &mut Ui, watch: &Watch) {
    ui.monospace(&watch.text);
    match &watch.value {
        Ok(Some(Value::Group(_)) | None) => {}
        Ok(Some(value)) => _ = ui.monospace(shortened(&format!("= {value}"), 300)),
        Err(problem) => _ = ui.colored_label(Palette::of(ui).bad, problem),
    }
}
