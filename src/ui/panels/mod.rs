//! The panels of the Debug workspace. Each keeps the state of its own view.

mod branches;
mod check;
mod config;
mod events;
mod find;
mod hunt;
mod log;
mod next_frame;
mod pacing;
mod pilot_option;
pub mod scene;
mod score;
mod source;
mod state;
mod sweep;
pub mod why;

use egui::{Context, Ui};

use super::{
    compare::ComparePanels,
    context::PanelContext,
    focus,
    layout::{Contents, Layouts, Pane, Workspace},
    start::Start,
    timeline::{self, Rows, Timeline},
};

#[derive(Default)]
pub struct Panels {
    pub timeline: Timeline,
    pub is_scene_large: bool,
    /// Set while the demonstration that the window opened on is shown.
    pub start: Option<Start>,
    scene: scene::ScenePanel,
    log: log::LogPanel,
    state: state::StatePanel,
    events: events::EventsPanel,
    config: config::ConfigPanel,
    branches: branches::BranchesPanel,
    find: find::FindPanel,
    pacing: pacing::PacingPanel,
    check: check::CheckPanel,
    sweep: sweep::SweepPanel,
    pub why: why::WhyPanel,
    hunt: hunt::HuntPanel,
}

impl Panels {
    /// Call this when a command brings a pane's tab to the front.
    pub fn reveal(&mut self, ctx: &Context, pane: Pane) {
        self.is_scene_large = false;
        if pane == Pane::Find {
            self.find.focus_text(ctx);
        }
    }

    /// Call this in every frame, whichever panels were drawn.
    pub fn after_drawing(&mut self, cx: &mut PanelContext<'_>) {
        self.why.send_pointed(cx);
    }

    /// Gives the focus to the note of the bookmark at `step`, if the Find panel is in view.
    pub fn focus_note(&self, ctx: &Context, layouts: &mut Layouts, step: u64) {
        if !self.is_scene_large && layouts.is_showing(Workspace::Debug, Pane::Find) {
            focus::open_field(ctx, find::note_id(step));
        }
    }
}

/// Fills the docks of both workspaces.
pub struct Docked<'a, 'cx> {
    pub panels: &'a mut Panels,
    pub compare: &'a mut ComparePanels,
    pub cx: &'a mut PanelContext<'cx>,
}

impl Contents for Docked<'_, '_> {
    fn body(&mut self, ui: &mut Ui, pane: Pane) {
        let Self { panels, compare, cx } = self;
        match pane {
            Pane::Scene => match panels.start.as_mut().filter(|_| !panels.is_scene_large) {
                Some(start) => start.show_beside(ui, cx, |ui, cx| panels.scene.show(ui, cx)),
                None => panels.scene.show(ui, cx),
            },
            Pane::Plots => panels.timeline.show(ui, cx, Rows::Plots),
            Pane::Log => panels.log.show(ui, cx),
            Pane::State => panels.state.show(ui, cx),
            Pane::Events => panels.events.show(ui, cx),
            Pane::Config => panels.config.show(ui, cx),
            Pane::Timeline => panels.timeline.show(ui, cx, Rows::All),
            Pane::Sweep => panels.sweep.show(ui, cx),
            Pane::Why => panels.why.show(ui, cx),
            Pane::Hunt => panels.hunt.show(ui, cx),
            Pane::Find => panels.find.show(ui, cx),
            Pane::Pacing => panels.pacing.show(ui, cx),
            Pane::Check => panels.check.show(ui, cx),
            Pane::Branches => panels.branches.show(ui, cx),
            Pane::Compare
            | Pane::Course
            | Pane::Ghost
            | Pane::Splits
            | Pane::Laps
            | Pane::Presses => compare.body(ui, cx, pane),
        }
    }

    fn header(&mut self, ui: &mut Ui, pane: Pane) {
        let Self { panels, compare, cx } = self;
        match pane {
            Pane::Scene => scene::header(ui, cx, panels.is_scene_large),
            Pane::Plots => timeline::channel_menu(ui, cx),
            Pane::Timeline => timeline::header(ui, cx),
            other => compare.header(ui, cx, other),
        }
    }
}
