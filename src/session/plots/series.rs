//! One number for each step of a branch, kept up to date as the branch grows or changes.

use std::{
    ops::{ControlFlow, Range},
    sync::Arc,
    time::Duration,
};

use tickscope_run::{
    branch::{Branch, StateId},
    evaluate::{EvaluationError, scan, value_at},
    expression::Checked,
    job::Progress,
    series::StepSeries,
    source::{Sources, StateError},
};

use crate::session::jobs::{JobError, JobSlot, Jobs};

/// Up to this many new steps are added at once, as in live play. More go to a worker.
const MAX_READ_AT_ONCE: u64 = 20_000;
const MAX_STATES_AT_ONCE: u64 = 200;

/// A number that the run stores for every step.
#[derive(Clone, Copy)]
pub enum StoredNumber {
    Channel(usize),
    /// 1 where the flag with this bit is on.
    Flag(usize),
    Axis {
        seat: usize,
        number: usize,
    },
}

impl StoredNumber {
    fn extend(self, steps: &mut StepSeries, branch: &Branch) {
        let Branch { lanes, results, .. } = branch;
        for exec in steps.missing(branch).map(|step| lanes.exec_of(step)) {
            let value = match self {
                Self::Channel(channel) => results.channel(exec, channel).into(),
                Self::Flag(bit) => (results.flags(exec) >> bit & 1).into(),
                Self::Axis { seat, number } => {
                    lanes.exec(exec).input.seat(seat).axis(number).into()
                }
            };
            steps.push(branch, value);
        }
    }
}

#[derive(Default)]
pub struct LiveSeries {
    /// Shared, so that a worker can copy it off the window's thread.
    pub steps: Arc<StepSeries>,
    job: JobSlot<Option<StepSeries>>,
    /// The branch's last state when work last began. Work that fails is not repeated until this
    /// changes.
    tried_at: Option<StateId>,
}

impl LiveSeries {
    pub fn fraction(&self) -> Option<f32> {
        self.job.fraction()
    }

    pub(super) fn update_stored(
        &mut self,
        number: StoredNumber,
        branch: &Branch,
        jobs: &Jobs,
    ) -> Result<(), JobError> {
        let Some(missing) = self.missing_steps(branch)? else { return Ok(()) };
        if missing.end - missing.start <= MAX_READ_AT_ONCE {
            number.extend(Arc::make_mut(&mut self.steps), branch);
            self.tried_at = None;
        } else {
            self.extend_on_worker(branch, jobs, move |steps, branch, _| {
                number.extend(steps, branch);
                Ok(())
            });
        }
        Ok(())
    }

    /// There is a gap wherever the expression has no value, or the recorded state cannot be read.
    pub(super) fn update_expression(
        &mut self,
        expression: &Checked,
        branch: &Branch,
        sources: &mut Sources,
        jobs: &Jobs,
    ) -> Result<(), JobError> {
        let Some(missing) = self.missing_steps(branch)? else { return Ok(()) };
        if missing.end - missing.start <= MAX_STATES_AT_ONCE {
            // In live play these states are cached, so no step runs twice.
            let (steps, progress) = (Arc::make_mut(&mut self.steps), Progress::default());
            for step in missing {
                match value_at(expression, branch, sources, step, &progress) {
                    Err(EvaluationError::State(StateError::Halt(_))) => return Ok(()),
                    value => steps.push_value(branch, value.ok().flatten()),
                }
            }
            self.tried_at = None;
            return Ok(());
        }
        let (expression, mut sources) = (expression.clone(), sources.clone());
        self.extend_on_worker(branch, jobs, move |steps, branch, progress| {
            let missing = missing.start..=missing.end - 1;
            scan(&expression, branch, &mut sources, missing, progress, |_, value| {
                steps.push_value(branch, value.ok().flatten());
                Ok(ControlFlow::Continue(()))
            })
        });
        Ok(())
    }

    /// Takes in finished work, drops values that no longer hold, and returns the steps to work on.
    fn missing_steps(&mut self, branch: &Branch) -> Result<Option<Range<u64>>, JobError> {
        match self.job.poll(Duration::ZERO) {
            Ok(Some(Some(steps))) => (self.steps, self.tried_at) = (Arc::new(steps), None),
            Ok(_) => {}
            Err(error) => {
                self.tried_at.take_if(|_| error == JobError::Cancelled);
                return Err(error);
            }
        }
        if !self.steps.belongs_to(branch) {
            Arc::make_mut(&mut self.steps).missing(branch);
        }
        let missing = self.steps.lacking(branch);
        let is_due = !self.job.is_running()
            && !missing.is_empty()
            && self.tried_at.replace(branch.tip_id()) != Some(branch.tip_id());
        Ok(is_due.then_some(missing))
    }

    fn extend_on_worker(
        &mut self,
        branch: &Branch,
        jobs: &Jobs,
        extend: impl FnOnce(&mut StepSeries, &Branch, &Progress) -> Result<(), EvaluationError>
        + Send
        + 'static,
    ) {
        let (steps, branch) = (self.steps.clone(), branch.clone());
        self.job.start(jobs, "Plotting", move |progress| {
            let mut steps = Arc::unwrap_or_clone(steps);
            extend(&mut steps, &branch, progress).ok().map(|()| steps)
        });
    }
}

#[cfg(test)]
mod tests {
    use tickscope_fixtures::{scripted, toy};

    use super::*;

    #[test]
    fn a_worker_that_panics_is_reported_once_and_not_started_again() {
        let ((_, branch, _), jobs) =
            (scripted(toy(), "60", "Until(10)"), Jobs::new(Arc::new(|| {})));
        let mut series = LiveSeries::default();
        assert_eq!(series.missing_steps(&branch), Ok(Some(0..11)));
        series.extend_on_worker(&branch, &jobs, |_, _, _| panic!("oops"));
        let error = std::iter::repeat_with(|| series.missing_steps(&branch)).find_map(Result::err);
        assert_eq!(error, Some(JobError::Panicked { label: "Plotting", message: "oops".into() }));
        assert_eq!((series.missing_steps(&branch), jobs.oldest()), (Ok(None), None));
    }
}
