//! Finds the fields that never change, in a game that declares none, so that State can fold them.

use std::{
    ops::RangeInclusive,
    sync::Arc,
    time::{Duration, Instant},
};

use tickscope_format::{exec::Exec, stored::StateSpan};
use tickscope_run::{branch::Branch, lanes::Revision, stored::activity::Activity};

use super::{context::SessionContext, error::CommandResult, jobs::JobSlot};

/// A run is read only once it has stopped growing for this long, so that rows stay in their places.
const REST: Duration = Duration::from_millis(300);

#[derive(Default)]
pub struct Constants {
    /// It also holds what earlier branches did, which can only make fewer fields constant.
    activity: Arc<Activity>,
    /// The spans that it was last made from.
    read: Vec<StateSpan>,
    /// How many of the current branch's spans are among those.
    known: usize,
    /// The branch as it was last seen, with the number of its spans.
    seen: Option<(Revision, usize)>,
    /// When to read the rest.
    due: Option<Instant>,
    job: JobSlot<Option<(Activity, Vec<StateSpan>)>>,
}

/// What is known of the current branch.
pub struct KnownConstants<'a> {
    pub activity: &'a Arc<Activity>,
    /// The numbers of the steps that it holds for, unless those are all.
    pub only_in: Option<RangeInclusive<u64>>,
}

impl Constants {
    pub fn of(&self, branch: &Branch) -> Option<KnownConstants<'_>> {
        let spans = branch.results.states.spans().get(..self.known)?;
        let (first, end) = (spans.first()?.execs.start, spans.last()?.execs.end);
        let number = |exec| branch.lanes.number_at(Exec::at(exec));
        // A capture may begin with a stand-in for the steps that it lacks.
        let is_all = first <= 1 && end == branch.results.len();
        let only_in = (!is_all).then(|| number(first)..=number(end - 1));
        Some(KnownConstants { activity: &self.activity, only_in })
    }

    /// Whether `update` has work to start, and so must be called again.
    pub fn is_waiting(&self) -> bool {
        self.due.is_some()
    }

    pub fn is_reading(&self) -> bool {
        self.job.is_running()
    }

    pub(super) fn update(&mut self, cx: &SessionContext, is_moving: bool) -> CommandResult {
        let branch = cx.document.branch();
        if !branch.info.has_undeclared_fields || cx.document.is_loading {
            return Ok(());
        }
        let (spans, now) = (branch.results.states.spans(), Instant::now());
        let seen = Some((branch.lanes.revision, spans.len()));
        let (is_first, is_new) = (self.seen.is_none(), self.seen != seen);
        if is_new || is_moving {
            self.job.cancel();
            self.count_known(spans);
            let due = if is_first { now } else { now + REST };
            (self.seen, self.due) = (seen, (self.known < spans.len()).then_some(due));
        }
        if let Some((activity, read)) = self.job.poll(Duration::ZERO)?.flatten() {
            (self.activity, self.read) = (Arc::new(activity), read);
            self.count_known(spans);
        }
        if self.due.take_if(|due| *due <= now && !is_moving).is_some() {
            let (activity, mut spans, known) = (self.activity.clone(), spans.to_vec(), self.known);
            self.job.start(&cx.jobs.unlisted(), "Finding what changes", move |progress| {
                let mut activity = Arc::unwrap_or_clone(activity);
                spans.truncate(known + activity.add(&spans[known..], progress).ok()?);
                Some((activity, spans))
            });
        }
        Ok(())
    }

    fn count_known(&mut self, spans: &[StateSpan]) {
        let pairs = self.read.iter().zip(spans);
        self.known = pairs.take_while(|(read, span)| Arc::ptr_eq(&read.block, &span.block)).count();
    }
}
