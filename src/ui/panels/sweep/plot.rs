//! Plots one result of each trial against its value. A click on a point applies that value.

use egui::{Align2, Rect, Role, Sense, Stroke, Ui, WidgetInfo, pos2, vec2};
use tickscope_analysis::sweep::Sweep;
use tickscope_run::series::Series;

use crate::{
    session::{ConfigCommand, SweepCommand},
    ui::{
        chart::{self, Curve, Weight},
        context::PanelContext,
        span::Span,
        theme::{self, Palette},
        widgets::{Icon, short_number},
    },
};

const AXIS_WIDTH: f32 = 48.0;
const AXIS_HEIGHT: f32 = 14.0;

pub fn show(
    ui: &mut Ui,
    cx: &mut PanelContext<'_>,
    sweep: &Sweep,
    results: &Series,
    describe: impl Fn(usize) -> String,
) {
    let (palette, count) = (Palette::of(ui), sweep.trials.len());
    let whole = ui.available_rect_before_wrap();
    let area = Rect::from_min_max(
        whole.min + vec2(AXIS_WIDTH, 4.0),
        whole.max - vec2(0.0, AXIS_HEIGHT + 4.0),
    );
    let lines = results.lines(0..count, count, |index| index as f64);
    let curve = Curve { lines, colour: palette.weak, fill_to: None, weight: Weight::Plain };
    let (span, values) = (Span { start: -0.5, len: count as f64 }, results.extent(0..count));
    let transform = chart::draw(ui, ui.scope_id().with("range"), area, span, values, vec![curve]);

    for result in [values.min, values.max].into_iter().filter(|result| result.is_finite()) {
        let at = pos2(area.left(), transform.position_from_point_y(result));
        ui.painter().text(
            at,
            Align2::RIGHT_CENTER,
            short_number(result),
            theme::small_mono(),
            palette.weak,
        );
    }

    let width = area.width() / count as f32;
    let mut pointed = None;
    let mut free_from = f32::NEG_INFINITY;
    for (index, trial) in sweep.trials.iter().enumerate() {
        let Some(result) = results.get(index) else { break };
        let x = span.screen_x(area.x_range(), index as f64);
        let column = Rect::from_x_y_ranges(x - width / 2.0..=x + width / 2.0, whole.y_range());
        let response = ui.interact(column, ui.scope_id().with(index), Sense::click());
        response.widget_info(|| {
            WidgetInfo::labeled(
                Role::Button,
                true,
                format!("Adopt {} {}", sweep.path, describe(index)),
            )
        });
        cx.out.send_if(response.clicked(), ConfigCommand::Restore(trial.config.clone()));
        pointed = pointed.or((response.hovered() || response.has_focus()).then_some(index));

        let (painter, colour) = (ui.painter(), palette.trial(index, count));
        let radius = if cx.session.sweeps.pointed == Some(index) { 6.0 } else { 4.0 };
        if result.is_finite() {
            let center = transform.position_from_point(&[index as f64, result].into());
            painter.circle_filled(center, radius, colour);
            if trial.config == *cx.session.lanes().config() {
                painter.circle_stroke(center, radius + 3.0, Stroke::new(1.5, palette.cursor));
            }
        } else {
            Icon::Cross.paint(painter, pos2(x, area.bottom() - 6.0), radius, palette.weak);
        }
        let label =
            painter.layout_no_wrap(trial.value.to_string(), theme::small_mono(), palette.weak);
        let rect = Align2::CENTER_BOTTOM.anchor_size(pos2(x, whole.bottom() + 2.0), label.size());
        if rect.left() > free_from {
            free_from = rect.right() + 6.0;
            painter.galley(rect.min, label, palette.weak);
        }
    }
    if ui.rect_contains_pointer(whole) || pointed.is_some() {
        cx.out.send_if(pointed != cx.session.sweeps.pointed, SweepCommand::PointAt(pointed));
    }
}
