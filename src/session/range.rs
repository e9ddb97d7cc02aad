//! Replays the run under a range of values of one number in the config.

use std::{sync::Arc, time::Duration};

use super::{context::SessionContext, error::CommandResult, jobs::JobSlot};
use crate::{
    analysis::sweep::{Sweep, ValueRange},
    sim::config::changed_fields,
};

#[derive(Clone, Debug, PartialEq)]
pub enum RangeCommand {
    /// `None` clears the last results.
    Try(Option<ValueRange>),
    /// Highlights one trial.
    PointAt(Option<usize>),
}

#[derive(Default)]
pub struct RangeTrials {
    pub sweep: Option<Sweep>,
    /// The trial under the pointer.
    pub pointed: Option<usize>,
    job: JobSlot<Sweep>,
}

impl RangeTrials {
    pub fn apply(
        &mut self,
        cx: &SessionContext,
        pilot_again: bool,
        command: RangeCommand,
    ) -> CommandResult {
        match command {
            RangeCommand::Try(Some(range)) => {
                let (host, seed, branch) =
                    (cx.game()?.host, cx.document.run.seed, cx.document.branch().clone());
                if branch.lanes.steps() == 0 {
                    return Err(
                        "Play a little first: a range replays this run under each value.".into()
                    );
                }
                self.job.start(&cx.jobs, "Trying the range", move |progress| {
                    range.sweep(&host, seed, &branch, pilot_again, progress)
                });
            }
            RangeCommand::Try(None) => *self = Self::default(),
            RangeCommand::PointAt(trial) => self.pointed = trial,
        }
        Ok(())
    }

    /// `config` is the one in use. Once another of its fields changes, the results are dropped.
    pub fn poll(&mut self, config: &Arc<str>) -> CommandResult {
        if let Some(sweep) = self.job.poll(Duration::ZERO)? {
            (self.sweep, self.pointed) = (Some(sweep), None);
        }
        if let Some(sweep) = self.sweep.as_mut().filter(|sweep| sweep.base != *config) {
            let still_holds =
                changed_fields(&sweep.base, config).iter().all(|(path, ..)| *path == sweep.path);
            sweep.base = config.clone();
            self.sweep.take_if(|_| !still_holds);
        }
        Ok(())
    }
}
