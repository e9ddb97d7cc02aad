//! The game's own picture of A, with B in it as a ghost.

use egui::{Button, Ui, UiBuilder, Vec2};
use tickscope_format::{game::Fault, words::grouped};
use tickscope_laps::compare::RunLabel;
use tickscope_run::source::StatePair;

use crate::{
    session::{
        CursorState,
        compare::{CompareCommand, view::ComparisonView},
    },
    ui::{
        command_table::CommandInfo,
        context::PanelContext,
        theme::Palette,
        widgets::{SceneLayer, ScenePainter, empty, mono, wheel_zoom},
    },
};

pub fn header(ui: &mut Ui, cx: &mut PanelContext<'_>) {
    for (text, by_distance) in [("Same distance", true), ("Same time", false)] {
        let is_on = cx.compare.run_states.at_same_distance == by_distance;
        let button = ui.add(Button::new(text).selected(is_on));
        if !is_on {
            cx.bind(button, CommandInfo::of(CompareCommand::ToggleGhost));
        }
    }
}

pub fn show(ui: &mut Ui, cx: &mut PanelContext<'_>, view: &ComparisonView) {
    let state = cx.compare;
    let ([Some(a), Some(b)], true) =
        (&state.run_states.runs, view.runs.iter().all(|it| it.as_recorded().is_some()))
    else {
        return empty(ui, "The scene needs two recordings. For lap files, see Course.");
    };
    match (&a.state, &b.state) {
        (CursorState::Ready(a), CursorState::Ready(b)) => {
            if let Err(fault) = paint(ui, [a, b]) {
                return empty(ui, &format!("Nothing to show: {fault}"));
            }
        }
        (CursorState::Missing { why, .. }, _) | (_, CursorState::Missing { why, .. }) => {
            return empty(ui, why);
        }
        _ => return empty(ui, "Replaying to the cursor…"),
    }
    let palette = Palette::of(ui);
    let mut captions = ui.new_child(UiBuilder::new().max_rect(ui.max_rect().shrink(8.0)));
    for (label, step) in
        RunLabel::BOTH.into_iter().zip(state.run_states.steps_at(view, state.cursor))
    {
        let recorded = view.runs[label.index()].as_recorded();
        let number = recorded.map_or(step, |it| it.run.branch().lanes.number_of(step));
        let text = mono(format!("{label} at step {}", grouped(number)));
        captions.label(text.color(palette.runner(label)).background_color(palette.panel));
    }
}

fn paint(ui: &mut Ui, [a, b]: [&StatePair; 2]) -> Result<(), Fault> {
    let (a, b, palette) = (a.scene(None)?, b.scene(None)?, Palette::of(ui));
    if a.shapes.is_empty() {
        empty(ui, "A has no scene. Course shows where both are, if they have an x and a y.");
        return Ok(());
    }
    let id = ui.scope_id().with("zoom");
    let mut zoom: f32 = ui.data(|data| data.get_temp(id)).unwrap_or(1.5);
    if ui.rect_contains_pointer(ui.max_rect()) {
        zoom *= wheel_zoom(ui.ctx());
        ui.data_mut(|data| data.insert_temp(id, zoom.clamp(0.05, 40.0)));
    }
    let painter = ScenePainter::new(ui, ui.max_rect().shrink(1.0), &a, zoom, Vec2::ZERO);
    painter.paint(&a, SceneLayer::Scenery);
    painter.paint(&a, SceneLayer::Player);
    painter.paint(&a, SceneLayer::Solid(palette.run_a));
    painter.paint(&b, SceneLayer::Ghost(palette.run_b));
    painter.paint(&b, SceneLayer::Outline(palette.run_b));
    Ok(())
}
