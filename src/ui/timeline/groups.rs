//! The groups of lanes, and the heading that folds each.

use egui::{Align2, Rect, Sense, Ui, vec2};
use serde::{Deserialize, Serialize};
use tickscope_format::words::counted;

use super::canvas::{Canvas, text_width};
use crate::ui::{
    command::ViewCommand,
    context::PanelContext,
    theme,
    widgets::{Icon, named},
};

pub const HEIGHT: f32 = 16.0;

/// The settings store these names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Group {
    /// What the game's loop did. Its heading is the lane of steps.
    Steps,
    Input,
    Timers,
    Plots,
}

pub struct Heading {
    pub group: Group,
    pub title: &'static str,
    pub is_open: bool,
    /// How many of its lanes have nothing in view.
    pub idle: usize,
    pub shows_idle: bool,
    /// It stands where a lane would be drawn.
    pub note: String,
}

impl Heading {
    /// `row` spans the names and the track. Returns whether the idle lanes were toggled.
    pub fn show(&self, ui: &Ui, cx: &mut PanelContext<'_>, canvas: &Canvas<'_>, row: Rect) -> bool {
        let (palette, names) = (canvas.palette, row.with_max_x(canvas.track.min));
        let band = if self.group == Group::Steps { names } else { row };
        ui.painter().rect_filled(band, 0.0, palette.backdrop);
        let painter = ui.painter().with_clip_rect(row);
        let note_at = names.right_center() + vec2(4.0, 0.0);
        painter.text(note_at, Align2::LEFT_CENTER, &self.note, theme::small(), palette.weak);

        let idle = match self.idle {
            0 => String::new(),
            _ if !self.is_open => String::new(),
            count if self.shows_idle => format!("hide {count} idle"),
            count => format!("show {count} idle"),
        };
        let (left, right) = names.split_left_right_at_x(names.right() - text_width(&idle));
        let button = |rect: Rect, part: &str, name: String| {
            let id = ui.scope_id().with((self.title, part));
            let response = named(ui.interact(rect, id, Sense::click()), &name);
            if response.hovered() {
                painter.rect_filled(rect, 0.0, palette.hovered);
            }
            response
        };

        let (verb, icon) =
            if self.is_open { ("Fold", Icon::Down) } else { ("Unfold", Icon::Forward) };
        let fold = button(left, "fold", format!("{verb} {}", self.title));
        cx.out.send_if(fold.clicked(), ViewCommand::ToggleGroup(self.group));
        icon.paint(&painter, left.left_center() + vec2(9.0, 0.0), 3.0, palette.weak);
        let at = left.left_center() + vec2(17.0, 0.0);
        painter.text(at, Align2::LEFT_CENTER, self.title, theme::small_strong(), palette.text);
        if idle.is_empty() {
            return false;
        }
        let verb = if self.shows_idle { "Hide" } else { "Show" };
        let name = format!("{verb} {} of {}", counted(self.idle, "idle row"), self.title);
        let toggle = button(right, "idle", name);
        let at = right.right_center() - vec2(6.0, 0.0);
        painter.text(at, Align2::RIGHT_CENTER, idle, theme::small(), palette.weak);
        toggle.on_hover_text("The rows in which nothing happens in view").clicked()
    }
}
