//! A collection as a table: a row for each member, and a column for each of their fields.

use std::cmp::Ordering;

use egui::{Align2, Rect, ScrollArea, Sense, Ui, vec2};
use tickscope_format::{
    tree::{Group, GroupKind, Path, Value},
    words::counted,
};
use tickscope_run::branch::StateId;

use super::{
    ROW_HEIGHT,
    rows::{part_of, summary},
};
use crate::{
    session::SelectCommand,
    ui::{
        context::PanelContext,
        list::List,
        theme::{self, Palette},
        widgets::{Icon, empty, highlight_row, key_name, mono, named, split_row},
    },
};

const MAX_COLUMNS: usize = 32;
/// The columns are those of this many members.
const MEMBERS_LOOKED_AT: usize = 64;
const CHAR_WIDTH: f32 = 7.5;
const MIN_COLUMN_CHARS: usize = 8;
const CELL_PADDING: f32 = 18.0;

pub struct Table {
    path: Path,
    /// The path inside a member, or `None` for the members' own order.
    sorted_by: Option<Path>,
    is_descending: bool,
    model: Option<Model>,
    list: List,
}

/// Valid until the state or the sorting changes.
pub(super) struct Model {
    of: Option<StateId>,
    pub columns: Vec<Path>,
    /// The positions of the members, from the top row down.
    pub order: Vec<usize>,
}

impl Model {
    pub fn new(
        of: Option<StateId>,
        collection: &Value,
        sorted_by: Option<&Path>,
        is_descending: bool,
    ) -> Self {
        let (members, mut columns) = (collection.children(), Vec::new());
        for (_, member) in members.iter().take(MEMBERS_LOOKED_AT) {
            add_columns(member, Path::default(), &mut columns);
        }
        let cells: Vec<_> = members.iter().map(|(_, member)| part_of(member, sorted_by?)).collect();
        let mut order: Vec<usize> = (0..members.len()).collect();
        order.sort_by(|&a, &b| {
            let ordering = cells[a].zip(cells[b]).map_or(a.cmp(&b), |(a, b)| compare(a, b));
            let is_missing = |index: usize| cells[index].is_none();
            is_missing(a).cmp(&is_missing(b)).then(if is_descending {
                ordering.reverse()
            } else {
                ordering
            })
        });
        Self { of, columns, order }
    }
}

/// A struct or a short tuple gives a column for each part. Anything else is one column.
fn add_columns(value: &Value, path: Path, columns: &mut Vec<Path>) {
    let parts = value.children();
    let is_split = matches!(value, Value::Group(Group { variant: None, kind, .. })
        if *kind == GroupKind::Struct || !parts.is_empty() && (parts.len() <= 4 || path.0.is_empty()));
    if is_split {
        let parts = parts.iter().take(MAX_COLUMNS);
        parts.for_each(|(key, part)| add_columns(part, path.child(key.clone()), columns));
    } else if columns.len() < MAX_COLUMNS && !columns.contains(&path) {
        columns.push(path);
    }
}

/// Numbers come first, by size, and the rest by their text.
fn compare(a: &Value, b: &Value) -> Ordering {
    match (a.number(), b.number()) {
        (Some(a), Some(b)) => a.total_cmp(&b),
        (None, None) => summary(a).cmp(&summary(b)),
        (a, b) => a.is_none().cmp(&b.is_none()),
    }
}

fn title(column: &Path) -> String {
    if column.0.is_empty() { "value".into() } else { column.to_string() }
}

impl Table {
    pub fn new(path: Path) -> Self {
        Self { path, sorted_by: None, is_descending: false, model: None, list: List::default() }
    }

    /// Returns false when the person leaves the table.
    pub fn show(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>, state: &Value) -> bool {
        let (of, collection, mut stays) =
            (cx.session.state().id(), part_of(state, &self.path), true);
        let back = |ui: &mut Ui| stays = !ui.button("Back to the tree").clicked();
        split_row(ui, back, |ui| {
            ui.label(mono(self.path.to_string()));
            ui.weak(counted(collection.map_or(0, |it| it.children().len()), "item"));
        });
        let Some(collection) = collection else {
            empty(ui, "The state has no such collection at this step.");
            return stays;
        };
        let model = self.model.take().filter(|it| {
            of.is_some() && it.of == of && it.order.len() == collection.children().len()
        });
        let model = model.unwrap_or_else(|| {
            Model::new(of, collection, self.sorted_by.as_ref(), self.is_descending)
        });
        let sorting = (self.sorted_by.clone(), self.is_descending);
        ScrollArea::horizontal().id_salt("table").auto_shrink(false).show(ui, |ui| {
            self.show_grid(ui, cx, &model, collection);
        });
        if sorting == (self.sorted_by.clone(), self.is_descending) {
            self.model = Some(model);
        } else {
            ui.ctx().request_repaint();
        }
        stays
    }

    fn show_grid(
        &mut self,
        ui: &mut Ui,
        cx: &mut PanelContext<'_>,
        model: &Model,
        collection: &Value,
    ) {
        let (members, palette) = (collection.children(), Palette::of(ui));
        let columns: Vec<Option<&Path>> =
            [None].into_iter().chain(model.columns.iter().map(Some)).collect();
        let text_at = |position: usize, column: Option<&Path>| match (&members[position], column) {
            ((key, _), None) => key_name(key),
            ((_, member), Some(column)) => part_of(member, column).map(summary).unwrap_or_default(),
        };
        let mut edges = vec![0.0];
        for &column in &columns {
            let last = members
                .len()
                .checked_sub(1)
                .map_or(0, |last| text_at(last, column).chars().count());
            let chars = column
                .map_or(4, |it| title(it).chars().count().max(MIN_COLUMN_CHARS))
                .max(last.min(24));
            edges.push(edges[edges.len() - 1] + CHAR_WIDTH * chars as f32 + CELL_PADDING);
        }
        let cell_rect = |row: Rect, index: usize| {
            Rect::from_x_y_ranges(
                row.left() + edges[index]..=row.left() + edges[index + 1],
                row.y_range(),
            )
        };
        let paint = |ui: &Ui, rect: Rect, text: String, colour| {
            let at = rect.right_center() - vec2(CELL_PADDING - 4.0, 0.0);
            ui.painter().with_clip_rect(rect).text(
                at,
                Align2::RIGHT_CENTER,
                text,
                theme::mono(),
                colour,
            );
        };
        ui.set_width(ui.available_width().max(edges[columns.len()]));

        let (_, header) = ui.allocate_space(vec2(ui.available_width(), ROW_HEIGHT));
        for (index, &column) in columns.iter().enumerate() {
            let (rect, name) = (cell_rect(header, index), column.map_or("key".into(), title));
            let response = ui.interact(rect, ui.scope_id().with(("column", index)), Sense::click());
            let is_sorted = self.sorted_by.as_ref() == column;
            let fill = if response.hovered() { palette.hovered } else { palette.raised };
            ui.painter().rect_filled(rect.shrink2(vec2(0.5, 0.0)), 0.0, fill);
            if is_sorted {
                let icon = if self.is_descending { Icon::Down } else { Icon::Up };
                icon.paint(ui.painter(), rect.right_center() - vec2(7.0, 0.0), 3.0, palette.accent);
            }
            if named(response, &format!("Sort by {name}")).clicked() {
                (self.sorted_by, self.is_descending) =
                    (column.cloned(), is_sorted && !self.is_descending);
            }
            paint(ui, rect, name, if is_sorted { palette.accent } else { palette.text });
        }

        let area = ScrollArea::vertical().id_salt("members").auto_shrink(false);
        self.list.show(ui, area, ROW_HEIGHT, model.order.len(), |ui, row, response| {
            let position = model.order[row];
            let member = self.path.child(members[position].0.clone());
            let selected = cx.session.selected_part.as_ref().map(Path::to_string);
            highlight_row(ui, &response, selected == Some(member.to_string()));
            for (index, &column) in columns.iter().enumerate() {
                let colour = if column.is_none() { palette.text } else { palette.weak };
                paint(ui, cell_rect(response.rect, index), text_at(position, column), colour);
            }
            let response = named(response, &format!("Row {}: {member}", row + 1));
            cx.out.send_if(response.clicked(), SelectCommand::Part(Some(member)));
        });
    }
}
