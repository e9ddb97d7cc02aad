//! Plays a game on any input and reports what happens. Every experiment goes through a [`Runner`],
//! and none holds a state, so it does not matter to them where the game runs.
//!
//! This knows nothing of conditions, scenarios or sessions.

mod branches;
mod hosted;
mod item;
mod lines;
mod prefix;
mod trial;

use std::{ops::ControlFlow, sync::Arc};

use tickscope_engine::TickInput;
use tickscope_format::{
    config::RonError,
    entry::Entry,
    exec::Exec,
    game::{Fault, GameInfo},
};

pub use self::{
    item::Item,
    lines::{LineRun, LinesRun, LinesWanted, SourcePlace, Stop, WatchedChange},
    prefix::{Origin, Prefix, Snapshot},
    trial::{Reads, Report, Trial},
};
use crate::{
    branch::Branch,
    config::Setting,
    job::Progress,
    lanes::Lanes,
    replay::{Halt, WalkVisit},
};

/// Whether to go on. A fault in reading a state ends the trial, as a panic in its step would.
pub type Flow = Result<ControlFlow<()>, Fault>;

/// An experiment leaves out what its runner cannot do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Abilities {
    /// It plays [`Item::Change`].
    pub set_value: bool,
    /// [`Item::Config`] takes effect in the middle of a run.
    pub reconfigure: bool,
    /// It can go on from a [`Snapshot`], so a trial costs only its script.
    pub snapshots: bool,
    /// A step takes about a millisecond, and not a microsecond, so a search should try little.
    pub is_slow: bool,
    /// It answers [`Runner::lines`].
    pub lines: bool,
    /// It answers that too, but with no lines: each change names the system that made it.
    pub systems: bool,
}

/// One game with one seed. Many threads may play trials at once.
pub trait Runner: Sync {
    /// The game as its run knows it. Input and channels are numbered by this.
    fn info(&self) -> &Arc<GameInfo>;

    /// The game as its code is now.
    fn declared(&self) -> &GameInfo;

    fn abilities(&self) -> Abilities;

    fn built_in_config(&self) -> Arc<str>;

    fn check_config(&self, text: &str) -> Result<(), RonError>;

    fn settings(&self, config: &str) -> Result<Vec<Setting>, RonError>;

    /// `config` with `value` at `path`. The game has not checked the result.
    fn set_in_config(&self, config: &str, path: &str, value: &str) -> Result<String, RonError>;

    /// The same game, for a whole run whose snapshots should not push out those of other work.
    fn with_own_cache(&self) -> Box<dyn Runner + '_>;

    /// Calls `visit` for each step and each look of the script, in order, until it breaks. A crash
    /// comes after the reports of all earlier steps.
    ///
    /// The reports depend only on the seed and the trial, never on what is cached.
    fn play(
        &self,
        trial: Trial<'_>,
        progress: &Progress,
        visit: &mut dyn FnMut(&Report<'_>) -> Flow,
    ) -> Result<(), Halt>;

    /// The paths of the config that the game may read in the script, if it can tell.
    fn settings_read(&self, _: Trial<'_>, _: &Progress) -> Result<Option<Vec<String>>, Halt> {
        Ok(None)
    }

    /// The lines of source that run in a step after `prefix`, if it can tell.
    fn lines(
        &self,
        _prefix: &Prefix<'_>,
        _step: &TickInput,
        _: LinesWanted<'_>,
        _: &Progress,
    ) -> Result<Option<LinesRun>, Halt> {
        Ok(None)
    }

    /// Reports each of `execs`. By default, each stretch between two rewinds is one trial.
    fn walk(
        &self,
        lanes: &Lanes,
        execs: &mut dyn ExactSizeIterator<Item = Exec>,
        reads: Reads<'_>,
        progress: &Progress,
        visit: &mut WalkVisit<'_>,
    ) -> Result<(), Halt> {
        branches::walk_by_trials(self, lanes, &Vec::from_iter(execs), reads, progress, visit)
    }

    /// Appends about `count` entries to `branch`, with their results. A fault ends it early and is
    /// returned with it. If asked, a runner that has a pilot lets it drive again where it drove.
    fn play_log(
        &self,
        branch: Branch,
        entries: &mut dyn Iterator<Item = Entry>,
        _count: usize,
        _pilot_again: bool,
        progress: &Progress,
    ) -> Result<(Branch, Option<Halt>), Halt> {
        branches::play_log_at_once(self, branch, entries, progress)
    }

    /// Runs the steps that have no results yet. After a fault, the branch ends at the last good one.
    fn fill_results(&self, branch: &mut Branch, progress: &Progress) -> Result<(), Halt> {
        branch
            .catch_up_by(|lanes, execs, visit| self.walk(lanes, execs, Reads::ALL, progress, visit))
    }

    /// The first execution since the last load whose state is not the recorded one.
    fn first_mismatch(&self, branch: &Branch, progress: &Progress) -> Result<Option<Exec>, Halt> {
        let Branch { lanes, results, .. } = branch;
        let mut execs = (lanes.last_load(lanes.tip()).index()..results.len()).map(Exec::at);
        let (mut mismatch, reads) = (None, Reads { hash: true, ..Reads::default() });
        self.walk(lanes, &mut execs, reads, progress, &mut |exec, state, _| {
            mismatch = (state.hash()? != results.hash(exec)).then_some(exec);
            Ok(mismatch.map_or(ControlFlow::Continue(()), |_| ControlFlow::Break(())))
        })?;
        Ok(mismatch)
    }

    /// A branch at step 0.
    fn new_branch(&self, config: Arc<str>, progress: &Progress) -> Result<Branch, Halt> {
        let mut branch = Branch::new(self.info().clone(), config);
        self.fill_results(&mut branch, progress).map(|()| branch)
    }
}
