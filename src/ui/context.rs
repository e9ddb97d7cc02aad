//! What a panel is given: all that it may read, and the outbox for what it wants changed.

use egui::{Button, Response, Ui};

use super::{
    command::{Command, CommandQueue, FileCommand, Purpose, ViewCommand},
    compare::CompareState,
    keyboard::Keyboard,
    session::{CheckCommand, ConfigCommand, EditCommand, Session, TransportCommand},
    settings::Settings,
    verbs::CommandInfo,
    widgets::named,
};

pub struct PanelContext<'a> {
    pub session: &'a Session,
    pub compare: &'a CompareState,
    pub settings: &'a Settings,
    pub keyboard: &'a Keyboard,
    pub out: &'a mut CommandQueue,
}

impl PanelContext<'_> {
    /// A button for a named command, with its hint and key.
    pub fn button(&mut self, ui: &mut Ui, text: &str, command: impl Into<Command>) {
        let verb = CommandInfo::of(command);
        let button = Button::new(text).selected(self.is_on(&verb.command));
        let response = ui.add_enabled(self.why_not(&verb.command).is_none(), button);
        self.bind(response, verb);
    }

    /// Makes any widget give a named command.
    pub fn bind(&mut self, response: Response, verb: &CommandInfo) {
        let keys = self.keyboard.shortcut_text(&response.ctx, verb);
        let keys = if keys.is_empty() { keys } else { format!("   {keys}") };
        let response = response
            .on_hover_text(format!("{}{keys}\n{}", verb.label, verb.hint))
            .on_disabled_hover_text(self.why_not(&verb.command).unwrap_or_default());
        self.out.send_if(response.clicked(), verb.command.clone());
    }

    pub fn menu_item(&mut self, ui: &mut Ui, verb: &CommandInfo) {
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
            Command::Transport(TransportCommand::Rewind(_)) => session.why_no_rewind(),
            Command::Transport(
                TransportCommand::ToggleGamePause | TransportCommand::PlayFromHere,
            )
            | Command::Check(CheckCommand::Verify) => {
                unless(session.replayer.is_ok(), "This needs the game, which this build lacks.")
            }
            Command::Transport(TransportCommand::TogglePilot) => {
                unless(session.deck.has_pilot, "This game has no pilot.")
            }
            Command::Transport(TransportCommand::Loop(None)) => {
                unless(session.deck.looped.is_some(), "No loop is set.")
            }
            Command::Edit(EditCommand::Undo) => {
                unless(session.edits.can_undo(), "There is nothing to undo.")
            }
            Command::Edit(EditCommand::Redo) => {
                unless(session.edits.can_redo(), "There is nothing to redo.")
            }
            Command::Edit(EditCommand::RemoveSelected | EditCommand::NudgeSelected(_)) => {
                let press = session.selected.and_then(|edge| edge.press(session.branch()));
                unless(press.is_some(), "Select a press on the timeline first.")
            }
            Command::Check(CheckCommand::DiffWithGhost) => {
                unless(session.baseline.is_some(), "Make a branch the ghost first, under Branches.")
            }
            Command::Config(ConfigCommand::Save) => {
                unless(session.tuner.path().is_some(), "The config is not in a file yet.")
            }
            Command::Compare(command) => self.compare.why_not(command, session),
            Command::File(FileCommand::Ask(Purpose::ExportComparison | Purpose::ExportPicture)) => {
                self.compare.study().err()
            }
            _ => None,
        }
    }

    fn is_on(&self, command: &Command) -> bool {
        match command {
            Command::View(ViewCommand::ToggleBlend) => self.settings.blends,
            Command::View(ViewCommand::ToggleTrails) => self.settings.shows_trails,
            Command::Compare(command) => self.compare.is_on(command),
            _ => false,
        }
    }
}
