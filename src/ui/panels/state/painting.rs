//! Paints the rows of the State panel: a name, a value, and the ghost's value in a column of its own.

use egui::{Align2, Color32, Painter, Pos2, Rect, Response, Ui, pos2};

use super::rows::Row;
use crate::ui::{
    theme::{self, Palette},
    widgets::{Icon, end_of, named, shortened},
};

pub const INDENT: f32 = 12.0;
/// At the end of a row, for the mark of a change and the button of its menu.
pub const GUTTER: f32 = 18.0;
/// The ghost's column is at least this wide.
pub const GHOST_CHARS: usize = 8;
/// A longer name gives way to the values.
const NAME_CHARS: usize = 16;

pub struct RowLook {
    pub name: String,
    pub depth: usize,
    pub is_open: Option<bool>,
    /// Alternatives, from the longest to the shortest.
    pub values: Vec<String>,
    pub colour: Color32,
    /// The ghost's value, whole and in short. `None` if there is no ghost, and empty if it is the same.
    pub ghost: Option<[String; 2]>,
    pub has_changed: bool,
    pub is_plotted: bool,
}

pub fn char_width(ui: &Ui) -> f32 {
    ui.fonts_mut(|fonts| fonts.glyph_width(&theme::mono(), '0'))
}

/// Whether the pointer is on the button that opens the row's menu.
pub fn is_on_menu_button(row: &Response) -> bool {
    let pointer = row.interact_pointer_pos().or(row.hover_pos());
    pointer.is_some_and(|at| at.x >= menu_button(row.rect).left())
}

fn menu_button(row: Rect) -> Rect {
    row.with_min_x(row.right() - GUTTER)
}

impl RowLook {
    pub fn paint(&self, ui: &Ui, response: &Response) {
        let (palette, rect, width) = (Palette::of(ui), response.rect, char_width(ui));
        let (painter, at) = start_row(ui, response, self.depth, self.is_open);
        let right = rect.right() - GUTTER;
        let [name, value, ghost] = self.fitted(((right - at.x) / width) as usize);
        let text = |x, align, text, colour| {
            painter.text(pos2(x, at.y), align, text, theme::mono(), colour)
        };
        let column = self.ghost_column(&ghost) as f32 * width;
        text(
            at.x,
            Align2::LEFT_CENTER,
            name,
            if self.is_plotted { palette.accent } else { palette.text },
        );
        let stands_out = !ghost.is_empty() && self.colour == palette.weak;
        text(
            right - column,
            Align2::RIGHT_CENTER,
            value,
            if stands_out { palette.text } else { self.colour },
        );
        text(right, Align2::RIGHT_CENTER, ghost, palette.run_a);

        let button = menu_button(rect).shrink(1.0);
        if response.hovered() || response.has_focus() {
            if is_on_menu_button(response) {
                painter.rect_filled(button, theme::ROUNDING, palette.hovered);
            }
            Icon::More.paint(&painter, button.center(), 4.0, palette.text);
        } else if self.has_changed {
            Icon::Dot.paint(&painter, button.center(), 2.0, palette.cursor);
        }
    }

    /// In characters, with the space before it.
    fn ghost_column(&self, text: &str) -> usize {
        self.ghost.as_ref().map_or(0, |_| text.chars().count().max(GHOST_CHARS) + 1)
    }

    /// The name, the value and the ghost's value, as they fit in `room` characters.
    fn fitted(&self, room: usize) -> [String; 3] {
        let length = |text: &str| text.chars().count();
        let name = length(&self.name);
        let [ghost, in_short] =
            self.ghost.as_ref().map_or([""; 2], |[whole, short]| [&**whole, &**short]);
        let least = name.min(NAME_CHARS).min(room / 2);
        let shortest = self.values.last().map_or("", String::as_str);
        let takes = |value, ghost| 1 + length(value) + self.ghost_column(ghost);
        let value = self.values.iter().find(|it| name + takes(it, ghost) <= room);
        let value = value.map_or(shortest, String::as_str);
        let has_room = ghost.is_empty() || least + takes(value, ghost) <= room;
        let ghost = if has_room { ghost } else { in_short };
        let name = end_of(&self.name, room.saturating_sub(takes(value, ghost)).max(least));
        let rest = room.saturating_sub(length(&name) + takes("", ghost));
        [name, shortened(value, rest.max(1)), ghost.into()]
    }
}

/// Paints the row that folds the constants of the group at `row.path`.
pub fn paint_fold(ui: &Ui, response: &Response, row: &Row<'_>, text: &str) {
    let group = if row.path.0.is_empty() { "The state".into() } else { row.path.to_string() };
    named(response.clone(), &format!("{group}: {text}"));
    let (painter, at) = start_row(ui, response, row.path.0.len(), row.is_open);
    painter.text(at, Align2::LEFT_CENTER, text, theme::small(), Palette::of(ui).weak);
}

/// Paints the path of the group that the next rows are in.
pub fn paint_heading(ui: &Ui, response: &Response, path: &str) {
    let (rect, colour) = (response.rect, Palette::of(ui).weak);
    let text = end_of(path, (rect.width() / char_width(ui)) as usize);
    let painter = ui.painter().with_clip_rect(rect);
    painter.text(rect.left_center(), Align2::LEFT_CENTER, text, theme::mono(), colour);
}

/// Paints the background and the arrow, and returns where the name goes.
fn start_row(ui: &Ui, response: &Response, depth: usize, is_open: Option<bool>) -> (Painter, Pos2) {
    let (palette, rect) = (Palette::of(ui), response.rect);
    let (painter, y) = (ui.painter().with_clip_rect(rect), rect.center().y);
    if response.has_focus() {
        painter.rect_filled(rect, theme::ROUNDING, palette.raised);
    }
    // However deep the tree, half of the width is left for the name and the value.
    let left = (rect.left() + INDENT * depth as f32).min(rect.center().x);
    if let Some(is_open) = is_open {
        ui.ctx().accesskit_node_builder(response.id, |node| node.set_expanded(is_open));
        let icon = if is_open { Icon::Down } else { Icon::Forward };
        icon.paint(&painter, pos2(left + 5.0, y), 3.0, palette.weak);
    }
    (painter, pos2(left + INDENT + 2.0, y))
}
