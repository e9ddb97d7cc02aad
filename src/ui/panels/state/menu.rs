//! The menu of a field or a watch: what can be asked about it, and done with it.

use egui::{Button, Response, Ui};
use tickscope_analysis::search::{Direction, Query};
use tickscope_format::tree::{Path, Value};
use tickscope_run::expression::{Checked, Trend};

use super::{
    painting::is_on_menu_button,
    rows::{can_plot, is_inline},
};
use crate::{
    session::{BlameCommand, FindCommand, PlotCommand, Plotted},
    ui::{command::ViewCommand, context::PanelContext, focus, widgets::key_name},
};

/// What the menu is open for. During play, another field may move into its row.
pub struct MenuTarget {
    expression: Checked,
    /// `None` for an expression that is no field.
    path: Option<Path>,
    /// Each number that can drop, with the word for it: itself, or the parts of a vector.
    numbers: Vec<(String, Checked)>,
    can_plot: bool,
    is_collection: bool,
}

/// What the panel is to show next.
pub enum Opens {
    Editor(Path),
    Table(Path),
}

impl MenuTarget {
    pub fn of_field(path: &Path, value: Option<&Value>) -> Self {
        let mut target = Self::of_expression(Checked::of_path(path), value);
        if let Some(Value::Group(vector)) = value
            && is_inline(vector)
        {
            for (key, _) in &vector.children {
                target.numbers.push((key_name(key), Checked::of_path(&path.child(key.clone()))));
            }
        }
        let is_collection = value.is_some_and(Value::is_collection);
        Self { path: Some(path.clone()), is_collection, ..target }
    }

    pub fn of_expression(expression: Checked, value: Option<&Value>) -> Self {
        let is_number = matches!(
            value,
            Some(
                Value::Int(_) | Value::BigInt(_) | Value::F32(_) | Value::F64(_) | Value::Timer(_)
            )
        );
        Self {
            numbers: Vec::from_iter(is_number.then(|| ("this".into(), expression.clone()))),
            can_plot: value.is_some_and(|it| it.link().is_none() && can_plot(it)),
            expression,
            path: None,
            is_collection: false,
        }
    }
}

#[derive(Default)]
pub struct Menu {
    target: Option<MenuTarget>,
    pub opens: Option<Opens>,
}

impl Menu {
    /// Call this for each row. It opens by a right click, by key, or by the button at the row's end.
    pub fn attach(
        &mut self,
        cx: &mut PanelContext<'_>,
        row: &Response,
        target: impl FnOnce() -> MenuTarget,
    ) {
        let is_by_button = row.clicked() && is_on_menu_button(row);
        if is_by_button || focus::asks_for_menu(row) {
            self.target = Some(target());
        }
        if let Some(target) = &self.target {
            focus::menu_of(row, is_by_button, |ui| {
                questions(ui, cx, target);
                self.opens = self.opens.take().or(actions(ui, cx, target));
            });
        }
    }
}

fn questions(ui: &mut Ui, cx: &mut PanelContext<'_>, target: &MenuTarget) {
    let trends: &[Trend] =
        if target.numbers.len() == 1 { &[Trend::Drop, Trend::Rise] } else { &[Trend::Drop] };
    for (word, number) in &target.numbers {
        cx.trend_items(ui, word, number, trends);
    }
    let mut offer = |label: &str, command| cx.out.send_if(ui.button(label).clicked(), command);
    let Some(path) = &target.path else { return };
    let change = || Query::change(path);
    offer("When did this last change?", FindCommand::Latest(change()));
    offer("When does it change next?", FindCommand::Search(change(), Direction::Forward));
    offer("Pause when it changes", FindCommand::ToggleBreakpoint(change()));
    let blame = ui.button("Which line changed this?");
    cx.out.send_if(blame.clicked(), BlameCommand::Ask(path.clone()));
    ui.separator();
}

fn actions(ui: &mut Ui, cx: &mut PanelContext<'_>, target: &MenuTarget) -> Option<Opens> {
    let (session, text, mut opens) = (cx.session, target.expression.to_string(), None);
    let is_pinned = session.watches.list.iter().any(|watch| watch.text == text);
    let pin = ui.button(if is_pinned { "Unpin it" } else { "Pin it to the top" });
    cx.out.send_if(pin.clicked(), ViewCommand::ToggleWatch(text.clone()));
    let plot = PlotCommand::Toggle(Plotted::Expression(target.expression.clone()));
    cx.out.send_if(target.can_plot && ui.button("Plot it").clicked(), plot);
    let path = target.path.as_ref()?;
    if target.is_collection && ui.button("Show as a table").clicked() {
        opens = Some(Opens::Table(path.clone()));
    }
    let why_not = session.context.control().why_no_edit(&session.context);
    let change = ui.add_enabled(why_not.is_none(), Button::new("Change the value…"));
    if change.on_disabled_hover_text(why_not.unwrap_or_default()).clicked() {
        opens = Some(Opens::Editor(path.clone()));
    }
    if ui.button("Copy the path").clicked() {
        ui.ctx().copy_text(text);
    }
    opens
}
