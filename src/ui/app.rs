//! The window: it reads input, lets time pass, draws, and applies the commands that were sent.

use std::time::Duration;

use egui::{CentralPanel, Context, Frame, Margin, Panel, Theme, Ui, ViewportCommand};

use super::{
    command::{Command, Filing, Outbox, Overlay, Viewing},
    compare::{Bench, ComparePanels, Comparing},
    controls::{Controls, KeyFile, KeyMap},
    desk::Desk,
    dialogs::{self, Dialogs},
    filing::Clerk,
    keyboard::Keyboard,
    layout::{self, Contents, Layouts, Pane, Workspace},
    notice::Notice,
    overlays::{self, CommandPalette},
    panels::Panels,
    session::{Handled, Pacing, Session, Sight, Transport, Tuning, Workshop},
    settings::Settings,
    status, theme,
    toolbar::{self, Example},
};
use crate::history::cursor::Axis;

const SETTINGS_KEY: &str = "settings";
/// How often a progress bar moves.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(50);

pub struct App {
    pub(super) workshop: Workshop,
    pub(super) session: Session,
    pub(super) compare: Bench,
    pub(super) settings: Settings,
    pub(super) workspace: Workspace,
    pub(super) clerk: Clerk,
    pub(super) dialogs: Dialogs,
    pub(super) message: String,
    pub(super) error: Option<String>,
    /// The error only says why a command could not be given just then.
    is_refusal: bool,
    pub(super) keyboard: Keyboard,
    pub(super) key_file: Option<KeyFile>,
    #[cfg(feature = "gamepad")]
    gamepads: super::controls::Gamepads,
    examples: Vec<Example>,
    pub(super) panels: Panels,
    compare_panels: ComparePanels,
    overlay: Option<Overlay>,
    palette: CommandPalette,
}

impl App {
    pub fn new(workshop: Workshop, session: Session) -> Self {
        let mut app = Self {
            examples: Example::all(&workshop.hosts),
            keyboard: Keyboard::new(Controls::new(KeyMap::default(), &session.branch().info)),
            key_file: None,
            #[cfg(feature = "gamepad")]
            gamepads: super::controls::Gamepads::listen(workshop.wake.clone()),
            compare: Bench::default(),
            compare_panels: ComparePanels::default(),
            settings: Settings::default(),
            workspace: Workspace::default(),
            clerk: Clerk::default(),
            dialogs: Dialogs::default(),
            message: String::new(),
            error: None,
            is_refusal: false,
            panels: Panels::default(),
            overlay: None,
            palette: CommandPalette::default(),
            workshop,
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
        self.session = session;
        (self.panels, self.workspace, self.error) = (Panels::default(), Workspace::Debug, None);
        self.greet_session();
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
        self.work().is_some() || matches!(self.session.sight, Sight::Seeking)
    }

    fn work(&self) -> Option<(&'static str, f32)> {
        self.clerk.work().or(self.session.work()).or(self.compare.work())
    }

    pub(super) fn apply(&mut self, ctx: &Context, command: Command) {
        let acts_on_run = match &command {
            Command::Transport(Transport::Keys { .. }) => false,
            other => {
                matches!(other, Command::Transport(_) | Command::Editing(_) | Command::Finding(_))
            }
        };
        let handled = match command {
            Command::Filing(command) => self.file(ctx, command),
            Command::Viewing(command) => self.view(ctx, command),
            Command::Transport(Transport::Step(direction))
                if self.workspace == Workspace::Compare =>
            {
                self.compare_runs(Comparing::Step(direction))
            }
            Command::Transport(command) => self.session.transport(command),
            Command::Editing(command) => self.session.edit(command),
            Command::Tuning(command) => self.tune(command),
            Command::Finding(command) => self.session.find(command),
            Command::Probing(command) => self.session.probe(command),
            Command::Checking(command) => {
                self.workspace = self.settings.layouts.show(Pane::Check);
                self.session.check(command)
            }
            Command::Pacing(command) => {
                if matches!(command, Pacing::Compare | Pacing::Add(_)) {
                    self.workspace = self.settings.layouts.show(Pane::Pacing);
                }
                self.session.pace(command)
            }
            Command::Comparing(command) => self.compare_runs(command),
            Command::Mapping(command) => self.map_keys(command),
            Command::Handling(handling) => {
                self.keyboard.controls.handle(handling);
                Ok(())
            }
            Command::CancelWork => {
                self.clerk.cancel();
                self.session.cancel_work();
                self.compare.cancel_work();
                Ok(())
            }
        };
        if acts_on_run && self.is_refusal {
            self.error = None;
        }
        let is_refusal = acts_on_run
            && handled.is_err()
            && !self.session.notices.iter().any(|notice| notice.is_error);
        self.report(handled);
        self.is_refusal |= is_refusal;
    }

    pub(super) fn report(&mut self, handled: Handled) {
        let notices = self.session.notices.drain(..).chain(handled.err().map(Notice::error));
        for Notice { text, is_error } in notices {
            if is_error {
                (self.error, self.is_refusal) = (Some(text), false);
            } else {
                self.message = text;
            }
        }
    }

    fn tune(&mut self, command: Tuning) -> Handled {
        if let Tuning::SetReload(reload) = command {
            self.settings.reload = reload;
        }
        self.session.tune(command)
    }

    fn view(&mut self, ctx: &Context, command: Viewing) -> Handled {
        match command {
            Viewing::Workspace(workspace) => self.workspace = workspace,
            Viewing::Show(pane) => {
                self.workspace = self.settings.layouts.show(pane);
                self.panels.reveal(pane);
            }
            Viewing::ResetLayout => self.settings.layouts = Layouts::default(),
            Viewing::ToggleTheme => {
                self.settings.is_dark ^= true;
                self.apply_theme(ctx);
            }
            Viewing::ToggleBlend => self.settings.blends ^= true,
            Viewing::ToggleTrails => self.settings.shows_trails ^= true,
            Viewing::ToggleLargeScene => self.panels.is_scene_large ^= true,
            Viewing::ZoomIn => self.panels.timeline.zoom(&self.session, 2.0),
            Viewing::ZoomOut => self.panels.timeline.zoom(&self.session, 0.5),
            Viewing::ZoomToFit => self.panels.timeline.fit(&self.session),
            Viewing::ToggleAxis => {
                let other =
                    if self.session.axis == Axis::Frames { Axis::Steps } else { Axis::Frames };
                self.session.transport(Transport::SetAxis(other))?;
            }
            Viewing::Overlay(overlay) => {
                (self.overlay, self.palette) = (overlay, CommandPalette::default())
            }
            Viewing::DismissError => self.error = None,
        }
        Ok(())
    }

    fn apply_theme(&self, ctx: &Context) {
        ctx.set_theme(Theme::from_dark_mode(self.settings.is_dark));
    }

    fn read_input(&mut self, ctx: &Context, out: &mut Outbox) {
        let has_dialog =
            self.overlay.is_some() || self.dialogs.is_typing() || self.clerk.is_asking();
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
            out.send_if(!dropped.is_empty(), Filing::Open(dropped));
            out.send_if(!has_dialog && input.key_pressed(egui::Key::Escape), Viewing::DismissError);
        });
        if ctx.input(|input| input.viewport().close_requested()) && self.must_stay_open() {
            ctx.send_viewport_cmd(ViewportCommand::CancelClose);
            out.send(Filing::Quit);
        }
    }

    fn draw(&mut self, ui: &mut Ui, out: &mut Outbox) {
        let (work, workspace) = (self.work(), self.workspace);
        // Docking changes the tree while the panels read the other settings.
        let mut tree = std::mem::replace(
            self.settings.layouts.tree(workspace),
            egui_tiles::Tree::empty(egui::Id::NULL),
        );
        let mut desk = Desk {
            session: &self.session,
            compare: &self.compare,
            settings: &self.settings,
            keyboard: &self.keyboard,
            out,
        };
        let bar =
            |y: i8| Frame::NONE.fill(ui.visuals().panel_fill).inner_margin(Margin::symmetric(6, y));
        let (top, bottom, middle) = (bar(6), bar(1), bar(0));

        Panel::top("toolbar").frame(top).show_separator_line(false).show(ui, |ui| {
            ui.horizontal_wrapped(|ui| {
                toolbar::menus(ui, &mut desk, &self.examples, workspace);
                ui.add_space(8.0);
                match workspace {
                    Workspace::Debug => toolbar::transport(ui, &mut desk, &self.workshop.hosts),
                    Workspace::Compare => self.compare_panels.toolbar(ui, &mut desk),
                }
                toolbar::workspaces(ui, &mut desk, workspace);
            });
        });
        Panel::bottom("status").frame(bottom).show_separator_line(false).show(ui, |ui| {
            status::bar(ui, &mut desk, &self.message, work);
        });
        CentralPanel::default().frame(middle).show(ui, |ui| {
            status::banners(ui, &mut desk, self.error.as_deref());
            if let Some(problem) = self.key_file.as_ref().and_then(|file| file.problem.as_ref()) {
                status::banner(ui, theme::Palette::of(ui).bad, problem, false);
            }
            let is_scene_large = self.panels.is_scene_large && workspace == Workspace::Debug;
            let mut docked = Docked {
                panels: &mut self.panels,
                compare: &mut self.compare_panels,
                desk: &mut desk,
            };
            if is_scene_large {
                layout::show_alone(ui, Pane::Scene, &mut docked);
            } else {
                layout::show(ui, &mut tree, &mut docked);
            }
        });

        match self.overlay {
            Some(Overlay::Palette) => self.palette.show(ui.ctx(), &mut desk, &self.examples),
            Some(Overlay::Help) => overlays::help(ui.ctx(), &mut desk),
            None => {}
        }
        if self.clerk.is_asking() {
            dialogs::unsaved(ui.ctx(), &self.session.title, out);
        }
        self.dialogs.show(ui.ctx(), out);
        *self.settings.layouts.tree(workspace) = tree;
    }

    fn apply_all(&mut self, ctx: &Context, out: &mut Outbox) {
        for command in std::mem::take(&mut out.0) {
            self.apply(ctx, command);
            ctx.request_repaint();
        }
    }
}

impl eframe::App for App {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        let (ctx, mut out) = (ui.ctx().clone(), Outbox::default());
        self.read_input(&ctx, &mut out);
        self.apply_all(&ctx, &mut out);

        let finished = self.poll_files(&ctx);
        self.session.update(Duration::from_secs_f32(ctx.input(|input| input.stable_dt)));
        self.report(finished);
        let compared = self.poll_comparison(&ctx);
        self.report(compared);

        self.draw(ui, &mut out);
        self.apply_all(&ctx, &mut out);

        if self.session.is_moving()
            || matches!(self.session.sight, Sight::Seeking)
            || matches!(self.session.ghost, Sight::Seeking)
        {
            ctx.request_repaint();
        } else if self.is_busy() {
            ctx.request_repaint_after(PROGRESS_INTERVAL);
        }
    }

    fn save(&mut self, storage: &mut dyn eframe::Storage) {
        eframe::set_value(storage, SETTINGS_KEY, &self.settings);
    }

    fn persist_egui_memory(&self) -> bool {
        false
    }
}

struct Docked<'a, 'desk> {
    panels: &'a mut Panels,
    compare: &'a mut ComparePanels,
    desk: &'a mut Desk<'desk>,
}

impl Contents for Docked<'_, '_> {
    fn body(&mut self, ui: &mut Ui, pane: Pane) {
        self.panels.body(ui, self.desk, pane);
        self.compare.body(ui, self.desk, pane);
    }

    fn header(&mut self, ui: &mut Ui, pane: Pane) {
        self.panels.header(ui, self.desk, pane);
        self.compare.header(ui, self.desk, pane);
    }
}
