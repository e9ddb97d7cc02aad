//! The panels of the Compare workspace, and the deltas that the debugger's panels show.

mod channel_menu;
mod charts;
mod column_dialog;
mod course;
mod debugger;
mod empty_state;
mod footer;
mod ghost;
mod laps;
mod presses;
mod splits;
mod table;
mod toolbar;
mod verdict;

use egui::{Color32, Panel, Ui};
use tickscope_laps::compare::RunLabel;

pub use self::debugger::{is_race, paint_compared_runs, run_colours, running_delta};
use crate::ui::{context::PanelContext, layout::Pane, theme::Palette, widgets::empty};

#[derive(Default)]
pub struct ComparePanels {
    charts: charts::Charts,
    channel_menu: channel_menu::ChannelMenu,
    course: course::CoursePanel,
    column_dialog: column_dialog::ColumnDialog,
    presses: presses::PressesPanel,
    splits: splits::SplitsPanel,
}

impl ComparePanels {
    pub fn toolbar(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>) {
        toolbar::show(ui, cx);
        self.column_dialog.show(ui.ctx(), cx);
    }

    /// Zooms by this factor about the cursor. `None` shows everything.
    pub fn zoom(&mut self, factor: Option<f64>) {
        self.charts.zoom(factor);
    }

    /// Draws one of the Compare workspace's panes.
    pub fn body(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>, pane: Pane) {
        let has_failed = matches!(cx.compare.outcome, Some(Err(_)));
        match (pane, cx.compare.view().ok()) {
            (Pane::Course | Pane::Ghost | Pane::Splits | Pane::Laps | Pane::Presses, _)
                if has_failed =>
            {
                empty(ui, "This fills once the two runs can be compared.")
            }
            (Pane::Course, Some(view)) => self.course.show(ui, cx, view),
            (Pane::Course, None) => empty(ui, "Choose two runs to see where each gains."),
            (Pane::Ghost, Some(view)) => ghost::show(ui, cx, view),
            (Pane::Ghost, None) => empty(ui, "Choose two recordings to see both in one scene."),
            (Pane::Splits, Some(view)) => self.splits.show(ui, cx, view),
            (Pane::Splits, None) => empty(ui, "Choose two runs to see their sector times."),
            (Pane::Laps, Some(view)) => laps::show(ui, cx, view),
            (Pane::Laps, None) => empty(ui, "Choose two runs to see their laps."),
            (Pane::Presses, Some(view)) => self.presses.show(ui, cx, view),
            (Pane::Presses, None) => empty(ui, "Choose two recordings to line up their presses."),
            (_, Some(view)) => {
                if !view.is_one_lap {
                    ui.scope(|ui| verdict::show(ui, cx, view));
                }
                let strip = Panel::bottom("footer").frame(egui::Frame::NONE).resizable(false);
                strip.show(ui, |ui| footer::show(ui, cx, view));
                self.charts.show(ui, cx, view);
            }
            (_, None) => empty_state::show(ui, cx),
        }
    }

    pub fn header(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>, pane: Pane) {
        let Ok(view) = cx.compare.view() else { return };
        match pane {
            Pane::Compare => {
                charts::header(ui, cx, view);
                self.channel_menu.show(ui, cx, view);
            }
            Pane::Course => self.course.header(ui, view),
            Pane::Ghost => ghost::header(ui, cx),
            Pane::Splits => splits::header(ui, cx, view),
            Pane::Presses => self.presses.header(ui, view),
            _ => {}
        }
    }
}

/// Keeps a scrolling area as wide as its neighbours, so that their columns line up.
fn float_scroll_bars(ui: &mut Ui) {
    ui.spacing_mut().scroll.floating_allocated_width = 0.0;
}

/// The colour of the run that is ahead.
fn leader_colour(palette: &Palette, delta_s: f64) -> Color32 {
    RunLabel::faster(delta_s).map_or(palette.weak, |leader| palette.runner(leader))
}

/// Rewrites a message from the command line so that it names controls, not flags.
fn without_flags(message: &str) -> String {
    [
        ("use --align position", "align by position"),
        ("use --scale", "scale them to one length"),
        ("try --origin start", "try another origin"),
        ("--distance uses it anyway", "Columns… can choose it anyway"),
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
