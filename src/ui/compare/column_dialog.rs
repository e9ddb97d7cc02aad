//! A dialog that shows the first rows of a lap file, for choosing its time and distance.

use std::sync::Arc;

use egui::{Context, Grid, Id, Modal, ScrollArea, TextEdit, Ui};
use tickscope_laps::{
    compare::RunLabel,
    lap_files::{ColumnChoice, Preview},
};
use tickscope_run::file_kind::file_title;

use crate::{
    session::compare::{CompareCommand, runs::ColumnQuestion},
    ui::{
        context::PanelContext,
        theme::Palette,
        widgets::{dropdown, mono, name_field, strong, weak_note},
    },
};

const MAX_COLUMNS: usize = 64;
const MAX_ROWS: usize = 6;

#[derive(Default)]
pub struct ColumnDialog {
    draft: Option<Draft>,
}

struct Draft {
    question: Arc<ColumnQuestion>,
    time: ColumnField,
    distance: ColumnField,
}

struct ColumnField {
    /// `None` finds the column by its name.
    column: Option<String>,
    unit: String,
}

impl ColumnDialog {
    pub fn show(&mut self, ctx: &Context, cx: &mut PanelContext<'_>) {
        let asked =
            |label: RunLabel| Some((label, cx.compare.slots[label.index()].question.clone()?));
        let Some((label, question)) = RunLabel::BOTH.into_iter().find_map(asked) else { return };
        self.draft.take_if(|draft| !Arc::ptr_eq(&draft.question, &question));
        let draft = self.draft.get_or_insert_with(|| Draft::new(question));
        let modal = Modal::new(Id::unique("columns")).show(ctx, |ui| draft.show(ui));
        if let Some(answer) = modal.should_close().then_some(None).or(modal.inner) {
            cx.out.send(CompareCommand::Columns(label, answer));
        }
    }
}

impl Draft {
    fn new(question: Arc<ColumnQuestion>) -> Self {
        let ColumnChoice { time, distance } = &question.columns;
        let [time, distance] =
            [time, distance].map(|asked| ColumnField::of(asked, &question.preview));
        Self { question, time, distance }
    }

    /// Returns `None` while the dialog stays open, and `Some(None)` if it was cancelled.
    fn show(&mut self, ui: &mut Ui) -> Option<Option<ColumnChoice>> {
        let ColumnQuestion { path, preview, problem, .. } = &*self.question;
        ui.set_width(680.0);
        ui.spacing_mut().item_spacing.y = 8.0;
        ui.heading(format!("Columns of {}", file_title(path)));
        if let Some(problem) = problem {
            // The advice after a semicolon is about flags, and the fields below replace it.
            let problem = problem.split_once("; ").map_or(&problem[..], |(problem, _)| problem);
            let text = format!("In this file, {problem}.");
            ui.colored_label(Palette::of(ui).warning, text);
        }
        self.show_rows(ui);
        Grid::new("column_dialog").num_columns(3).show(ui, |ui| {
            self.time.show(ui, "Time", &preview.time_candidates, "Unit: s, ms, 60 Hz");
            self.distance.show(ui, "Distance", &preview.distance_candidates, "Unit: m, km, km/h");
        });
        weak_note(
            ui,
            "An empty unit keeps the file's own. A speed is integrated into distance. For a file \
             with no clock, choose row and give its rate.",
        );
        let buttons = ui.horizontal(|ui| {
            let choice = ColumnChoice { time: self.time.asked(), distance: self.distance.asked() };
            let used = ui.button("Use these columns").clicked().then_some(Some(choice));
            used.or(ui.button("Cancel").clicked().then_some(None))
        });
        buttons.inner
    }

    fn show_rows(&self, ui: &mut Ui) {
        let (Preview { headers, rows, .. }, palette) = (&self.question.preview, Palette::of(ui));
        let headers = &headers[..headers.len().min(MAX_COLUMNS)];
        let colour = |header: &String| {
            let is_picked =
                [&self.time, &self.distance].map(|it| it.column.as_ref() == Some(header));
            if is_picked.contains(&true) { palette.accent } else { palette.text }
        };
        ScrollArea::horizontal().show(ui, |ui| {
            Grid::new("rows").striped(true).spacing([16.0, 0.0]).show(ui, |ui| {
                headers
                    .iter()
                    .for_each(|header| _ = ui.label(strong(header).color(colour(header))));
                ui.end_row();
                for row in rows.iter().take(MAX_ROWS) {
                    for (cell, header) in row.iter().zip(headers) {
                        ui.label(mono(cell).color(colour(header)));
                    }
                    ui.end_row();
                }
            });
        });
    }
}

impl ColumnField {
    fn of(asked: &Option<String>, preview: &Preview) -> Self {
        let with_unit = (asked.as_ref().filter(|asked| !preview.headers.contains(asked)))
            .and_then(|asked| asked.strip_suffix(']')?.rsplit_once(" ["));
        match with_unit {
            Some((column, unit)) => Self { column: Some(column.into()), unit: unit.into() },
            None => Self { column: asked.clone(), unit: String::new() },
        }
    }

    fn asked(&self) -> Option<String> {
        let (column, unit) = (self.column.clone()?, self.unit.trim());
        Some(if unit.is_empty() { column } else { format!("{column} [{unit}]") })
    }

    fn show(&mut self, ui: &mut Ui, axis: &str, candidates: &[String], hint: &str) {
        const RECOGNISED: &str = "Find it by its name";
        ui.label(axis);
        let current = self.column.clone().unwrap_or(RECOGNISED.into());
        dropdown(ui, &format!("{axis} column"), current, |ui| {
            ui.selectable_value(&mut self.column, None, RECOGNISED);
            for candidate in candidates {
                ui.selectable_value(&mut self.column, Some(candidate.clone()), candidate);
            }
        });
        let field = TextEdit::singleline(&mut self.unit).hint_text(hint).desired_width(160.0);
        name_field(ui.add_enabled(self.column.is_some(), field), &format!("{axis} unit"));
        ui.end_row();
    }
}
