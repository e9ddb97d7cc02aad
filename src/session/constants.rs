//! Finds the fields that never change, in a game that declares none, so that State can fold them.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use tickscope_format::{exec::Exec, stored::StateSpan};
use tickscope_run::{branch::Branch, lanes::Revision, stored::activity::Activity};

use super::{context::SessionContext, error::CommandResult, jobs::JobSlot};

/// A run that grows by itself or by single steps is read again only once it has stopped for this
/// long, so that rows stay in their places.
const REST: Duration = Duration::from_millis(300);
/// During play the run is read this often, so that little is left to read at a pause.
const INTERVAL_IN_PLAY: Duration = Duration::from_secs(1);

/// It also holds what earlier branches did, which can only make fewer fields constant.
#[derive(Clone, Default)]
struct Reading {
    activity: Arc<Activity>,
    /// The spans that it was last made from.
    spans: Arc<[StateSpan]>,
}

impl Reading {
    /// How many of `spans` it covers.
    fn known_of(&self, spans: &[StateSpan]) -> usize {
        let pairs = self.spans.iter().zip(spans);
        pairs.take_while(|(read, span)| Arc::ptr_eq(&read.block, &span.block)).count()
    }
}

#[derive(Default)]
pub struct Constants {
    shown: Reading,
    /// How many of the current branch's spans that covers.
    known: usize,
    /// It is shown once play stops.
    latest: Reading,
    /// The branch as it was last seen, with the number of its spans.
    seen: Option<(Revision, usize)>,
    /// When to read the rest.
    due: Option<Instant>,
    was_moving: bool,
    job: JobSlot<Option<Reading>>,
}

/// What is known of the current branch.
pub struct KnownConstants<'a> {
    pub activity: &'a Arc<Activity>,
    pub steps: ConstantIn,
}

/// The steps that it holds for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConstantIn {
    All,
    /// The first and the last number.
    Steps(u64, u64),
    /// This one is still being read.
    OtherBranch,
}

impl Constants {
    pub fn of(&self, branch: &Branch) -> Option<KnownConstants<'_>> {
        let spans = branch.results.states.spans().get(..self.known).unwrap_or_default();
        let number = |exec| branch.lanes.number_at(Exec::at(exec));
        let steps = match spans.first().zip(spans.last()).map(|(a, b)| (a.execs.start, b.execs.end))
        {
            // A capture may begin with a stand-in for the steps that it lacks.
            Some((..=1, end)) if end == branch.results.len() => ConstantIn::All,
            Some((first, end)) => ConstantIn::Steps(number(first), number(end - 1)),
            None if self.shown.spans.is_empty() || !self.is_unfinished() => return None,
            None => ConstantIn::OtherBranch,
        };
        Some(KnownConstants { activity: &self.shown.activity, steps })
    }

    fn is_unfinished(&self) -> bool {
        self.is_waiting() || self.is_reading()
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
        if !branch.info.has_undeclared_fields {
            return Ok(());
        }
        let (spans, now) = (branch.results.states.spans(), Instant::now());
        let seen = Some((branch.lanes.revision, spans.len()));
        let is_new = std::mem::replace(&mut self.seen, seen) != seen;
        let has_stopped = std::mem::replace(&mut self.was_moving, is_moving) && !is_moving;
        let read = self.job.poll(Duration::ZERO)?.flatten();
        if !is_new && !has_stopped && read.is_none() && self.due.is_none() {
            return Ok(());
        }
        self.latest = read.unwrap_or_else(|| self.latest.clone());
        if !is_moving || self.known == 0 {
            self.shown = self.latest.clone();
        }
        self.known = self.shown.known_of(spans);

        let known = self.latest.known_of(spans);
        if known == spans.len() {
            self.due = None;
        } else if has_stopped || (is_new && known == 0 && !is_moving) {
            self.due = Some(now);
        } else if is_new && is_moving {
            self.due.get_or_insert(now + INTERVAL_IN_PLAY);
        } else if is_new {
            self.due = Some(now + REST);
        }
        if self.due.take_if(|due| *due <= now && !self.job.is_running()).is_some() {
            let (activity, mut spans) = (self.latest.activity.clone(), spans.to_vec());
            // Reading the newest block would end it, and a file of short blocks is larger.
            if is_moving && known + 1 < spans.len() {
                spans.pop();
            } else if is_moving && known > 0 {
                return Ok(());
            }
            self.job.start(&cx.jobs.unlisted(), "Finding what changes", move |progress| {
                let mut activity = Arc::unwrap_or_clone(activity);
                spans.truncate(known + activity.add(&spans[known..], progress).ok()?);
                Some(Reading { activity: activity.into(), spans: spans.into() })
            });
        }
        Ok(())
    }
}
