//! One linked game, and the branch that it extends.

use std::{
    ops::Range,
    time::{Duration, Instant},
};

use tickscope_external::link::{Connection, StreamBranch, Update};
use tickscope_format::{exec::Exec, game::GameInfo};
use tickscope_record::link::protocol::{Note, Order};
use tickscope_run::{branch::Branch, lanes::Revision};

use crate::session::{document::Document, error::CommandResult};

/// A running game counts as silent after this long, or after a few of its steps if they are slow.
const MIN_SILENCE: Duration = Duration::from_secs(2);
const SILENT_STEPS: f64 = 3.0;

pub struct LinkedGame {
    pub(super) connection: Connection,
    pub(super) stream: StreamBranch,
    /// Finds its branch in the run, where that may be renamed, moved or deleted.
    pub(super) revision: Revision,
    /// The last of `Run` and `Pause` that it was given, or that another order implied.
    pub(super) pace: Option<Order>,
    /// It has been asked for a step that has not arrived.
    pub(super) owes_step: bool,
    pub(super) left_out: u64,
    /// When its last step arrived or its pace last changed.
    pub(super) heard_at: Instant,
    said_confirmed: Option<u64>,
    /// The number of the last step that ran on no prediction.
    last_certain: Option<u64>,
}

impl LinkedGame {
    /// `known` is the game of the run that it joins.
    pub fn start(
        connection: Connection,
        first: Update,
        known: Option<&GameInfo>,
    ) -> CommandResult<Self> {
        let notes = first.notes.clone();
        let stream = StreamBranch::start(first, known).map_err(|why| refuse(&connection, &why))?;
        let (revision, execs) = (stream.branch().lanes.revision, stream.branch().results.len());
        let (pace, owes_step, left_out, said_confirmed, last_certain) = Default::default();
        let mut game = Self {
            connection,
            stream,
            revision,
            pace,
            owes_step,
            left_out,
            heard_at: Instant::now(),
            said_confirmed,
            last_certain,
        };
        game.note_growth(&notes, 0..execs);
        Ok(game)
    }

    pub fn seed(&self) -> u64 {
        self.stream.seed
    }

    pub fn branch(&self) -> &Branch {
        self.stream.branch()
    }

    pub(super) fn index_in(&self, document: &Document) -> Option<usize> {
        document.index_of(self.revision)
    }

    pub(super) fn is_current_in(&self, document: &Document) -> bool {
        document.lanes().revision == self.revision
    }

    /// How long it has sent no step, if it was told to run and that is unusually long.
    pub(super) fn silence(&self, now: Instant) -> Option<Duration> {
        let speed = match self.pace {
            Some(Order::Run { speed }) => speed,
            _ => self.owes_step.then_some(1.0)?,
        };
        let rate = speed * f64::from(self.branch().info.steps_per_second);
        let longest = Duration::from_secs_f64(SILENT_STEPS / rate).max(MIN_SILENCE);
        Some(now - self.heard_at).filter(|&silence| silence > longest)
    }

    /// The number of the last step that no rollback will replace.
    pub(super) fn confirmed(&self) -> Option<u64> {
        Some(self.said_confirmed.or(self.last_certain)?.min(self.branch().lanes.last_number()))
    }

    /// Call it after `execs` were added to the branch.
    pub(super) fn note_growth(&mut self, notes: &[Note], execs: Range<usize>) {
        for note in notes {
            match *note {
                Note::Confirmed(step) => self.said_confirmed = Some(step),
                Note::LeftOut(steps) => self.left_out = steps,
                _ => {}
            }
        }
        if !execs.is_empty() {
            (self.owes_step, self.heard_at) = (false, Instant::now());
        }
        let Branch { lanes, results, info, .. } = self.stream.branch();
        // The only flag of a capture is `predicted`.
        let is_certain = |&exec: &Exec| {
            !info.has_reported_steps || (results.flags(exec) == 0 && results.states.has(exec))
        };
        let certain = execs.rev().map(Exec::at).filter(|&it| lanes.is_on_line(it)).find(is_certain);
        self.last_certain = certain.map(|exec| lanes.number_at(exec)).or(self.last_certain);
    }

    /// Puts its branch in the run, and in the ghost if it is that.
    pub(super) fn publish(&mut self, document: &mut Document) {
        let branch = self.branch().clone();
        let index = self.index_in(document).unwrap_or_else(|| {
            // Its branch was deleted or undone, but the game has played on.
            let current = document.run.current;
            document.run.fork("Linked", branch.clone());
            std::mem::replace(&mut document.run.current, current)
        });
        self.revision = branch.lanes.revision;
        document.replace_grown(index, branch);
        document.is_unsaved = true;
    }
}

/// Tells the game why, and returns the words for the person.
pub(super) fn refuse(connection: &Connection, why: &str) -> String {
    _ = connection.send(&Order::Refused(why.into()));
    let source = if connection.takes_orders() { "the linked game" } else { "standard input" };
    format!("Stopped reading {source}: {why}.")
}
