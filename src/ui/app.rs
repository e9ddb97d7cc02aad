//! The window: what it holds, and the order of things in each of its frames.

use std::time::Duration;

use egui::{Context, Ui};

use super::{
    command::{CommandQueue, FileCommand, Overlay, ViewCommand},
    compare::{ComparePanels, CompareState},
    controls::{Controls, KeyFile, KeyMap},
    dialogs::Dialogs,
    filing::FileJobs,
    keyboard::Keyboard,
    layout::Workspace,
    overlays::CommandPalette,
    panels::Panels,
    recovering::Recovery,
    session::{CursorState, Session, SessionFactory},
    settings::Settings,
    theme,
    toolbar::Example,
};

pub(super) const SETTINGS_KEY: &str = "settings";
/// How often a progress bar moves.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(50);

pub struct App {
    pub(super) factory: SessionFactory,
    pub(super) session: Session,
    pub(super) compare: CompareState,
    pub(super) settings: Settings,
    pub(super) workspace: Workspace,
    pub(super) file_jobs: FileJobs,
    pub(super) recovery: Recovery,
    pub(super) dialogs: Dialogs,
    pub(super) message: String,
    pub(super) error: Option<String>,
    /// The error only says why a command could not be given just then.
    pub(super) is_refusal: bool,
    pub(super) keyboard: Keyboard,
    pub(super) key_file: Option<KeyFile>,
    #[cfg(feature = "gamepad")]
    gamepads: super::controls::Gamepads,
    pub(super) examples: Vec<Example>,
    pub(super) panels: Panels,
    pub(super) compare_panels: ComparePanels,
    pub(super) overlay: Option<Overlay>,
    pub(super) palette: CommandPalette,
}

impl App {
    pub fn new(factory: SessionFactory, session: Session) -> Self {
        let mut app = Self {
            examples: Example::all(&factory.hosts),
            keyboard: Keyboard::new(Controls::new(KeyMap::default(), &session.branch().info)),
            key_file: None,
            #[cfg(feature = "gamepad")]
            gamepads: super::controls::Gamepads::listen(factory.wake.clone()),
            compare: CompareState::default(),
            compare_panels: ComparePanels::default(),
            settings: Settings::default(),
            workspace: Workspace::default(),
            file_jobs: FileJobs::default(),
            recovery: Recovery::default(),
            dialogs: Dialogs::default(),
            message: String::new(),
            error: None,
            is_refusal: false,
            panels: Panels::default(),
            overlay: None,
            palette: CommandPalette::default(),
            factory,
            session,
        };
        app.greet_session();
        app
    }

    /// Takes up what an earlier window remembered, and sets the look.
    pub fn attach(&mut self, ctx: &Context, storage: Option<&dyn eframe::Storage>) {
        if let Some(stored) = storage.and_then(|storage| eframe::get_value(storage, SETTINGS_KEY)) {
            let opened = std::mem::replace(&mut self.settings, stored).recent_files;
            opened.iter().for_each(|path| self.settings.note_file(path));
            self.settings.layouts.add_missing_panes();
            self.session.tuner.reload = self.settings.reload;
        }
        theme::install(ctx);
        self.apply_theme(ctx);
    }

    pub(super) fn replace_session(&mut self, session: Session) {
        let old = std::mem::replace(&mut self.session, session);
        // Freeing a long run takes longer than a frame.
        std::thread::spawn(move || drop(old));
        (self.panels, self.workspace, self.error) = (Panels::default(), Workspace::Debug, None);
        self.greet_session();
        self.keep_new_session();
    }

    fn greet_session(&mut self) {
        self.session.tuner.reload = self.settings.reload;
        self.message = match &self.session.replayer {
            Ok(_) => "P plays and pauses, comma and period step, F1 lists all keys.".into(),
            Err(why) => format!("Showing what was recorded, since {why}."),
        };
        let seated = self.seat_players();
        self.report(seated);
    }

    /// Whether anything on the screen is still to change by itself.
    pub(super) fn is_busy(&self) -> bool {
        self.work().is_some() || matches!(self.session.sight, CursorState::Seeking)
    }

    pub(super) fn work(&self) -> Option<(&'static str, f32)> {
        self.file_jobs.work().or(self.session.work()).or(self.compare.work())
    }

    fn read_input(&mut self, ctx: &Context, out: &mut CommandQueue) {
        let has_dialog = self.overlay.is_some()
            || self.dialogs.is_typing()
            || self.file_jobs.is_asking()
            || self.recovery.is_offering();
        self.poll_keys();
        #[cfg(feature = "gamepad")]
        for news in self.gamepads.news() {
            let handled = news.map(|handling| self.keyboard.controls.handle(handling));
            self.report(handled);
        }
        self.keyboard.read(ctx, has_dialog, self.workspace == Workspace::Debug, out);
        ctx.input(|input| {
            let dropped: Vec<_> =
                input.raw.dropped_files.iter().map(|file| file.path().to_owned()).collect();
            out.send_if(!dropped.is_empty(), FileCommand::Open(dropped));
            out.send_if(
                !has_dialog && input.key_pressed(egui::Key::Escape),
                ViewCommand::DismissError,
            );
        });
    }

    fn apply_all(&mut self, ctx: &Context, out: &mut CommandQueue) {
        for command in std::mem::take(&mut out.0) {
            self.apply(ctx, command);
            ctx.request_repaint();
        }
    }
}

impl eframe::App for App {
    /// Unlike `ui`, this is also called while the window is minimized or covered.
    fn logic(&mut self, ctx: &Context, _: &mut eframe::Frame) {
        self.guard_closing(ctx);
        self.keep_run(ctx);
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        let (ctx, mut out) = (ui.ctx().clone(), CommandQueue::default());
        self.read_input(&ctx, &mut out);
        self.apply_all(&ctx, &mut out);

        let finished = self.poll_files(&ctx);
        self.session.update(Duration::from_secs_f32(ctx.input(|input| input.stable_dt)));
        self.report(finished);
        let compared = self.poll_comparison(&ctx);
        self.report(compared);

        self.draw(ui, &mut out);
        self.apply_all(&ctx, &mut out);
        self.keep_run(&ctx);

        if self.session.is_moving()
            || matches!(self.session.sight, CursorState::Seeking)
            || matches!(self.session.ghost, CursorState::Seeking)
        {
            ctx.request_repaint();
        } else if self.is_busy() {
            ctx.request_repaint_after(PROGRESS_INTERVAL);
        }
    }

    fn save(&mut self, storage: &mut dyn eframe::Storage) {
        eframe::set_value(storage, SETTINGS_KEY, &self.settings);
    }

    /// The system may end the program with no request to close, and without dropping it.
    fn on_exit(&mut self, _: Option<&eframe::glow::Context>) {
        self.stop_keeping();
    }

    fn persist_egui_memory(&self) -> bool {
        false
    }
}
