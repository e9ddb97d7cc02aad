//! The colour and the mark of each event outcome.

use egui::{Color32, Painter, Pos2, Stroke, vec2};
use tickscope_run::event_outcome::EventOutcome;

use super::icons::Icon;
use crate::ui::theme::Palette;

pub fn outcome_colour(palette: &Palette, outcome: EventOutcome) -> Color32 {
    match outcome {
        EventOutcome::Delivered => palette.good,
        EventOutcome::Repeat => palette.weak,
        EventOutcome::Lost => palette.bad,
        EventOutcome::NoLongerTrue => palette.warning,
    }
}

/// A disc, a ring, a cross, or a ring struck through.
pub fn paint_outcome(
    painter: &Painter,
    palette: &Palette,
    center: Pos2,
    radius: f32,
    outcome: EventOutcome,
) {
    let stroke = Stroke::new(1.5, outcome_colour(palette, outcome));
    match outcome {
        EventOutcome::Delivered => Icon::Dot.paint(painter, center, radius, stroke.color),
        EventOutcome::Lost => Icon::Cross.paint(painter, center, radius, stroke.color),
        EventOutcome::Repeat | EventOutcome::NoLongerTrue => {
            _ = painter.circle_stroke(center, radius - 0.5, stroke)
        }
    }
    if outcome == EventOutcome::NoLongerTrue {
        painter
            .line_segment([center + vec2(-radius, radius), center + vec2(radius, -radius)], stroke);
    }
}
