//! Small parts that several panels use.

mod expression;
mod icons;
mod names;
mod outcome;
pub mod pixels;
mod rows;
mod scene_painter;
mod text;

use egui::{
    Align, Color32, Frame, Id, Key, Label, Layout, Response, RichText, ScrollArea, Sense, TextEdit,
    Ui,
    containers::menu::MenuButton,
    text::{CCursor, CCursorRange},
    vec2,
};

pub use self::{
    expression::ExpressionField,
    icons::{Icon, IconButton, tiny_button},
    names::{name_field, named},
    outcome::{outcome_colour, paint_outcome},
    rows::{highlight_row, paint_step_column},
    scene_painter::{SceneLayer, ScenePainter, describe_not_finite},
    text::{clock_time, end_of, key_name, short_number, shortened},
};
use super::{focus::FollowFocus, theme};

/// The id of the text field with this name, for `focus::open_field`.
pub fn field_id(name: &str) -> Id {
    Id::unique(("field", name))
}

/// No other field in the window may have the same `name`.
pub fn text_field(ui: &mut Ui, text: &mut String, name: &str, hint: &str) -> Response {
    let field = TextEdit::singleline(text).id(field_id(name)).hint_text(hint);
    let field = field.desired_width(f32::INFINITY);
    name_field(ui.add(field.margin(vec2(6.0, 3.0))), name)
}

/// Whether Enter was just pressed in a text field.
pub fn was_entered(field: &Response) -> bool {
    field.lost_focus() && field.ctx.input(|input| input.key_pressed(Key::Enter))
}

/// Selects the characters between two positions in a text field.
pub fn select_chars(ui: &Ui, field: Id, from: usize, to: usize) {
    let mut state = TextEdit::load_state(ui.ctx(), field).unwrap_or_default();
    state.cursor.set_char_range(Some(CCursorRange::two(CCursor::new(from), CCursor::new(to))));
    state.store(ui.ctx(), field);
}

/// The zoom factor from this frame's wheel and pinch.
pub fn wheel_zoom(ctx: &egui::Context) -> f32 {
    ctx.input(|input| input.zoom_delta() * (input.smooth_scroll_delta.y / 200.0).exp())
}

/// A line of text that is edited in place. Returns the new text when the editing ends.
pub fn edit_in_place(ui: &mut Ui, id: Id, text: &str, name: &str, hint: &str) -> Option<String> {
    let has_focus = ui.memory(|memory| memory.has_focus(id));
    let shown = if has_focus {
        text.into()
    } else {
        shortened(text, (ui.available_width() / 7.0).max(2.0) as usize)
    };
    let edited: Option<String> = ui.data(|data| data.get_temp(id));
    let was_edited = edited.is_some();
    let mut draft = edited.unwrap_or(shown);
    let field = TextEdit::singleline(&mut draft).id(id).hint_text(hint).frame(Frame::NONE);
    let response = name_field(ui.add(field.desired_width(f32::INFINITY)), name);
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, if has_focus { draft } else { text.into() }));
        return None;
    }
    ui.data_mut(|data| data.remove::<String>(id));
    (was_edited && response.lost_focus() && draft != text).then_some(draft)
}

/// A button that shows the current choice and opens a menu, which scrolls if it is long.
/// Screen readers hear `name` first.
pub fn dropdown(
    ui: &mut Ui,
    name: &str,
    current: impl Into<RichText>,
    menu: impl FnOnce(&mut Ui),
) -> Response {
    let caret = RichText::new("▾").font(theme::mono()).weak();
    let current = current.into();
    let value = current.text().to_owned();
    let (response, _) = MenuButton::new((current, caret)).ui(ui, |ui| {
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        ScrollArea::vertical().show_following_focus(ui, menu);
    });
    ui.ctx().accesskit_node_builder(response.id, |node| node.set_value(value));
    named(response, name)
}

pub fn strong(text: impl Into<String>) -> RichText {
    RichText::new(text).font(theme::strong())
}

pub fn mono(text: impl Into<String>) -> RichText {
    RichText::new(text).font(theme::mono())
}

pub fn weak_note(ui: &mut Ui, text: impl Into<String>) {
    ui.add(Label::new(RichText::new(text).weak()).wrap());
}

/// Shows advice in the middle of a panel that has nothing else to show.
pub fn empty(ui: &mut Ui, text: &str) {
    ui.with_layout(Layout::top_down(Align::Center), |ui| {
        ui.add_space((ui.available_height() / 2.0 - 28.0).max(0.0));
        weak_note(ui, text);
    });
}

pub fn card<R>(ui: &mut Ui, fill: Color32, contents: impl FnOnce(&mut Ui) -> R) -> R {
    let frame = Frame::new().fill(fill).corner_radius(theme::ROUNDING).inner_margin(8.0);
    let shown = frame.show(ui, |ui| {
        ui.set_width(ui.available_width());
        contents(ui)
    });
    shown.inner
}

/// One row: `right` takes what it needs, from the right, and `left` gets the rest.
pub fn split_row(ui: &mut Ui, right: impl FnOnce(&mut Ui), left: impl FnOnce(&mut Ui)) {
    let size = vec2(ui.available_width(), theme::ROW);
    ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), |ui| {
        right(ui);
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
            left(ui);
        });
    });
}

/// A state in the status bar, laid out from the right.
pub fn indicator(ui: &mut Ui, icon: Icon, colour: Color32, text: &str) -> Response {
    let label = ui.add(Label::new(RichText::new(text).weak()).sense(Sense::CLICK));
    let (rect, _) = ui.allocate_exact_size(vec2(10.0, 10.0), Sense::hover());
    icon.paint(ui.painter(), rect.center(), 4.0, colour);
    label
}
