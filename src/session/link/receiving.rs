//! Adds what linked games send to the run.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use tickscope_external::link::{Arrival, Connection, StreamBranch, Update};
use tickscope_format::{
    exec::Exec,
    game::GameInfo,
    words::{abridged, counted, grouped, printable},
};
use tickscope_record::link::protocol::{Note, Order};

use super::{LinkedGame, game::refuse, orders::SentLoad, peers::PeerCheck};
use crate::session::{Session, context::SessionContext, error::CommandResult, notices::Topic};

/// A backlog is spread over frames of the window. In one, a game gets this many updates or this much
/// time, whichever is more, so that a window with few frames a second still keeps up.
const UPDATES_PER_POLL: usize = 32;
const TIME_PER_POLL: Duration = Duration::from_millis(8);

impl Session {
    /// Whether a game of this name would join the run, as a peer or in place of one that has ended.
    pub fn is_linked_to(&self, name: &str) -> bool {
        self.context.link.is_linked_run && self.game().name == name
    }

    pub fn can_join(&self, first: &Update) -> bool {
        self.context.link.is_linked_run && StreamBranch::is_of(first, self.game(), self.run.seed)
    }

    /// Adds the game as a new branch. `first` is its first update.
    pub fn join(&mut self, connection: Connection, first: Update) -> CommandResult {
        // A game that was started again must not be taken for a peer of the one that has just ended.
        self.poll_link();
        let game = LinkedGame::start(connection, first, Some(self.game()))?;
        self.share_inputs(&game.branch().info.clone());
        let (branch, SessionContext { document, link, notices, .. }) =
            (game.branch().clone(), &mut self.context);
        notices.clear(Topic::Link);
        notices.clear(Topic::Desync);
        link.peers = PeerCheck::default();
        if link.is_connected() {
            let current = document.run.current;
            document.run.fork(&format!("Peer {}", link.games.len() + 1), branch);
            document.chosen_ghost = Some(document.run.current().clone());
            document.run.current = current;
            notices.say("Another peer has linked. It is the ghost.");
            self.add_game(game);
        } else {
            document.fork("Linked again", branch);
            self.begin_link(game);
            self.context.notices.say("The game has linked again. The run before is the ghost.");
        }
        Ok(())
    }

    /// `game` has the current branch, and is the only one.
    pub(in crate::session) fn begin_link(&mut self, game: LinkedGame) {
        let SessionContext { document, link, .. } = &mut self.context;
        (link.is_linked_run, link.loads, link.breakpoint_hit) = (true, Default::default(), None);
        document.note_played();
        if game.connection.takes_orders() {
            self.transport.follow_live(document);
        }
        self.add_game(game);
    }

    /// Takes in what has arrived. Unlike `update`, it must also be called while the window is hidden.
    pub fn poll_link(&mut self) {
        let mut ended = Vec::new();
        for index in 0..self.context.link.games.len() {
            let (start, mut taken, mut end) = (Instant::now(), 0, None);
            while end.is_none() {
                taken += 1;
                if taken > UPDATES_PER_POLL && start.elapsed() > TIME_PER_POLL {
                    (self.context.jobs.wake)();
                    break;
                }
                match self.context.link.games[index].connection.next(Duration::ZERO) {
                    Some(Arrival::Update(update)) => {
                        end = self.take_update(index, update).err().map(Err)
                    }
                    Some(Arrival::Ended(result)) => end = Some(result),
                    None => break,
                }
            }
            ended.extend(end.map(|end| (index, end)));
        }
        let SessionContext { link, document, notices, .. } = &mut self.context;
        link.peers.update(&link.games, document, notices);
        ended.into_iter().rev().for_each(|(index, end)| self.remove_game(index, end));
        self.poll(Topic::Link, Self::send_orders);
    }

    fn add_game(&mut self, game: LinkedGame) {
        let link = &mut self.context.link;
        link.takes_config |= game.connection.hello.takes_config;
        if let Some(text) = link.config.clone() {
            _ = game.connection.send(&Order::Config(text));
        }
        link.games.push(game);
    }

    fn remove_game(&mut self, index: usize, end: Result<(), String>) {
        let SessionContext { link, notices, .. } = &mut self.context;
        let game = link.games.remove(index);
        link.peers.note_ended(&game);
        let step = grouped(game.branch().lanes.last_number());
        match end {
            Err(why) => notices.raise(Topic::Link, refuse(&game.connection, &why)),
            Ok(()) if game.connection.takes_orders() => {
                notices.say(format!("The game has gone, at step {step}. What arrived is kept."));
            }
            Ok(()) => notices.say(format!("The log has ended at step {step}.")),
        }
        if !link.is_connected() {
            (link.loads, self.transport.continues_live) = Default::default();
            if self.transport.is_live() {
                self.transport.pause();
            }
        }
    }

    /// An error ends the link.
    fn take_update(
        &mut self,
        index: usize,
        Update { notes, chunks }: Update,
    ) -> Result<(), String> {
        let mut continued = None;
        for note in &notes {
            continued = self.take_note(note)?.or(continued);
        }
        let SessionContext { link, document, .. } = &mut self.context;
        let is_followed = link.breakpoint_hit.is_none()
            && link.is_at_own_state(document)
            && link.games[index].is_current_in(document);
        let game = &mut link.games[index];
        game.stream.add_inputs(document.game())?;
        if let Some(load) = &continued {
            game.stream.continue_from(load.cursor.branch_so_far(&load.branch));
        }
        let first_new = game.branch().results.len();
        let appended = game.stream.append(&notes, chunks);
        game.note_growth(&notes, first_new..game.branch().results.len());

        let info = game.branch().info.clone();
        self.share_inputs(&info);
        match continued {
            Some(load) => self.publish_continued(index, &load),
            None => {
                let SessionContext { link, document, .. } = &mut self.context;
                link.games[index].publish(document);
                if is_followed {
                    document.note_played();
                }
            }
        }
        self.poll(Topic::Run, |it| it.check_new_steps(index, first_new));
        appended
    }

    /// Returns the load that the game has played on from, if the note says so.
    fn take_note(&mut self, note: &Note) -> Result<Option<SentLoad>, String> {
        let SessionContext { link, notices, .. } = &mut self.context;
        let shown = |text: &str| abridged(&printable(text));
        match note {
            Note::Continued { id, .. } => {
                return link
                    .loads
                    .take(*id)
                    .ok_or("it loaded a state that was never sent".into())
                    .map(Some);
            }
            Note::LoadFailed(why) => {
                // The game takes no step until it is sent a new pace.
                link.games.iter_mut().for_each(|game| game.pace = None);
                self.transport.pause();
                notices.raise(
                    Topic::Refusal,
                    format!("The game did not load the state: {}", shown(why)),
                );
            }
            Note::Config(text) => {
                notices.clear(Topic::ConfigFile);
                let change = self.context.describe_change(self.lanes().config(), text);
                self.context.notices.say(format!("{change}. The game has taken it."));
            }
            Note::ConfigRefused(why) => {
                let text = format!(
                    "The game refused the config: {}\nIts last good config stays in force.",
                    shown(why)
                );
                notices.raise(Topic::ConfigFile, text);
            }
            Note::Unread(what) => {
                notices.raise(Topic::DamagedFile, format!("The game's log: {}.", shown(what)))
            }
            Note::Confirmed(_) | Note::LeftOut(_) => {}
        }
        Ok(None)
    }

    /// Every branch of a run has the same actions and axes, so all get those that one game has added.
    fn share_inputs(&mut self, info: &Arc<GameInfo>) {
        let SessionContext { link, document, .. } = &mut self.context;
        if **info == *document.game() {
            return;
        }
        let indices: Vec<_> = link.games.iter().map(|game| game.index_in(document)).collect();
        document.change_inputs(info);
        // A wider reach rewrites a branch, which then has another revision.
        for (game, index) in link.games.iter_mut().zip(indices) {
            index.inspect(|&index| {
                game.revision = document.run.branches[index].branch.lanes.revision
            });
        }
        self.plots.flags.resize_with(info.flags.len(), Default::default);
    }

    /// Play from the end of a branch extends it. Play from anywhere else starts a new one.
    fn publish_continued(&mut self, index: usize, load: &SentLoad) {
        let SessionContext { link, document, notices, .. } = &mut self.context;
        let game = &mut link.games[index];
        game.revision = load.branch.lanes.revision;
        let is_at_end = load.edit.is_none() && load.cursor.exec == load.branch.lanes.tip();
        if !is_at_end || game.index_in(document).is_none() {
            let step = grouped(load.branch.lanes.number_at(load.cursor.exec));
            let name = load.edit.clone().unwrap_or(format!("From step {step}"));
            document.fork(&name, game.branch().clone());
            game.revision = game.branch().lanes.revision;
            notices.say(format!("New branch “{name}”. The old future is kept under Branches."));
        }
        game.publish(document);
        // Unless the person has gone on to another state meanwhile.
        if !link.loads.is_showing() && game.is_current_in(document) {
            document.note_played();
        }
        self.transport.continue_on(document);
    }

    /// Looks for a breakpoint in the steps from the execution `first_new` on.
    fn check_new_steps(&mut self, index: usize, first_new: usize) -> CommandResult {
        let cx = &mut self.context;
        let game = &cx.link.games[index];
        if !game.is_current_in(&cx.document) {
            return Ok(());
        }
        let (lanes, results) = (&game.branch().lanes, &game.branch().results);
        let last = lanes.steps();
        if cx.link.breakpoint_hit.is_none() && cx.link.is_at_own_state(&cx.document) {
            let mut new = (first_new..results.len()).map(Exec::at);
            let first = new.find(|&exec| lanes.is_on_line(exec) && results.states.has(exec));
            let Some(first) = first.map(|exec| lanes.exec(exec).step.into()) else { return Ok(()) };
            let said = self.transport.check_breakpoints(cx, first..=last)?;
            cx.link.breakpoint_hit = said.map(|said| (cx.document.step(), said));
        }
        if let Some((step, said)) = cx.link.breakpoint_hit.as_ref().filter(|hit| hit.0 < last)
            && cx.link.takes_orders()
        {
            let late = counted(last - step, "step");
            cx.notices.say(format!("{said} The game stopped {late} late."));
        }
        Ok(())
    }
}
