//! The window: what it holds, and what it does in each frame. Nothing else in `ui` depends on it.

mod comparing;
mod dispatch;
mod drawing;
mod external;
mod files;
mod launch;
mod linking;
mod places;
mod rebuilding;
mod screenshot;
pub mod tour;

use std::time::Duration;

use egui::{Context, Ui};
use tickscope_external::GameCommand;

pub use self::launch::Launch;
use self::{files::FileJobs, rebuilding::CodeWatch};
use super::{
    command::{CommandQueue, FileCommand, Overlay, ViewCommand},
    compare::ComparePanels,
    dialogs::Dialogs,
    examples::Example,
    game_form::GameForm,
    key_file::{self, KeyFile},
    keyboard::Keyboard,
    layout::Workspace,
    overlays::CommandPalette,
    panels::Panels,
    picture::PendingPicture,
    recovery::Recovery,
    settings::{Settings, SettingsFile},
    test_form::TestForm,
    theme,
};
use crate::session::{
    CommandResult, CursorState, Lobby, Notices, Place, SavedRow, Session, SessionFactory, Topic,
    compare::CompareState,
    jobs::{JobStatus, Jobs},
};

/// How often a progress bar moves.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(50);

pub struct App {
    pub(super) factory: SessionFactory,
    pub(super) session: Session,
    pub(super) compare: CompareState,
    pub(super) settings: Settings,
    pub(super) settings_file: SettingsFile,
    pub(super) workspace: Workspace,
    pub(super) file_jobs: FileJobs,
    pub(super) recovery: Recovery,
    pub(super) dialogs: Dialogs,
    pub(super) keyboard: Keyboard,
    pub(super) key_file: Option<KeyFile>,
    pub(super) examples: Vec<Example>,
    pub(super) panels: Panels,
    pub(super) compare_panels: ComparePanels,
    pub(super) overlay: Option<Overlay>,
    pub(super) palette: CommandPalette,
    /// It outlasts its dialog, until a path has been chosen.
    test_form: Option<TestForm>,
    game_form: GameForm,
    /// The last that the person tried to open, so that the form can offer it for correction.
    last_game: Option<GameCommand>,
    /// The game's window must open after this one, to be on top and have the keyboard.
    plays_once_shown: bool,
    /// The window has yet to be checked against the size of its screen.
    pub(super) must_fit_screen: bool,
    /// The place to return to, once the whole file has been read.
    awaited_place: Option<Place>,
    /// The command line said where the cursor of this run starts.
    is_step_given: bool,
    /// Work that outlasts a session: opening, saving and comparing.
    jobs: Jobs,
    picture: Option<PendingPicture>,
    code_watch: CodeWatch,
    /// Set while the window listens for games.
    pub(super) lobby: Option<Lobby>,
    #[cfg(feature = "gamepad")]
    gamepads: super::controls::Gamepads,
}

impl App {
    pub fn new(factory: SessionFactory, mut session: Session) -> Self {
        let jobs = Jobs::new(factory.wake.clone());
        let controls = key_file::controls_for(&mut session.context, &mut None);
        let mut app = Self {
            examples: Example::all(&factory.hosts),
            keyboard: Keyboard::new(controls),
            key_file: None,
            #[cfg(feature = "gamepad")]
            gamepads: super::controls::Gamepads::listen(factory.wake.clone()),
            compare: CompareState::new(jobs.clone()),
            compare_panels: ComparePanels::default(),
            settings: Settings::default(),
            settings_file: SettingsFile::default(),
            workspace: Workspace::default(),
            file_jobs: FileJobs::default(),
            recovery: Recovery::default(),
            dialogs: Dialogs::default(),
            panels: Panels::default(),
            overlay: None,
            palette: CommandPalette::default(),
            test_form: None,
            game_form: GameForm::default(),
            last_game: None,
            plays_once_shown: false,
            must_fit_screen: false,
            awaited_place: None,
            is_step_given: false,
            picture: None,
            code_watch: CodeWatch::default(),
            lobby: None,
            jobs,
            factory,
            session,
        };
        app.show_first_status();
        app
    }

    /// Loads the settings that an earlier window stored, and sets the theme.
    pub fn attach(&mut self, ctx: &Context, storage: Option<&dyn eframe::Storage>) {
        if let Some(stored) = storage.and_then(|storage| self.settings_file.load(storage)) {
            let opened = std::mem::replace(&mut self.settings, stored).recent_files;
            opened.iter().for_each(|path| self.settings.note_file(path));
            self.settings.layouts.add_missing_panes();
            self.apply_settings_to_session();
        }
        // A window that continues another has its place already.
        if self.code_watch.predecessor.is_none() {
            self.look_up_place();
        }
        self.report(Topic::Start, Self::find_game);
        theme::install(ctx);
        self.apply_theme(ctx);
    }

    pub(super) fn replace_session(&mut self, session: Session) {
        self.keep_place();
        (self.awaited_place, self.is_step_given) = (None, false);
        let old = std::mem::replace(&mut self.session, session);
        // Freeing a long run takes longer than a frame.
        std::thread::spawn(move || drop(old));
        self.lobby.iter_mut().for_each(|lobby| lobby.takes_any_game = false);
        (self.panels, self.workspace) = (Panels::default(), Workspace::Debug);
        self.apply_settings_to_session();
        self.keyboard.controls =
            key_file::controls_for(&mut self.session.context, &mut self.key_file);
        self.show_first_status();
        match self.recovery.start_session(&mut self.session) {
            Some(place) => self.return_to(&place),
            None => self.look_up_place(),
        }
        self.report(Topic::Start, Self::find_game);
    }

    fn apply_settings_to_session(&mut self) {
        self.session.config.reload = self.settings.reload;
        if let Some(rows) = self.settings.rows.get(&self.session.game().name) {
            let (game, names) = (self.session.branch().info.clone(), self.session.vocabulary());
            self.session.plots.restore_rows(rows, &game, &names);
        }
    }

    fn saved_rows(&self) -> Vec<SavedRow> {
        self.session.plots.saved_rows(self.session.game())
    }

    /// Whether anything on the screen will still change by itself.
    pub(super) fn is_busy(&self) -> bool {
        self.oldest_job().is_some()
            || self.is_seeking()
            || self.session.constants.is_reading()
            || self.session.pictures.is_drawing()
    }

    fn oldest_job(&self) -> Option<JobStatus> {
        self.jobs.oldest().or(self.session.context.jobs.oldest())
    }

    fn is_handing_over(&self) -> bool {
        self.code_watch.rebuilder.as_ref().is_some_and(|it| it.is_handing_over())
    }

    fn is_seeking(&self) -> bool {
        self.session.context.is_seeking()
            || matches!(self.session.ghost.state, CursorState::Seeking)
            || self.compare.run_states.is_seeking()
    }

    fn notices(&mut self) -> &mut Notices {
        &mut self.session.context.notices
    }

    fn report(&mut self, topic: Topic, work: impl FnOnce(&mut Self) -> CommandResult) {
        let result = work(self);
        self.notices().report(topic, result);
    }

    fn show_first_status(&mut self) {
        let status = self.session.context.control().introduction(&self.session.context);
        self.notices().say(status);
    }

    /// On a low screen the window is cut to the screen's height, but its title bar comes on top of
    /// that and pushes the status bar out of sight.
    fn fit_screen(&mut self, ctx: &Context) {
        let screen = ctx.input(|input| input.viewport().monitor_size);
        let Some(screen) = screen.filter(|_| self.must_fit_screen) else { return };
        self.must_fit_screen = false;
        let is_fullscreen = ctx.input(|input| input.viewport().fullscreen == Some(true));
        if !is_fullscreen && ctx.content_rect().height() + 1.0 >= screen.y {
            ctx.send_viewport_cmd(egui::ViewportCommand::Maximized(true));
        }
    }

    fn read_input(&mut self, ctx: &Context, out: &mut CommandQueue) {
        let has_dialog = self.overlay.is_some()
            || self.dialogs.is_typing()
            || self.file_jobs.question.is_some()
            || self.recovery.is_offering();
        if let Some(file) = &mut self.key_file {
            file.poll(&mut self.keyboard.controls, &mut self.session.context.notices);
        }
        #[cfg(feature = "gamepad")]
        for event in self.gamepads.poll() {
            self.report(Topic::Keys, |app| {
                let (seat, source, value) = event?;
                app.keyboard.controls.push(Some(seat), source, value);
                Ok(())
            });
        }
        self.keyboard.read(ctx, has_dialog, self.workspace == Workspace::Debug, out);
        ctx.input(|input| {
            let dropped: Vec<_> =
                input.raw.dropped_files.iter().map(|file| file.path().to_owned()).collect();
            out.send_if(!dropped.is_empty(), FileCommand::Open(dropped));
            out.send_if(
                !has_dialog && input.key_pressed(egui::Key::Escape),
                ViewCommand::Dismiss(None),
            );
        });
    }

    fn apply_all(&mut self, ctx: &Context, out: &mut CommandQueue) {
        for command in std::mem::take(&mut out.0) {
            self.apply(ctx, command);
            ctx.request_repaint();
        }
    }

    fn update_recovery(&mut self, ctx: &Context) {
        self.recovery.update(ctx, &mut self.session, self.file_jobs.saves_unsaved_work);
        if self.session.is_unsaved {
            self.recovery.update_place(ctx, &self.session, self.place());
        }
    }
}

impl eframe::App for App {
    /// Unlike `ui`, this is also called while the window is minimized or hidden.
    fn logic(&mut self, ctx: &Context, frame: &mut eframe::Frame) {
        self.report(Topic::Build, |app| app.update_code_watch(ctx));
        self.update_link(ctx);
        self.update_external(ctx, frame);
        self.ask_before_closing(ctx);
        self.update_recovery(ctx);
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        let (ctx, mut out) = (ui.ctx().clone(), CommandQueue::default());
        self.fit_screen(&ctx);
        self.read_input(&ctx, &mut out);
        self.apply_all(&ctx, &mut out);

        self.report(Topic::Files, |app| app.poll_files(&ctx, Duration::ZERO));
        self.session.watches.set(self.settings.watches_of(&self.session.game().name));
        self.session.update(Duration::from_secs_f32(ctx.input(|input| input.stable_dt)));
        self.poll_place();
        self.report(Topic::Compare, Self::update_comparison);
        self.report(Topic::Files, |app| app.poll_picture(&ctx));

        self.draw(ui, &mut out);
        self.apply_all(&ctx, &mut out);
        self.update_recovery(&ctx);

        let is_moving = self.session.transport.is_moving() && !self.plays_elsewhere();
        if is_moving || self.session.preview.is_some() || self.is_seeking() {
            ctx.request_repaint();
        } else if (self.is_busy() || self.session.constants.is_waiting()) && !self.plays_elsewhere()
        {
            ctx.request_repaint_after(PROGRESS_INTERVAL);
        }
    }

    fn save(&mut self, storage: &mut dyn eframe::Storage) {
        self.keep_place();
        self.settings_file.save(&self.settings, storage);
    }

    /// The system may end the program without a request to close, and without dropping it.
    fn on_exit(&mut self, _: Option<&eframe::glow::Context>) {
        self.recovery.stop(&self.session, self.place(), self.file_jobs.saves_unsaved_work);
    }

    fn persist_egui_memory(&self) -> bool {
        false
    }
}
