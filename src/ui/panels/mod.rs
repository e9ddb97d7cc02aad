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

use super::{desk::Desk, layout::Pane, timeline::Timeline};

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

    pub fn body(&mut self, ui: &mut Ui, desk: &mut Desk<'_>, pane: Pane) {
        match pane {
            Pane::Scene => self.scene.show(ui, desk),
            Pane::Plots => self.plots.show(ui, desk),
            Pane::State => self.state.show(ui, desk),
            Pane::Events => self.events.show(ui, desk),
            Pane::Config => self.config.show(ui, desk),
            Pane::Timeline => self.timeline.show(ui, desk),
            Pane::Range => self.range.show(ui, desk),
            Pane::Press => press::show(ui, desk),
            Pane::Find => self.find.show(ui, desk),
            Pane::Pacing => self.pacing.show(ui, desk),
            Pane::Check => self.check.show(ui, desk),
            Pane::Branches => branches::show(ui, desk),
            _ => {}
        }
    }

    pub fn header(&mut self, ui: &mut Ui, desk: &mut Desk<'_>, pane: Pane) {
        match pane {
            Pane::Scene => scene::header(ui, desk, self.is_scene_large),
            Pane::Plots => plots::header(ui, desk),
            Pane::Timeline => Timeline::header(ui, desk),
            _ => {}
        }
    }
}
