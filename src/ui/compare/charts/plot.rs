//! One plot of the stack, with its scale and what the cursors read from it.

use egui::{Align2, Color32, Rect, RichText, Shape, Stroke, Ui, UiBuilder, pos2};
use tickscope_laps::compare::{ChannelPair, Curve, RunLabel, Statistics, wording};
use tickscope_run::{series::Extent, units::Unit};

use super::{Viewport, tick_label};
use crate::{
    session::compare::{
        CompareCommand, overlays::overlay_letter, plots::ChannelPlot, view::ComparisonView,
    },
    ui::{
        chart::{self, Weight},
        command::ViewCommand,
        compare::leader_colour,
        context::PanelContext,
        span::round_interval,
        theme::{self, Palette},
        widgets::{Icon, dropdown, mono, short_number, split_row, strong, tiny_button},
    },
};

const STATISTICS_HEIGHT: f32 = 14.0;
const TICK_SPACING: f32 = 18.0;
const MIN_TICK_SPACING: f32 = 13.0;
/// There is room for the statistics of this many curves.
const MAX_STATISTICS: usize = 2;

/// A curve, what to call it, and its colour.
type Line<'a> = (&'a Curve, String, Color32);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    /// The values of A, then those of B, and then any others.
    Runs,
    Signed,
    /// A delta, in the colour of the run that is ahead.
    Lead,
}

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
        let legend = match overlays.is_empty() {
            true => &[("▲ A is ahead", palette.run_a), ("▼ B is ahead", palette.run_b)][..],
            false => &[("above zero, A is ahead", palette.weak)],
        };
        for &(text, colour) in legend {
            ui.label(RichText::new(text).small().color(colour).background_color(palette.panel));
        }
    });
    if overlays.is_empty() {
        body(ui, &[(&view.delta, "Delta".into(), palette.text)], Kind::Lead, row, viewport);
    } else {
        let own = (&view.delta, "B".into(), palette.run_b);
        body(ui, &[vec![own], overlays].concat(), Kind::Signed, row, viewport);
    }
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
    let mut chosen_unit = None;
    title(ui, row, readings, |ui| {
        chosen_unit = name_and_unit(ui, pair);
        for &label in view.labels().iter().filter(|it| !pair.interpolated[it.index()].is_empty()) {
            let spans = view.comparison.side(label).spans_of(&pair.interpolated[label.index()]);
            let text = RichText::new(format!("dashed: {label} is only interpolated from {spans}"));
            ui.label(text.small().color(palette.warning).background_color(palette.panel));
        }
    });
    cx.out.0.extend(chosen_unit.map(Into::into));
    match &differences {
        Some(differences) => body(ui, differences, Kind::Signed, row, viewport),
        None => body(ui, &values, Kind::Runs, row, viewport),
    }
}

/// The unit is a menu if it can be converted. Returns what was chosen there.
fn name_and_unit(ui: &mut Ui, pair: &ChannelPair) -> Option<ViewCommand> {
    let name = |ui: &mut Ui, text| ui.label(strong(text).background_color(Palette::of(ui).panel));
    let Some(own) = Unit::parse(&pair.own_unit).filter(|own| own.alternatives().count() > 1) else {
        let is_unit_known = pair.unit.is_empty() || pair.unit.eq_ignore_ascii_case(&pair.name);
        name(
            ui,
            if is_unit_known { pair.name.clone() } else { format!("{}, {}", pair.name, pair.unit) },
        );
        return None;
    };
    name(ui, pair.name.clone());
    (ui.spacing_mut().button_padding.y, ui.spacing_mut().interact_size.y) = (0.0, 18.0);
    let (shown, mut chosen) = (Unit::parse(&pair.unit).unwrap_or(own).symbol, None);
    dropdown(ui, &format!("Unit of {}", pair.name), shown, |ui| {
        for symbol in own.alternatives() {
            if ui.selectable_label(symbol == shown, symbol).clicked() {
                chosen = Some(ViewCommand::Unit { own: own.symbol, shown: symbol });
            }
        }
    });
    chosen
}

fn title(ui: &mut Ui, row: Rect, right: impl FnOnce(&mut Ui), left: impl FnOnce(&mut Ui)) {
    let rect = row.with_max_y(row.top() + theme::ROW);
    split_row(&mut ui.new_child(UiBuilder::new().max_rect(rect)), right, left);
}

/// A signed plot always shows zero. A single signed curve is shaded towards it.
fn body(ui: &mut Ui, lines: &[Line<'_>], kind: Kind, row: Rect, viewport: &Viewport) {
    let is_signed = kind != Kind::Runs;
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
    let weights = match (kind, first.len()) {
        (Kind::Runs, 2) => [Weight::Under, Weight::Over],
        _ => [Weight::Plain; 2],
    };
    let others = others.iter().zip(std::iter::repeat(Weight::Over));
    for (&(curve, _, colour), weight) in others.chain(first.iter().zip(weights)) {
        let [measured, interpolated] = curve.lines(&visible, area.width() as usize);
        let fill_to = (is_signed && lines.len() == 1).then_some(0.0);
        let parts = match kind {
            Kind::Lead => Vec::from_iter(
                [palette.run_a, palette.run_b, palette.weak].into_iter().zip(by_leader(measured)),
            ),
            _ => vec![(colour, measured)],
        };
        let part = |(colour, lines)| chart::Curve { lines, colour, fill_to, weight };
        curves.extend(parts.into_iter().map(part));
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
    for (index, (curve, _, colour)) in
        lines.iter().enumerate().filter(|_| visible.contains(&viewport.cursor))
    {
        if let Some(value) = curve.value_at(viewport.cursor) {
            let colour = if kind == Kind::Lead { leader_colour(palette, value) } else { *colour };
            let radius = if kind == Kind::Runs && index == 0 { 4.5 } else { 3.0 };
            painter.circle_filled(pos2(viewport.x(viewport.cursor), y_of(value)), radius, colour);
        }
    }
}

/// Cuts a delta where it crosses zero, into where A is ahead, where B is, and where neither is.
fn by_leader(lines: Vec<Vec<[f64; 2]>>) -> [Vec<Vec<[f64; 2]>>; 3] {
    let mut parts = [Vec::new(), Vec::new(), Vec::new()];
    let mut add = |from: [f64; 2], to: [f64; 2]| {
        let leader = RunLabel::faster(from[1] + to[1]);
        let part: &mut Vec<Vec<_>> = &mut parts[leader.map_or(2, RunLabel::index)];
        match part.last_mut().filter(|line| line.last() == Some(&from)) {
            Some(line) => line.push(to),
            None => part.push(vec![from, to]),
        }
    };
    for &[from, to] in lines.iter().flat_map(|line| line.array_windows()) {
        if from[1] * to[1] < 0.0 {
            let zero = [from[0] + (to[0] - from[0]) * from[1] / (from[1] - to[1]), 0.0];
            add(from, zero);
            add(zero, to);
        } else {
            add(from, to);
        }
    }
    parts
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
    // A low plot has its labels closer together, but never so close that they touch.
    let spacing = (0.25 * height).clamp(MIN_TICK_SPACING, TICK_SPACING);
    let interval = round_interval(range * f64::from(spacing / height.max(1.0)));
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_labels_of_a_low_plot_do_not_touch() {
        let ticks = scale(Extent { min: -1.0, max: 1.0, has_gap: false }, 44.0);
        assert_eq!(Vec::from_iter(ticks.iter().map(|it| it.0)), [-1.0, 0.0, 1.0]);
    }

    #[test]
    fn a_delta_changes_colour_exactly_where_it_crosses_zero() {
        let delta = vec![[0.0, 0.0], [1.0, 0.0], [2.0, 1.0], [6.0, -3.0], [7.0, -1.0]];
        let [a, b, level] = by_leader(vec![delta]);
        assert_eq!(level, [[[0.0, 0.0], [1.0, 0.0]]]);
        assert_eq!(a, [[[1.0, 0.0], [2.0, 1.0], [3.0, 0.0]]]);
        assert_eq!(b, [[[3.0, 0.0], [6.0, -3.0], [7.0, -1.0]]]);
    }
}
