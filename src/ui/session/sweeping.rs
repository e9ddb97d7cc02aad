//! Trying a range of values in the background.

use std::time::Duration;

use super::{Handled, Session};
use crate::{
    analysis::sweep::{Sweep, ValueRange},
    history::job::Job,
    sim::config::changed_fields,
};

#[derive(Default)]
pub struct Sweeper {
    pub sweep: Option<Sweep>,
    /// The trial that the pointer is on.
    pub pointed: Option<usize>,
    pub(super) job: Option<Job<Sweep>>,
}

impl Session {
    pub(super) fn start_sweep(&mut self, range: ValueRange) -> Handled {
        let (host, seed, branch) = (self.worker()?.host, self.run.seed, self.branch().clone());
        if branch.lanes.steps() == 0 {
            return Err("Play a little first: a range replays this run under each value.".into());
        }
        let pilot_again = self.tuner.pilot_drives_again;
        self.sweeper.job = Some(Job::spawn(&self.wake, move |progress| {
            range.sweep(&host, seed, &branch, pilot_again, progress)
        }));
        Ok(())
    }

    pub(super) fn poll_sweep(&mut self) {
        if let Some(sweep) = Job::finish(&mut self.sweeper.job, Duration::ZERO) {
            (self.sweeper.sweep, self.sweeper.pointed) = (Some(sweep), None);
        }
        // Once another field has changed, the results say nothing of this config.
        let (text, Some(sweep)) = (self.tuner.text(), &mut self.sweeper.sweep) else { return };
        if sweep.base != *text {
            let still_holds =
                changed_fields(&sweep.base, text).iter().all(|(path, ..)| *path == sweep.path);
            sweep.base = text.clone();
            self.sweeper.sweep.take_if(|_| !still_holds);
        }
    }
}
