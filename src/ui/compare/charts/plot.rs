//! One plot of the stack, with its scale and what the cursors read from it.

use egui::{Align2, Color32, Rect, RichText, Shape, Stroke, Ui, UiBuilder, pos2};
use tickscope_laps::compare::{Curve, RunLabel, Statistics, wording};
use tickscope_run::series::Extent;

use super::{Viewport, tick_label};
use crate::{
    session::compare::{
        CompareCommand, overlays::overlay_letter, plots::ChannelPlot, view::ComparisonView,
    },
    ui::{
        chart,
        context::PanelContext,
        span::round_interval,
        theme::{self, Palette},
        widgets::{Icon, mono, short_number, split_row, strong, tiny_button},
    },
};

const STATISTICS_HEIGHT: f32 = 14.0;
const TICK_SPACING: f32 = 18.0;
/// There is room for the statistics of this many curves.
const MAX_STATISTICS: usize = 2;

/// A curve, what to call it, and its colour.
type Line<'a> = (&'a Curve, String, Color32);

pub fn delta(ui: &mut Ui, view: &ComparisonView, row: Rect, viewport: &Viewport) {
    let palette = Palette::of(ui);
    let overlays = overlay_lines(view.overlays.iter().map(|it| &it.delta), "", palette);
    let reading = |ui: &mut Ui| {
        let here = view.format_x(viewport.cursor);
        let mut text = match view.delta.value_at(viewport.cursor) {
            Some(delta_s) => format!("{} s at {here}", wording::signed(delta_s)),
            None => format!("no delta at {here}"),
        };
        if let Some(second) = viewport.second_cursor {
            let length = view.format_x((second - viewport.cursor).abs());
            text += &format!(", {length} to the second cursor");
        }
        ui.label(mono(text).color(palette.cursor).background_color(palette.panel));
        for (curve, name, colour) in overlays.iter().rev() {
            ui.add_space(6.0);
            let value = curve.value_at(viewport.cursor).map_or("–".into(), wording::signed);
            ui.label(
                mono(format!("{name} {value}")).color(*colour).background_color(palette.panel),
            );
        }
    };
    title(ui, row, reading, |ui| {
        ui.label(strong("Delta, B − A, s").background_color(palette.panel));
        ui.label(
            RichText::new("below zero, B is ahead").small().weak().background_color(palette.panel),
        );
    });
    let colour = if overlays.is_empty() { palette.good } else { palette.run_b };
    let own = (&view.delta, if overlays.is_empty() { "Delta" } else { "B" }.to_owned(), colour);
    body(ui, &[vec![own], overlays].concat(), true, row, viewport);
}

fn overlay_lines<'a>(
    curves: impl Iterator<Item = &'a Curve>,
    suffix: &str,
    palette: &Palette,
) -> Vec<Line<'a>> {
    let line = |(index, curve)| {
        (curve, format!("{}{suffix}", overlay_letter(index)), palette.overlay(index))
    };
    curves.enumerate().map(line).collect()
}

pub fn channel(
    ui: &mut Ui,
    cx: &mut PanelContext<'_>,
    view: &ComparisonView,
    plot: &ChannelPlot,
    row: Rect,
    viewport: &Viewport,
) {
    let (palette, pair) = (Palette::of(ui), &plot.pair);
    let own =
        |&label: &RunLabel| (&plot.curves[label.index()], label.to_string(), palette.runner(label));
    let mut values: Vec<Line<'_>> = view.labels().iter().map(own).collect();
    values.extend(overlay_lines(plot.overlays.iter(), "", palette));
    let differences = plot.differences.as_ref().map(|curves| {
        let colour = if curves.len() == 1 { palette.alpha } else { palette.run_b };
        [
            vec![(&curves[0], "B − A".to_owned(), colour)],
            overlay_lines(curves[1..].iter(), " − A", palette),
        ]
        .concat()
    });
    let readings = |ui: &mut Ui| {
        let close = tiny_button(ui, Icon::Cross, &format!("Stop comparing {}", pair.name));
        cx.out.send_if(close.clicked(), CompareCommand::ToggleChannel(pair.name.clone()));
        // With overlays, there is room only for the curves that are drawn.
        let (lines, width) = match &differences {
            Some(differences) if plot.overlays.is_empty() => {
                ([&values[..], differences].concat(), 7)
            }
            Some(differences) => (differences.clone(), 1),
            None => (values.clone(), if plot.overlays.is_empty() { 7 } else { 6 }),
        };
        for (curve, name, colour) in lines.into_iter().rev() {
            let value = curve.reading_at(viewport.cursor).map_or("–".into(), short_number);
            ui.label(
                mono(format!("{name} {value:>width$}"))
                    .color(colour)
                    .background_color(palette.panel),
            );
            ui.add_space(if plot.overlays.is_empty() { 12.0 } else { 6.0 });
        }
    };
    let is_unit_known = pair.unit.is_empty() || pair.unit.eq_ignore_ascii_case(&pair.name);
    let unit = if is_unit_known { String::new() } else { format!(", {}", pair.unit) };
    title(ui, row, readings, |ui| {
        ui.label(strong(format!("{}{unit}", pair.name)).background_color(palette.panel));
        for &label in view.labels().iter().filter(|it| !pair.interpolated[it.index()].is_empty()) {
            let spans = view.comparison.side(label).spans_of(&pair.interpolated[label.index()]);
            let text = RichText::new(format!("dashed: {label} is only interpolated from {spans}"));
            ui.label(text.small().color(palette.warning).background_color(palette.panel));
        }
    });
    body(ui, differences.as_ref().unwrap_or(&values), differences.is_some(), row, viewport);
}

fn title(ui: &mut Ui, row: Rect, right: impl FnOnce(&mut Ui), left: impl FnOnce(&mut Ui)) {
    let rect = row.with_max_y(row.top() + theme::ROW);
    split_row(&mut ui.new_child(UiBuilder::new().max_rect(rect)), right, left);
}

/// A signed plot always shows zero. A single signed curve is shaded towards it.
fn body(ui: &mut Ui, lines: &[Line<'_>], is_signed: bool, row: Rect, viewport: &Viewport) {
    let (palette, visible) = (Palette::of(ui), viewport.visible());
    let mut top = row.top() + theme::ROW;
    if let Some(second) = viewport.second_cursor {
        let strip = Rect::from_x_y_ranges(viewport.xs, top - 2.0..=top + STATISTICS_HEIGHT);
        statistics_row(
            ui,
            &lines[..lines.len().min(MAX_STATISTICS)],
            strip,
            [viewport.cursor, second],
        );
        top += STATISTICS_HEIGHT;
    }
    let area = Rect::from_x_y_ranges(viewport.xs, top..=row.bottom() - 4.0);
    let zero = Extent::of(if is_signed { 0.0 } else { f64::NAN });
    let values = lines.iter().map(|(curve, ..)| curve.extent(&visible)).fold(zero, Extent::union);
    // Overlays go under A and B.
    let (first, others) = lines.split_at(lines.len().min(2));
    let (mut curves, mut dashed) = (Vec::new(), Vec::new());
    for &(curve, _, colour) in others.iter().chain(first) {
        let [measured, interpolated] = curve.lines(&visible, area.width() as usize);
        let fill_to = (is_signed && lines.len() == 1).then_some(0.0);
        curves.push(chart::Curve { lines: measured, colour, fill_to });
        dashed.extend(interpolated.into_iter().map(|line| (line, colour)));
    }
    let id = ui.scope_id().with(row.top().to_bits());
    let transform = chart::draw(ui, id, area, viewport.span, values, curves);
    let y_of = |value: f64| transform.position_from_point_y(value);

    let painter = ui.painter();
    for (line, colour) in dashed {
        // Zoomed far in, the samples at the ends are so far away that their dashes would be countless.
        let on_screen = |&[x, value]: &[f64; 2]| {
            pos2(viewport.xs.expand(area.width()).clamp(viewport.x(x)), y_of(value))
        };
        let points: Vec<_> = line.iter().map(on_screen).collect();
        let dashes = Shape::dashed_line(&points, Stroke::new(1.5, colour), 5.0, 4.0);
        painter.with_clip_rect(area).extend(dashes);
    }
    painter.hline(row.x_range(), row.bottom() - 0.5, Stroke::new(1.0, palette.rule));
    if is_signed {
        painter.hline(viewport.xs, y_of(0.0), Stroke::new(1.0, palette.weak.gamma_multiply(0.6)));
    }
    for (value, text) in scale(values, area.height()) {
        let at = pos2(area.left() - 6.0, y_of(value));
        painter.text(at, Align2::RIGHT_CENTER, text, theme::small_mono(), palette.weak);
    }
    for (curve, _, colour) in lines.iter().filter(|_| visible.contains(&viewport.cursor)) {
        if let Some(value) = curve.value_at(viewport.cursor) {
            painter.circle_filled(pos2(viewport.x(viewport.cursor), y_of(value)), 3.0, *colour);
        }
    }
}

/// Round values within `values`, as many as fit.
fn scale(values: Extent, height: f32) -> Vec<(f64, String)> {
    let range = values.max - values.min;
    if !range.is_normal() || range < 0.0 {
        return values
            .has_values()
            .then(|| (values.min, short_number(values.min)))
            .into_iter()
            .collect();
    }
    let interval = round_interval(range * f64::from((TICK_SPACING / height.max(1.0)).min(0.25)));
    let first = (values.min / interval).ceil();
    (0..=(range / interval) as u32)
        .map(|tick| (first + f64::from(tick)) * interval)
        .filter(|&value| value <= values.max)
        .map(|value| (value, tick_label(value, interval)))
        .collect()
}

fn statistics_row(ui: &mut Ui, lines: &[Line<'_>], strip: Rect, between: [f64; 2]) {
    let width = strip.width() / lines.len() as f32;
    for (index, &(curve, ref name, colour)) in lines.iter().enumerate() {
        let Some(Statistics { change, min, max, mean }) = curve.statistics(between) else {
            continue;
        };
        let sign = if change > 0.0 { "+" } else { "" };
        let [change, min, max, mean] = [change, min, max, mean].map(short_number);
        let text = format!("{name} change {sign}{change}  min {min}  max {max}  mean {mean}");
        let left = strip.left() + index as f32 * width;
        let rect = Rect::from_x_y_ranges(left..=left + width, strip.y_range());
        let text = RichText::new(text).font(theme::small_mono()).color(colour);
        let text = text.background_color(Palette::of(ui).panel);
        ui.new_child(UiBuilder::new().max_rect(rect)).add(egui::Label::new(text).truncate());
    }
}
