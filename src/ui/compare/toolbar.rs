//! The menus that choose A and B, and the buttons that choose the x axis.

use egui::{Button, RichText, Ui};
use tickscope_laps::compare::{RunLabel, XAxis, wording};
use tickscope_run::file_kind::file_title;

use crate::{
    session::compare::{CompareCommand, command::Pick, runs::RunChoice},
    ui::{
        command::{FileCommand, Purpose},
        command_table::CommandInfo,
        context::PanelContext,
        theme::Palette,
        widgets::{dropdown, end_of},
    },
};

/// The width of the toolbar without the two names, and the typical width of a letter.
const FIXED_WIDTH: f32 = 660.0;
const LETTER_WIDTH: f32 = 7.0;
const MIN_LETTERS: usize = 8;

pub fn show(ui: &mut Ui, cx: &mut PanelContext<'_>) {
    let letters = ((ui.available_size_before_wrap().x - FIXED_WIDTH) / 2.0 / LETTER_WIDTH) as usize;
    let letters = letters.max(MIN_LETTERS);
    for label in RunLabel::BOTH {
        let text = RichText::new(format!("{label}  {}", title(cx, label, letters)));
        let text = text.color(Palette::of(ui).runner(label));
        dropdown(ui, &format!("Run {label}"), text, |ui| menu(ui, cx, label));
    }
    cx.button(ui, "Swap", CompareCommand::Swap);
    ui.add_enabled_ui(cx.compare.view().is_ok(), |ui| {
        dropdown(ui, "Overlay", "Overlay", |ui| overlay_menu(ui, cx))
    });
    ui.add_space(8.0);
    for (along, text) in [(XAxis::Distance, "By distance"), (XAxis::Time, "By time")] {
        let is_on = cx.compare.setup.along == along;
        let button = ui.add_enabled(cx.compare.view().is_ok(), Button::new(text).selected(is_on));
        if !is_on {
            cx.bind(button, CommandInfo::of(CompareCommand::ToggleAlong));
        }
    }
}

fn overlay_menu(ui: &mut Ui, cx: &mut PanelContext<'_>) {
    cx.menu_item(ui, CommandInfo::of(FileCommand::Ask(Purpose::CompareOverlay)));
    if cx.session.run.branches.len() > 1 {
        ui.weak("Branches of the open run");
        for (index, branch) in cx.session.run.whole_branches() {
            cx.out.send_if(
                ui.button(&branch.name).clicked(),
                CompareCommand::ToggleBranchOverlay(index),
            );
        }
    }
    ui.weak("To overlay a lap, press + beside it under Laps.");
}

fn title(cx: &PanelContext<'_>, label: RunLabel, letters: usize) -> String {
    if let Ok(view) = cx.compare.view() {
        if !view.labels().contains(&label) {
            return "Choose a run".into();
        }
        let side = view.comparison.side(label);
        let time_s = view.comparison.compared_s()[label.index()];
        // Otherwise it would be read as the lap's time.
        let part = if (side.time_s() - time_s).abs() < wording::TIE_S { "" } else { " (part)" };
        let name = end_of(&side.label(), letters.saturating_sub(part.len()).max(MIN_LETTERS));
        return format!("{name}  {}{part}", wording::lap_time(time_s));
    }
    match cx.compare.choice(label, cx.session) {
        Some(RunChoice::Fixed(run)) => end_of(&run.name(), letters),
        Some(RunChoice::Live) => "The live run".into(),
        Some(RunChoice::Ghost) => "The ghost".into(),
        None => "Choose a run".into(),
    }
}

fn menu(ui: &mut Ui, cx: &mut PanelContext<'_>, label: RunLabel) {
    let (session, choice) = (cx.session, cx.compare.choice(label, cx.session));
    cx.menu_item(ui, CommandInfo::of(FileCommand::Ask(Purpose::CompareAs(label))));
    let is_comparable = |path: &&std::path::PathBuf| path.extension().is_none_or(|it| it != "ron");
    let recent: Vec<_> = cx.settings.recent_files.iter().filter(is_comparable).collect();
    if !recent.is_empty() {
        ui.menu_button("Recent files", |ui| {
            for path in recent {
                let button = ui.button(file_title(path)).on_hover_text(path.display().to_string());
                cx.out.send_if(button.clicked(), CompareCommand::Open(label, path.clone()));
            }
        });
    }
    ui.separator();

    let has_other = cx.compare.choice(label.other(), session).is_some();
    let mut offer = |ui: &mut Ui, text: &str, is_on: bool, pick: Pick| {
        let is_picked = ui.selectable_label(is_on, text).clicked();
        cx.out.send_if(is_picked, CompareCommand::Choose(label, pick));
    };
    offer(ui, "The live run", matches!(choice, Some(RunChoice::Live)), Pick::Live);
    if session.chosen_ghost.is_some() {
        offer(ui, "The ghost", matches!(choice, Some(RunChoice::Ghost)), Pick::Ghost);
    }
    if has_other {
        offer(ui, &format!("The same run as {}", label.other()), false, Pick::SameAsOther);
    }
    if let Some(RunChoice::Fixed(run)) = &choice
        && let Some(recorded) = run.as_recorded()
        && recorded.path.is_some()
        && recorded.run.branches.len() > 1
    {
        ui.weak(format!("Branches of {}", recorded.title));
        for (index, branch) in recorded.run.whole_branches() {
            offer(ui, &branch.name, index == recorded.run.current, Pick::OfRecording(index));
        }
    }
    if session.run.branches.len() > 1 {
        ui.weak("Branches of the open run");
        for (index, branch) in session.run.whole_branches() {
            offer(ui, &branch.name, false, Pick::OfOpenRun(index));
        }
    }
}
