//! What the Debug workspace shows of a comparison: the delta, and the other run.

use egui::{Align, Color32, Frame, Layout, Ui, UiBuilder};
use tickscope_engine::sim::{Role, Scene};
use tickscope_format::game::{Fault, GameInfo};
use tickscope_laps::compare::{RunLabel, wording};

use crate::ui::{
    context::PanelContext,
    theme::{self, Palette},
    widgets::{SceneLayer, ScenePainter, mono},
};

/// The colours of the current branch and of its ghost. They swap while run A is being debugged.
pub fn run_colours(cx: &PanelContext<'_>, palette: &Palette) -> [Color32; 2] {
    match cx.compare.debugged(cx.session) {
        Some(RunLabel::A) => [palette.run_a, palette.run_b],
        _ => [palette.accent, palette.run_a],
    }
}

/// After "Debug here", paints the other run as a ghost, and A in its own colour.
pub fn paint_compared_runs(
    painter: &ScenePainter,
    cx: &PanelContext<'_>,
    palette: &Palette,
    scene: &Scene,
    alpha: Option<f32>,
) -> Result<(), Fault> {
    let Some(own) = cx.compare.debugged(cx.session) else { return Ok(()) };
    let other = cx.compare.run_states.runs[own.other().index()].as_ref();
    if let Some(states) = other.and_then(|ghost| ghost.state.pair()) {
        painter.paint(&states.scene(alpha)?, SceneLayer::Ghost(palette.runner(own.other())));
    }
    painter.paint(scene, SceneLayer::Solid(palette.runner(own)));
    Ok(())
}

/// Shows how far the current branch is behind its reference, in the scene's corner.
pub fn running_delta(ui: &mut Ui, cx: &PanelContext<'_>) {
    let (session, palette) = (cx.session, Palette::of(ui));
    let Some(reference) = &cx.compare.reference.side else { return };
    let is_ghost =
        session.chosen_ghost.as_ref().is_some_and(|ghost| ghost.name == reference.label());
    if is_ghost && !is_race(session.game()) {
        return;
    }
    let Some(delta_s) = reference.running_delta_s(session.branch(), session.step()) else { return };
    let (words, colour) = match RunLabel::faster(delta_s) {
        Some(RunLabel::B) => ("ahead of", palette.good),
        Some(RunLabel::A) => ("behind", palette.bad),
        None => ("level with", palette.text),
    };
    let corner = UiBuilder::new().max_rect(ui.max_rect().shrink(4.0));
    let backing = Frame::new().fill(palette.panel).corner_radius(theme::ROUNDING).inner_margin(4);
    backing.show(&mut ui.new_child(corner.layout(Layout::bottom_up(Align::Min))), |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
        ui.label(mono(format!("{words} {}", reference.label())).weak());
        ui.label(mono(format!("{} s", wording::signed(delta_s))).size(16.0).color(colour));
    });
}

/// Whether lost time means anything in this game: it has laps or checkpoints.
pub fn is_race(game: &GameInfo) -> bool {
    [Role::Lap, Role::Checkpoint].into_iter().any(|role| game.channel_with(role).is_some())
}
