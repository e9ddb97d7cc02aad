//! A place that trials start from, with what a condition remembers of the steps before it.

use std::{ops::ControlFlow, sync::Arc};

use tickscope_format::{
    game::Fault,
    tree::{Pattern, Value},
};
use tickscope_run::{
    branch::Branch,
    expression::Checked,
    job::Progress,
    replay::Halt,
    runner::{Item, LinesRun, LinesWanted, Origin, Prefix, Reads, Report, Runner, Snapshot, Trial},
};

use super::{ExperimentError, Monitor};

/// Whether a trial goes on.
pub type Flow = Result<ControlFlow<()>, ExperimentError>;

#[derive(Clone)]
pub struct Start<'a> {
    runner: &'a dyn Runner,
    /// Cancels its trials.
    pub progress: &'a Progress,
    prefix: Prefix<'a>,
    monitor: Option<Monitor>,
    /// What the monitor reads.
    paths: Arc<[Pattern]>,
}

/// What it takes to start later trials from a look.
pub struct Kept {
    pub snapshot: Option<Arc<dyn Snapshot>>,
    monitor: Option<Monitor>,
}

impl Kept {
    pub fn of(look: &Report<'_>, monitor: Option<&Monitor>) -> Result<Self, Halt> {
        let snapshot = (look.snapshot)().map_err(Halt::at(look.step))?;
        Ok(Self { snapshot, monitor: monitor.cloned() })
    }
}

impl<'a> Start<'a> {
    /// Step 0 under `config`.
    pub fn new(
        runner: &'a dyn Runner,
        config: Arc<str>,
        condition: Option<&Checked>,
        progress: &'a Progress,
    ) -> Result<Self, ExperimentError> {
        Self::at(runner, Origin::Start(config), None, condition, progress)
    }

    /// The recorded state after `step`. It fails if the game no longer reaches that.
    pub fn recorded(
        runner: &'a dyn Runner,
        branch: &'a Branch,
        step: u64,
        condition: Option<&Checked>,
        progress: &'a Progress,
    ) -> Result<Self, ExperimentError> {
        // A look has neither input nor events, so the steps that `prev` reads are played.
        let (lanes, back) = (&branch.lanes, condition.map_or(0, Checked::steps_back));
        let from = step.saturating_sub(back);
        let origin = Origin::Recorded(lanes, lanes.exec_of(from));
        let start = Self::at(runner, origin, Some(branch), condition, progress)?;
        if from == step {
            return Ok(start);
        }
        let step_of = |step| Item::step_of(lanes, lanes.exec_of(step));
        start.after(Item::along(lanes, from + 1..=step, step_of).collect(), |_| {})
    }

    fn at(
        runner: &'a dyn Runner,
        origin: Origin<'a>,
        recorded: Option<&Branch>,
        condition: Option<&Checked>,
        progress: &'a Progress,
    ) -> Result<Self, ExperimentError> {
        let paths = condition.iter().flat_map(|it| it.fields()).cloned().collect();
        let (prefix, monitor) = (Prefix::new(origin), condition.map(Monitor::new));
        let start = Self { runner, progress, prefix, monitor, paths };
        let (mut kept, reads) = (None, Reads { hash: recorded.is_some(), ..Reads::default() });
        start.play([Item::Look { is_whole: false }].into_iter(), reads, |look, monitor| {
            let halt = Halt::at(look.step);
            if let Some(branch) = recorded
                && look.state.hash().map_err(halt)? != branch.hash_at(look.step)
            {
                return Err(ExperimentError::Differs(look.step));
            }
            let mut monitor = monitor.cloned();
            monitor.iter_mut().try_for_each(|monitor| monitor.read(look)).map_err(halt)?;
            kept = Some(Kept::of(look, monitor.as_ref())?);
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(start.then(Vec::new(), kept.expect("a look is reported")))
    }

    pub fn step(&self) -> u64 {
        self.prefix.step
    }

    /// Plays one trial. `visit` gets each report, and the monitor once that has read the step.
    pub fn play(
        &self,
        mut script: impl Iterator<Item = Item>,
        reads: Reads<'_>,
        mut visit: impl FnMut(&Report<'_>, Option<&Monitor>) -> Flow,
    ) -> Result<(), ExperimentError> {
        let (mut monitor, mut result) = (self.monitor.clone(), Ok(()));
        let channels = reads.channels || monitor.is_some();
        let reads = Reads { channels, paths: &self.paths, ..reads };
        let trial = Trial { prefix: &self.prefix, script: &mut script, reads };
        self.runner.play(trial, self.progress, &mut |report| -> Result<_, Fault> {
            if let (Some(monitor), Some(_)) = (&mut monitor, report.input) {
                monitor.read(report)?;
            }
            Ok(visit(report, monitor.as_ref()).unwrap_or_else(|error| {
                result = Err(error);
                ControlFlow::Break(())
            }))
        })?;
        result
    }

    /// The place after `items`, which it plays. `visit` gets the report of each step.
    pub fn after(
        &self,
        items: Vec<Item>,
        mut visit: impl FnMut(&Report<'_>),
    ) -> Result<Self, ExperimentError> {
        let (mut kept, look) = (None, Item::Look { is_whole: false });
        self.play(items.iter().cloned().chain([look]), Reads::default(), |report, monitor| {
            match report.input {
                Some(_) => visit(report),
                None => kept = Some(Kept::of(report, monitor)?),
            }
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(self.then(items, kept.expect("a look is reported")))
    }

    /// The place after `items`, which a trial has played up to the look that `kept` is from.
    pub fn then(&self, items: Vec<Item>, Kept { snapshot, monitor }: Kept) -> Self {
        let prefix = self.prefix.then(items, snapshot);
        Self { prefix, monitor, paths: self.paths.clone(), ..*self }
    }

    /// The paths of the config that the game may read in `script`, if the runner can tell.
    pub fn settings_read(
        &self,
        mut script: impl Iterator<Item = Item>,
    ) -> Result<Option<Vec<String>>, ExperimentError> {
        let trial = Trial { prefix: &self.prefix, script: &mut script, reads: Reads::default() };
        Ok(self.runner.settings_read(trial, self.progress)?)
    }

    /// The lines of source that the step which ends `script` runs, if the runner can tell.
    pub fn lines(
        &self,
        script: &[Item],
        wanted: LinesWanted<'_>,
    ) -> Result<Option<LinesRun>, ExperimentError> {
        let Some((Item::Step(step), before)) = script.split_last() else { return Ok(None) };
        let prefix = self.prefix.then(before.to_vec(), None);
        Ok(self.runner.lines(&prefix, step, wanted, self.progress)?)
    }

    /// The whole state after `items`.
    pub fn tree_after(&self, items: impl Iterator<Item = Item>) -> Result<Value, ExperimentError> {
        let mut tree = None;
        self.play(items.chain([Item::Look { is_whole: true }]), Reads::default(), |report, _| {
            if report.input.is_none() {
                tree = Some(report.state.tree().map_err(Halt::at(report.step))?);
            }
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(tree.expect("a look is reported"))
    }
}
