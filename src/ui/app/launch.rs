//! From the command line's arguments to an open window.

use std::{
    io::Write,
    net::SocketAddr,
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

use tickscope_external::{
    GameCommand, has_display,
    link::{Address, LinkFolder},
};
use tickscope_format::chunks::is_recording;
use tickscope_laps::step_table::is_step_table;
use tickscope_run::{
    file_kind::FileKind,
    host::Host,
    job::{Progress, Wake},
    logs::LogOptions,
};

use super::{
    App,
    external::{open_with_game, start_run},
    linking::open_standard_input,
    screenshot::ScreenshotApp,
};
use crate::{
    session::{
        CommandResult, ConfigCommand, Session, SessionFactory, TransportCommand,
        compare::CompareCommand,
        rebuild::{Incoming, Rebuilder},
    },
    ui::{command::KeyMapCommand, recovery::Recovery, start::Start},
};

/// Also names the folder that the window keeps its files in.
const APP_ID: &str = "tickscope";
/// As eframe calls it.
const STORAGE_FILE: &str = "app.ron";
const DEFAULT_WINDOW_SIZE: [f32; 2] = [1440.0, 860.0];
/// Two recordings of more than this are compared behind an open window.
const QUICK_PAIR_BYTES: u64 = 2 << 20;
const NO_WINDOW_NEEDED: &str = "The subcommands need no display; `--help` lists them.";

pub struct Launch {
    /// Not empty.
    pub hosts: Vec<Host>,
    /// The external game that is the only target, or that `--game` names.
    pub game: Option<GameCommand>,
    pub log_options: LogOptions,
    /// Nothing, a game's name, a file, or two files to compare.
    pub targets: Vec<PathBuf>,
    pub config: Option<PathBuf>,
    pub keys: Option<PathBuf>,
    /// Where the cursor starts.
    pub step: Option<u64>,
    pub screenshot: Option<PathBuf>,
    /// In place of the remembered size.
    pub window_size: Option<[f32; 2]>,
    pub keyframe_bytes: usize,
    /// Set for `--watch-code`, with further arguments for cargo.
    pub watch_code: Option<Vec<String>>,
    /// Where games may also link over TCP.
    pub listen: Option<SocketAddr>,
}

impl Launch {
    /// The start of each file is read first, so that a bad one is reported in the terminal and no
    /// window opens.
    pub fn run(self) -> Result<(), String> {
        let context: Arc<OnceLock<egui::Context>> = Arc::default();
        let to_wake = context.clone();
        let wake: Wake = Arc::new(move || _ = to_wake.get().map(egui::Context::request_repaint));
        let predecessor = Incoming::from_environment().filter(|_| self.watch_code.is_some());
        let started = match &predecessor {
            Some(old) => {
                App::take_over(self.factory(wake), old).map(|(app, view)| (app, Some(view)))
            }
            None => self.app(wake).map(|app| (app, None)),
        };
        let (mut app, handed_view) =
            started.map_err(|error| error.to_string()).inspect_err(|error| {
                predecessor.iter().for_each(|old| old.answer(Some(error)));
            })?;
        let rebuilder = self.watch_code.as_ref().map(|args| Rebuilder::new(args, app.jobs.clone()));
        (app.code_watch.rebuilder, app.code_watch.predecessor) =
            (rebuilder.transpose()?, predecessor);
        let handed_over = app.code_watch.handed_over.clone();
        if !has_display() {
            let problem =
                app.session.config.file_error.or(app.key_file.and_then(|file| file.error));
            let problem = problem.map(|error| error.to_string()).or(app.compare.obstacle());
            let problem = problem.map(|problem| format!("{problem}. Also, ")).unwrap_or_default();
            return Err(format!(
                "{problem}there is no display to open the window on. {NO_WINDOW_NEEDED}"
            ));
        }
        app.dialogs.uses_system = true;
        if self.screenshot.is_none() {
            app.listen(Address::from_environment(), self.listen, self.targets.is_empty()).map_err(
                |error| {
                    let address =
                        self.listen.map_or("the local socket".into(), |it| it.to_string());
                    format!("cannot listen on {address}: {error}")
                },
            )?;
        }
        if let Some(address) = app.lobby.as_ref().and_then(|it| it.listener.tcp_address.as_ref()) {
            _ = writeln!(std::io::stdout(), "TICKSCOPE_LINK={address}");
        }

        let icon = eframe::icon_data::from_png_bytes(include_bytes!("../../../assets/icon.png"));
        let viewport = egui::ViewportBuilder::default()
            .with_app_id(APP_ID)
            .with_icon(icon.unwrap_or_default())
            .with_inner_size(DEFAULT_WINDOW_SIZE)
            .with_min_inner_size([1000.0, 600.0]);
        let place = handed_view.as_ref().and_then(|view| Some((view.window?, view.has_focus)));
        let size = self.window_size;
        app.must_fit_screen = place.is_none() && size.is_none() && self.screenshot.is_none();
        // A picture is of the default look, and leaves no trace in what the window remembers.
        let nowhere = self.screenshot.as_ref().and_then(|_| tempfile::tempdir().ok());
        let persistence_path = nowhere.as_ref().map(|folder| folder.path().join(STORAGE_FILE));
        // `Keyboard` handles the clipboard's keys, so that games and commands can have them too.
        let options = eframe::NativeOptions {
            viewport,
            persistence_path,
            // This runs after the remembered place and size are applied.
            window_builder: Some(Box::new(move |window| match (place, size) {
                (Some((place, has_focus)), _) => window
                    .with_position(place.min)
                    .with_inner_size(place.size())
                    .with_active(has_focus),
                (None, Some(size)) => window.with_inner_size(size),
                (None, None) => window,
            })),
            clipboard_shortcuts: false,
            ..Default::default()
        };

        let outcome = Arc::new(OnceLock::new());
        let result = eframe::run_native(
            "Tickscope",
            options,
            Box::new(|creation| {
                context.get_or_init(|| creation.egui_ctx.clone());
                app.attach(&creation.egui_ctx, creation.storage);
                // No sooner, or a window that was killed a moment ago might still hold its lock.
                if let Some(folder) =
                    eframe::storage_dir(APP_ID).filter(|_| self.screenshot.is_none())
                {
                    app.settings_file.path = Some(folder.join(STORAGE_FILE));
                    app.recovery =
                        Recovery::in_folder(&folder.join("recovery"), app.factory.wake.clone());
                }
                if let Some(view) = handed_view {
                    app.settings = view.settings;
                    app.apply_settings_to_session();
                    app.apply_theme(&creation.egui_ctx);
                    app.recovery.offer_nothing();
                }
                Ok(match self.screenshot.clone() {
                    Some(path) => Box::new(ScreenshotApp::new(app, path, outcome.clone())),
                    None => Box::new(app),
                })
            }),
        );
        result.map_err(|error| {
            if context.get().is_some() {
                return format!("the window lost its display: {error}");
            }
            // The cause comes last, behind a place in the window library's source.
            let text = error.to_string();
            let cause = text.rsplit(": ").next().unwrap_or(&text);
            format!("the window did not open on this display: {cause}. {NO_WINDOW_NEEDED}")
        })?;
        if let Some(handed_over) = handed_over.take() {
            handed_over.wait_for_successors();
        }
        match (self.screenshot, outcome.get()) {
            (Some(_), None) => Err("the window closed before its picture was taken".into()),
            (_, outcome) => outcome.cloned().unwrap_or(Ok(())),
        }
    }

    /// The window's contents on a context that the caller draws, with recovery files in `recovery_folder`.
    /// With `link_folder`, it takes any game that links there.
    pub fn embedded(
        &self,
        ctx: &egui::Context,
        recovery_folder: &Path,
        link_folder: Option<&Path>,
        wake: Wake,
    ) -> Result<impl eframe::App + use<>, String> {
        let mut app = self.app(wake.clone()).map_err(|error| error.to_string())?;
        app.recovery = Recovery::in_folder(recovery_folder, wake);
        if let Some(folder) = link_folder {
            let address = Address::Local(LinkFolder::inside(folder));
            app.listen(address, None, true).map_err(|error| error.to_string())?;
        }
        app.attach(ctx, None);
        Ok(app)
    }

    pub(in crate::ui) fn app(&self, wake: Wake) -> CommandResult<App> {
        let factory = self.factory(wake);
        let first = &self.hosts[0];
        let fresh = |host: &Host| factory.fresh(host, host.built_in_config, 0);
        let (mut config, mut comparing, mut file) = (self.config.clone(), None, None);
        let mut keys = self.keys.clone();
        let mut session: Session = match self.targets.as_slice() {
            _ if let Some(game) = self.game_to_play() => start_run(&factory, game, None)?,
            [path] if let Some(game) = self.game.clone() => {
                file = Some(path);
                open_with_game(&factory, path, game)?
            }
            _ if self.game.is_some() => {
                return Err("--game goes with one recording or one scenario".into());
            }
            [] => match first.examples.first() {
                Some(demonstration) => {
                    factory.scenario(demonstration, first, &Progress::default())?
                }
                None => fresh(first)?,
            },
            [dash] if dash.as_os_str() == "-" && self.log_options != LogOptions::default() => {
                return Err("the window takes --repeats and --entity only with a file".into());
            }
            [dash] if dash.as_os_str() == "-" => {
                open_standard_input(&factory, self.screenshot.is_some() || self.step.is_some())?
            }
            [name] if self.names_a_game(name) => {
                fresh(Host::named(&self.hosts, &name.to_string_lossy())?)?
            }
            [path] => {
                file = Some(path);
                match FileKind::of(path)? {
                    FileKind::Recording => factory.recording(path, &Progress::default())?,
                    FileKind::Scenario(text) => {
                        factory.scenario_file(path, &text, first, &Progress::default())?
                    }
                    FileKind::Config => {
                        config = Some(path.clone());
                        fresh(first)?
                    }
                    FileKind::KeyMap => {
                        keys = Some(path.clone());
                        fresh(first)?
                    }
                    FileKind::Table if is_step_table(path) => {
                        factory.recording(path, &Progress::default())?
                    }
                    FileKind::Table => {
                        comparing = Some(CompareCommand::OpenNext(path.clone()));
                        fresh(first)?
                    }
                }
            }
            [a, b, ..] => {
                comparing = Some(CompareCommand::OpenPair([a.clone(), b.clone()]));
                fresh(first)?
            }
        };

        // The index tells whether a step exists, so the window need not wait for the whole file.
        let is_indexed = self.step.is_none_or(|step| session.file.is_indexed(step));
        if config.is_some() || (session.is_loading && !is_indexed) {
            session.finish_loading();
        }
        if let Some(number) = self.step {
            let step = match session.lanes().step_asked_for(number) {
                Err(_) if session.is_loading => number,
                step => step.map_err(|why| format!("--step {number}: {why}"))?,
            };
            session.apply(TransportCommand::ToStep(step))?;
        }

        let mut app = App::new(factory, session);
        app.is_step_given = self.step.is_some();
        let is_demonstration =
            self.targets.is_empty() && self.game.is_none() && !first.examples.is_empty();
        app.panels.start = is_demonstration.then(Start::default);
        if let Some(path) = keys {
            app.open_key_file(KeyMapCommand::Watch(path))?;
        }
        file.inspect(|path| app.settings.note_file(path));
        if let Some(path) = config {
            app.session.poll_external();
            app.session.apply(ConfigCommand::Watch(path))?;
        }
        if let Some(game) = self.game_to_play().filter(|_| self.screenshot.is_none()) {
            app.settings.note_file(&game.path);
            app.plays_once_shown = true;
        }
        if let Some(command) = comparing {
            app.compare_runs(command)?;
            if !self.compares_long_recordings() {
                app.compare.wait(&app.session)?;
            }
        }
        Ok(app)
    }

    /// The external game of which a new run starts.
    fn game_to_play(&self) -> Option<GameCommand> {
        self.game.clone().filter(|game| self.targets.iter().all(|target| *target == game.path))
    }

    fn factory(&self, wake: Wake) -> SessionFactory {
        SessionFactory {
            hosts: self.hosts.clone(),
            keyframe_bytes: self.keyframe_bytes,
            wake,
            log_options: self.log_options.clone(),
        }
    }

    fn compares_long_recordings(&self) -> bool {
        let sizes = self.targets.iter().filter_map(|path| Some(path.metadata().ok()?.len()));
        self.screenshot.is_none()
            && has_display()
            && sizes.sum::<u64>() > QUICK_PAIR_BYTES
            && self.targets.iter().all(|path| is_recording(path))
    }

    /// A bare word that is no file is taken for a game, so that a misspelt one is answered as such.
    fn names_a_game(&self, target: &Path) -> bool {
        let is_word = target.extension().is_none() && target.components().count() == 1;
        is_word
            && (!target.is_file() || Host::named(&self.hosts, &target.to_string_lossy()).is_ok())
    }
}
