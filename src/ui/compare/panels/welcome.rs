//! What the main panel says while there is no comparison.

use egui::{Align, Label, Layout, Ui};

use super::{basis, without_flags};
use crate::{
    analysis::compare::{CompareError, Runner},
    ui::{
        command::{Filing, Purpose},
        compare::{Comparing, command::Pick},
        desk::Desk,
        widgets::{empty, weak_note},
    },
};

const WIDTH: f32 = 460.0;

pub fn show(ui: &mut Ui, desk: &mut Desk<'_>) {
    if let Some((work, _)) = desk.compare.work() {
        return empty(ui, &format!("{work}…"));
    }
    let whole = ui.max_rect();
    let column = whole.shrink2([(whole.width() - WIDTH).max(0.0) / 2.0, 0.0].into());
    let inside = egui::UiBuilder::new().max_rect(column).layout(Layout::top_down(Align::Min));
    let ui = &mut ui.new_child(inside);
    ui.spacing_mut().item_spacing.y = 12.0;
    ui.add_space(0.3 * whole.height());
    let has = |runner| desk.compare.source(runner, desk.session).is_some();
    match (&desk.compare.outcome, has(Runner::A), has(Runner::B)) {
        (Some(Err(error)), ..) => failure(ui, desk, error),
        (_, true, false) => one_run(ui, desk, Runner::B),
        (_, false, true) => one_run(ui, desk, Runner::A),
        _ => no_runs(ui, desk),
    }
}

fn no_runs(ui: &mut Ui, desk: &mut Desk<'_>) {
    ui.heading("See where one run lost time to another");
    weak_note(
        ui,
        "Drop two recordings or lap files here, or choose A and B above. After you rewind, edit a \
         press or change the config, the old branch and the new one appear here by themselves.",
    );
    ui.horizontal_wrapped(|ui| {
        desk.button(ui, "Show a demonstration", Comparing::Demonstrate);
        desk.button(ui, "Open A…", Filing::Ask(Purpose::CompareAs(Runner::A)));
        desk.button(ui, "Open B…", Filing::Ask(Purpose::CompareAs(Runner::B)));
    });
}

fn one_run(ui: &mut Ui, desk: &mut Desk<'_>, missing: Runner) {
    ui.heading(format!("Now choose run {missing}"));
    weak_note(ui, "Drop another file here, or take it from the menu above.");
    ui.horizontal_wrapped(|ui| {
        desk.button(ui, &format!("Open {missing}…"), Filing::Ask(Purpose::CompareAs(missing)));
        if missing == Runner::B {
            desk.button(ui, "Compare two of A's laps", Comparing::TwoLaps);
        }
        let is_live = ui.button("Use the live run").clicked();
        desk.out.send_if(is_live, Comparing::Choose(missing, Pick::Live));
    });
}

fn failure(ui: &mut Ui, desk: &mut Desk<'_>, error: &CompareError) {
    ui.heading("These two cannot be compared yet");
    ui.add(Label::new(format!("{}.", without_flags(&error.to_string()))).wrap());
    ui.horizontal_wrapped(|ui| match error {
        CompareError::NoDistance { rising, .. } | CompareError::NotADistance { rising, .. } => {
            basis::distance_menu(ui, desk, rising);
        }
        CompareError::NothingInCommon { .. } => {
            basis::origin_menu(ui, desk, desk.compare.setup.origin.unwrap_or_default())
        }
        CompareError::NoSuchLap { .. } | CompareError::OneLap { .. } => {
            let is_clicked = ui.button("Use the default laps").clicked();
            for runner in Runner::BOTH {
                desk.out.send_if(is_clicked, Comparing::Lap { runner, of: runner, lap: None });
            }
        }
        _ => _ = ui.weak("Choose another run above."),
    });
}
