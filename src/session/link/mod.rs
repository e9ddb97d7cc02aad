//! Games that run in their own process, each of which extends one branch of the run.
//!
//! No command sends an order itself. After each, the games are told whatever makes them match the
//! transport and the cursor.

mod control;
mod game;
mod lobby;
mod orders;
mod peers;
mod receiving;
#[cfg(test)]
mod tests;

use std::time::{Duration, Instant};

use tickscope_run::source::Sources;

pub use self::{control::LinkedControl, game::LinkedGame, lobby::Lobby};
use self::{orders::SentLoads, peers::PeerCheck};
use super::document::Document;

#[derive(Default)]
pub struct LinkedGames {
    /// This stays set after the game has gone, so that its config file is still watched.
    pub takes_config: bool,
    /// A game that starts again joins this run.
    is_linked_run: bool,
    /// More than one are peers.
    games: Vec<LinkedGame>,
    loads: SentLoads,
    /// The last text of the watched config file, which a game that links later gets too.
    config: Option<String>,
    steps_to_ask_for: u32,
    /// When lockstep last asked for a step.
    asked_at: Option<Instant>,
    /// The step of the breakpoint that paused the games, and the words that said so.
    breakpoint_hit: Option<(u64, String)>,
    peers: PeerCheck,
}

/// What the status bar says about the link.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LinkStatus {
    pub games: usize,
    pub takes_orders: bool,
    /// Set while the game shows a state that the window has sent.
    pub shown_step: Option<u64>,
    /// How many steps never arrived, because the window was behind.
    pub left_out: u64,
    /// Set while a game that should be running has sent no step for unusually long.
    pub silent_for: Option<Duration>,
}

impl LinkedGames {
    /// `None` unless the run came from a link.
    pub fn status(&self) -> Option<LinkStatus> {
        self.is_linked_run.then(|| LinkStatus {
            games: self.games.len(),
            takes_orders: self.takes_orders(),
            shown_step: self.loads.shown_step(),
            left_out: self.games.iter().map(|game| game.left_out).sum(),
            silent_for: self.games.iter().filter_map(|game| game.silence(Instant::now())).max(),
        })
    }

    pub fn is_connected(&self) -> bool {
        !self.games.is_empty()
    }

    /// Whether the transport drives a game. A log on standard input is only followed.
    pub(super) fn takes_orders(&self) -> bool {
        self.games.iter().any(|game| game.connection.takes_orders())
    }

    /// Why the game cannot be given the state at the cursor, if it cannot.
    fn why_no_load(&self, document: &Document, sources: &Sources) -> Option<&'static str> {
        let (branch, exec) = (document.branch(), document.cursor.exec);
        let has_state =
            branch.results.states.has(exec) || sources.can_simulate(branch, exec).is_ok();
        match &self.games[..] {
            [game] if game.connection.is_json() => {
                Some("A game that links in JSON Lines can only play on from its last step.")
            }
            [game] if !game.connection.hello.loads_states => {
                Some("This game has not said that it can load a state.")
            }
            [_] if !has_state => Some("This step is in a gap, so there is no state to load."),
            [_] => None,
            _ => Some("Linked peers cannot load a state, since their session would not follow."),
        }
    }

    /// The first confirmed step at which they differ, if the current branch and the ghost are peers.
    pub(super) fn peer_difference(&self, document: &Document) -> Option<Option<u64>> {
        self.peers.difference_shown_in(document)
    }

    /// Whether the cursor is at the state that a game reached by itself, and still has.
    fn is_at_own_state(&self, document: &Document) -> bool {
        !self.loads.is_showing()
            && document.cursor.exec == document.lanes().tip()
            && self.games.iter().any(|game| game.is_current_in(document))
    }
}
