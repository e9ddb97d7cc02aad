//! Small parts that several panels use.

use egui::{
    Align, Atom, Button, Color32, Frame, Id, Label, Layout, Painter, Pos2, Rect, Response,
    RichText, Role, Shape, Stroke, TextEdit, Ui, WidgetInfo, containers::menu::MenuButton, vec2,
};

use super::theme::{self, Palette};

/// Painted, since fonts draw these at uneven sizes or not at all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Icon {
    Back,
    Forward,
    Pause,
    Down,
    Up,
    Dot,
    Cross,
}

impl Icon {
    pub fn paint(self, painter: &Painter, center: Pos2, radius: f32, colour: Color32) {
        let at = |x: f32, y: f32| center + radius * vec2(x, y);
        match self {
            Self::Back | Self::Forward | Self::Down | Self::Up => {
                painter.add(Shape::convex_polygon(
                    self.corners(center, radius),
                    colour,
                    Stroke::NONE,
                ));
            }
            Self::Pause => {
                painter.rect_filled(
                    Rect::from_min_max(at(-0.9, -1.0), at(-0.25, 1.0)),
                    0.0,
                    colour,
                );
                painter.rect_filled(Rect::from_min_max(at(0.25, -1.0), at(0.9, 1.0)), 0.0, colour);
            }
            Self::Dot => _ = painter.circle_filled(center, radius, colour),
            Self::Cross => {
                painter.line_segment([at(-0.8, -0.8), at(0.8, 0.8)], Stroke::new(1.5, colour));
                painter.line_segment([at(-0.8, 0.8), at(0.8, -0.8)], Stroke::new(1.5, colour));
            }
        }
    }

    /// Of a triangle, clockwise.
    pub fn corners(self, center: Pos2, radius: f32) -> Vec<Pos2> {
        let tip = match self {
            Self::Back => vec2(-1.0, 0.0),
            Self::Down => vec2(0.0, 1.0),
            Self::Up => vec2(0.0, -1.0),
            _ => vec2(1.0, 0.0),
        };
        let corners = [tip * 0.9, tip * -0.8 - tip.rot90(), tip * -0.8 + tip.rot90()];
        corners.map(|corner| center + radius * corner).into()
    }
}

/// A button of an icon and a word, in reading order. `name` is what a screen reader says.
pub struct IconButton<'a> {
    pub icon: Icon,
    pub text: &'a str,
    pub name: &'a str,
    pub icon_first: bool,
    pub colour: Color32,
    pub min_width: f32,
}

impl IconButton<'_> {
    pub fn show(self, ui: &mut Ui) -> Response {
        let id = egui::IdSalt::new("icon");
        let (icon, text) =
            (Atom::custom(id, vec2(10.0, 10.0)), RichText::new(self.text).color(self.colour));
        let button =
            if self.icon_first { Button::new((icon, text)) } else { Button::new((text, icon)) };
        let shown = button.min_size(vec2(self.min_width, 0.0)).atom_ui(ui);
        if let Some(rect) = shown.rect(id) {
            self.icon.paint(ui.painter(), rect.center(), 5.0, self.colour);
        }
        named(shown.response, self.name)
    }
}

/// A button that is only an icon, for the end of a row.
pub fn tiny_button(ui: &mut Ui, icon: Icon, name: &str) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(18.0, 18.0), egui::Sense::click());
    let palette = Palette::of(ui);
    let is_hot = response.hovered() || response.has_focus();
    if is_hot {
        ui.painter().rect_filled(rect, theme::ROUNDING, palette.hovered);
    }
    icon.paint(ui.painter(), rect.center(), 4.0, if is_hot { palette.text } else { palette.weak });
    named(response, name).on_hover_text(name)
}

/// Gives a button the name by which screen readers and tests find it.
pub fn named(response: Response, name: &str) -> Response {
    response.widget_info(|| WidgetInfo::labeled(Role::Button, response.enabled(), name));
    response
}

/// Names a field that has no label beside it.
pub fn name_field(response: Response, name: &str) -> Response {
    response.ctx.accesskit_node_builder(response.id, |node| node.set_label(name));
    response
}

pub fn text_field(ui: &mut Ui, text: &mut String, name: &str, hint: &str) -> Response {
    let field = TextEdit::singleline(text).hint_text(hint).desired_width(f32::INFINITY);
    name_field(ui.add(field.margin(vec2(6.0, 3.0))), name)
}

/// A line of text that is edited in place. Returns the new text once the editing is over.
pub fn edit_in_place(ui: &mut Ui, id: Id, text: &str, name: &str, hint: &str) -> Option<String> {
    let has_focus = ui.memory(|memory| memory.has_focus(id));
    let at_rest = if has_focus {
        text.into()
    } else {
        shortened(text, (ui.available_width() / 7.0).max(2.0) as usize)
    };
    let edited: Option<String> = ui.data(|data| data.get_temp(id));
    let was_edited = edited.is_some();
    let mut draft = edited.unwrap_or(at_rest);
    let field = TextEdit::singleline(&mut draft).id(id).hint_text(hint).frame(Frame::NONE);
    let response = name_field(ui.add(field.desired_width(f32::INFINITY)), name);
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, if has_focus { draft } else { text.into() }));
        return None;
    }
    ui.data_mut(|data| data.remove::<String>(id));
    (was_edited && response.lost_focus() && draft != text).then_some(draft)
}

/// A button that shows the current choice and opens a menu. Screen readers hear `name` first.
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
        menu(ui);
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

/// Fills a panel that has nothing to show with what to do about it.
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

/// At most `most` characters, ending in an ellipsis if some were cut.
pub fn shortened(text: &str, most: usize) -> String {
    if text.chars().count() <= most {
        text.into()
    } else {
        text.chars().take(most - 1).chain(['…']).collect()
    }
}

/// The same, keeping the end: that is where paths and file names usually differ.
pub fn end_of(text: &str, most: usize) -> String {
    match text.chars().count().saturating_sub(most) {
        0 => text.to_owned(),
        extra => std::iter::once('…').chain(text.chars().skip(extra + 1)).collect(),
    }
}

/// A number to about five digits, for where there is no room for all of them.
pub fn short_number(value: f64) -> String {
    match value.abs() {
        size if !size.is_finite() || (value.fract() == 0.0 && size < 1e12) => {
            format!("{}", value + 0.0)
        }
        size if !(1e-3..1e9).contains(&size) => format!("{value:.2e}"),
        size if size < 100.0 => format!("{value:.3}"),
        _ => format!("{value:.1}"),
    }
}
