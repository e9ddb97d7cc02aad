//! The line above the tree in which a new value for one field is typed.

use egui::{Key, Ui};
use tickscope_format::{
    tree::{Path, Value},
    words::grouped,
};

use crate::{
    session::EditCommand,
    ui::{
        context::PanelContext,
        theme::Palette,
        widgets::{card, mono, select_chars, split_row, text_field, was_entered, weak_note},
    },
};

pub struct ValueEditor {
    path: Path,
    text: String,
    is_new: bool,
}

impl ValueEditor {
    pub fn new(path: Path, value: &Value) -> Self {
        let text = match value {
            Value::Timer(timer) => timer.steps_to_go().to_string(),
            other => other.to_string(),
        };
        Self { path, text, is_new: true }
    }

    /// Returns whether it stays open.
    pub fn show(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>) -> bool {
        let (mut is_set, mut is_cancelled) = (false, ui.input(|it| it.key_pressed(Key::Escape)));
        let mut is_entered = false;
        card(ui, Palette::of(ui).tint(Palette::of(ui).accent), |ui| {
            ui.label(mono(self.path.to_string()));
            let buttons = |ui: &mut Ui| {
                is_cancelled |= ui.button("Cancel").clicked();
                is_set = ui.button("Set").clicked();
            };
            split_row(ui, buttons, |ui| {
                let field = text_field(ui, &mut self.text, "New value", "A value, as in a config");
                if std::mem::take(&mut self.is_new) {
                    field.request_focus();
                    select_chars(ui, field.id, 0, self.text.chars().count());
                }
                is_entered = was_entered(&field);
            });
            let step = grouped(cx.session.number().saturating_add(1));
            weak_note(ui, format!("It is set just before step {step}, on a new branch."));
        });
        let command =
            EditCommand::SetValue { path: self.path.to_string(), value: self.text.trim().into() };
        cx.out.send_if(is_set || is_entered, command);
        !(is_set || is_entered || is_cancelled)
    }
}
