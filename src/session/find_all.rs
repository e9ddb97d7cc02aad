//! Finds every step that matches a query, in the background, and shows hits as they come.

use std::{
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use tickscope_analysis::search::{Hits, Query};
use tickscope_format::exec::Exec;
use tickscope_run::{
    branch::{Branch, StateId},
    evaluate::EvaluationError,
};

use super::{
    context::SessionContext,
    jobs::{JobError, JobSlot},
};

pub struct FindAll {
    pub query: Query,
    /// Those found so far.
    pub hits: Hits,
    /// The last step of the branch when the search began.
    pub last_step: u64,
    /// The search was cancelled or failed, so there may be more hits.
    pub has_stopped_early: bool,
    end: (Exec, StateId),
    /// The worker's list. Only its last hit can still grow.
    shared: Arc<Mutex<Hits>>,
    job: JobSlot<Result<(), EvaluationError>>,
}

impl FindAll {
    pub fn start(cx: &SessionContext, query: Query) -> Self {
        let (mut sources, branch) = (cx.sources.clone(), cx.document.branch().clone());
        let (last_step, end) = (branch.lanes.steps(), (branch.lanes.tip(), branch.tip_id()));
        let (shared, mut job) = (Arc::<Mutex<Hits>>::default(), JobSlot::default());
        let (found, sought) = (shared.clone(), query.clone());
        job.start(&cx.jobs, "Finding all", move |progress| {
            sought.find_all(&branch, &mut sources, progress, |step| {
                sought.add_hit(&mut found.lock().unwrap_or_else(PoisonError::into_inner), step);
            })
        });
        Self { query, hits: Hits::new(), last_step, has_stopped_early: false, end, shared, job }
    }

    /// How far the search has got, while it runs.
    pub fn fraction(&self) -> Option<f32> {
        self.job.fraction()
    }

    /// Whether every step that was searched is still a step of `branch`.
    pub fn holds_for(&self, branch: &Branch) -> bool {
        let (exec, id) = self.end;
        branch.has_state(exec, id) && branch.lanes.is_on_line(exec)
    }

    /// Takes in the new hits, and the error if the search has ended with one.
    pub fn poll(&mut self, wait: Duration) -> Result<Option<EvaluationError>, JobError> {
        if !self.job.is_running() {
            return Ok(None);
        }
        let result = self.job.poll(wait).map(|ended| ended.and_then(Result::err));
        self.has_stopped_early = result != Ok(None);
        self.hits.pop();
        let found = self.shared.lock().unwrap_or_else(PoisonError::into_inner);
        self.hits.extend_from_slice(&found[self.hits.len()..]);
        result
    }
}
