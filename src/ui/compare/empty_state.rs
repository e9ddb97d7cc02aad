//! What the main panel says while there is no comparison.

use egui::{Align, Label, Layout, Ui};
use tickscope_laps::compare::{CompareError, RunLabel};

use super::{footer, without_flags};
use crate::{
    session::{
        CheckCommand,
        compare::{CompareCommand, command::Pick},
    },
    ui::{
        command::{FileCommand, Purpose, ViewCommand},
        context::PanelContext,
        layout::Pane,
        widgets::{empty, weak_note},
    },
};

const WIDTH: f32 = 500.0;

pub fn show(ui: &mut Ui, cx: &mut PanelContext<'_>) {
    if let Some(job) = cx.compare.jobs.oldest() {
        let percent = if job.fraction > 0.0 {
            format!(" {:.0} %", 100.0 * job.fraction)
        } else {
            String::new()
        };
        return empty(ui, &format!("{}…{percent}", job.label));
    }
    let whole = ui.max_rect();
    let column = whole.shrink2([(whole.width() - WIDTH).max(0.0) / 2.0, 0.0].into());
    let inside = egui::UiBuilder::new().max_rect(column).layout(Layout::top_down(Align::Min));
    let ui = &mut ui.new_child(inside);
    ui.spacing_mut().item_spacing.y = 12.0;
    ui.add_space(0.3 * whole.height());
    let has = |label| cx.compare.choice(label, cx.session).is_some();
    match (&cx.compare.outcome, has(RunLabel::A), has(RunLabel::B)) {
        (Some(Err(error)), ..) => failure(ui, cx, error),
        (_, true, false) => one_run(ui, cx, RunLabel::B),
        (_, false, true) => one_run(ui, cx, RunLabel::A),
        _ => no_runs(ui, cx),
    }
}

fn no_runs(ui: &mut Ui, cx: &mut PanelContext<'_>) {
    ui.heading("See where one run lost time to another");
    weak_note(ui, "Open two runs, drive two laps, or change this run so that it has a ghost.");
    ui.horizontal_wrapped(|ui| {
        cx.button(ui, "Show a demonstration", CompareCommand::Demonstrate);
        cx.button(ui, "Open A…", FileCommand::Ask(Purpose::CompareAs(RunLabel::A)));
        cx.button(ui, "Open B…", FileCommand::Ask(Purpose::CompareAs(RunLabel::B)));
    });
}

fn one_run(ui: &mut Ui, cx: &mut PanelContext<'_>, missing: RunLabel) {
    ui.heading(format!("Now choose run {missing}"));
    weak_note(ui, "Open another file, or take it from the menu above.");
    ui.horizontal_wrapped(|ui| {
        cx.button(ui, &format!("Open {missing}…"), FileCommand::Ask(Purpose::CompareAs(missing)));
        if missing == RunLabel::B {
            cx.button(ui, "Compare two of A's laps", CompareCommand::TwoLaps);
        }
        let is_live = ui.button("Use the live run").clicked();
        cx.out.send_if(is_live, CompareCommand::Choose(missing, Pick::Live));
    });
}

fn failure(ui: &mut Ui, cx: &mut PanelContext<'_>, error: &CompareError) {
    ui.heading("These two cannot be compared yet");
    let text = match error {
        CompareError::NoDistance { run, rising } if rising.is_empty() => {
            format!("{run} has no distance channel, nor another that only rises")
        }
        _ => without_flags(&error.to_string()),
    };
    ui.add(Label::new(format!("{text}.")).wrap());
    let is_of_ghost = cx.compare.is_automatic() && cx.session.chosen_ghost.is_some();
    ui.horizontal_wrapped(|ui| match error {
        CompareError::NoDistance { rising, .. } if rising.is_empty() && is_of_ghost => {
            ui.weak("Step by step, State and the plots show the ghost's values beside this run's.");
            let is_clicked = ui.button("Show where they part").clicked();
            cx.out.send_if(is_clicked, CheckCommand::DiffWithGhost);
            cx.out.send_if(is_clicked, ViewCommand::Show(Pane::Check));
        }
        CompareError::NoDistance { rising, .. } | CompareError::NotADistance { rising, .. } => {
            footer::distance_menu(ui, cx, rising);
        }
        CompareError::NothingInCommon { .. } => footer::origin_menu(ui, cx),
        CompareError::NoPositions { .. } | CompareError::DifferentMaps => {
            let is_clicked = ui.button("Use each run's own distance").clicked();
            cx.out.send_if(is_clicked, CompareCommand::DistanceChannel(None));
        }
        CompareError::NoSuchLap { .. } | CompareError::OneLap { .. } => {
            let is_clicked = ui.button("Use the default laps").clicked();
            for label in RunLabel::BOTH {
                cx.out.send_if(is_clicked, CompareCommand::Lap { label, of: label, lap: None });
            }
        }
        _ => _ = ui.weak("Choose another run above."),
    });
}
