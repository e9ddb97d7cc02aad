//! Tries a range of values for one number, and plots a result against the value.

use std::sync::Arc;

use egui::{
    Align2, Color32, DragValue, Rect, Role, ScrollArea, Sense, Stroke, Ui, WidgetInfo, pos2, vec2,
};

use crate::{
    analysis::sweep::{MOST_TRIALS, Range, Sweep},
    history::series::Series,
    sim::config::{self, SettingKind},
    ui::{
        chart::{self, Curve},
        desk::Desk,
        session::Tuning,
        span::Span,
        theme::{self, Palette},
        widgets::{Icon, dropdown, empty, mono, name_field, short_number, split_row, tiny_button},
    },
};

const AXIS_WIDTH: f32 = 48.0;
const AXIS_HEIGHT: f32 = 14.0;
const TRIALS_AT_FIRST: usize = 9;

#[derive(Default)]
pub struct RangePanel {
    range: Option<Range>,
    measure: usize,
    /// A range around each number of the config with this text.
    numbers: Option<(Arc<str>, Vec<Range>)>,
}

/// From the lowest value to the highest.
pub fn trial_colour(palette: &Palette, index: usize, count: usize) -> Color32 {
    palette.alpha.lerp_to_gamma(palette.good, index as f32 / count.saturating_sub(1).max(1) as f32)
}

impl RangePanel {
    pub fn show(&mut self, ui: &mut Ui, desk: &mut Desk<'_>) {
        let session = desk.session;
        let Ok(replayer) = &session.replayer else {
            return empty(ui, "Trying values needs the game.");
        };
        let text = session.tuner.text();
        self.numbers.take_if(|(known, _)| known != text);
        let (_, numbers) = self.numbers.get_or_insert_with(|| {
            let settings = replayer.host.settings(text).unwrap_or_default();
            (text.clone(), settings.into_iter().filter_map(range_around).collect())
        });
        let Some(first) = numbers.first() else {
            return empty(ui, "This game's config has no number to try.");
        };
        show_form(ui, desk, self.range.get_or_insert_with(|| first.clone()), numbers);

        match &session.sweeper.sweep {
            Some(sweep) => self.show_sweep(ui, desk, sweep),
            None => empty(
                ui,
                "Try replays this run under each value. The trails fan out in the scene, and a click adopts one.",
            ),
        }
    }

    fn show_sweep(&mut self, ui: &mut Ui, desk: &mut Desk<'_>, sweep: &Sweep) {
        let (branch, pointed) = (desk.session.branch(), desk.session.sweeper.pointed);
        self.measure = self.measure.min(sweep.measures.len().saturating_sub(1));
        let (name, unit) = sweep
            .measures
            .get(self.measure)
            .map(|measure| measure.label(branch))
            .unwrap_or_default();
        let chosen = self.measure;
        let describe = |index: usize| {
            let trial = &sweep.trials[index];
            let result = trial
                .results
                .get(chosen)
                .copied()
                .flatten()
                .map(|result| format!("{} {unit}", short_number(result)));
            format!(
                "{} → {}",
                trial.value,
                result.or(trial.problem.clone()).as_deref().unwrap_or("none").trim_end()
            )
        };
        let clear = |ui: &mut Ui| {
            desk.out.send_if(
                tiny_button(ui, Icon::Cross, "Clear the range").clicked(),
                Tuning::Try(None),
            )
        };
        split_row(ui, clear, |ui| {
            dropdown(ui, "Result", &name, |ui| {
                ScrollArea::vertical().show(ui, |ui| {
                    for (index, measure) in sweep.measures.iter().enumerate() {
                        ui.selectable_value(&mut self.measure, index, measure.label(branch).0);
                    }
                });
            });
            match pointed.filter(|&index| index < sweep.trials.len()) {
                Some(index) => ui.label(mono(describe(index))),
                None => ui.weak(format!("against {}; click to adopt", sweep.path)),
            };
        });
        let results: Series = sweep
            .trials
            .iter()
            .map(|trial| trial.results.get(chosen).copied().flatten().unwrap_or(f64::NAN))
            .collect();
        show_plot(ui, desk, sweep, &results, describe);
    }
}

/// From half of a number to one and a half times it.
fn range_around(setting: config::Setting) -> Option<Range> {
    let is_whole = setting.kind == SettingKind::Integer;
    let value: f64 = setting.value.replace('_', "").parse().ok().filter(|value: &f64| {
        value.is_finite() && (is_whole || setting.kind == SettingKind::Float)
    })?;
    let reach = if value == 0.0 { 1.0 } else { value.abs() / 2.0 };
    let tidy =
        |end: f64| if is_whole { end.round() } else { format!("{end:.5e}").parse().unwrap_or(end) };
    Some(Range {
        path: setting.path,
        from: tidy(value - reach),
        to: tidy(value + reach),
        count: TRIALS_AT_FIRST,
        is_whole,
    })
}

fn show_form(ui: &mut Ui, desk: &mut Desk<'_>, range: &mut Range, numbers: &[Range]) {
    ui.horizontal_wrapped(|ui| {
        dropdown(ui, "Number to try", mono(&range.path), |ui| {
            ScrollArea::vertical().show(ui, |ui| {
                for number in numbers {
                    if ui.selectable_label(number.path == range.path, mono(&number.path)).clicked()
                    {
                        *range = Range { count: range.count, ..number.clone() };
                    }
                }
            });
        });
        let (speed, is_whole) =
            (((range.to - range.from).abs() / 100.0).max(0.001), range.is_whole);
        for (end, name, prefix) in
            [(&mut range.from, "Lowest value", ""), (&mut range.to, "Highest value", "to ")]
        {
            let field = DragValue::new(end).speed(speed).range(-1e15..=1e15).prefix(prefix);
            name_field(
                ui.add(field.custom_formatter(|value, _| config::number(value, is_whole))),
                name,
            );
        }
        name_field(
            ui.add(
                DragValue::new(&mut range.count).range(2..=MOST_TRIALS).speed(0.1).suffix(" runs"),
            ),
            "How many values",
        );
        desk.out.send_if(ui.button("Try").clicked(), Tuning::Try(Some(range.clone())));
        super::config::pilot_choice(ui, desk);
    });
}

fn show_plot(
    ui: &mut Ui,
    desk: &mut Desk<'_>,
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
    let curve = Curve { lines, colour: palette.weak, fill_to: None };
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
    for (index, (trial, &result)) in sweep.trials.iter().zip(results.values()).enumerate() {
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
        desk.out.send_if(response.clicked(), Tuning::Restore(trial.config.clone()));
        pointed = pointed.or((response.hovered() || response.has_focus()).then_some(index));

        let (painter, colour) = (ui.painter(), trial_colour(palette, index, count));
        let radius = if desk.session.sweeper.pointed == Some(index) { 6.0 } else { 4.0 };
        if result.is_finite() {
            let center = transform.position_from_point(&[index as f64, result].into());
            painter.circle_filled(center, radius, colour);
            if trial.config == *desk.session.lanes().config() {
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
        desk.out.send_if(pointed != desk.session.sweeper.pointed, Tuning::PointAt(pointed));
    }
}
