//! Keeps the person's place in each file in the settings, and brings it back when that is opened.

use super::App;
use crate::{
    session::Place,
    ui::{settings::KeptPlace, span::Span},
};

impl App {
    pub(super) fn place(&self) -> Place {
        let mut place = self.session.place();
        place.timeline = self.panels.timeline.shown_span().map(|span| [span.start, span.len]);
        place
    }

    pub(super) fn keep_place(&mut self) {
        // Until it is back, the place that is kept already is the better one.
        let Some(path) = self.session.file.path().filter(|_| self.awaited_place.is_none()) else {
            return;
        };
        let kept = KeptPlace {
            game: self.session.game().name.clone(),
            command: self.session.context.external.game.as_ref().map(|it| it.command().clone()),
            place: self.place(),
        };
        self.settings.note_place(path, kept);
    }

    /// A file may since have been replaced by a run of another game.
    pub(super) fn kept_place(&self) -> Option<&KeptPlace> {
        let kept = self.settings.place_in(self.session.file.path()?);
        kept.filter(|kept| kept.game == self.session.game().name)
    }

    pub(super) fn look_up_place(&mut self) {
        self.awaited_place = self.kept_place().map(|kept| kept.place.clone());
        self.poll_place();
    }

    /// Only a whole file has its branches. A cursor that has been moved already stays where it is.
    pub(super) fn poll_place(&mut self) {
        let Some(place) = self.awaited_place.take_if(|_| !self.session.is_loading) else { return };
        let is_moved = self.session.step() > 0 || self.session.transport.is_moving();
        if is_moved || self.is_step_given || self.compare.debugged(&self.session).is_some() {
            self.session.set_up_as(&place);
        } else {
            self.return_to(&place);
        }
    }

    pub(super) fn return_to(&mut self, place: &Place) {
        self.session.go_to(place);
        self.session.set_up_as(place);
        self.show_timeline_of(place);
    }

    pub(super) fn show_timeline_of(&mut self, place: &Place) {
        let is_usable = |&[start, len]: &[f64; 2]| (start + len).is_finite() && len > 0.0;
        if let Some([start, len]) = place.timeline.filter(is_usable) {
            self.panels.timeline.show_span(Span { start, len });
        }
    }
}
