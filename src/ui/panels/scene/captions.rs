//! The text in the scene's corners.

use egui::{Align, Align2, Label, Layout, Rect, RichText, Ui, UiBuilder, vec2};
use tickscope_engine::sim::Scene;

use crate::{
    session::Session,
    ui::{
        theme::{self, Palette},
        widgets::{describe_not_finite, shortened},
    },
};

pub fn paint(
    ui: &mut Ui,
    session: &Session,
    scene: &Scene,
    alpha: Option<f32>,
    ghost_colour: egui::Color32,
    about_selection: Option<String>,
) {
    let (palette, area) = (Palette::of(ui), ui.max_rect().shrink(8.0));
    paint_warnings(ui, scene, about_selection);
    let write = |at: egui::Pos2,
                 align: Align2,
                 text: String,
                 font: egui::FontId,
                 colour: egui::Color32|
     -> Rect {
        let galley = ui.painter().layout(text, font, colour, area.width());
        let rect = align.anchor_size(at, galley.size());
        ui.painter().rect_filled(
            rect.expand2(vec2(4.0, 2.0)),
            theme::ROUNDING,
            palette.panel.gamma_multiply(0.8),
        );
        ui.painter().galley(rect.min, galley, colour);
        rect
    };
    if !scene.captions.is_empty() {
        write(
            area.left_top(),
            Align2::LEFT_TOP,
            scene.captions.join("\n"),
            theme::mono(),
            palette.text,
        );
    }
    let (state, colour) = match alpha {
        _ if session.is_game_paused() => ("game paused".into(), palette.warning),
        Some(alpha) => (format!("alpha {alpha:.2}"), palette.alpha),
        None => ("on the step".into(), palette.weak),
    };
    let below =
        write(area.right_top(), Align2::RIGHT_TOP, state, theme::mono(), colour).right_bottom();
    if let Some(ghost) = session.ghost_branch() {
        let name = shortened(&ghost.name, 32);
        write(
            below + vec2(0.0, 4.0),
            Align2::RIGHT_TOP,
            format!("ghost: {name}"),
            theme::mono(),
            ghost_colour,
        );
    }
}

/// Writes `lines` in the top left corner of `area`, and returns the area that is left below them.
pub fn stack(ui: &Ui, area: Rect, lines: Vec<String>, colour: egui::Color32) -> Rect {
    let (mut top, backing) = (area.top(), Palette::of(ui).panel.gamma_multiply(0.9));
    for line in lines {
        let text = ui.painter().layout(line.clone(), theme::small(), colour, area.width() - 16.0);
        let rect = Rect::from_min_size(egui::pos2(area.left() + 8.0, top + 4.0), text.size());
        ui.painter().rect_filled(rect.expand2(vec2(4.0, 2.0)), theme::ROUNDING, backing);
        ui.painter().galley(rect.min, text, colour);
        let label = ui.interact(rect, ui.scope_id().with((&line, colour)), egui::Sense::hover());
        label.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Label, true, &line));
        top = rect.bottom() + 2.0;
    }
    area.with_min_y(top)
}

pub fn paint_warnings(ui: &mut Ui, scene: &Scene, note: Option<String>) {
    let (palette, area) = (Palette::of(ui), ui.max_rect().shrink(8.0));
    let mut corner =
        ui.new_child(UiBuilder::new().max_rect(area).layout(Layout::bottom_up(Align::Max)));
    for (text, colour) in [(describe_not_finite(scene), palette.bad), (note, palette.cursor)] {
        if let Some(text) = text {
            corner.add(
                Label::new(RichText::new(text).color(colour).background_color(palette.panel))
                    .wrap(),
            );
        }
    }
}
