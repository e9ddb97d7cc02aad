//! Icons, and buttons with icons.

use egui::{Atom, Button, Color32, Painter, Pos2, Rect, Response, Shape, Stroke, Ui, vec2};

use super::names::named;
use crate::ui::theme::{self, Palette};

/// These are painted, because fonts lack them or draw them at uneven sizes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Icon {
    Back,
    Forward,
    Pause,
    Bar,
    Down,
    Up,
    Dot,
    Cross,
    /// Three dots, for a menu.
    More,
    Pin,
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
            Self::Bar => {
                painter.rect_filled(Rect::from_min_max(at(-0.2, -1.0), at(0.2, 1.0)), 0.0, colour);
            }
            Self::Dot => _ = painter.circle_filled(center, radius, colour),
            Self::More => {
                for x in [-1.0, 0.0, 1.0] {
                    painter.circle_filled(at(x, 0.0), 0.3 * radius, colour);
                }
            }
            Self::Pin => {
                painter.circle_filled(at(0.0, -0.5), 0.7 * radius, colour);
                painter.line_segment([at(0.0, 0.0), at(0.0, 1.4)], Stroke::new(1.2, colour));
            }
            Self::Cross => {
                painter.line_segment([at(-0.8, -0.8), at(0.8, 0.8)], Stroke::new(1.5, colour));
                painter.line_segment([at(-0.8, 0.8), at(0.8, -0.8)], Stroke::new(1.5, colour));
            }
        }
    }

    /// The corners of a triangle icon, clockwise.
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

/// A button with a row of icons, and then `text` if that is not empty. `name` is what a screen
/// reader says.
pub struct IconButton<'a> {
    pub icons: &'a [Icon],
    pub text: &'a str,
    pub name: &'a str,
    pub colour: Color32,
    pub min_width: f32,
}

impl IconButton<'_> {
    pub fn show(self, ui: &mut Ui) -> Response {
        const RADIUS: f32 = 5.0;
        let width_of = |icon: &Icon| if *icon == Icon::Bar { 4.0 } else { 8.0 };
        let (id, width) = (egui::IdSalt::new("icon"), self.icons.iter().map(width_of).sum());
        let icons = Atom::custom(id, vec2(width, 2.0 * RADIUS));
        let button = match self.text {
            "" => Button::new((Atom::grow(), icons, Atom::grow())).gap(0.0),
            text => Button::new((icons, text)).gap(6.0),
        };
        let shown = button.min_size(vec2(self.min_width, 0.0)).atom_ui(ui);
        if let Some(rect) = shown.rect(id) {
            let mut left = rect.left_center();
            for icon in self.icons {
                icon.paint(
                    ui.painter(),
                    left + vec2(width_of(icon) / 2.0, 0.0),
                    RADIUS,
                    self.colour,
                );
                left.x += width_of(icon);
            }
        }
        named(shown.response, self.name)
    }
}

/// A button that is only an icon, for the end of a row.
pub fn tiny_button(ui: &mut Ui, icon: Icon, name: &str) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(18.0, 18.0), egui::Sense::click());
    let palette = Palette::of(ui);
    let is_highlighted = response.hovered() || response.has_focus();
    if is_highlighted {
        ui.painter().rect_filled(rect, theme::ROUNDING, palette.hovered);
    }
    icon.paint(
        ui.painter(),
        rect.center(),
        4.0,
        if is_highlighted { palette.text } else { palette.weak },
    );
    named(response, name).on_hover_text(name)
}
