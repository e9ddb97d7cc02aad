//! What a panel is given: all that it may read, and the outbox for what it wants changed.

use egui::{Button, Response, Ui};

use super::{
    command::{Command, Filing, Outbox, Purpose, Viewing},
    compare::Bench,
    keyboard::Keyboard,
    session::{Checking, Editing, Session, Transport, Tuning},
    settings::Settings,
    verbs::Verb,
    widgets::named,
};

pub struct Desk<'a> {
    pub session: &'a Session,
    pub compare: &'a Bench,
    pub settings: &'a Settings,
    pub keyboard: &'a Keyboard,
    pub out: &'a mut Outbox,
}

impl Desk<'_> {
    /// A button for a named command, with its hint and key.
    pub fn button(&mut self, ui: &mut Ui, text: &str, command: impl Into<Command>) {
        let verb = Verb::of(command);
        let button = Button::new(text).selected(self.is_on(&verb.command));
        let response = ui.add_enabled(self.why_not(&verb.command).is_none(), button);
        self.bind(response, verb);
    }

    /// Makes any widget give a named command.
    pub fn bind(&mut self, response: Response, verb: &Verb) {
        let keys = self.keyboard.shortcut_text(&response.ctx, verb);
        let keys = if keys.is_empty() { keys } else { format!("   {keys}") };
        let response = response
            .on_hover_text(format!("{}{keys}\n{}", verb.label, verb.hint))
            .on_disabled_hover_text(self.why_not(&verb.command).unwrap_or_default());
        self.out.send_if(response.clicked(), verb.command.clone());
    }

    pub fn menu_item(&mut self, ui: &mut Ui, verb: &Verb) {
        let keys = if self.is_on(&verb.command) {
            "✓".into()
        } else {
            self.keyboard.shortcut_text(ui.ctx(), verb)
        };
        let button = Button::new(verb.label).shortcut_text(keys);
        let response = ui.add_enabled(self.why_not(&verb.command).is_none(), button);
        self.bind(named(response, verb.label), verb);
    }

    pub fn why_not(&self, command: &Command) -> Option<&'static str> {
        let session = self.session;
        let unless = |can: bool, why: &'static str| (!can).then_some(why);
        match command {
            Command::Transport(Transport::Rewind(_)) => session.why_no_rewind(),
            Command::Transport(Transport::ToggleCover | Transport::PlayFromHere)
            | Command::Checking(Checking::Verify) => {
                unless(session.replayer.is_ok(), "This needs the game, which this build lacks.")
            }
            Command::Transport(Transport::TogglePilot) => {
                unless(session.deck.has_pilot, "This game has no pilot.")
            }
            Command::Transport(Transport::Loop(None)) => {
                unless(session.deck.looped.is_some(), "No loop is set.")
            }
            Command::Editing(Editing::Undo) => {
                unless(session.edits.can_undo(), "There is nothing to undo.")
            }
            Command::Editing(Editing::Redo) => {
                unless(session.edits.can_redo(), "There is nothing to redo.")
            }
            Command::Editing(Editing::RemoveSelected | Editing::NudgeSelected(_)) => {
                let press = session.selected.and_then(|edge| edge.press(session.branch()));
                unless(press.is_some(), "Select a press on the timeline first.")
            }
            Command::Checking(Checking::DiffWithGhost) => {
                unless(session.baseline.is_some(), "Make a branch the ghost first, under Branches.")
            }
            Command::Tuning(Tuning::Save) => {
                unless(session.tuner.path().is_some(), "The config is not in a file yet.")
            }
            Command::Comparing(command) => self.compare.why_not(command, session),
            Command::Filing(Filing::Ask(Purpose::ExportComparison | Purpose::ExportPicture)) => {
                self.compare.study().err()
            }
            _ => None,
        }
    }

    fn is_on(&self, command: &Command) -> bool {
        match command {
            Command::Viewing(Viewing::ToggleBlend) => self.settings.blends,
            Command::Viewing(Viewing::ToggleTrails) => self.settings.shows_trails,
            Command::Comparing(command) => self.compare.is_on(command),
            _ => false,
        }
    }
}
