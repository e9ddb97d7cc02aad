//! The panels of the debugging workspace, each with what it remembers of its own view.

mod branches;
mod check;
mod config;
mod earlier_configs;
pub mod events;
mod find;
mod next_frame;
mod pacing;
mod plots;
mod press;
mod range;
pub mod scene;
mod state;

use egui::Ui;

use super::{
    compare::ComparePanels,
    desk::Desk,
    layout::{Contents, Pane},
    timeline::Timeline,
};

#[derive(Default)]
pub struct Panels {
    pub timeline: Timeline,
    pub is_scene_large: bool,
    scene: scene::ScenePanel,
    plots: plots::PlotsPanel,
    state: state::StatePanel,
    events: events::EventsPanel,
    config: config::ConfigPanel,
    find: find::FindPanel,
    pacing: pacing::PacingPanel,
    check: check::CheckPanel,
    range: range::RangePanel,
}

impl Panels {
    /// Its tab has been brought to the front.
    pub fn reveal(&mut self, pane: Pane) {
        self.is_scene_large = false;
        self.find.wants_keyboard = pane == Pane::Find;
    }
}

/// Fills the docks of both workspaces.
pub struct Docked<'a, 'desk> {
    pub panels: &'a mut Panels,
    pub compare: &'a mut ComparePanels,
    pub desk: &'a mut Desk<'desk>,
}

impl Contents for Docked<'_, '_> {
    fn body(&mut self, ui: &mut Ui, pane: Pane) {
        let Self { panels, compare, desk } = self;
        match pane {
            Pane::Scene => panels.scene.show(ui, desk),
            Pane::Plots => panels.plots.show(ui, desk),
            Pane::State => panels.state.show(ui, desk),
            Pane::Events => panels.events.show(ui, desk),
            Pane::Config => panels.config.show(ui, desk),
            Pane::Timeline => panels.timeline.show(ui, desk),
            Pane::Range => panels.range.show(ui, desk),
            Pane::Press => press::show(ui, desk),
            Pane::Find => panels.find.show(ui, desk),
            Pane::Pacing => panels.pacing.show(ui, desk),
            Pane::Check => panels.check.show(ui, desk),
            Pane::Branches => branches::show(ui, desk),
            Pane::Compare => compare.charts(ui, desk),
            Pane::Course => compare.course(ui, desk),
            Pane::Ghost => compare.ghost(ui, desk),
            Pane::Splits => compare.splits(ui, desk),
            Pane::Laps => compare.laps(ui, desk),
            Pane::Presses => compare.presses(ui, desk),
        }
    }

    fn header(&mut self, ui: &mut Ui, pane: Pane) {
        let Self { panels, compare, desk } = self;
        match pane {
            Pane::Scene => scene::header(ui, desk, panels.is_scene_large),
            Pane::Plots => plots::header(ui, desk),
            Pane::Timeline => Timeline::header(ui, desk),
            Pane::Press => press::header(ui, desk),
            other => compare.header(ui, desk, other),
        }
    }
}
