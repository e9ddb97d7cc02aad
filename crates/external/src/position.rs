//! A state of an external game, as the requests that lead to it.

use std::sync::Arc;

use tickscope_format::hashing::hash_of;

/// Cheap to clone. Most steps have no words, and take no memory.
#[derive(Clone)]
pub struct Position {
    last: Arc<Link>,
    /// Bare steps after that.
    bare_steps: u64,
}

struct Link {
    /// `None` for the start.
    before: Option<Position>,
    request: Box<str>,
    /// A hash of all the requests.
    lineage: u64,
    step: u64,
    start: Arc<Start>,
}

/// What a new worker is given.
#[derive(Hash)]
pub struct Start {
    pub seed: u64,
    pub config: String,
}

const BARE_STEP: &str = "step";

pub fn is_step(request: &str) -> bool {
    request.starts_with(BARE_STEP)
}

impl Position {
    pub fn at(start: Start) -> Self {
        let (lineage, start) = (hash_of(&start), Arc::new(start));
        let link = Link { before: None, request: "".into(), lineage, step: 0, start };
        Self { last: link.into(), bare_steps: 0 }
    }

    pub fn then(&self, request: &str) -> Self {
        if request == BARE_STEP {
            return Self { last: self.last.clone(), bare_steps: self.bare_steps + 1 };
        }
        let link = Link {
            before: Some(self.clone()),
            request: request.into(),
            lineage: hash_of(&(self.id(), request)),
            step: self.step() + u64::from(is_step(request)),
            start: self.last.start.clone(),
        };
        Self { last: link.into(), bare_steps: 0 }
    }

    pub fn step(&self) -> u64 {
        self.last.step + self.bare_steps
    }

    pub fn start(&self) -> &Start {
        &self.last.start
    }

    /// The start of the way here.
    pub fn first(&self) -> Self {
        Self { last: self.links().last().unwrap_or(self).last.clone(), bare_steps: 0 }
    }

    /// The same for two positions with the same requests.
    pub fn id(&self) -> (u64, u64) {
        (self.last.lineage, self.bare_steps)
    }

    /// Which of `others` is the last on the way here. Of equal ones, it is the first.
    pub fn nearest_of<'a, K: Copy>(
        &self,
        others: impl Iterator<Item = (K, &'a Self)> + Clone,
    ) -> Option<K> {
        self.links().find_map(|at| {
            let is_before = |it: &Self| it.id().0 == at.id().0 && it.bare_steps <= at.bare_steps;
            let before = others.clone().filter(|(_, it)| is_before(it));
            before.min_by_key(|(_, it)| at.bare_steps - it.bare_steps).map(|(key, _)| key)
        })
    }

    /// The requests from `earlier`, which is on the way here.
    pub fn requests_after(&self, earlier: &Self) -> Vec<&str> {
        let mut requests = Vec::new();
        for at in self.links() {
            let earlier = Some(earlier).filter(|it| it.last.lineage == at.last.lineage);
            let count = at.bare_steps - earlier.map_or(0, |it| it.bare_steps);
            requests.extend(std::iter::repeat_n(BARE_STEP, count as usize));
            if earlier.is_some() {
                break;
            }
            requests.push(&at.last.request);
        }
        requests.reverse();
        requests
    }

    fn links(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |at| at.last.before.as_ref())
    }
}

impl Drop for Link {
    /// Dropping a long chain by recursion would overflow the stack.
    fn drop(&mut self) {
        while let Some(mut earlier) = self.before.take().and_then(|it| Arc::into_inner(it.last)) {
            self.before = earlier.before.take();
        }
    }
}
