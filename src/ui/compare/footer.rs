//! Which laps, columns, units and origin were used, each beside the control that changes it.

use egui::{Button, Label, RichText, Ui};
use tickscope_format::words::counted;
use tickscope_laps::compare::{Align, LapKind, LapRow, Origin, RunLabel, wording};

use super::without_flags;
use crate::{
    session::compare::{CompareCommand, overlays::overlay_letter, view::ComparisonView},
    ui::{
        command_table::CommandInfo,
        context::PanelContext,
        theme::{self, Palette},
        widgets::{Icon, dropdown, end_of, named, split_row, strong, tiny_button},
    },
};

const MAX_WARNINGS: usize = 2;

pub fn show(ui: &mut Ui, cx: &mut PanelContext<'_>, view: &ComparisonView) {
    let (comparison, palette) = (&view.comparison, Palette::of(ui));
    ui.add_space(4.0);
    ui.spacing_mut().item_spacing.y = 2.0;
    for &label in view.labels() {
        let side = comparison.side(label);
        let controls = |ui: &mut Ui| {
            if !side.telemetry.is_recording() {
                let button = named(ui.button("Columns…"), &format!("Columns of {label}"));
                cx.out.send_if(button.clicked(), CompareCommand::AskColumns(label));
            }
            if side.telemetry.laps.len() > 1 {
                lap_menu(ui, cx, view, label);
            }
        };
        split_row(ui, controls, |ui| {
            ui.label(strong(label.to_string()).color(palette.runner(label)));
            ui.label(note(side.particulars()));
        });
    }
    if !view.overlays.is_empty() {
        ui.horizontal_wrapped(|ui| overlay_list(ui, cx, view));
    }
    let controls = |ui: &mut Ui| {
        if comparison.has_positions {
            align_menu(ui, cx, comparison.align);
        }
        if comparison.gps_offset.is_some() {
            cx.button(ui, "Remove offset", CompareCommand::ToggleGpsOffset);
        }
        if comparison.align == Align::Distance {
            cx.button(ui, "Scale to one length", CompareCommand::ToggleScale);
        }
        origin_menu(ui, cx);
        distance_menu(ui, cx, &view.rising);
        let has_spikes = |label| !comparison.side(label).travel.repairs.spikes.is_empty();
        if cx.compare.setup.options.keep_spikes || RunLabel::BOTH.into_iter().any(has_spikes) {
            cx.button(ui, "Keep spikes", CompareCommand::ToggleSpikes);
        }
    };
    let [.., alignment] = comparison.description();
    if !view.is_one_lap {
        split_row(ui, controls, |ui| _ = ui.label(note(alignment)));
    }

    let warning = |ui: &mut Ui, text: &str| {
        let text = note(format!("⚠ {}", without_flags(text))).color(palette.warning);
        ui.add(Label::new(text).truncate());
    };
    let warnings = all_warnings(view);
    let (first, rest) = warnings.split_at(MAX_WARNINGS.min(warnings.len()));
    first.iter().for_each(|text| warning(ui, text));
    if !rest.is_empty() {
        ui.menu_button(note(counted(rest.len(), "more warning")), |ui| {
            rest.iter().for_each(|text| _ = ui.label(without_flags(text)));
        });
    }
}

/// The comparison's warnings, and then those that only an overlay has. These call the overlay B.
fn all_warnings(view: &ComparisonView) -> Vec<String> {
    let mut warnings = view.comparison.warnings.clone();
    for (index, overlay) in view.overlays.iter().enumerate() {
        let own = overlay
            .comparison
            .as_ref()
            .map_or_else(|error| vec![format!("{error}.")], |it| it.warnings.clone());
        let new = own.iter().filter(|text| !view.comparison.warnings.contains(text));
        warnings.extend(new.map(|text| format!("With {} as B: {text}", overlay_letter(index))));
    }
    warnings
}

fn overlay_list(ui: &mut Ui, cx: &mut PanelContext<'_>, view: &ComparisonView) {
    ui.spacing_mut().item_spacing.x = 4.0;
    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
    for (index, overlay) in view.overlays.iter().enumerate() {
        let (letter, colour) = (overlay_letter(index), Palette::of(ui).overlay(index));
        let about = overlay.comparison.as_ref().map_or("not comparable".into(), |it| {
            let is_same_file = it.a.telemetry.name == it.b.telemetry.name;
            let name =
                it.b.lap
                    .filter(|_| is_same_file)
                    .map_or(end_of(&it.b.label(), 28), |lap| format!("lap {lap}"));
            format!("{name}, {} s", wording::signed(it.total_s()))
        });
        ui.label(RichText::new(format!("{letter}  {about}")).font(theme::small()).color(colour));
        let remove = tiny_button(ui, Icon::Cross, &format!("Remove overlay {letter}"));
        cx.out.send_if(remove.clicked(), CompareCommand::RemoveOverlay(index));
        ui.add_space(4.0);
    }
}

fn align_menu(ui: &mut Ui, cx: &mut PanelContext<'_>, current: Align) {
    dropdown(ui, "Align by", format!("Align: {}", current.name()), |ui| {
        for align in [Align::Position, Align::Distance] {
            cx.menu_item(ui, CommandInfo::of(CompareCommand::Align(align)));
        }
    });
}

fn note(text: String) -> RichText {
    RichText::new(text).font(theme::small()).weak()
}

fn lap_menu(ui: &mut Ui, cx: &mut PanelContext<'_>, view: &ComparisonView, label: RunLabel) {
    let side = view.comparison.side(label);
    let table = &side.laps;
    let name = |lap: Option<i64>| lap.map_or("Whole run".into(), |lap| format!("Lap {lap}"));
    let about = |lap: &LapRow| match lap.kind {
        LapKind::Complete => wording::lap_time(lap.time_s),
        kind => kind.name(),
    };
    dropdown(ui, &format!("Lap of {label}"), name(side.lap), |ui| {
        let sides = RunLabel::BOTH.map(|label| view.comparison.side(label));
        if sides.iter().all(|it| it.telemetry.is_recording() && it.lap.is_some()) {
            let is_clicked = ui.button("Both whole runs").clicked();
            for label in RunLabel::BOTH {
                cx.out.send_if(is_clicked, CompareCommand::Lap { label, of: label, lap: None });
            }
            ui.separator();
        }
        let whole = side.telemetry.is_recording().then(|| (None, String::new()));
        let laps = table.laps.iter().map(|lap| (Some(lap.number), about(lap)));
        for (lap, about) in whole.into_iter().chain(laps) {
            let choice = Button::selectable(lap == side.lap, name(lap)).shortcut_text(about);
            cx.out.send_if(ui.add(choice).clicked(), CompareCommand::Lap { label, of: label, lap });
        }
    });
    // One lap is seldom wanted against a whole recording.
    let other = view.comparison.side(label.other());
    if let Some(lap) = other.lap.filter(|_| side.lap.is_none() && other.telemetry.is_recording())
        && table.laps.iter().any(|row| row.number == lap)
    {
        let same = ui.button(format!("Lap {lap} for {label} too"));
        cx.out.send_if(same.clicked(), CompareCommand::Lap { label, of: label, lap: Some(lap) });
    }
}

pub fn origin_menu(ui: &mut Ui, cx: &mut PanelContext<'_>) {
    let current = cx.compare.setup.options.origin;
    let name = format!("{current:?}").to_lowercase();
    dropdown(ui, "Origin", format!("Origin: {name}"), |ui| {
        for (origin, text) in [
            (Origin::Auto, "Auto: as written, unless the runs do not match"),
            (Origin::Absolute, "Absolute: as written"),
            (Origin::Start, "Start: from each run's first sample"),
        ] {
            let is_picked = ui.selectable_label(origin == current, text).clicked();
            cx.out.send_if(is_picked, CompareCommand::Origin(origin));
        }
    });
}

pub fn distance_menu(ui: &mut Ui, cx: &mut PanelContext<'_>, rising: &[String]) {
    let current = cx.compare.setup.options.distance_channel.as_ref();
    if rising.is_empty() && current.is_none() {
        return;
    }
    let text = format!("Along: {}", current.map_or("distance", String::as_str));
    dropdown(ui, "Distance channel", text, |ui| {
        for channel in [None].into_iter().chain(rising.iter().map(Some)) {
            let text = channel.map_or("Each run's own distance", String::as_str);
            let is_picked = ui.selectable_label(channel == current, text).clicked();
            cx.out.send_if(is_picked, CompareCommand::DistanceChannel(channel.cloned()));
        }
    })
    .on_hover_text("Any channel that never falls can serve as distance");
}
