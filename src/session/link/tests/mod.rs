//! Real games and sessions, on sockets in temporary folders and on loopback ports of their own.

mod driving;
mod peers;
mod processes;
mod recorder;
mod refusals;

use std::{
    net::SocketAddr,
    path::Path,
    sync::Arc,
    time::{Duration, Instant},
};

use tickscope_analysis::search::Query;
use tickscope_external::link::{LinkFolder, Listener};
use tickscope_fixtures::{self, linked::Walker};
use tickscope_format::tree::Value;
use tickscope_record::link::Link;
use tickscope_run::{cursor::Cursor, keyframes::DEFAULT_BUDGET_BYTES};

use crate::session::{
    FindCommand, Lobby, Session, SessionCommand, SessionFactory, Topic, TransportCommand,
};

/// Only a hang takes this long.
const GIVE_UP: Duration = Duration::from_secs(60);

/// All that a window does with a link, without the drawing.
struct Debugger {
    session: Session,
    lobby: Lobby,
    factory: SessionFactory,
}

impl Debugger {
    fn in_folder(folder: &Path) -> Self {
        let debugger = Self::listening(folder, None);
        let socket = LinkFolder::inside(folder).socket();
        wait_until(|| socket.exists());
        debugger
    }

    fn on_tcp(folder: &Path) -> Self {
        Self::listening(folder, Some(([127, 0, 0, 1], 0).into()))
    }

    fn listening(folder: &Path, tcp: Option<SocketAddr>) -> Self {
        let hosts = vec![tickscope_fixtures::toy(), tickscope_fixtures::turret()];
        let factory = SessionFactory {
            hosts,
            keyframe_bytes: DEFAULT_BUDGET_BYTES,
            wake: Arc::new(|| {}),
            log_options: Default::default(),
        };
        let listener = Listener::start(Some(LinkFolder::inside(folder)), tcp, factory.wake.clone());
        let session =
            factory.fresh(&factory.hosts[0], factory.hosts[0].built_in_config, 0).unwrap();
        Self { session, lobby: Lobby::new(listener.unwrap(), true), factory }
    }

    fn poll(&mut self) {
        self.session.poll_link();
        if let Some(session) = self.lobby.poll(&mut self.session, &self.factory) {
            self.session = session;
        }
        self.session.update(Duration::from_millis(1));
    }

    #[track_caller]
    fn until(&mut self, mut is_done: impl FnMut(&Self) -> bool) {
        wait_until(|| {
            self.poll();
            is_done(self)
        });
    }

    /// Runs frames of both.
    #[track_caller]
    fn play_until(&mut self, game: &mut Walker, is_done: impl Fn(&Self, &Walker) -> bool) {
        self.until(|debugger| {
            game.frame();
            is_done(debugger, game)
        });
    }

    /// Returns once the game has paused, and all its steps have arrived.
    #[track_caller]
    fn pause(&mut self, game: &mut Walker) {
        self.send(TransportCommand::TogglePlay);
        self.play_until(game, |it, game| game.is_paused && it.steps() == game.state.step);
    }

    #[track_caller]
    fn send(&mut self, command: impl Into<SessionCommand>) {
        self.session.apply(command).unwrap();
    }

    fn seek(&mut self, step: u64) {
        let step = self.session.lanes().step_numbered(step).unwrap();
        self.send(TransportCommand::Seek(Cursor::on_step(self.session.lanes(), step)));
    }

    fn break_on(&mut self, event: &str) {
        self.send(FindCommand::ToggleBreakpoint(Query::event(event).unwrap()));
    }

    fn games(&self) -> usize {
        self.session.context.link.games.len()
    }

    fn steps(&self) -> u64 {
        self.session.lanes().last_number()
    }

    fn status(&self) -> &str {
        &self.session.context.notices.status
    }

    fn banner(&self, topic: Topic) -> Option<&str> {
        let mut banners = self.session.context.notices.banners().iter();
        banners.find(|banner| banner.topic == topic).map(|banner| &*banner.text)
    }

    fn branch_names(&self) -> Vec<&str> {
        self.session.run.branches.iter().map(|named| &*named.name).collect()
    }

    /// A whole number in the state of a step of the current branch.
    fn number(&self, step: u64, path: &str) -> Option<i64> {
        let (branch, mut sources) = (self.session.branch(), self.session.context.sources.clone());
        let value = sources.of(branch).ok()?.value(
            branch,
            branch.lanes.step_numbered(step)?,
            &path.parse().unwrap(),
            &Default::default(),
        );
        value.ok()?.as_ref().and_then(Value::number).map(|number| number as i64)
    }
}

fn link_to(folder: &Path) -> Link {
    Link::to(folder.to_str().unwrap())
}

/// A running game, whose first ten steps have arrived.
fn linked(link: impl FnOnce(Link) -> Link) -> (tempfile::TempDir, Debugger, Walker) {
    let folder = tempfile::tempdir().unwrap();
    let mut debugger = Debugger::in_folder(folder.path());
    let mut game = Walker::linked(link(link_to(folder.path())));
    debugger.play_until(&mut game, |it, _| it.games() == 1 && it.steps() >= 10);
    (folder, debugger, game)
}

#[track_caller]
fn wait_until(mut is_done: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_done() {
        assert!(start.elapsed() < GIVE_UP, "gave up waiting");
        std::thread::sleep(Duration::from_millis(1));
    }
}
