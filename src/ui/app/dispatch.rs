//! Gives each command to its handler, and shows its error.

use egui::{Context, Theme};
use tickscope_analysis::search::Direction;
use tickscope_run::cursor::TimeAxis;

use super::App;
use crate::{
    session::{
        CommandResult, ConfigCommand, EditCommand, FindCommand, HuntCommand, PacingCommand,
        SelectCommand, SessionCommand, Topic, TransportCommand, WhyCommand,
    },
    ui::{
        command::{Command, FileCommand, KeyMapCommand, Overlay, ViewCommand},
        key_file::KeyFile,
        layout::{self, Layouts, Pane},
        overlays::CommandPalette,
        test_form::TestForm,
        timeline::Group,
    },
};

impl App {
    pub(in crate::ui) fn apply(&mut self, ctx: &Context, command: Command) {
        let command = self.redirect_to_comparison(command);
        let topic = command.topic();
        if let Some(topic) = topic {
            self.notices().clear(Topic::Refusal);
            self.notices().clear(topic);
        }
        self.report(topic.unwrap_or(Topic::Run), |app| app.dispatch(ctx, command));
    }

    fn dispatch(&mut self, ctx: &Context, command: Command) -> CommandResult {
        if self.is_handing_over() && !matches!(command, Command::CancelWork | Command::View(_)) {
            return command.topic().map_or(Ok(()), |_| Err("The new build is starting.".into()));
        }
        if command.needs_whole_run() {
            self.session.must_be_loaded()?;
        }
        self.must_not_replace_input(&command)?;
        match command {
            Command::File(command) => self.file(ctx, command)?,
            Command::Recovery(command) => self.recover(command)?,
            Command::View(command) => self.view(ctx, command)?,
            Command::Session(SessionCommand::Transport(rewind @ TransportCommand::Rewind(_))) => {
                self.rewind(rewind)?
            }
            Command::Session(command) => self.apply_to_session(ctx, command)?,
            Command::Compare(command) => self.compare_runs(command)?,
            Command::KeyMap(command) => self.open_key_file(command)?,
            Command::Mouse(event) => self.keyboard.controls.handle(event),
            Command::CancelWork => {
                self.jobs.cancel_all();
                self.session.context.jobs.cancel_all();
            }
        }
        Ok(())
    }

    /// Shows the pane that answers the command, and keeps in the settings what it changes of them.
    fn apply_to_session(&mut self, ctx: &Context, command: SessionCommand) -> CommandResult {
        use SessionCommand::*;
        let pane = match &command {
            Select(SelectCommand::Part(path)) => path.as_ref().map(|_| Pane::State),
            Select(_) | Why(WhyCommand::Ask(..) | WhyCommand::Avoid(..)) => Some(Pane::Why),
            Hunt(HuntCommand::Shrink(_)) => Some(Pane::Hunt),
            Check(_) => Some(Pane::Check),
            Pacing(PacingCommand::Compare | PacingCommand::Add(_)) => Some(Pane::Pacing),
            _ => None,
        };
        if let Some(pane) = pane {
            self.workspace = self.settings.layouts.show(pane);
        }
        let rows_before = matches!(command, Plot(_)).then(|| self.saved_rows());
        // During play, a new bookmark leaves the keyboard to the game.
        let opens_note =
            command == Edit(EditCommand::BookmarkHere) && !self.session.transport.is_moving();
        let is_hit = matches!(command, Find(FindCommand::ShowHit(_)));
        let is_config = matches!(command, Config(_));
        let plots_before = self.session.plots.shown.len();
        self.session.apply(command)?;
        if self.session.plots.shown.len() > plots_before {
            self.settings.folded_groups.remove(&Group::Plots);
        }
        if opens_note {
            self.panels.focus_note(ctx, &mut self.settings.layouts, self.session.step());
        } else if is_hit {
            self.panels.timeline.zoom_to_cursor(&self.session);
        } else if is_config {
            self.settings.reload = self.session.config.reload;
        } else if rows_before.is_some_and(|rows| rows != self.saved_rows()) {
            self.settings.rows.insert(self.session.game().name.clone(), self.saved_rows());
        }
        Ok(())
    }

    /// By frame, a rewind comes after the last frame. If that is out of view, the timeline goes by
    /// step, where the cursor stays in place.
    fn rewind(&mut self, command: TransportCommand) -> CommandResult {
        self.panels.timeline.follow(&self.session);
        self.session.apply(command)?;
        if self.session.axis == TimeAxis::Frames
            && !self.panels.timeline.has_cursor_in_view(&self.session)
        {
            self.session.apply(TransportCommand::SetAxis(TimeAxis::Steps))?;
            self.notices().status += " The timeline now goes by step.";
        }
        Ok(())
    }

    /// A run, a config or a key map may be written back to its own file, but to no other open one.
    fn must_not_replace_input(&self, command: &Command) -> CommandResult {
        let Some(output) = command.output() else { return Ok(()) };
        let (run, config) = (self.session.file.recording_path(), self.session.config.path());
        let keys = self.key_file.as_ref().map(KeyFile::path);
        let own = match command {
            Command::File(FileCommand::SaveAs(_)) => run,
            Command::Session(SessionCommand::Config(ConfigCommand::WriteTo(_))) => config,
            Command::KeyMap(_) => keys,
            _ => None,
        };
        let sources = self.session.context.external.game.iter().flat_map(|game| game.sources());
        let inputs = [run, config, keys, self.session.file.scenario_path()].into_iter().flatten();
        let inputs = inputs.chain(sources.map(|path| path.as_path()));
        Ok(tickscope_run::file_version::check_not_input(
            output,
            inputs.chain(self.compare.paths()).filter(|&path| Some(path) != own),
        )?)
    }

    pub(super) fn open_key_file(&mut self, command: KeyMapCommand) -> CommandResult {
        self.key_file =
            Some(KeyFile::open(&mut self.session.context, &mut self.keyboard.controls, command)?);
        Ok(())
    }

    fn view(&mut self, ctx: &Context, command: ViewCommand) -> CommandResult {
        match command {
            ViewCommand::Workspace(workspace) => self.workspace = workspace,
            ViewCommand::Show(pane) => {
                self.workspace = self.settings.layouts.show(pane);
                self.panels.reveal(ctx, pane);
            }
            ViewCommand::FirstAnswer => {
                if self.session.why.question.is_none() && self.session.selected.is_none() {
                    self.session.apply(SelectCommand::Press(Direction::Back))?;
                }
                self.view(ctx, ViewCommand::Show(Pane::Why))?;
                self.panels.why.focus_first_option();
            }
            ViewCommand::Focus(pane) => {
                self.view(ctx, ViewCommand::Show(pane))?;
                layout::give_keyboard(ctx, pane);
            }
            ViewCommand::FocusBeside(direction) => {
                let pane = self.settings.layouts.beside_focus(ctx, self.workspace, direction);
                pane.map_or(Ok(()), |pane| self.view(ctx, ViewCommand::Focus(pane)))?;
            }
            ViewCommand::ToggleWatch(text) => {
                self.settings.toggle_watch(&self.session.game().name, text)
            }
            ViewCommand::Unit { own, shown } => {
                _ = self.settings.units.insert(own.into(), shown.into())
            }
            ViewCommand::ResetLayout => self.settings.layouts = Layouts::default(),
            ViewCommand::ToggleTheme => {
                self.settings.is_dark ^= true;
                self.apply_theme(ctx);
            }
            ViewCommand::ToggleBlend => self.settings.blends ^= true,
            ViewCommand::ToggleTrails => self.settings.shows_trails ^= true,
            ViewCommand::ToggleFollow => self.settings.follows_selection ^= true,
            ViewCommand::FlipY => {
                let (flipped, game) = (&mut self.settings.flipped_games, &self.session.game().name);
                if !flipped.remove(game) {
                    flipped.insert(game.clone());
                }
            }
            ViewCommand::ToggleGhostOver => self.settings.is_ghost_over ^= true,
            ViewCommand::ToggleOutlines => self.settings.shows_outlines ^= true,
            ViewCommand::ToggleLargeScene => self.panels.is_scene_large ^= true,
            ViewCommand::ToggleGroup(group) => {
                if !self.settings.folded_groups.remove(&group) {
                    self.settings.folded_groups.insert(group);
                }
            }
            ViewCommand::CloseStart => self.panels.start = None,
            ViewCommand::ZoomIn => self.panels.timeline.zoom(&self.session, 2.0),
            ViewCommand::ZoomOut => self.panels.timeline.zoom(&self.session, 0.5),
            ViewCommand::ZoomToFit => self.panels.timeline.fit(&self.session),
            ViewCommand::ToggleAxis => {
                let other = if self.session.axis == TimeAxis::Frames {
                    TimeAxis::Steps
                } else {
                    TimeAxis::Frames
                };
                self.session.apply(TransportCommand::SetAxis(other))?;
            }
            ViewCommand::Overlay(overlay) => {
                match overlay {
                    Some(Overlay::SaveTest) => self.test_form = Some(TestForm::new(&self.session)),
                    Some(Overlay::SaveFoundTest) => {
                        let form = TestForm::of_found(&self.session);
                        self.test_form = Some(form.ok_or("Nothing has been found yet.")?);
                    }
                    Some(Overlay::OpenGame) => self.game_form = self.new_game_form(false),
                    Some(Overlay::ChooseGame) => self.game_form = self.new_game_form(true),
                    _ => {}
                }
                (self.overlay, self.palette) = (overlay, CommandPalette::default())
            }
            ViewCommand::Dismiss(Some(topic)) => self.notices().clear(topic),
            ViewCommand::Dismiss(None) => self.notices().clear_all(),
        }
        Ok(())
    }

    pub(super) fn apply_theme(&self, ctx: &Context) {
        ctx.set_theme(Theme::from_dark_mode(self.settings.is_dark));
    }
}
