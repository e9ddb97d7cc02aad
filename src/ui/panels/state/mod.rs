//! The state at the cursor, with what its step changed and how the ghost's differs.

mod differences;
mod editor;
mod fields;
mod filter;
mod ghost;
mod menu;
mod outline;
mod painting;
mod rows;
mod table;
#[cfg(test)]
mod tests;
mod watches;

use egui::Ui;
use tickscope_format::{tree::Value, words::grouped};
use tickscope_run::expression::{Checked, Wanted};

use self::{
    editor::ValueEditor,
    fields::{Fields, Trees},
    menu::{Menu, Opens},
    table::Table,
};
use crate::{
    session::{CursorState, Session},
    ui::{
        command::ViewCommand,
        context::PanelContext,
        widgets::{ExpressionField, empty, weak_note},
    },
};

const ROW_HEIGHT: f32 = 20.0;

pub struct StatePanel {
    field: ExpressionField,
    fields: Fields,
    /// Shown in place of the fields.
    table: Option<Table>,
    editor: Option<ValueEditor>,
    menu: Menu,
}

impl Default for StatePanel {
    fn default() -> Self {
        let (fields, table, editor, menu) = Default::default();
        Self { field: ExpressionField::for_filter(), fields, table, editor, menu }
    }
}

impl StatePanel {
    pub fn show(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>) {
        // A part that was selected elsewhere must not be hidden by the filter.
        let is_selection_new = self.fields.revealed != cx.session.selected_part;
        if is_selection_new && self.table.is_none() && cx.session.state().pair().is_some() {
            self.field.text.clear();
        }
        // Watches are read at the cursor, which is not yet at the step that is shown.
        if self.table.is_none() && !cx.session.file.is_awaiting_step() {
            self.show_field(ui, cx);
            watches::show(ui, cx, &mut self.menu);
        }
        super::source::blame(ui, cx);
        self.editor.take_if(|editor| !editor.show(ui, cx));
        match cx.session.state() {
            CursorState::Ready(states) => match states.trees() {
                Ok([before, now]) if is_lost_by_quitting(cx.session, before, now) => {
                    let note = "The game quit in this step. This was its last state.";
                    self.show_stored(ui, cx, note, before);
                }
                Ok([before, now]) => {
                    self.show_trees(ui, cx, Trees { id: Some(states.id), before, now })
                }
                Err(fault) => empty(ui, &fault.to_string()),
            },
            CursorState::Missing { why, stored: Some((step, tree)), .. } => {
                let step = grouped(*step);
                let note = format!("{why} This is the state that was stored at step {step}.");
                self.show_stored(ui, cx, &note, tree);
            }
            CursorState::Awaited { note, stored: Some((tree, _)) } => {
                self.show_stored(ui, cx, note, tree)
            }
            CursorState::Missing { why, .. } | CursorState::Awaited { note: why, .. } => {
                empty(ui, why)
            }
            CursorState::Seeking | CursorState::Nothing => empty(ui, "Replaying to the cursor…"),
        }
    }

    /// Shows a tree that is not the one at the cursor.
    fn show_stored(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>, note: &str, tree: &Value) {
        weak_note(ui, note);
        self.show_trees(ui, cx, Trees { id: None, before: tree, now: tree });
    }

    fn show_field(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>) {
        let hint = "Filter by name, or type an expression to pin";
        let is_entered = self.field.show(ui, cx.session, "Filter or watch", hint, Wanted::Anything);
        let text = self.field.text.trim();
        // Where a state may gain fields, any part of a name passes the check, with a warning.
        let is_filter = |it: &Checked| self.fields.has_matches() && !it.warnings().is_empty();
        if self.field.checked().is_none_or(is_filter) {
            if !self.fields.has_matches() {
                self.field.show_problem(ui);
            }
        } else if is_entered {
            let is_new = cx.session.watches.list.iter().all(|watch| watch.text != text);
            cx.out.send_if(is_new, ViewCommand::ToggleWatch(text.into()));
            self.field.text.clear();
        } else {
            weak_note(ui, "Enter pins it to the top.");
            self.field.show_problem(ui);
        }
    }

    fn show_trees(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>, trees: Trees<'_>) {
        if let Some(table) = &mut self.table {
            if !table.show(ui, cx, trees.now) {
                self.table = None;
                ui.ctx().request_repaint();
            }
            return;
        }
        self.fields.show(ui, cx, trees, self.field.text.trim(), &mut self.menu);
        match self.menu.opens.take() {
            Some(Opens::Editor(path)) => {
                self.editor = trees.now.at(&path).map(|value| ValueEditor::new(path, &value));
            }
            Some(Opens::Table(path)) => self.table = Some(Table::new(path)),
            None => {}
        }
    }
}

/// A game's variables end with the functions that it quits from, which is no change of its state.
fn is_lost_by_quitting(session: &Session, before: &Value, now: &Value) -> bool {
    let step = session.step();
    session.game().is_external()
        && session.branch().events_in(step..=step).any(|(_, event)| event == "exit")
        && before.children().iter().any(|(key, _)| now.child(key).is_none())
}
