//! A field for an expression, which completes names and checks the text as it is typed.

use std::{ops::Range, sync::Arc};

use egui::{
    Button, FontId, Key, Label, Modifiers, Popup, PopupCloseBehavior, Response, RichText, Sense,
    Stroke, TextBuffer, TextEdit, TextFormat, Ui, text::LayoutJob, vec2,
};
use tickscope_run::{
    branch::StateId,
    expression::{Checked, Completions, ExpressionError, Vocabulary, Wanted},
};

use super::{field_id, mono, name_field, select_chars, shortened, was_entered};
use crate::{
    session::Session,
    ui::{
        focus,
        theme::{self, Palette},
    },
};

const MAX_COMPLETIONS: usize = 8;
const MAX_MESSAGE_CHARS: usize = 240;

#[derive(Default)]
pub struct ExpressionField {
    pub text: String,
    /// The text also filters a list below it, which must stay in view while a name is typed.
    is_filter: bool,
    check: Option<Check>,
    completions: Completions,
    /// The completion that the arrows have chosen.
    chosen: Option<usize>,
}

struct Check {
    text: String,
    /// The state at the cursor, which may have names that others lack.
    at: Option<StateId>,
    vocabulary: Arc<Vocabulary>,
    result: Result<Checked, ExpressionError>,
}

impl ExpressionField {
    pub fn for_filter() -> Self {
        Self { is_filter: true, ..Self::default() }
    }

    /// What the text was last checked against.
    pub fn vocabulary(&self) -> Option<&Vocabulary> {
        self.check.as_ref().map(|check| &*check.vocabulary)
    }

    /// The expression, if the text was right when it was last shown.
    pub fn checked(&self) -> Option<&Checked> {
        self.result()?.as_ref().ok()
    }

    pub fn result(&self) -> Option<&Result<Checked, ExpressionError>> {
        self.check.as_ref().filter(|check| check.text == self.text).map(|check| &check.result)
    }

    /// Returns whether Enter was pressed in it. No other field may have the same `name`.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        session: &Session,
        name: &str,
        hint: &str,
        wanted: Wanted,
    ) -> bool {
        let id = field_id(name);
        if let Some(index) = self.completion_by_keys(ui, name) {
            self.accept(ui, session, name, index);
        }
        // A single name may be a filter or an event, so only `show_problem` says that it is wrong.
        let wrong = self.result().and_then(|it| it.as_ref().err()).map(|it| it.span.clone());
        let wrong = wrong.filter(|span| span.len() < self.text.trim().len());
        let mut layouter = |ui: &Ui, text: &dyn TextBuffer, _| {
            ui.fonts_mut(|fonts| fonts.layout_job(underlined(ui, text.as_str(), wrong.clone())))
        };
        let edit =
            TextEdit::singleline(&mut self.text).id(id).hint_text(hint).layouter(&mut layouter);
        let output = edit.desired_width(f32::INFINITY).margin(vec2(6.0, 3.0)).show(ui);
        let field = name_field(output.response.response, name);
        if field.changed() {
            let cursor = output.cursor_range.map_or(usize::MAX, |range| range.primary.index.0);
            let end = self.text.char_indices().nth(cursor).map_or(self.text.len(), |(at, _)| at);
            self.complete(session, end);
        }
        if let Some(index) = self.show_completions(&field) {
            self.accept(ui, session, name, index);
            focus::give(ui.ctx(), id);
        }
        self.update_check(ui, session, wanted);
        was_entered(&field)
    }

    /// Shows the error or the warnings, if there are any.
    pub fn show_problem(&self, ui: &mut Ui) {
        let palette = Palette::of(ui);
        let mut say = |text: &str, colour| {
            ui.add(
                Label::new(RichText::new(shortened(text, MAX_MESSAGE_CHARS)).color(colour)).wrap(),
            );
        };
        match self.result() {
            Some(Ok(checked)) => checked.warnings().iter().for_each(|it| say(it, palette.warning)),
            Some(Err(error)) => say(&error.message, palette.bad),
            None => {}
        }
    }

    fn update_check(&mut self, ui: &Ui, session: &Session, wanted: Wanted) {
        let at = session.state().id();
        // A vocabulary is too slow to build in every frame of play or of a drag.
        // A filter is an expression only once Enter is pressed in it.
        let is_idle_filter = self.is_filter && ui.memory(|memory| memory.focused().is_none());
        let is_still = !is_idle_filter
            && !session.transport.is_moving()
            && !ui.input(|input| input.pointer.any_down());
        let is_current = |check: &Check| check.text == self.text && (check.at == at || !is_still);
        if self.text.trim().is_empty() {
            self.check = None;
        } else if !self.check.as_ref().is_some_and(is_current) {
            // A vocabulary that is still held here would have to be copied.
            self.check = None;
            let vocabulary = session.vocabulary();
            let result = vocabulary.read(&self.text, wanted);
            self.check = Some(Check { text: self.text.clone(), at, vocabulary, result });
            ui.ctx().request_repaint();
        }
    }

    fn complete(&mut self, session: &Session, end: usize) {
        (self.completions, self.chosen) = (session.vocabulary().complete(&self.text[..end]), None);
        let is_name = self.completions.span.start == 0 && !self.text.ends_with('.');
        if self.is_filter && is_name {
            self.completions
                .items
                .retain(|item| item.contains('(') && item.starts_with(&self.text));
        }
        self.completions.items.truncate(MAX_COMPLETIONS);
    }

    /// Tab takes the first completion. The arrows choose one, and then Enter takes it too.
    fn completion_by_keys(&mut self, ui: &Ui, name: &str) -> Option<usize> {
        let (id, last) = (field_id(name), self.completions.items.len().checked_sub(1)?);
        if !ui.memory(|memory| memory.has_focus(id)) {
            return None;
        }
        let pressed = |key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        if pressed(Key::ArrowDown) {
            self.chosen = Some(self.chosen.map_or(0, |chosen| (chosen + 1).min(last)));
        }
        if pressed(Key::ArrowUp) {
            self.chosen = self.chosen.and_then(|chosen| chosen.checked_sub(1));
        }
        let is_taken = !ui.input(|input| input.modifiers.shift) && pressed(Key::Tab)
            || self.chosen.is_some() && pressed(Key::Enter);
        is_taken.then(|| self.chosen.unwrap_or(0))
    }

    fn accept(&mut self, ui: &Ui, session: &Session, name: &str, index: usize) {
        let Completions { span, items } = std::mem::take(&mut self.completions);
        if self.text.get(span.clone()).is_none() {
            return;
        }
        self.text.replace_range(span.clone(), &items[index]);
        let end = span.start + items[index].len();
        let cursor = self.text[..end].chars().count();
        select_chars(ui, field_id(name), cursor, cursor);
        focus::stay(ui.ctx());
        if items[index].ends_with('"') {
            self.complete(session, end);
        }
    }

    /// Returns the completion that was clicked.
    fn show_completions(&mut self, field: &Response) -> Option<usize> {
        // The field loses the focus when the button goes down on a completion.
        let is_clicking =
            field.ctx.input(|input| input.pointer.any_down() || input.pointer.any_released());
        if !field.has_focus() && !is_clicking {
            self.completions = Completions::default();
        }
        let is_open = !self.completions.items.is_empty();
        focus::set_takes_tab(&field.ctx, field.id, is_open);
        let popup = Popup::from_response(field).open(is_open).width(field.rect.width());
        let shown = popup.close_behavior(PopupCloseBehavior::IgnoreClicks).show(|ui| {
            let mut clicked = None;
            for (index, item) in self.completions.items.iter().enumerate() {
                let key = if index == self.chosen.unwrap_or(0) { "Tab" } else { "" };
                let button = Button::selectable(self.chosen == Some(index), mono(item)).truncate();
                let button = button.shortcut_text(key).min_size(vec2(ui.available_width(), 0.0));
                clicked = ui.add(button.sense(Sense::CLICK)).clicked().then_some(index).or(clicked);
            }
            clicked
        });
        shown?.inner
    }
}

fn underlined(ui: &Ui, text: &str, wrong: Option<Range<usize>>) -> LayoutJob {
    let (palette, font): (_, FontId) = (Palette::of(ui), theme::mono());
    let wrong = wrong.filter(|span| text.get(span.clone()).is_some()).unwrap_or_default();
    let plain = TextFormat::simple(font, palette.text);
    let marked = TextFormat { underline: Stroke::new(1.5, palette.bad), ..plain.clone() };
    let mut job = LayoutJob::default();
    job.append(&text[..wrong.start], 0.0, plain.clone());
    job.append(&text[wrong.clone()], 0.0, marked);
    job.append(&text[wrong.end..], 0.0, plain);
    job
}
