//! Tries a range of values for one number, and plots a result against the value.

mod plot;

use std::sync::Arc;

use egui::{DragValue, Ui};
use tickscope_analysis::sweep::{MAX_TRIALS, Sweep, ValueRange};
use tickscope_run::{
    config::{self, SettingKind},
    runner::Runner,
    series::Series,
};

use crate::{
    session::SweepCommand,
    ui::{
        context::PanelContext,
        widgets::{Icon, dropdown, empty, mono, name_field, short_number, split_row, tiny_button},
    },
};

const DEFAULT_TRIALS: usize = 9;

#[derive(Default)]
pub struct SweepPanel {
    range: Option<ValueRange>,
    result: usize,
    score: super::score::ScoreField,
    /// A config's text, and a default range for each number in it.
    numbers: Option<(Arc<str>, Vec<ValueRange>)>,
    seen_game: u64,
}

impl SweepPanel {
    pub fn show(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>) {
        let session = cx.session;
        let Ok(runner) = session.context.sources.game() else {
            return empty(ui, "With the game, this plays the run under a range of values.");
        };
        let text = session.config.text();
        let version = session.context.game_version;
        let is_new_game = std::mem::replace(&mut self.seen_game, version) != version;
        self.numbers.take_if(|(known, _)| known != text || is_new_game);
        let (_, numbers) = self.numbers.get_or_insert_with(|| {
            let settings = runner.settings(text).unwrap_or_default();
            (text.clone(), settings.into_iter().filter_map(range_around).collect())
        });
        let Some(first) = numbers.first() else {
            return empty(ui, "Give the game's config a number, and try a range of it here.");
        };
        show_form(ui, cx, self.range.get_or_insert_with(|| first.clone()), numbers);
        self.score.show(ui, cx, "Score of a trial");

        match &session.sweeps.sweep {
            Some(sweep) => self.show_sweep(ui, cx, sweep),
            None => empty(ui, "Try plays this run with each value, and plots them here."),
        }
    }

    fn show_sweep(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>, sweep: &Sweep) {
        let pointed = cx.session.sweeps.pointed;
        self.result = self.result.min(sweep.scores.len().saturating_sub(1));
        let (chosen, score) = (self.result, sweep.scores.get(self.result));
        let (name, unit) = score.map_or(("", ""), |it| (&it.name, &it.unit));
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
            cx.out.send_if(
                tiny_button(ui, Icon::Cross, "Clear the range").clicked(),
                SweepCommand::Try(None),
            )
        };
        split_row(ui, clear, |ui| {
            if sweep.scores.len() > 1 {
                dropdown(ui, "Result", name, |ui| {
                    for (index, score) in sweep.scores.iter().enumerate() {
                        ui.selectable_value(&mut self.result, index, &score.name);
                    }
                });
            }
            match pointed.filter(|&index| index < sweep.trials.len()) {
                Some(index) => ui.label(mono(describe(index))),
                None => ui.weak(format!("against {}; click to use", sweep.path)),
            };
        });
        let results: Series = sweep
            .trials
            .iter()
            .map(|trial| trial.results.get(chosen).copied().flatten().unwrap_or(f64::NAN))
            .collect();
        plot::show(ui, cx, sweep, &results, describe);
    }
}

/// The default range for a number: from 0.5 to 1.5 times its value.
fn range_around(setting: config::Setting) -> Option<ValueRange> {
    let is_whole = setting.kind == SettingKind::Integer;
    let value: f64 = setting.value.replace('_', "").parse().ok().filter(|value: &f64| {
        value.is_finite() && (is_whole || setting.kind == SettingKind::Float)
    })?;
    let reach = if value == 0.0 { 1.0 } else { value.abs() / 2.0 };
    let tidy =
        |end: f64| if is_whole { end.round() } else { format!("{end:.5e}").parse().unwrap_or(end) };
    Some(ValueRange {
        path: setting.path,
        from: tidy(value - reach),
        to: tidy(value + reach),
        count: DEFAULT_TRIALS,
        is_whole,
    })
}

fn show_form(
    ui: &mut Ui,
    cx: &mut PanelContext<'_>,
    range: &mut ValueRange,
    numbers: &[ValueRange],
) {
    ui.horizontal_wrapped(|ui| {
        dropdown(ui, "Number to try", mono(&range.path), |ui| {
            for number in numbers {
                if ui.selectable_label(number.path == range.path, mono(&number.path)).clicked() {
                    *range = ValueRange { count: range.count, ..number.clone() };
                }
            }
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
                DragValue::new(&mut range.count).range(2..=MAX_TRIALS).speed(0.1).suffix(" runs"),
            ),
            "How many values",
        );
        cx.out.send_if(ui.button("Try").clicked(), SweepCommand::Try(Some(range.clone())));
        super::pilot_option::show(ui, cx);
    });
}
