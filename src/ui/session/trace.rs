//! One number over the steps of one branch, kept up to date as that grows or changes.

use std::{ops::Range, sync::Arc, time::Duration};

use crate::{
    history::{
        branch::Branch,
        job::{Job, Progress, Wake},
        replay::{CONTINUE, Halt, Replayer},
        rows::Lineage,
        series::StepSeries,
    },
    sim::tree::{Path, Value},
};

/// This many new steps are taken in on the spot, as they are in live play. More go to a worker.
const READ_ON_THE_SPOT: u64 = 20_000;
const REPLAYED_ON_THE_SPOT: u64 = 200;

/// A number that the run holds for every step.
#[derive(Clone, Copy)]
pub enum Quantity {
    Channel(usize),
    /// 1 where the flag with this bit is on.
    Flag(usize),
    Axis {
        seat: usize,
        number: usize,
    },
}

impl Quantity {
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
    /// Shared, so that a worker makes its own copy off the window's thread.
    pub steps: Arc<StepSeries>,
    job: Option<Job<Result<StepSeries, Lineage>>>,
    /// A replay that failed would fail again, until the line ends in another state.
    failed_at: Option<Lineage>,
}

impl LiveSeries {
    pub fn fraction(&self) -> Option<f32> {
        self.job.as_ref().map(Job::fraction)
    }

    pub(super) fn read(&mut self, quantity: Quantity, branch: &Branch, wake: &Wake) {
        let Some(missing) = self.work_to_do(branch) else { return };
        if missing.end - missing.start <= READ_ON_THE_SPOT {
            return quantity.extend(Arc::make_mut(&mut self.steps), branch);
        }
        self.extend_behind(branch, wake, move |steps, branch, _| {
            quantity.extend(steps, branch);
            Ok(())
        });
    }

    /// For a field, which was never logged. It has a gap wherever the replay goes astray.
    pub(super) fn replay(
        &mut self,
        path: &Path,
        branch: &Branch,
        replayer: Option<&mut Replayer>,
        wake: &Wake,
    ) {
        let Some((missing, replayer)) = self.work_to_do(branch).zip(replayer) else { return };
        if missing.end - missing.start <= REPLAYED_ON_THE_SPOT {
            // These states are at hand, so no step runs twice.
            let steps = Arc::make_mut(&mut self.steps);
            let read = missing.into_iter().try_for_each(|step| {
                let value = replayer.value_at(branch, step, path, &Progress::default());
                value.map(|value| steps.push(branch, number(value)))
            });
            self.failed_at = read.is_err().then(|| branch.lanes.tip_lineage());
            return;
        }
        let (path, mut replayer) = (path.clone(), replayer.clone());
        self.extend_behind(branch, wake, move |steps, branch, progress| {
            let missing = missing.start as usize..missing.end as usize;
            let execs = missing.map(|step| branch.lanes.exec_of(step as u64));
            replayer.walk(&branch.lanes, execs, progress, &mut |exec, state, _| {
                let is_recorded = state.hash()? == branch.results.hash(exec);
                steps.push(branch, number(state.value_at(&path)?.filter(|_| is_recorded)));
                CONTINUE
            })
        });
    }

    /// Takes in finished work, drops what no longer holds, and says which steps nobody is reading.
    fn work_to_do(&mut self, branch: &Branch) -> Option<Range<u64>> {
        match Job::finish(&mut self.job, Duration::ZERO) {
            Some(Ok(steps)) => self.steps = Arc::new(steps),
            Some(Err(tip)) => self.failed_at = Some(tip),
            None => {}
        }
        if !self.steps.belongs_to(branch) {
            Arc::make_mut(&mut self.steps).missing(branch);
        }
        let is_idle = self.job.is_none() && self.failed_at != Some(branch.lanes.tip_lineage());
        Some(self.steps.lacking(branch)).filter(|missing| is_idle && !missing.is_empty())
    }

    fn extend_behind(
        &mut self,
        branch: &Branch,
        wake: &Wake,
        extend: impl FnOnce(&mut StepSeries, &Branch, &Progress) -> Result<(), Halt> + Send + 'static,
    ) {
        let (steps, branch) = (self.steps.clone(), branch.clone());
        self.job = Some(Job::spawn(wake, move |progress| {
            let mut steps = Arc::unwrap_or_clone(steps);
            extend(&mut steps, &branch, progress)
                .map(|()| steps)
                .map_err(|_| branch.lanes.tip_lineage())
        }));
    }
}

fn number(value: Option<Value>) -> f64 {
    value.and_then(|value| value.number()).unwrap_or(f64::NAN)
}
