//! What a panel is given: all that it may read, and a queue for its commands.

use egui::{Button, Response, TextFormat, Ui, text::LayoutJob};
use tickscope_format::entry::RewindKind;
use tickscope_run::expression::{Checked, Trend};

use super::{
    command::{Command, CommandQueue, FileCommand, Overlay, Purpose, ViewCommand},
    command_table::CommandInfo,
    keyboard::Keyboard,
    settings::Settings,
    theme::{self, Palette},
    widgets::named,
};
use crate::session::{
    CheckCommand, ConfigCommand, EditCommand, FindCommand, GAME_NOT_CHOSEN, HuntCommand, NO_GAME,
    NOT_EXTERNAL, PlotCommand, SelectCommand, Session, SessionCommand, Transport, TransportCommand,
    WhyCommand, compare::CompareState, state_edits,
};

pub const NO_LOOP: &str = "Set a loop first: shift-drag the ruler, or press F5 and F6.";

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
        let info = CommandInfo::of(command);
        let button = Button::new(text).selected(self.is_on(&info.command));
        let response = ui.add_enabled(self.why_not(&info.command).is_none(), button);
        self.bind(response, info);
    }

    /// A button for a command that has arguments, and so no name. `None` disables it.
    pub fn button_for(&mut self, ui: &mut Ui, text: &str, hint: &str, command: Option<Command>) {
        let why_not = command.as_ref().and_then(|command| self.why_not(command));
        let button = ui.add_enabled(command.is_some() && why_not.is_none(), Button::new(text));
        let button = button.on_hover_text(hint).on_disabled_hover_text(why_not.unwrap_or(hint));
        self.out.0.extend(command.filter(|_| button.clicked()));
    }

    /// Makes any widget give a named command.
    pub fn bind(&mut self, response: Response, info: &CommandInfo) {
        let keys = self.keyboard.shortcut_text(&response.ctx, info);
        let keys = if keys.is_empty() { keys } else { format!("  ( {keys} )") };
        let response = response
            .on_hover_text(format!("{}{keys}\n{}", info.label, info.hint))
            .on_disabled_hover_text(self.why_not(&info.command).unwrap_or_default());
        self.out.send_if(response.clicked(), info.command.clone());
    }

    /// The items of a menu that ask when `number` last moved. `word` stands for it in them.
    pub fn trend_items(&mut self, ui: &mut Ui, word: &str, number: &Checked, trends: &[Trend]) {
        for &trend in trends {
            let verb = if trend == Trend::Drop { "drop" } else { "rise" };
            let item = ui.button(format!("When did {word} last {verb}?"));
            self.out.send_if(item.clicked(), FindCommand::LatestTrend(number.clone(), trend));
        }
    }

    pub fn menu_item(&mut self, ui: &mut Ui, info: &CommandInfo) {
        let keys = if self.is_on(&info.command) {
            "✓".into()
        } else {
            self.keyboard.shortcut_text(ui.ctx(), info)
        };
        let button = Button::new(self.menu_text(ui, info)).shortcut_text(keys);
        let response = ui.add_enabled(self.why_not(&info.command).is_none(), button);
        self.bind(named(response, info.label), info);
    }

    /// Its label, and a line below that for the commands that are easily taken for each other.
    pub fn menu_text(&self, ui: &Ui, info: &CommandInfo) -> LayoutJob {
        let (mut text, palette) = (LayoutJob::default(), Palette::of(ui));
        text.append(info.label, 0.0, TextFormat::simple(theme::body(), palette.text));
        if let Command::Session(SessionCommand::Transport(command)) = &info.command
            && let Some(note) = going_back_note(self.session, command)
        {
            text.append(
                &format!("\n{note}"),
                0.0,
                TextFormat::simple(theme::small(), palette.weak),
            );
        }
        text
    }

    pub fn why_not(&self, command: &Command) -> Option<&'static str> {
        let session = self.session;
        match command {
            Command::Session(command) => {
                session.why_not_yet(command).or(why_session_cannot(session, command))
            }
            Command::File(FileCommand::Ask(Purpose::ExportGif | Purpose::ExportSlice)) => {
                unless(session.transport.looped.is_some(), NO_LOOP)
            }
            Command::View(ViewCommand::Overlay(Some(Overlay::SaveTest))) => {
                unless(session.game().is_replayable, "A capture cannot be played as a scenario.")
            }
            Command::View(ViewCommand::Overlay(Some(Overlay::ChooseGame))) => {
                unless(session.context.is_external(), NOT_EXTERNAL)
            }
            Command::Compare(command) => self.compare.why_not(command, session),
            Command::File(FileCommand::Ask(Purpose::ExportCorners)) => {
                self.compare.why_no_corners()
            }
            Command::File(FileCommand::Ask(
                Purpose::ExportComparison | Purpose::ExportPicture | Purpose::CompareOverlay,
            )) => self.compare.view().err(),
            _ => None,
        }
    }

    fn is_on(&self, command: &Command) -> bool {
        match command {
            Command::View(ViewCommand::ToggleBlend) => self.settings.blends,
            Command::View(ViewCommand::ToggleTrails) => self.settings.shows_trails,
            Command::View(ViewCommand::ToggleFollow) => self.settings.follows_selection,
            Command::View(ViewCommand::FlipY) => {
                self.settings.flipped_games.contains(&self.session.game().name)
            }
            Command::View(ViewCommand::ToggleOutlines) => self.settings.shows_outlines,
            Command::View(ViewCommand::ToggleGhostOver) => self.settings.is_ghost_over,
            Command::Session(SessionCommand::Transport(TransportCommand::ToggleLockstep)) => {
                self.session.transport.is_lockstep
            }
            Command::Session(SessionCommand::Plot(PlotCommand::ToggleStepCost)) => {
                self.session.plots.log.shows_cost
            }
            Command::Compare(command) => self.compare.is_on(command),
            _ => false,
        }
    }
}

fn going_back_note(session: &Session, command: &TransportCommand) -> Option<&'static str> {
    Some(match command {
        TransportCommand::PlayFromHere => {
            "Try again: a new branch, as if the rest had not happened"
        }
        TransportCommand::Rewind(_) if !session.context.rewinds_as_rollback() => {
            "The same new branch, but the game waits there"
        }
        TransportCommand::Rewind(RewindKind::HoldEvents) => {
            "Test rollback: steps run again, and their events are held back"
        }
        TransportCommand::Rewind(_) => {
            "Test rollback: steps run again, and send their events again"
        }
        _ => return None,
    })
}

fn why_session_cannot(session: &Session, command: &SessionCommand) -> Option<&'static str> {
    let cx = &session.context;
    let needs_game =
        unless(session.has_game(), if cx.is_external() { GAME_NOT_CHOSEN } else { NO_GAME });
    match command {
        SessionCommand::External(_) => unless(cx.is_external(), NOT_EXTERNAL),
        SessionCommand::Plot(PlotCommand::ToggleStepCost) if cx.is_external() => {
            Some("The steps of an external game are not timed.")
        }
        SessionCommand::Transport(TransportCommand::Rewind(_)) => Transport::why_no_rewind(cx),
        SessionCommand::Transport(TransportCommand::PlayFromHere) => cx.control().why_no_play(cx),
        SessionCommand::Transport(TransportCommand::ToggleGamePause) => {
            cx.control().why_no_game_pause(cx)
        }
        SessionCommand::Transport(TransportCommand::ToggleLockstep) => {
            cx.control().why_no_lockstep()
        }
        SessionCommand::Select(SelectCommand::Part(None)) => {
            unless(session.selected_part.is_some(), "Nothing is selected in the scene or in State.")
        }
        SessionCommand::Check(CheckCommand::Verify) if !session.game().is_replayable => None,
        SessionCommand::Check(CheckCommand::Verify)
        | SessionCommand::Plot(PlotCommand::ToggleStepCost) => needs_game,
        SessionCommand::Why(WhyCommand::Ask(query, _) | WhyCommand::Avoid(query, _))
        | SessionCommand::Hunt(HuntCommand::Shrink(Some(query)))
            if query.condition().is_none() =>
        {
            Some("This needs an event, a condition, an edge or a change.")
        }
        SessionCommand::Why(_) | SessionCommand::Hunt(_) => needs_game,
        SessionCommand::Transport(TransportCommand::TogglePilot) => {
            unless(session.transport.has_pilot, "This game has no pilot.")
        }
        SessionCommand::Transport(TransportCommand::Loop(None)) => {
            unless(session.transport.looped.is_some(), "No loop is set.")
        }
        SessionCommand::Edit(EditCommand::NewCodeFromHere) => state_edits::why_no_new_code(cx),
        SessionCommand::Edit(EditCommand::Undo) => {
            unless(session.undo_stack.can_undo(), "There is nothing to undo.")
        }
        SessionCommand::Edit(EditCommand::Redo) => {
            unless(session.undo_stack.can_redo(), "There is nothing to redo.")
        }
        SessionCommand::Edit(EditCommand::RemoveSelected | EditCommand::NudgeSelected(_)) => {
            let press = session.selected.and_then(|edge| edge.press(session.branch()));
            needs_game.or(unless(press.is_some(), "Select a press on the timeline first."))
        }
        SessionCommand::Check(CheckCommand::DiffWithGhost) => {
            unless(session.chosen_ghost.is_some(), "Make a branch the ghost first, under Branches.")
        }
        SessionCommand::Config(ConfigCommand::Save) => {
            unless(session.config.path().is_some(), "The config is not in a file yet.")
        }
        _ => None,
    }
}

fn unless(can: bool, why: &'static str) -> Option<&'static str> {
    (!can).then_some(why)
}
