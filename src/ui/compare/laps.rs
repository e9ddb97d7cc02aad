//! The laps of each run, the best of them, and what its best sectors add up to.

use egui::{Button, Color32, Label, Rect, Response, RichText, ScrollArea, Ui, UiBuilder, vec2};
use tickscope_laps::compare::{LapKind, LapRow, RunLabel, wording};

use super::{float_scroll_bars, table};
use crate::{
    session::compare::{
        CompareCommand, overlays::overlay_letter, runs::OverlayChoice, view::ComparisonView,
    },
    ui::{
        context::PanelContext,
        theme::Palette,
        widgets::{named, strong, weak_note},
    },
};

const ENDS: [f32; 3] = [0.3, 0.55, 0.74];
const BUTTON_WIDTH: f32 = 26.0;

pub fn show(ui: &mut Ui, cx: &mut PanelContext<'_>, view: &ComparisonView) {
    let is_one_run = view.runs[0].is_same(&view.runs[1]);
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
    let (laps, palette) = (&view.comparison.side(of).laps, Palette::of(ui));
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
            _ => (lap.kind.name(), palette.weak),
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
                for (label, place) in RunLabel::BOTH.into_iter().zip([3.0, 2.0]) {
                    let is_its_run = is_both || label == of;
                    let is_on = is_its_run
                        && view.labels().contains(&label)
                        && view.comparison.side(label).lap == Some(lap.number);
                    let fill = is_on.then(|| palette.runner(label));
                    let button = lap_button(ui, row, place, &label.to_string(), fill);
                    let button = named(button, &format!("Lap {} of {of} as {label}", lap.number));
                    if button.on_hover_text(format!("Compare this lap as {label}")).clicked() {
                        let of = if is_its_run { label } else { of };
                        cx.out.send(CompareCommand::Lap { label, of, lap: Some(lap.number) });
                    }
                }
                let choice =
                    OverlayChoice { run: view.runs[of.index()].clone(), lap: Some(lap.number) };
                let index = cx.compare.setup.overlays.iter().position(|shown| *shown == choice);
                let text = index.map_or('+', overlay_letter).to_string();
                let button = lap_button(ui, row, 1.0, &text, index.map(|it| palette.overlay(it)));
                let button = named(button, &format!("Overlay lap {} of {of}", lap.number));
                let is_clicked = button.on_hover_text("Draw this lap over the plots too").clicked();
                cx.out.send_if(is_clicked, CompareCommand::ToggleOverlay { of, lap: lap.number });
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

/// The button that is `place` buttons from the row's right end. It has a `fill` while it is on.
fn lap_button(ui: &mut Ui, row: Rect, place: f32, text: &str, fill: Option<Color32>) -> Response {
    let palette = Palette::of(ui);
    let corner = row.right_top() + vec2(-place * (BUTTON_WIDTH + 2.0), 1.0);
    let rect = Rect::from_min_size(corner, vec2(BUTTON_WIDTH, row.height() - 2.0));
    let text = RichText::new(text).color(if fill.is_some() { palette.panel } else { palette.weak });
    let button = Button::new(text).small().fill(fill.unwrap_or(palette.raised));
    ui.new_child(UiBuilder::new().max_rect(rect)).add(button)
}
