//! The delta as the debugging workspace shows it.

use egui::{Align, Frame, Layout, Rect, RichText, Stroke, Ui, UiBuilder, vec2};

use crate::{
    analysis::compare::wording,
    history::series::Extent,
    ui::{
        chart::{self, Curve},
        desk::Desk,
        span::Span,
        theme::{self, Palette},
        widgets::{mono, split_row},
    },
};

const TITLE_HEIGHT: f32 = 18.0;
const LOWEST_PLOT: f32 = 48.0;

/// In the scene's corner: how far the current branch is behind its rival.
pub fn running_delta(ui: &mut Ui, desk: &Desk<'_>) {
    let (session, palette) = (desk.session, Palette::of(ui));
    let Some(rival) = &desk.compare.rival.side else { return };
    let Some(delta_s) = rival.running_delta_s(session.branch(), session.step()) else { return };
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
        ui.label(mono(format!("{words} {}", rival.label())).weak());
        ui.label(mono(format!("{} s", wording::signed(delta_s))).size(16.0).color(colour));
    });
}

/// Takes the top of `area` for the delta to the baseline, if there is one, as one plot beside
/// `others`. Returns the rest.
pub fn delta_by_step(ui: &mut Ui, desk: &Desk<'_>, area: Rect, span: Span, others: usize) -> Rect {
    let Some(series) = &desk.compare.rival.delta_by_step else { return area };
    let palette = Palette::of(ui);
    let height = (area.height() / (others + 1) as f32).floor().max(LOWEST_PLOT);
    let (row, rest) = area.split_top_bottom_at_y(area.top() + height);
    let (title, plot) = row.split_top_bottom_at_y(row.top() + TITLE_HEIGHT);

    let steps = span.start.max(0.0) as usize..span.end().max(0.0) as usize + 2;
    let values = series.extent(steps.clone()).union(Extent::of(0.0));
    let lines = series.lines(steps, area.width() as usize, |step| step as f64);
    let curve = Curve { lines, colour: palette.good, fill_to: Some(0.0) };
    let plot = plot.with_max_y(plot.bottom() - 3.0);
    chart::draw(ui, ui.scope_id().with("delta"), plot, span, values, vec![curve]);
    ui.painter().hline(row.x_range(), row.bottom() - 1.0, Stroke::new(1.0, palette.rule));

    let delta_s = series.values().get(desk.session.step() as usize).filter(|it| it.is_finite());
    let value = |ui: &mut Ui| {
        if let Some(&delta_s) = delta_s {
            ui.label(
                mono(format!("delta {} s", wording::signed(delta_s)))
                    .background_color(palette.panel),
            );
        }
    };
    let title = Rect::from_center_size(title.center(), vec2(title.width(), theme::ROW));
    split_row(&mut ui.new_child(UiBuilder::new().max_rect(title)), value, |ui| {
        ui.label(RichText::new("time lost").color(palette.good).background_color(palette.panel));
        ui.label(
            RichText::new("below zero: ahead of the ghost")
                .small()
                .weak()
                .background_color(palette.panel),
        );
    });
    rest
}
