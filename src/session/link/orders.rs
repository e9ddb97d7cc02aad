//! Tells the linked games what the transport and the cursor ask of them.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use tickscope_format::{
    exec::Exec,
    tree::{Path, Value},
    words::abridged,
};
use tickscope_record::link::protocol::{Load, Order};
use tickscope_run::{
    branch::{Branch, StateId},
    cursor::Cursor,
    job::Progress,
    source::Sources,
};

use super::LinkedGames;
use crate::session::{
    Session, context::SessionContext, document::Document, error::CommandResult,
    transport::Transport,
};

/// A game goes on from the last state that it loaded, which may be a few behind the last one sent.
const REMEMBERED_LOADS: usize = 32;
/// A game may let a request for a step pass, as one does that waits for its peer.
const ASK_AGAIN_AFTER: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct SentLoads {
    recent: VecDeque<SentLoad>,
    count: u64,
    /// The state of the newest, until the game plays on from it.
    shown: Option<(Exec, StateId)>,
}

#[derive(Clone)]
pub struct SentLoad {
    id: u64,
    pub branch: Branch,
    pub cursor: Cursor,
    /// `path = value`, if a value was edited.
    pub edit: Option<String>,
}

impl SentLoads {
    pub fn is_showing(&self) -> bool {
        self.shown.is_some()
    }

    /// Its number.
    pub fn shown_step(&self) -> Option<u64> {
        let last = self.recent.back().filter(|_| self.is_showing())?;
        Some(last.branch.lanes.number_at(last.cursor.exec))
    }

    /// The load that a game has played on from.
    pub fn take(&mut self, id: u64) -> Option<SentLoad> {
        self.shown.take_if(|_| id == self.count);
        self.recent.iter().find(|load| load.id == id).cloned()
    }
}

impl Session {
    pub(in crate::session) fn send_orders(&mut self) -> CommandResult {
        let SessionContext { link, document, sources, .. } = &mut self.context;
        if !link.takes_orders() {
            return Ok(());
        }
        self.transport.continues_live = link.why_no_load(document, sources).is_none()
            || link.games.iter().any(|game| game.is_current_in(document));
        let sent = link.show_cursor(document, sources);
        // A game that did not get the state must not play on from another.
        if sent.is_err() {
            self.transport.pause();
            link.steps_to_ask_for = 0;
        }
        sent.and(link.set_pace(document, &self.transport))
    }
}

impl LinkedGames {
    pub(in crate::session) fn send_config(&mut self, text: String) -> CommandResult {
        let order = Order::Config(self.config.insert(text).clone());
        Ok(self.games.iter().try_for_each(|game| game.connection.send(&order))?)
    }

    /// Loads the state at the cursor with one value replaced.
    pub(super) fn load_with_value(
        &mut self,
        document: &Document,
        sources: &mut Sources,
        path: String,
        value: String,
    ) -> CommandResult {
        self.why_no_load(document, sources).map_or(Ok(()), Err)?;
        let refused = |cause: &str| format!("{path} cannot be set to {value}: {cause}.");
        let keys = path.parse::<Path>().map_err(|error| refused(&error.to_string()))?;
        let (branch, exec) = (document.branch(), document.cursor.exec);
        let state = sources.of(branch).and_then(|it| it.state(branch, exec, &Progress::default()));
        let old = state.ok().and_then(|state| state.value_at(&keys).ok()?);
        let text = match (old.filter(|_| !keys.0.is_empty()), value.trim().parse()) {
            (Some(Value::Timer(timer)), Ok(steps)) => {
                timer.text_with_steps_to_go(steps).map_err(|why| refused(&why))?
            }
            (Some(_), _) => value.clone(),
            (None, _) => return Err(refused("the state has no such field").into()),
        };
        let name = abridged(&format!("{path} = {value}"));
        self.load(document, sources, Some((name, (path, text))))
    }

    fn show_cursor(&mut self, document: &Document, sources: &mut Sources) -> CommandResult {
        let (branch, cursor) = (document.branch(), document.cursor);
        if self.loads.shown == Some((cursor.exec, branch.state_id(cursor.exec))) {
            // The cursor may be on the same state in another branch, which play must then continue.
            if let Some(last) = self.loads.recent.back_mut().filter(|last| last.edit.is_none())
                && last.branch.lanes.revision != branch.lanes.revision
            {
                (last.branch, last.cursor) = (branch.clone(), cursor);
            }
        } else if !self.is_at_own_state(document) && self.why_no_load(document, sources).is_none() {
            self.load(document, sources, None)?;
        }
        Ok(())
    }

    /// `edit` is a name for the new branch, and a path with its new value.
    fn load(
        &mut self,
        document: &Document,
        sources: &mut Sources,
        edit: Option<(String, (String, String))>,
    ) -> CommandResult {
        let (branch, cursor, (name, edit)) = (document.branch(), document.cursor, edit.unzip());
        let state =
            sources.of(branch).and_then(|it| it.state(branch, cursor.exec, &Progress::default()));
        let tree =
            state.map_err(|error| error.to_string())?.tree_to_store().map_err(|fault| fault.0)?;
        let (game, loads) = (&mut self.games[0], &mut self.loads);
        let (id, step) = (loads.count + 1, branch.lanes.number_at(cursor.exec));
        game.connection.send(&Order::Load(Load { id, step, tree: tree.to_bytes(), edit }))?;
        (game.pace, game.owes_step) = (Some(Order::Pause), false);
        (loads.count, loads.shown) = (id, Some((cursor.exec, branch.state_id(cursor.exec))));
        if loads.recent.len() == REMEMBERED_LOADS {
            loads.recent.pop_front();
        }
        loads.recent.push_back(SentLoad { id, branch: branch.clone(), cursor, edit: name });
        Ok(())
    }

    fn set_pace(&mut self, document: &Document, transport: &Transport) -> CommandResult {
        let speed = f64::from(transport.speed).exp2();
        let is_lockstep =
            transport.is_live() && transport.is_lockstep && !transport.breakpoints.is_empty();
        let pace =
            if transport.is_live() && !is_lockstep { Order::Run { speed } } else { Order::Pause };
        for game in self.games.iter_mut().filter(|game| game.pace.as_ref() != Some(&pace)) {
            game.connection.send(game.pace.insert(pace.clone()))?;
            game.heard_at = Instant::now();
        }
        for _ in 0..std::mem::take(&mut self.steps_to_ask_for) {
            self.games.iter().try_for_each(|game| game.connection.send(&Order::Step))?;
        }
        if is_lockstep {
            let rate = speed * f64::from(document.game().steps_per_second);
            self.ask_in_lockstep(Duration::from_secs_f64(rate.recip()))?;
        }
        Ok(())
    }

    /// Asks for the next step once it is due and the last one has been checked.
    fn ask_in_lockstep(&mut self, step_length: Duration) -> CommandResult {
        let waited = self.asked_at.map_or(Duration::MAX, |at| at.elapsed());
        let is_waiting = self.games.iter().any(|game| game.owes_step);
        if waited < step_length || (is_waiting && waited < ASK_AGAIN_AFTER) {
            return Ok(());
        }
        // The time left over counts, or a window at the game's own rate would ask in every other frame.
        let spare = (waited - step_length).min(step_length);
        self.asked_at = Instant::now().checked_sub(spare);
        for game in self.games.iter_mut().filter(|game| game.owes_step || !is_waiting) {
            // The pause cancels a request that the game has not yet taken.
            [Order::Pause, Order::Step].iter().try_for_each(|order| game.connection.send(order))?;
            game.owes_step = true;
        }
        Ok(())
    }
}
