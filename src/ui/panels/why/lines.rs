//! The lines that experiments found. Each plays as the ghost when it is pointed at, and becomes a
//! branch when it is clicked.

use egui::{Align2, CursorIcon, Id, Label, Response, RichText, Sense, Ui, vec2};
use tickscope_analysis::why::{Alternative, Answer};

use crate::{
    session::WhyCommand,
    ui::{
        context::PanelContext,
        theme::{self, Palette},
        widgets::named,
    },
};

/// The room for an option's kind, at its right end.
const KIND_WIDTH: f32 = 44.0;
const PADDING: egui::Vec2 = vec2(8.0, 3.0);

/// The alternative under the pointer, or else the one that has the keyboard.
#[derive(Default)]
pub struct Pointed(pub Option<Alternative>);

impl Pointed {
    pub fn finding(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>, answer: &Answer) {
        let Some(alternative) = &answer.alternative else {
            ui.add(Label::new(&answer.text).wrap());
            return;
        };
        let (palette, is_shown) = (Palette::of(ui), cx.session.why.pointed() == Some(alternative));
        let colour = if is_shown { palette.run_a } else { palette.text };
        let label = Label::new(RichText::new(&answer.text).color(colour)).wrap();
        let response = named(ui.add(label.sense(Sense::click())), &answer.text);
        let details: String = answer.details.iter().map(|line| format!("{line}\n")).collect();
        let tip = format!("{details}The ghost plays “{}”. Click to keep that.", alternative.name);
        self.offer(cx, response.on_hover_text(tip), alternative);
    }

    /// `index` is its place in the list.
    pub fn option(
        &mut self,
        ui: &mut Ui,
        cx: &mut PanelContext<'_>,
        answer: &Answer,
        index: usize,
    ) {
        let (palette, width) = (Palette::of(ui), ui.available_width());
        let text_width = (width - KIND_WIDTH - 2.0 * PADDING.x).max(KIND_WIDTH);
        let text =
            ui.painter().layout(answer.text.clone(), theme::body(), palette.text, text_width);
        let sense = if answer.alternative.is_some() { Sense::click() } else { Sense::hover() };
        let size = vec2(width, text.size().y + 2.0 * PADDING.y);
        let (_, rect) = ui.allocate_space(size);
        let response = named(ui.interact(rect, option_id(index), sense), &answer.text);

        let is_pointed = sense.senses_click() && (response.hovered() || response.has_focus());
        let is_kept =
            answer.alternative.is_some() && cx.session.why.kept() == answer.alternative.as_ref();
        let (fill, end, colour) = match is_pointed {
            _ if is_kept => (palette.tint(palette.good), "✓ Kept", palette.good),
            true => (palette.tint(palette.run_a), "Keep", palette.run_a),
            false => (palette.raised, answer.kind, palette.weak),
        };
        ui.painter().rect_filled(rect, theme::ROUNDING, fill);
        ui.painter().galley(rect.min + PADDING, text, palette.text);
        let right = rect.right_center() - vec2(PADDING.x, 0.0);
        ui.painter().text(right, Align2::RIGHT_CENTER, end, theme::small(), colour);
        if let Some(alternative) = &answer.alternative {
            self.offer(cx, response, alternative);
        }
    }

    fn offer(&mut self, cx: &mut PanelContext<'_>, response: Response, alternative: &Alternative) {
        if cx.session.why.kept() == Some(alternative) {
            return;
        }
        if response.hovered() || response.has_focus() && self.0.is_none() {
            self.0 = Some(alternative.clone());
        }
        if response.on_hover_cursor(CursorIcon::PointingHand).clicked() {
            cx.out.send(WhyCommand::Keep(alternative.clone()));
        }
    }
}

/// It keeps the keyboard while lines arrive above the list.
pub fn option_id(index: usize) -> Id {
    Id::unique(("why option", index))
}
