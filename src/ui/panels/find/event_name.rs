//! Tells the name of an event from a condition, also before any step has sent that event.

use egui::{Label, RichText, Ui};
use tickscope_format::{
    spelling::nearest_name,
    tree::{Pattern, is_name_char},
};
use tickscope_run::expression::{Vocabulary, event_kind};

use crate::{
    session::Session,
    ui::{theme::Palette, widgets::ExpressionField},
};

pub enum EventName {
    /// The run has sent it. No text is any event.
    Known,
    Awaited,
}

impl EventName {
    /// `None` if the text is a condition, right or wrong.
    pub fn in_field(field: &ExpressionField, session: &Session) -> Option<Self> {
        let text = field.text.trim();
        if text.is_empty() {
            return Some(Self::Known);
        }
        let (vocabulary, result) = (field.vocabulary()?, field.result()?);
        let kind = event_kind(text);
        let is_one_event = kind == text || text.ends_with(')') && !text.contains(['&', '|']);
        // Where a state may gain fields, any name passes the check with a warning.
        let is_condition = result.as_ref().is_ok_and(|it| it.warnings().is_empty());
        if is_condition || !is_one_event {
            return None;
        }
        if vocabulary.events.iter().any(|sent| sent.eq_ignore_ascii_case(kind)) {
            return Some(Self::Known);
        }
        let is_name = text.chars().all(|it| is_name_char(it) || it == '.') && !text.ends_with('.');
        let is_unknown = match result {
            // In a run that cannot be played on, an unseen field is the only thing left to find.
            Ok(_) => session.has_game() || session.context.link.status().is_some(),
            Err(error) => error.is_missing_path,
        };
        (is_name && is_unknown).then_some(Self::Awaited)
    }
}

/// Says that the event is still to come, and offers the name that may have been meant.
pub fn show_note(ui: &mut Ui, field: &mut ExpressionField) {
    let text = field.text.trim();
    let meant = field.vocabulary().and_then(|vocabulary| meant_by(text, vocabulary));
    let note = "No step has sent this event yet. Play can pause on it.";
    ui.add(Label::new(RichText::new(note).color(Palette::of(ui).warning)).wrap());
    if let Some(meant) = meant
        && ui.link(format!("Did you mean {meant}?")).clicked()
    {
        field.text = meant;
    }
}

/// An event of the run, or else a field or a flag.
fn meant_by(text: &str, vocabulary: &Vocabulary) -> Option<String> {
    let field = text.parse::<Pattern>().ok().and_then(|it| vocabulary.nearest(&it));
    // `Player.died` is no typo of `Player.jumped`, however much they share.
    let last_part = |name: &str| name.rsplit('.').next().unwrap_or(name).to_owned();
    let ends_alike = |name: &&str| nearest_name(&last_part(text), [&*last_part(name)]).is_some();
    let names = vocabulary.events.iter().chain(&field).map(String::as_str).filter(ends_alike);
    nearest_name(text, names).map(String::from)
}
