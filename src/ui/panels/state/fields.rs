//! The rows of the state: its tree, the fields that match a filter, or those that differ from the ghost.

use std::{collections::HashMap, sync::Arc};

use egui::{Key, Response, ScrollArea, Ui};
use tickscope_format::{
    tree::{Path, Value},
    words::grouped,
};
use tickscope_run::{branch::StateId, stored::activity::Activity};

use super::{
    ROW_HEIGHT,
    differences::{Differences, Line, Sides, differs},
    filter::{Matches, PathFilter},
    ghost::{self, DIFFERS, in_short, told_apart},
    menu::{Menu, MenuTarget},
    outline::{Outline, ToggledGroups},
    painting::{RowLook, is_on_menu_button, paint_fold, paint_heading},
    rows::{Row, exact, part_of},
};
use crate::{
    session::{ConstantIn, PlotCommand, Plotted, SelectCommand},
    ui::{
        context::PanelContext,
        focus,
        list::List,
        theme::Palette,
        widgets::{empty, highlight_row, named, weak_note},
    },
};

#[derive(Clone, Copy)]
pub struct Trees<'a> {
    /// Identifies `now`, unless that is not the state at the cursor.
    pub id: Option<StateId>,
    pub before: &'a Value,
    pub now: &'a Value,
}

#[derive(Default)]
pub struct Fields {
    toggled: ToggledGroups,
    cache: Option<RowCache>,
    list: List,
    only_differences: bool,
    /// The selection that the tree was last opened on.
    pub revealed: Option<Path>,
}

/// Valid until either state or the filter changes, or a group is opened or closed.
struct RowCache {
    /// The state that it was built from, and the ghost's.
    of: [Option<StateId>; 2],
    activity: Option<Arc<Activity>>,
    filter: String,
    outline: Outline,
    /// Shown in place of the outline, unless there are none.
    matches: Matches,
    differences: Differences,
    /// For each row in view: whether the step changed it, and whether the ghost's is another. It is
    /// cached because a group must compare everything inside it.
    compared: HashMap<usize, (bool, bool)>,
}

enum RowAction {
    Flip(Path),
    FlipConstants(Path),
    Plot(Path),
    Follow(Path),
    GoTo(usize),
}

impl Fields {
    pub fn has_matches(&self) -> bool {
        self.cache.as_ref().is_some_and(|cache| !cache.matches.is_empty())
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        cx: &mut PanelContext<'_>,
        trees: Trees<'_>,
        filter: &str,
        menu: &mut Menu,
    ) {
        let session = cx.session;
        let ghost = trees.id.and_then(|_| ghost::state_of(session));
        let is_selection_new = self.revealed != session.selected_part;
        self.only_differences &= session.chosen_ghost.is_some()
            && !(is_selection_new && session.selected_part.is_some());
        let mut cache = self.updated_cache(cx, trees, ghost.and_then(Result::ok), filter);
        if let Some(ghost) = ghost {
            let (found, was_on) = (ghost.map(|_| &cache.differences), self.only_differences);
            ghost::show_header(ui, session, found, &mut self.only_differences);
            if was_on != self.only_differences {
                self.list.show_from(0);
            }
        }
        let action = match ghost {
            Some(Ok(ghost)) if self.only_differences => {
                self.show_differences(ui, cx, &cache, [trees.now, ghost], menu)
            }
            _ => self.show_tree(ui, cx, &mut cache, trees, ghost, menu),
        };
        self.cache = Some(cache);
        if let Some(action) = action {
            self.apply(cx, action);
            ui.ctx().request_repaint();
        }
    }

    fn updated_cache(
        &mut self,
        cx: &PanelContext<'_>,
        Trees { id, before, now }: Trees<'_>,
        ghost: Option<&Value>,
        filter: &str,
    ) -> RowCache {
        let session = cx.session;
        self.toggled.start_closed = session.game().is_external();
        let of = [id, ghost.and(session.ghost.state.id())];
        let to_reveal =
            session.selected_part.as_ref().filter(|_| self.revealed != session.selected_part);
        self.revealed.clone_from(&session.selected_part);
        let activity = session.constants.of(session.branch()).map(|known| known.activity);
        let of_state = activity.and_then(|activity| activity.of_state());
        to_reveal.inspect(|path| self.toggled.open_to(now, path, of_state));
        if self.cache.as_ref().is_some_and(|cache| cache.filter != filter) {
            self.list.show_from(0);
        }
        let is_valid = |it: &RowCache| {
            (id.is_some() && it.of == of && it.filter == filter && to_reveal.is_none())
                && it.activity.as_ref().map(Arc::as_ptr) == activity.map(Arc::as_ptr)
        };
        let cache = self.cache.take().filter(is_valid).unwrap_or_else(|| {
            let wanted = PathFilter::new(filter);
            RowCache {
                of,
                activity: activity.cloned(),
                filter: filter.into(),
                outline: Outline::new(before, now, &self.toggled, of_state),
                matches: Matches::new(now, &wanted),
                differences: ghost.map(|it| Differences::new(now, it, &wanted)).unwrap_or_default(),
                compared: HashMap::new(),
            }
        });
        let to_reveal = to_reveal.filter(|_| cache.matches.is_empty());
        if let Some(row) = to_reveal.and_then(|path| cache.outline.row_of(now, &path.0)) {
            self.list.show_from(row);
        }
        cache
    }

    fn show_tree(
        &mut self,
        ui: &mut Ui,
        cx: &mut PanelContext<'_>,
        cache: &mut RowCache,
        Trees { before, now, .. }: Trees<'_>,
        ghost: Option<Result<&Value, &str>>,
        menu: &mut Menu,
    ) -> Option<RowAction> {
        let (session, is_flat) = (cx.session, !cache.matches.is_empty());
        let in_outline = session.selected_part.as_ref().filter(|_| !is_flat);
        let selected_row = in_outline.and_then(|path| cache.outline.row_of(now, &path.0));
        if cache.matches.is_cut_short() {
            weak_note(ui, format!("The first {} that match:", grouped(cache.matches.len())));
        }
        let count = if is_flat { cache.matches.len() } else { cache.outline.len() };
        let (known, mut action) = (std::mem::take(&mut cache.compared), None);
        let area = ScrollArea::vertical().auto_shrink(false);
        self.list.show(ui, area, ROW_HEIGHT, count, |ui, index, response| {
            let row = if is_flat {
                cache.matches.row(index, before, now)
            } else {
                cache.outline.row(index, before, now)
            };
            highlight_row(ui, &response, selected_row == Some(index));
            action = action.take().or(action_of(&response, &row));
            if let Some(count) = row.constants {
                let steps = session.constants.of(session.branch()).map(|it| it.steps);
                return paint_fold(ui, &response, &row, &describe_constants(count, steps));
            }
            let sides = ghost.and_then(Result::ok).map(|it| [row.value, part_of(it, &row.path)]);
            let compare = || (row.has_changed(), sides.is_some_and(differs));
            let (has_changed, is_other) = known.get(&index).copied().unwrap_or_else(compare);
            cache.compared.insert(index, (has_changed, is_other));
            if response.clicked() && row.is_open.is_some() && !is_on_menu_button(&response) {
                self.revealed = Some(row.path.clone());
                cx.out.send(SelectCommand::Part(self.revealed.clone()));
            }
            let (name, depth) =
                if is_flat { (row.path.to_string(), 0) } else { (row.name(), row.depth()) };
            let ghost = ghost.map(|_| Default::default());
            let look = RowLook { name, depth, ghost, ..look_of(ui, cx, &row, has_changed) };
            show_field(ui, cx, response, &row, look, sides.filter(|_| is_other), menu);
        });
        action
    }

    fn show_differences(
        &mut self,
        ui: &mut Ui,
        cx: &mut PanelContext<'_>,
        cache: &RowCache,
        states: [&Value; 2],
        menu: &mut Menu,
    ) -> Option<RowAction> {
        let (session, lines, mut action) = (cx.session, &cache.differences.lines, None);
        if lines.is_empty() {
            let first = session.ghost.first_difference().filter(|&it| it > session.step());
            empty(
                ui,
                &match first.map(|step| grouped(session.lanes().number_of(step))) {
                    _ if !cache.filter.is_empty() => {
                        "No field that passes the filter differs here.".into()
                    }
                    Some(step) => format!("Nothing differs here. The two part at step {step}."),
                    None => "Nothing differs from the ghost at this step.".into(),
                },
            );
            return None;
        }
        let area = ScrollArea::vertical().auto_shrink(false);
        self.list.show(ui, area, ROW_HEIGHT, lines.len(), |ui, index, response| {
            highlight_row(ui, &response, false);
            let (path, named_above) = match &lines[index] {
                Line::Field { path, named_above } => (path, *named_above),
                Line::Heading(path) => {
                    paint_heading(ui, &response, &path.to_string());
                    let response = named(response, &format!("Show {path} in the tree"));
                    if response.on_hover_text("Click to show it in the tree").clicked() {
                        action = Some(RowAction::Follow(path.clone()));
                    }
                    return;
                }
            };
            let sides = states.map(|state| part_of(state, path));
            let row = Row::unchanged(path.clone(), sides[0]);
            action = action.take().or(action_of(&response, &row));
            let name = Path(path.0[named_above..].to_vec());
            let name = if name.0.is_empty() { row.name() } else { name.to_string() };
            let look = RowLook { name, ..look_of(ui, cx, &row, false) };
            show_field(ui, cx, response, &row, look, Some(sides), menu);
        });
        action
    }

    fn apply(&mut self, cx: &mut PanelContext<'_>, action: RowAction) {
        match action {
            RowAction::Flip(path) => {
                self.toggled.flip(&path);
                self.cache = None;
            }
            RowAction::FlipConstants(path) => {
                self.toggled.flip_constants(&path);
                self.cache = None;
            }
            RowAction::Plot(path) => cx.out.send(PlotCommand::Toggle(Plotted::field(&path))),
            RowAction::Follow(path) => {
                self.revealed = None;
                cx.out.send(SelectCommand::Part(Some(path)));
            }
            RowAction::GoTo(row) => self.list.go_to(row),
        }
    }
}

/// As a row at the top, with no ghost.
fn look_of(ui: &Ui, cx: &PanelContext<'_>, row: &Row<'_>, has_changed: bool) -> RowLook {
    let palette = Palette::of(ui);
    let colour = match row.link() {
        _ if !row.is_finite() => palette.bad,
        // Its colour is too like the ghost's to stand beside that. The dot still marks a change.
        _ if has_changed && cx.session.chosen_ghost.is_none() => palette.cursor,
        Some(_) => palette.accent,
        None => palette.weak,
    };
    let is_plotted = cx.session.plots.shows(&Plotted::field(&row.path));
    let (name, values, is_open) = (String::new(), row.texts(), row.is_open);
    RowLook { name, depth: 0, is_open, values, colour, ghost: None, has_changed, is_plotted }
}

/// `differing` has its value and the ghost's, if those differ.
fn show_field(
    ui: &Ui,
    cx: &mut PanelContext<'_>,
    response: Response,
    row: &Row<'_>,
    mut look: RowLook,
    differing: Option<Sides<'_>>,
    menu: &mut Menu,
) {
    let mut name = format!("{}: {}", row.path, look.values[0]);
    // The rows inside an open group say what differs.
    if let Some(sides) = differing
        && let [own, ghost] = told_apart(sides)
        && (row.is_open != Some(true) || ghost != DIFFERS)
    {
        name = format!("{}: {own}, ghost {ghost}", row.path);
        (look.values, look.ghost) = (vec![own], Some([ghost, in_short(sides)]));
    }
    look.paint(ui, &response);
    if row.can_plot() && response.drag_started() {
        response.dnd_set_drag_payload(Plotted::field(&row.path));
    }
    menu.attach(cx, &response, || MenuTarget::of_field(&row.path, row.value.or(row.before)));
    named(response, &name).on_hover_ui(|ui| tip(ui, row, differing));
}

/// Right opens a group. Left closes it, or goes out to the group that the row is in.
fn action_of(response: &Response, row: &Row<'_>) -> Option<RowAction> {
    let arrow = focus::net_presses(&response.ctx, response.id, [Key::ArrowLeft, Key::ArrowRight]);
    let flip = if row.constants.is_some() { RowAction::FlipConstants } else { RowAction::Flip };
    let is_clicked =
        response.clicked() && (row.constants.is_some() || !is_on_menu_button(response));
    match (row.is_open, arrow.signum()) {
        (Some(_), _) if is_clicked => Some(flip(row.path.clone())),
        (Some(false), 1) | (Some(true), -1) => Some(flip(row.path.clone())),
        (_, -1) => row.parent.map(RowAction::GoTo),
        _ if !is_clicked => None,
        _ => match row.link() {
            Some(target) => Some(RowAction::Follow(target)),
            None => row.can_plot().then(|| RowAction::Plot(row.path.clone())),
        },
    }
}

fn tip(ui: &mut Ui, row: &Row<'_>, differing: Option<Sides<'_>>) {
    ui.monospace(format!("{} = {}", row.path, exact(row.value)));
    if let Some([_, ghost]) = differing {
        ui.colored_label(Palette::of(ui).run_a, format!("In the ghost: {}", exact(ghost)));
    }
    let click = match row.link() {
        Some(_) => "It is the same object as that. Click to go there. ",
        None if row.can_plot() => "Click to plot it. ",
        None => "",
    };
    ui.weak(format!(
        "{click}The dots at its end, or a right click, find when it dropped or changed, pin it or set it."
    ));
}

/// It claims no more steps than were read.
fn describe_constants(count: usize, steps: Option<ConstantIn>) -> String {
    let count = grouped(count);
    match steps {
        Some(ConstantIn::Steps(first, last)) => {
            format!("{count} unchanged in steps {}–{}", grouped(first), grouped(last))
        }
        Some(ConstantIn::OtherBranch) => format!("{count} unchanged in the last branch"),
        Some(ConstantIn::All) | None => format!("{count} that never change"),
    }
}
