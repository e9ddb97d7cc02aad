//! The panels of the comparing workspace, and the deltas that the debugger's panels show.

mod basis;
mod charts;
mod course;
mod debugger;
mod ghost;
mod laps;
mod pickers;
mod presses;
mod splits;
mod table;
mod toolbar;
mod welcome;

use egui::{Color32, Panel, Ui};

pub use self::debugger::{delta_by_step, running_delta};
use crate::ui::{context::PanelContext, layout::Pane, theme::Palette, widgets::empty};

#[derive(Default)]
pub struct ComparePanels {
    charts: charts::Charts,
    pickers: pickers::Pickers,
    presses: presses::PressesPanel,
    splits: splits::SplitsPanel,
}

impl ComparePanels {
    pub fn toolbar(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>) {
        toolbar::show(ui, cx);
        self.pickers.show(ui.ctx(), cx);
    }

    /// By this factor about the cursor, or out to everything.
    pub fn zoom(&mut self, factor: Option<f64>) {
        self.charts.zoom(factor);
    }

    pub fn charts(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>) {
        let Ok(study) = cx.compare.study() else { return welcome::show(ui, cx) };
        let strip = Panel::bottom("basis").frame(egui::Frame::NONE).resizable(false);
        strip.show(ui, |ui| basis::show(ui, cx, study));
        self.charts.show(ui, cx, study);
    }

    pub fn course(&self, ui: &mut Ui, cx: &mut PanelContext<'_>) {
        match cx.compare.study() {
            Ok(study) => course::show(ui, cx, study),
            Err(_) => empty(ui, "Choose two runs to see where each gains."),
        }
    }

    pub fn ghost(&self, ui: &mut Ui, cx: &mut PanelContext<'_>) {
        match cx.compare.study() {
            Ok(study) => ghost::show(ui, cx, study),
            Err(_) => empty(ui, "Choose two recordings to see both in one scene."),
        }
    }

    pub fn splits(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>) {
        match cx.compare.study() {
            Ok(study) => self.splits.show(ui, cx, study),
            Err(_) => empty(ui, "Choose two runs to see their sector times."),
        }
    }

    pub fn laps(&self, ui: &mut Ui, cx: &mut PanelContext<'_>) {
        match cx.compare.study() {
            Ok(study) => laps::show(ui, cx, study),
            Err(_) => empty(ui, "Choose two runs to see their laps."),
        }
    }

    pub fn presses(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>) {
        match cx.compare.study() {
            Ok(study) => self.presses.show(ui, cx, study),
            Err(_) => empty(ui, "Choose two recordings to line up their presses."),
        }
    }

    pub fn header(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>, pane: Pane) {
        let Ok(study) = cx.compare.study() else { return };
        match pane {
            Pane::Compare => charts::header(ui, cx, study),
            Pane::Ghost => ghost::header(ui, cx),
            Pane::Splits => splits::header(ui, cx, study),
            Pane::Presses => self.presses.header(ui, study),
            _ => {}
        }
    }
}

/// Keeps what scrolls as wide as what does not, so that the two line up.
fn float_scroll_bars(ui: &mut Ui) {
    ui.spacing_mut().scroll.floating_allocated_width = 0.0;
}

/// The colour of whoever a delta favours.
fn leader_colour(palette: &Palette, delta_s: f64) -> Color32 {
    match delta_s {
        ..=-0.0005 => palette.run_b,
        0.0005.. => palette.run_a,
        _ => palette.weak,
    }
}

/// A message that was written for the command line, with the window's controls for its flags.
fn without_flags(message: &str) -> String {
    [
        ("use --scale", "scale them to one length"),
        ("try --origin start", "try another origin"),
        ("use --time", "change the columns"),
        ("use --distance", "change the columns"),
        (" with --time", " below"),
        (" with --distance", " below"),
        ("--time ", ""),
        ("--distance ", ""),
    ]
    .into_iter()
    .fold(message.to_owned(), |text, (flag, words)| text.replace(flag, words))
}
