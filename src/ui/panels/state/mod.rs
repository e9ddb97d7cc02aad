//! The state at the cursor, with what its step changed.

mod editor;
mod filter;
mod outline;
mod painting;
mod rows;
mod table;
#[cfg(test)]
mod tests;
mod watches;

use std::{collections::HashMap, sync::Arc};

use egui::{Key, Response, ScrollArea, Ui};
use tickscope_analysis::search::{Direction, Query};
use tickscope_format::{
    tree::{Path, Value},
    words::grouped,
};
use tickscope_run::{branch::StateId, expression::Wanted, stored::activity::Activity};

use self::{
    editor::ValueEditor,
    filter::Matches,
    outline::{Outline, ToggledGroups},
    painting::{RowStyle, paint_fold, paint_row},
    rows::Row,
    table::Table,
};
use crate::{
    session::{
        BlameCommand, CursorState, FindCommand, KnownConstants, PlotCommand, Plotted, SelectCommand,
    },
    ui::{
        command::ViewCommand,
        context::PanelContext,
        focus,
        list::List,
        widgets::{ExpressionField, empty, highlight_row, weak_note},
    },
};

const ROW_HEIGHT: f32 = 20.0;

pub struct StatePanel {
    field: ExpressionField,
    /// Shown in place of the tree.
    table: Option<Table>,
    toggled: ToggledGroups,
    cache: Option<RowCache>,
    list: List,
    editor: Option<ValueEditor>,
    /// The field whose menu is open. During play, another field may move into its row.
    menu_for: Option<MenuTarget>,
    /// The selection that the tree was last opened on.
    revealed: Option<Path>,
}

struct MenuTarget {
    path: Path,
    can_plot: bool,
    is_collection: bool,
}

impl Default for StatePanel {
    fn default() -> Self {
        let (table, toggled, cache, list, editor, menu_for, revealed) = Default::default();
        let field = ExpressionField::for_filter();
        Self { field, table, toggled, cache, list, editor, menu_for, revealed }
    }
}

/// Valid until the state or the filter changes, or a group is opened or closed.
struct RowCache {
    /// The state that it was built from.
    of: Option<StateId>,
    activity: Option<Arc<Activity>>,
    filter: String,
    outline: Outline,
    /// Shown in place of the outline, unless there are none.
    matches: Matches,
    /// For each row in view. It is cached because a group must compare everything inside it.
    has_changed: HashMap<usize, bool>,
}

impl StatePanel {
    pub fn show(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>) {
        // A part that was selected elsewhere must not be hidden by the filter.
        let is_selection_new = self.revealed != cx.session.selected_part;
        if is_selection_new && self.table.is_none() && cx.session.state().pair().is_some() {
            self.field.text.clear();
        }
        // Watches are read at the cursor, which is not yet at the step that is shown.
        if self.table.is_none() && !cx.session.file.is_awaiting_step() {
            self.show_field(ui, cx);
            watches::show(ui, cx);
        }
        super::source::blame(ui, cx);
        self.editor.take_if(|editor| !editor.show(ui, cx));
        match cx.session.state() {
            CursorState::Ready(states) => match states.trees() {
                Ok([before, now]) => self.show_tree(ui, cx, before, now),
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
        // The cursor's state does not identify this tree.
        self.cache = None;
        self.show_tree(ui, cx, tree, tree);
    }

    fn show_field(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>) {
        let hint = "Filter, or type an expression to watch";
        let is_entered = self.field.show(ui, cx.session, "Filter or watch", hint, Wanted::Anything);
        let text = self.field.text.trim();
        if self.field.checked().is_none() {
            if self.cache.as_ref().is_none_or(|cache| cache.matches.is_empty()) {
                self.field.show_problem(ui);
            }
        } else if is_entered {
            let is_new = cx.session.watches.list.iter().all(|watch| watch.text != text);
            cx.out.send_if(is_new, ViewCommand::ToggleWatch(text.into()));
            self.field.text.clear();
        } else {
            weak_note(ui, "Enter adds it as a watch.");
            self.field.show_problem(ui);
        }
    }

    fn show_tree(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>, before: &Value, now: &Value) {
        let (session, filter) = (cx.session, self.field.text.trim());
        if let Some(table) = &mut self.table {
            if !table.show(ui, cx, now) {
                self.table = None;
                ui.ctx().request_repaint();
            }
            return;
        }
        self.toggled.start_closed = session.game().is_external();
        let of = session.state().id();
        let is_new = self.revealed != session.selected_part;
        self.revealed.clone_from(&session.selected_part);
        let to_reveal = session.selected_part.as_ref().filter(|_| is_new);
        let constants = session.constants.of(session.branch());
        let activity = constants.as_ref().map(|known| known.activity);
        let of_state = activity.and_then(|activity| activity.of_state());
        to_reveal.inspect(|path| self.toggled.open_to(now, path, of_state));
        if self.cache.as_ref().is_some_and(|cache| cache.filter != filter) {
            self.list.show_from(0);
        }
        self.cache.take_if(|cache| cache.of != of || cache.filter != filter || to_reveal.is_some());
        self.cache.take_if(|it| it.activity.as_ref().map(Arc::as_ptr) != activity.map(Arc::as_ptr));
        let cache = self.cache.get_or_insert_with(|| {
            let outline = Outline::new(before, now, &self.toggled, of_state);
            let matches = Matches::new(now, filter);
            let (activity, filter) = (activity.cloned(), filter.into());
            RowCache { of, activity, filter, outline, matches, has_changed: HashMap::new() }
        });
        let in_outline = session.selected_part.as_ref().filter(|_| cache.matches.is_empty());
        let selected_row = in_outline.and_then(|path| cache.outline.row_of(now, &path.0));
        if let Some(row) = selected_row.filter(|_| is_new) {
            self.list.show_from(row);
        }
        let (known, mut action) = (std::mem::take(&mut cache.has_changed), None);
        let area = ScrollArea::vertical().auto_shrink(false);
        let is_flat = !cache.matches.is_empty();
        if cache.matches.is_cut_short() {
            weak_note(ui, format!("The first {} that match:", grouped(cache.matches.len())));
        }
        let count = if is_flat { cache.matches.len() } else { cache.outline.len() };
        self.list.show(ui, area, ROW_HEIGHT, count, |ui, index, response| {
            let row = if is_flat {
                cache.matches.row(index, before, now)
            } else {
                cache.outline.row(index, before, now)
            };
            highlight_row(ui, &response, selected_row == Some(index));
            action = action.take().or(action_of(&response, &row));
            if let Some(count) = row.constants {
                let text = describe_constants(count, constants.as_ref());
                return paint_fold(ui, &response, &row, &text);
            }
            let has_changed = known.get(&index).copied().unwrap_or_else(|| row.has_changed());
            cache.has_changed.insert(index, has_changed);
            let is_plotted = session.plots.shows(&Plotted::field(&row.path));
            if response.clicked() && row.is_open.is_some() {
                self.revealed = Some(row.path.clone());
                cx.out.send(SelectCommand::Part(self.revealed.clone()));
            }
            if row.can_plot() && response.drag_started() {
                response.dnd_set_drag_payload(Plotted::field(&row.path));
            }
            paint_row(ui, &response, &row, RowStyle { has_changed, is_plotted, is_flat });
            if focus::asks_for_menu(&response) {
                self.menu_for = Some(MenuTarget {
                    path: row.path.clone(),
                    can_plot: row.can_plot(),
                    is_collection: row.value.is_some_and(Value::is_collection),
                });
            }
            if let Some(target @ MenuTarget { path, .. }) = &self.menu_for {
                focus::context_menu(&response, |ui| {
                    let why_not = session.context.control().why_no_edit(&session.context);
                    let change =
                        ui.add_enabled(why_not.is_none(), egui::Button::new("Change the value…"));
                    if change.on_disabled_hover_text(why_not.unwrap_or_default()).clicked() {
                        self.editor =
                            now.at(path).map(|value| ValueEditor::new(path.clone(), &value));
                    }
                    menu(ui, cx, target, &mut self.table);
                });
            }
            response.on_hover_ui(|ui| tip(ui, &row));
        });
        match action {
            Some(RowAction::Flip(path)) => {
                self.toggled.flip(&path);
                self.cache = None;
            }
            Some(RowAction::FlipConstants(path)) => {
                self.toggled.flip_constants(&path);
                self.cache = None;
            }
            Some(RowAction::Plot(path)) => {
                cx.out.send(PlotCommand::Toggle(Plotted::field(&path)));
            }
            Some(RowAction::Follow(path)) => {
                self.revealed = None;
                cx.out.send(SelectCommand::Part(Some(path)));
            }
            Some(RowAction::GoTo(row)) => self.list.go_to(row),
            None => return,
        }
        ui.ctx().request_repaint();
    }
}

enum RowAction {
    Flip(Path),
    FlipConstants(Path),
    Plot(Path),
    Follow(Path),
    GoTo(usize),
}

/// Right opens a group. Left closes it, or goes out to the group that the row is in.
fn action_of(response: &Response, row: &Row<'_>) -> Option<RowAction> {
    let arrow = focus::net_presses(&response.ctx, response.id, [Key::ArrowLeft, Key::ArrowRight]);
    let flip = if row.constants.is_some() { RowAction::FlipConstants } else { RowAction::Flip };
    match (row.is_open, arrow.signum()) {
        (Some(_), _) if response.clicked() => Some(flip(row.path.clone())),
        (Some(false), 1) | (Some(true), -1) => Some(flip(row.path.clone())),
        (_, -1) => row.parent.map(RowAction::GoTo),
        _ if !response.clicked() => None,
        _ => match row.link() {
            Some(target) => Some(RowAction::Follow(target)),
            None => row.can_plot().then(|| RowAction::Plot(row.path.clone())),
        },
    }
}

fn menu(ui: &mut Ui, cx: &mut PanelContext<'_>, target: &MenuTarget, table: &mut Option<Table>) {
    let &MenuTarget { ref path, can_plot, is_collection } = target;
    if is_collection && ui.button("Show as a table").clicked() {
        *table = Some(Table::new(path.clone()));
    }
    let blame = ui.button("Which line changed this?");
    cx.out.send_if(blame.clicked(), BlameCommand::Ask(path.clone()));
    let change = || Query::change(path);
    for (label, command) in [
        ("When did this last change?", FindCommand::Latest(change())),
        ("When does it change next?", FindCommand::Search(change(), Direction::Forward)),
        ("Pause when it changes", FindCommand::ToggleBreakpoint(change())),
    ] {
        cx.out.send_if(ui.button(label).clicked(), command);
    }
    let plot = PlotCommand::Toggle(Plotted::field(path));
    cx.out.send_if(can_plot && ui.button("Plot it").clicked(), plot);
    let is_watched = cx.session.watches.list.iter().any(|watch| watch.text == path.to_string());
    let watch = ui.button(if is_watched { "Stop watching it" } else { "Watch it" });
    cx.out.send_if(watch.clicked(), ViewCommand::ToggleWatch(path.to_string()));
    if ui.button("Copy the path").clicked() {
        ui.ctx().copy_text(path.to_string());
    }
}

fn tip(ui: &mut Ui, row: &Row<'_>) {
    ui.monospace(format!("{} = {}", row.path, row.exact()));
    let click = match row.link() {
        Some(_) => "It is the same object as that. Click to go there. ",
        None if row.can_plot() => "Click to plot it. ",
        None => "",
    };
    ui.weak(format!(
        "{click}Right-click to change it, to watch it, or to find when and where it changed."
    ));
}

/// It claims no more steps than were read.
fn describe_constants(count: usize, known: Option<&KnownConstants<'_>>) -> String {
    match known.and_then(|known| known.only_in.clone()).map(|steps| steps.into_inner()) {
        Some((first, last)) => {
            format!("{} unchanged in steps {}–{}", grouped(count), grouped(first), grouped(last))
        }
        None => format!("{} that never change", grouped(count)),
    }
}
