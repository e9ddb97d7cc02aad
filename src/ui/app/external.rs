//! Opening an external game from the window, and remembering which game a run belongs to.

use std::{path::Path, sync::Arc, time::Duration};

use egui::Context;
use tickscope_external::{ExternalGame, GameCommand};
use tickscope_run::{file_kind::FileKind, job::Progress};

use super::App;
use crate::{
    session::{CommandResult, ExternalCommand, Session, SessionError, SessionFactory, Topic},
    ui::game_form::{GameForm, test_command},
};

/// During live play the window draws less often, and leaves the processor to the game.
const LIVE_INTERVAL: Duration = Duration::from_millis(50);
const MAX_LIVE_INTERVAL: Duration = Duration::from_millis(200);
/// A slow window rests for this many times as long as a frame took.
const REST_PER_WORK: f32 = 4.0;

impl App {
    /// `run` is the config and the seed to start with, where they are not new.
    pub(super) fn open_game(&mut self, command: GameCommand, run: Option<(Arc<str>, u64)>) {
        let factory = self.factory.clone();
        self.last_game = Some(command.clone());
        self.open_with(move |_| {
            let mut session = start_run(&factory, command, run)?;
            session.transport.follow_live(&mut session.context.document);
            Ok(session)
        });
    }

    /// With the runtime and arguments that it was last given.
    pub(super) fn command_for(&self, path: &Path) -> GameCommand {
        let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let known = self.settings.games.values().find(|it| it.path == path).cloned();
        known.unwrap_or(GameCommand { path, runtime: None, arguments: Vec::new() })
    }

    pub(super) fn new_game_form(&self, is_for_run: bool) -> GameForm {
        let own = self.session.context.external.opening.command.as_ref();
        let last = if is_for_run { own } else { self.last_game.as_ref().or(own) };
        let arguments = self.session.game().external.as_ref().filter(|_| is_for_run);
        let arguments = arguments.map(|it| it.arguments.clone()).unwrap_or_default();
        let empty = GameCommand { path: Default::default(), runtime: None, arguments };
        GameForm::new(is_for_run, last.unwrap_or(&empty))
    }

    /// Only a game that the person has chosen before starts by itself. A file names none.
    pub(super) fn find_game(&mut self) -> CommandResult {
        let (cx, name) = (&self.session.context, &self.session.game().name);
        if !cx.is_external() || cx.external.game.is_some() || cx.external.opening.is_running() {
            return Ok(());
        }
        let last_time = self.kept_place().and_then(|kept| kept.command.as_ref());
        if let Some(command) = last_time.or(self.settings.games.get(name)) {
            return self.session.apply(ExternalCommand::Use(command.clone()));
        }
        let text = format!(
            "This is a recording of {name}. To play on, edit it or ask why, Tickscope needs that game."
        );
        self.notices().raise(Topic::NoGame, text);
        Ok(())
    }

    pub(super) fn update_external(&mut self, ctx: &Context, frame: &mut eframe::Frame) {
        // By the second frame, the first is on the screen.
        if self.plays_once_shown && ctx.cumulative_frame_nr() > 1 {
            self.plays_once_shown = false;
            self.session.transport.follow_live(&mut self.session.context.document);
        }
        self.session.poll_external();
        if let Some(game) = &self.session.context.external.game
            && self.settings.note_game(&self.session.game().name, game.command())
            && let Some(storage) = frame.storage_mut()
        {
            // At once, since a run that is recovered after a crash finds its game only here.
            eframe::App::save(self, storage);
            storage.flush();
        }
        if self.plays_elsewhere() || self.plays_once_shown {
            let rest =
                Duration::from_secs_f32(REST_PER_WORK * frame.info().cpu_usage.unwrap_or(0.0));
            ctx.request_repaint_after(rest.clamp(LIVE_INTERVAL, MAX_LIVE_INTERVAL));
        }
    }

    /// Whether a game is being played live in a window of its own.
    pub(super) fn plays_elsewhere(&self) -> bool {
        self.session.transport.is_live() && self.session.context.is_external()
    }

    pub(super) fn show_test_command(&mut self, scenario: &Path) {
        let command =
            test_command(self.session.context.external.opening.command.as_ref(), scenario);
        let text =
            format!("The test is saved. This runs it, and exits with 1 if it fails:\n{command}");
        self.notices().raise(Topic::SavedTest, text);
    }
}

/// A new run has a new seed, as the game would have if it were started by itself.
pub(super) fn start_run(
    factory: &SessionFactory,
    command: GameCommand,
    run: Option<(Arc<str>, u64)>,
) -> CommandResult<Session> {
    let new_seed = || getrandom::u32().expect("the system has random numbers").into();
    let (config, seed) = run.unwrap_or_else(|| ("()".into(), new_seed()));
    factory.external(command, &config, seed)
}

/// Opens a recording or plays a scenario, with the game that the command line names.
pub(super) fn open_with_game(
    factory: &SessionFactory,
    path: &Path,
    command: GameCommand,
) -> CommandResult<Session> {
    let progress = Progress::default();
    if let FileKind::Scenario(text) = FileKind::of(path)? {
        return factory.external_scenario(path, &text, command, &progress);
    }
    let mut session = factory.recording(path, &progress)?;
    session.offer_game(ExternalGame::open(command).map_err(SessionError::cannot_start)?)?;
    Ok(session)
}
