//! The places that a hunt has reached, and the path of what it found.

use egui::Stroke;

use crate::{
    session::Session,
    ui::{theme::Palette, widgets::ScenePainter},
};

pub fn paint(painter: &ScenePainter, palette: &Palette, session: &Session) {
    for &place in session.hunting.progress.hunt.iter().flat_map(|status| &status.places) {
        painter.ring(place, palette.good);
    }
    if let Some(found) = session.hunting.found() {
        painter.path(&found.trail, Stroke::new(2.0, palette.alpha));
    }
}
