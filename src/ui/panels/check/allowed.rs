//! What a diff lets differ, and the list of fields from which it is chosen.

use egui::{Label, RichText, Ui};
use tickscope_analysis::check::{FirstStep, Leniency};
use tickscope_format::words::grouped;

use crate::{
    session::{CheckCommand, TransportCommand},
    ui::{
        context::PanelContext,
        theme::{self, Palette},
        widgets::{mono, named, split_row, text_field},
    },
};

/// Further fields are folded away, so that the two states stay in view.
const FIELDS_SHOWN: usize = 4;
const TOLERANCE_WIDTH: f32 = 90.0;

#[derive(Default)]
pub struct Allowed {
    /// Paths, with commas between them.
    ignored: String,
    tolerance: String,
    sent: Leniency,
}

impl Allowed {
    pub fn show(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>) {
        let (mut left_tolerance, mut left_ignored) = (false, false);
        ui.horizontal(|ui| {
            ui.scope(|ui| {
                ui.set_width((ui.available_width() - TOLERANCE_WIDTH).max(TOLERANCE_WIDTH));
                let hint = "Ignore: time, enemies[*].id";
                left_ignored =
                    text_field(ui, &mut self.ignored, "Fields to ignore", hint).lost_focus();
            });
            let field = text_field(ui, &mut self.tolerance, "Tolerance", "Tolerance");
            left_tolerance = field.on_hover_text("Numbers may differ by this much").lost_focus();
        });
        match self.leniency() {
            Ok(_) if left_ignored || left_tolerance => self.send(cx),
            Ok(_) => {}
            Err(problem) => _ = ui.colored_label(Palette::of(ui).bad, problem),
        }
    }

    pub fn show_first_steps(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>, list: &[FirstStep]) {
        let (first, rest) = list.split_at(list.len().min(FIELDS_SHOWN));
        first.iter().for_each(|field| self.show_field(ui, cx, field));
        if !rest.is_empty() {
            let title = format!("{} more that differ", grouped(rest.len()));
            ui.collapsing(title, |ui| rest.iter().for_each(|field| self.show_field(ui, cx, field)));
        }
    }

    fn show_field(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>, field: &FirstStep) {
        let (mut is_ignored, mut is_chosen) = (false, false);
        let buttons = |ui: &mut Ui| {
            is_ignored =
                named(ui.small_button("Ignore"), &format!("Ignore {}", field.path)).clicked();
            let step = ui.small_button(format!("from step {}", grouped(field.step)));
            is_chosen = named(step, &format!("Go to where {} first differs", field.path)).clicked();
        };
        split_row(ui, buttons, |ui| {
            ui.add(Label::new(mono(&field.path)).truncate());
            ui.add(
                Label::new(RichText::new(field.remark()).font(theme::small()).weak()).truncate(),
            );
        });
        cx.out
            .send_if(is_chosen, TransportCommand::ToStep(cx.session.lanes().step_near(field.step)));
        if is_ignored {
            self.ignored += if self.ignored.trim().is_empty() { "" } else { ", " };
            self.ignored += &field.path;
            self.send(cx);
        }
    }

    fn leniency(&self) -> Result<Leniency, String> {
        let paths = self.ignored.split(',').filter(|path| !path.trim().is_empty());
        let tolerance = Some(&self.tolerance).filter(|text| !text.trim().is_empty());
        Ok(Leniency {
            ignored: paths.map(str::parse).collect::<Result<_, _>>()?,
            tolerance: tolerance.map(|text| text.parse()).transpose()?,
        })
    }

    fn send(&mut self, cx: &mut PanelContext<'_>) {
        if let Some(leniency) = self.leniency().ok().filter(|it| *it != self.sent) {
            self.sent = leniency.clone();
            cx.out.send(CheckCommand::Allow(leniency));
        }
    }
}
