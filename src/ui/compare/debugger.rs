//! What the Debug workspace shows of a comparison: the delta, and the other run.

use egui::{Align, Color32, Frame, Layout, Rect, RichText, Ui, UiBuilder};

use crate::{
    analysis::compare::{RunLabel, wording},
    history::series::Extent,
    sim::{Scene, host::Fault},
    ui::{
        chart::{self, Curve},
        context::PanelContext,
        plot_row::{PlotRow, backed_label},
        span::Span,
        theme::{self, Palette},
        widgets::{SceneLayer, ScenePainter, mono},
    },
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
    let other = cx.compare.ghosts.runs[own.other().index()].as_ref();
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
    let Some(delta_s) = reference.running_delta_s(session.branch(), session.step()) else { return };
    let (words, colour) = match delta_s {
        ..=-0.0005 => ("ahead of", palette.good),
        0.0005.. => ("behind", palette.bad),
        _ => ("level with", palette.text),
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

/// Takes the top of `area` for the delta to the baseline, if there is one, as one plot beside
/// `others`. Returns the rest.
pub fn delta_by_step(
    ui: &mut Ui,
    cx: &PanelContext<'_>,
    area: Rect,
    span: Span,
    others: usize,
) -> Rect {
    let Some(series) = &cx.compare.reference.delta_by_step else { return area };
    let palette = Palette::of(ui);
    let (row, rest) = area.split_top_bottom_at_y(area.top() + PlotRow::height(area, others + 1));
    let row = PlotRow::new(ui, row);

    let values = series.extent(span.steps()).union(Extent::of(0.0));
    let curve = Curve::by_step(series, span.steps(), area.width(), palette.good);
    let curves = vec![Curve { fill_to: Some(0.0), ..curve }];
    chart::draw(ui, ui.scope_id().with("delta"), row.chart, span, values, curves);

    let delta_s = series.values().get(cx.session.step() as usize).filter(|it| it.is_finite());
    row.title(ui, RichText::new("time lost to the ghost").color(palette.good), values, |ui| {
        if let Some(&delta_s) = delta_s {
            backed_label(ui, mono(format!("delta {} s", wording::signed(delta_s))));
        }
    });
    rest
}
