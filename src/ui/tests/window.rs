//! A window to click and type in.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant},
};

use egui::{Key, Modifiers, Pos2, Rect};
use egui_kittest::{
    Harness,
    kittest::{AccessKitNode, NodeT, Queryable, by},
};
use tickscope_run::{host::Host, keyframes::DEFAULT_BUDGET_BYTES};

use super::looking::{KeptTextures, SMALL_SCREEN};
use crate::{
    session::{Session, Topic},
    ui::{
        Launch,
        app::App,
        command::{Command, ViewCommand},
        command_table::COMMANDS,
        layout::Pane,
    },
};

/// Only a hang takes this long.
const GIVE_UP: Duration = Duration::from_secs(60);

pub struct Window {
    pub harness: Harness<'static, App>,
    pub textures: KeptTextures,
}

pub fn all_panes() -> impl Iterator<Item = Pane> {
    COMMANDS.iter().filter_map(|verb| match verb.command {
        Command::View(ViewCommand::Focus(pane)) => Some(pane),
        _ => None,
    })
}

/// With no target, the platformer opens on its second example, which has more to test with than
/// the first screen: a stall, a rewind and a pause.
pub fn launch(mut hosts: Vec<Host>, targets: &[&dyn AsRef<Path>]) -> Launch {
    if targets.is_empty() && hosts[0].info.name == "platformer" {
        hosts[0].examples = &hosts[0].examples[1..];
    }
    Launch {
        game: None,
        log_options: Default::default(),
        hosts,
        targets: targets.iter().map(|target| PathBuf::from(target.as_ref())).collect(),
        config: None,
        keys: None,
        step: None,
        screenshot: None,
        window_size: Some([1440.0, 860.0]),
        keyframe_bytes: DEFAULT_BUDGET_BYTES,
        watch_code: None,
        listen: None,
    }
}

impl Window {
    /// As `tickscope TARGET…` would open it.
    pub fn open(targets: &[&dyn AsRef<Path>]) -> Self {
        Self::of(launch(tickscope_fixtures::hosts(), targets))
    }

    /// At the smallest size that everything must fit. With no target, it is the first screen.
    pub fn small(targets: &[&dyn AsRef<Path>]) -> Self {
        let hosts = tickscope_fixtures::hosts();
        Self::of(Launch {
            hosts: hosts.clone(),
            window_size: Some(SMALL_SCREEN),
            ..launch(hosts, targets)
        })
    }

    pub fn of(launch: Launch) -> Self {
        let mut app = launch.app(Arc::new(|| {})).unwrap();
        let builder =
            Harness::builder().with_size(launch.window_size.unwrap()).with_step_dt(1.0 / 60.0);
        let textures = KeptTextures::default();
        let harness =
            builder.renderer(textures.clone()).with_max_steps(200).build_eframe(|creation| {
                app.attach(&creation.egui_ctx, None);
                app
            });
        let mut window = Self { harness, textures };
        window.settle();
        window
    }

    pub fn app(&self) -> &App {
        self.harness.state()
    }

    pub fn session(&self) -> &Session {
        &self.app().session
    }

    pub fn step(&self) -> u64 {
        self.session().step()
    }

    /// Draws frames until the work in the background is done and shown.
    pub fn settle(&mut self) {
        self.harness.run_steps(2);
        self.wait_until(|window| !window.app().is_busy());
        self.harness.run_steps(2);
    }

    pub fn wait_until(&mut self, is_done: impl Fn(&Self) -> bool) {
        let start = Instant::now();
        while !is_done(self) {
            assert!(start.elapsed() < GIVE_UP, "gave up waiting; error: {:?}", self.app().error());
            std::thread::sleep(Duration::from_millis(2));
            self.harness.step();
        }
    }

    pub fn click(&mut self, label: &str) {
        // A tooltip may be showing the same words.
        let is_control = |node: &AccessKitNode<'_>| node.role() != egui::Role::Label;
        self.harness.get(by().label(label).predicate(is_control)).click();
        self.settle();
    }

    pub fn choose(&mut self, menu: &str, item: &str) {
        self.click(menu);
        self.click(item);
    }

    pub fn click_containing(&mut self, words: &str) {
        let is_button = |node: &AccessKitNode<'_>| node.role() == egui::Role::Button;
        self.harness.get(by().label_contains(words).predicate(is_button)).click();
        self.settle();
    }

    /// The name of the control that has the keyboard.
    pub fn focused(&self) -> Option<String> {
        let is_it = |node: &AccessKitNode<'_>| node.is_focused() && !node.is_root();
        self.harness.query_by(is_it)?.accesskit_node().label()
    }

    pub fn click_at(&mut self, at: Pos2, modifiers: Modifiers) {
        self.drag(at, at, modifiers);
    }

    pub fn drag(&mut self, from: Pos2, to: Pos2, modifiers: Modifiers) {
        let button = |pos, pressed| egui::Event::PointerButton {
            pos,
            button: egui::PointerButton::Primary,
            pressed,
            modifiers,
        };
        for event in [
            egui::Event::ModifiersChanged(modifiers),
            egui::Event::PointerMoved(from),
            button(from, true),
            egui::Event::PointerMoved(from.lerp(to, 0.5)),
            egui::Event::PointerMoved(to),
            button(to, false),
            egui::Event::ModifiersChanged(Modifiers::NONE),
        ] {
            self.harness.event(event);
            self.harness.step();
        }
        self.settle();
    }

    pub fn press(&mut self, key: Key) {
        self.press_with(Modifiers::NONE, key);
    }

    pub fn press_with(&mut self, modifiers: Modifiers, key: Key) {
        self.harness.key_press_modifiers(modifiers, key);
        self.settle();
    }

    /// Replaces the text of a field and presses Enter.
    pub fn enter(&mut self, field: &str, text: &str) {
        self.harness.get_by_label(field).focus();
        self.harness.step();
        self.type_over(text);
    }

    /// The same, in the field that has the keyboard.
    pub fn type_over(&mut self, text: &str) {
        self.press_with(Modifiers::COMMAND, Key::A);
        self.harness.event(egui::Event::Text(text.into()));
        self.press(Key::Enter);
    }

    /// Of a number to drag, whose name a label beside it shares.
    pub fn rect_of_field(&self, name: &str) -> Rect {
        self.harness.get_by_role_and_label(egui::Role::SpinButton, name).rect()
    }

    /// For setting a test up. What is under test is clicked.
    pub fn send(&mut self, command: impl Into<Command>) {
        let ctx = self.harness.ctx.clone();
        self.harness.state_mut().apply(&ctx, command.into());
        self.settle();
    }

    pub fn rect(&self, label: &str) -> Rect {
        self.harness.get_by_label(label).rect()
    }

    /// The value that a row of plots shows at the cursor.
    pub fn plotted_value(&self, name: &str) -> String {
        self.harness.get_by_label(&format!("{name} row")).value().unwrap()
    }

    pub fn shows(&self, text: &str) -> bool {
        self.harness.query_all_by_label_contains(text).next().is_some()
    }

    #[track_caller]
    pub fn assert_shows(&self, text: &str) {
        assert!(self.shows(text), "nothing says {text:?}; error: {:?}", self.app().error());
    }

    /// Unfolds how the selected press was read, if that is needed.
    #[track_caller]
    pub fn assert_story(&mut self, text: &str) {
        if !self.shows(text) {
            // It may be below the panel's edge.
            self.harness.get_by_label("How it was read, and what was tried").click_accesskit();
            self.settle();
        }
        self.assert_shows(text);
    }
}

/// Places on the timeline.
impl Window {
    /// Of the lanes' area, at `x` on the session's axis.
    pub fn timeline_x(&self, x: f64) -> f32 {
        self.app().panels.timeline.span().screen_x(self.rect("Scrubber").x_range(), x)
    }

    pub fn step_x(&self, step: u64) -> f32 {
        let session = self.session();
        self.timeline_x(session.axis.exec_x(session.lanes(), session.lanes().exec_of(step)))
    }

    /// Where an action's lane shows what `step` took.
    pub fn taken_at(&self, action: &str, step: u64) -> Pos2 {
        Pos2::new(self.step_x(step), self.rect(&format!("{action} lane")).bottom() - 7.0)
    }

    /// The steps of the current line that sent this event.
    pub fn steps_of(&self, event: &str) -> Vec<u32> {
        let branch = self.session().branch();
        let sent = branch
            .results
            .events
            .iter()
            .filter(|sent| &*sent.name == event && branch.lanes.is_on_line(sent.exec));
        sent.map(|sent| branch.lanes.exec(sent.exec).step).collect()
    }

    pub fn open_example(name: &str) -> Self {
        let mut window = Self::open(&[&"platformer"]);
        window.click("Examples");
        window.click(name);
        window
    }
}

impl App {
    /// The text of the newest error banner.
    pub fn error(&self) -> Option<&str> {
        let mut banners = self.session.context.notices.banners().iter();
        banners
            .rfind(|it| !matches!(it.topic, Topic::Mismatch | Topic::SavedTest))
            .map(|it| it.text.as_str())
    }
}

impl Session {
    pub fn mismatch(&self) -> Option<tickscope_run::source::Mismatch> {
        self.context.sources.mismatch(self.branch())
    }
}
