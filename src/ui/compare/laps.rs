//! The laps of each run, the best of them, and what its best sectors add up to.

use egui::{Button, Label, Rect, RichText, ScrollArea, Ui, UiBuilder, vec2};

use super::{float_scroll_bars, table};
use crate::{
    analysis::compare::{LapKind, LapRow, RunLabel, wording},
    session::compare::{CompareCommand, view::ComparisonView},
    ui::{
        context::PanelContext,
        theme::Palette,
        widgets::{named, strong, weak_note},
    },
};

const ENDS: [f32; 3] = [0.36, 0.58, 0.8];
const BUTTON_WIDTH: f32 = 26.0;

pub fn show(ui: &mut Ui, cx: &mut PanelContext<'_>, view: &ComparisonView) {
    let [a, b] = view.runs.each_ref().map(|run| run.as_recorded());
    let is_one_run = std::sync::Arc::ptr_eq(&view.runs[0], &view.runs[1])
        || a.zip(b).is_some_and(|(a, b)| a.id() == b.id());
    let runs = &RunLabel::BOTH[..if is_one_run { 1 } else { 2 }];
    let height = ui.available_height() / runs.len() as f32;
    ui.spacing_mut().item_spacing.y = 0.0;
    float_scroll_bars(ui);
    for &of in runs {
        ui.push_id(of.index(), |ui| show_run(ui, cx, view, of, is_one_run, height));
        ui.add_space(8.0);
    }
}

fn show_run(
    ui: &mut Ui,
    cx: &mut PanelContext<'_>,
    view: &ComparisonView,
    of: RunLabel,
    is_both: bool,
    height: f32,
) {
    let (laps, palette) = (&view.laps[of.index()], Palette::of(ui));
    let colour = if is_both { palette.text } else { palette.runner(of) };
    let name = &view.comparison.side(of).telemetry.name;
    ui.add(Label::new(strong(name).color(colour)).truncate());
    if laps.laps.is_empty() {
        return weak_note(ui, "It has no laps. A channel with the lap role would give it some.");
    }
    table::headings(ui, &["Lap", "Time", "Gap", "Length"], &ENDS);
    let best_s = laps.laps.iter().find(|lap| Some(lap.number) == laps.best).map(|lap| lap.time_s);
    let cells = |lap: &LapRow| {
        let (gap, colour) = match best_s {
            _ if Some(lap.number) == laps.best => ("best".into(), palette.good),
            Some(best_s) if lap.kind == LapKind::Complete => {
                (wording::signed(lap.time_s - best_s), palette.text)
            }
            _ => ("partial".into(), palette.weak),
        };
        let length = wording::distance(lap.length, view.comparison.unit());
        [lap.number.to_string(), wording::lap_time(lap.time_s), gap, length].map(|it| (it, colour))
    };
    let rows = ScrollArea::vertical().max_height(height - 3.0 * table::ROW_HEIGHT - 8.0);
    rows.auto_shrink([false, true]).show_rows(
        ui,
        table::ROW_HEIGHT,
        laps.laps.len(),
        |ui, rows| {
            for lap in &laps.laps[rows] {
                let row = table::row(ui, &cells(lap), &ENDS).rect;
                for (label, place) in RunLabel::BOTH.into_iter().zip([2.0, 1.0]) {
                    let is_its_run = is_both || label == of;
                    let is_on = is_its_run && view.comparison.side(label).lap == Some(lap.number);
                    let corner = row.right_top() + vec2(-place * (BUTTON_WIDTH + 2.0), 1.0);
                    let rect = Rect::from_min_size(corner, vec2(BUTTON_WIDTH, row.height() - 2.0));
                    let name = format!("Lap {} of {of} as {label}", lap.number);
                    if named(lap_button(ui, rect, label, is_on), &name).clicked() {
                        let of = if is_its_run { label } else { of };
                        cx.out.send(CompareCommand::Lap { label, of, lap: Some(lap.number) });
                    }
                }
            }
        },
    );
    if let Some((possible_s, best_s)) = laps.best_possible_s.zip(best_s) {
        let cells =
            ["Ideal".into(), wording::lap_time(possible_s), wording::signed(possible_s - best_s)];
        table::row(ui, &cells.map(|text| (text, palette.alpha)), &ENDS)
            .on_hover_text("The best possible lap: the sum of the best time in each sector");
    }
}

fn lap_button(ui: &mut Ui, rect: Rect, label: RunLabel, is_on: bool) -> egui::Response {
    let palette = Palette::of(ui);
    let (ink, fill) =
        if is_on { (palette.panel, palette.runner(label)) } else { (palette.weak, palette.raised) };
    let button = Button::new(RichText::new(label.to_string()).color(ink)).small().fill(fill);
    let mut inside = ui.new_child(UiBuilder::new().max_rect(rect));
    inside.add(button).on_hover_text(format!("Compare this lap as {label}"))
}
