//! Replays the run under a range of values of one number in the config, and scores runs.

use std::{sync::Arc, time::Duration};

use tickscope_analysis::{
    score::Score,
    sweep::{Sweep, ValueRange},
};
use tickscope_run::{
    branch::{Branch, StateId},
    config::changed_fields,
};

use super::{context::SessionContext, error::CommandResult, jobs::JobSlot};

#[derive(Clone, Debug, PartialEq)]
pub enum SweepCommand {
    /// `None` clears the last results.
    Try(Option<ValueRange>),
    /// Rates the trials and the branches by an expression. `None` goes back to the built-in results.
    Score(Option<Score>),
    /// Highlights one trial.
    PointAt(Option<usize>),
}

#[derive(Default)]
pub struct Sweeps {
    pub sweep: Option<Sweep>,
    /// The trial under the pointer.
    pub pointed: Option<usize>,
    pub score: Option<Score>,
    /// The range that was tried last, which a new score tries again.
    range: Option<ValueRange>,
    job: JobSlot<CommandResult<Sweep>>,
    scored: Vec<ScoredBranch>,
    scoring: JobSlot<Vec<ScoredBranch>>,
}

/// The last state of a branch, and its score or why it has none.
type ScoredBranch = (StateId, Result<Option<f64>, String>);

impl Sweeps {
    pub fn apply(
        &mut self,
        cx: &SessionContext,
        pilot_again: bool,
        command: SweepCommand,
    ) -> CommandResult {
        match command {
            SweepCommand::Try(Some(range)) => {
                let (game, branch) = (cx.game()?, cx.document.branch().clone());
                if branch.lanes.steps() == 0 {
                    return Err(
                        "Play a little first: a range replays this run under each value.".into()
                    );
                }
                self.range = Some(range.clone());
                let (score, baseline) = (self.score.clone(), cx.baseline());
                self.job.start(&cx.jobs, "Trying the range", move |progress| {
                    baseline.check(u64::MAX, progress)?;
                    Ok(range.sweep(&game, &branch, pilot_again, score.as_ref(), progress))
                });
            }
            SweepCommand::Try(None) => self.clear(),
            SweepCommand::Score(score) => {
                let range =
                    self.range.take().filter(|_| self.sweep.is_some() || self.job.is_running());
                *self = Self { score, ..Self::default() };
                return range.map_or(Ok(()), |range| {
                    self.apply(cx, pilot_again, SweepCommand::Try(Some(range)))
                });
            }
            SweepCommand::PointAt(trial) => self.pointed = trial,
        }
        Ok(())
    }

    pub(super) fn clear(&mut self) {
        *self = Self { score: self.score.take(), ..Self::default() };
    }

    /// `None` until it has been computed.
    pub fn score_of(&self, branch: &Branch) -> Option<&Result<Option<f64>, String>> {
        self.scored.iter().find(|(id, _)| *id == branch.tip_id()).map(|(_, score)| score)
    }

    /// Scores the branches that have no score yet. During play the current one would never keep it.
    fn score_branches(&mut self, cx: &SessionContext, is_moving: bool) -> CommandResult {
        let scored = self.scoring.poll(Duration::ZERO).inspect_err(|_| self.score = None)?;
        self.scored.extend(scored.into_iter().flatten());
        let is_due = !is_moving && !self.scoring.is_running() && !cx.document.is_loading;
        let Some(score) = self.score.clone().filter(|_| is_due) else { return Ok(()) };
        let branches = cx.document.run.whole_branches().map(|(_, named)| &named.branch);
        self.scored.retain(|(id, _)| branches.clone().any(|branch| branch.tip_id() == *id));
        let missing: Vec<Branch> =
            branches.filter(|branch| self.score_of(branch).is_none()).cloned().collect();
        if !missing.is_empty() {
            let sources = cx.sources.clone();
            self.scoring.start(&cx.jobs, "Scoring", move |progress| {
                progress.map_parallel(&missing, |branch, progress| {
                    let result = score.of(branch, &mut sources.clone(), progress);
                    (branch.tip_id(), result.map_err(|error| error.to_string()))
                })
            });
        }
        Ok(())
    }

    /// `config` is the one in use. Once another of its fields changes, the results are dropped.
    pub fn poll(
        &mut self,
        cx: &SessionContext,
        config: &Arc<str>,
        is_moving: bool,
    ) -> CommandResult {
        if let Some(sweep) = self.job.poll(Duration::ZERO)?.transpose()? {
            (self.sweep, self.pointed) = (Some(sweep), None);
        }
        if let Some(sweep) = self.sweep.as_mut().filter(|sweep| sweep.base != *config) {
            let still_holds =
                changed_fields(&sweep.base, config).iter().all(|(path, ..)| *path == sweep.path);
            sweep.base = config.clone();
            self.sweep.take_if(|_| !still_holds);
        }
        self.score_branches(cx, is_moving)
    }
}
