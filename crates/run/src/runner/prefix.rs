//! All the play that leads to a state.

use std::{any::Any, sync::Arc};

use tickscope_format::{exec::Exec, game::Fault};

use super::Item;
use crate::lanes::Lanes;

/// A runner's shortcut to the end of a prefix. Only that runner looks inside, and it may have
/// let go of what it stands for. Dropping it frees that.
pub trait Snapshot: Any + Send + Sync {
    /// The memory that it holds.
    fn bytes(&self) -> Result<usize, Fault>;
}

#[derive(Clone)]
pub enum Origin<'a> {
    /// Step 0 under this config.
    Start(Arc<str>),
    /// The input of a branch, through this execution.
    Recorded(&'a Lanes, Exec),
}

/// Cheap to clone and to extend: prefixes share the play that they have in common.
#[derive(Clone)]
pub struct Prefix<'a> {
    pub origin: Origin<'a>,
    /// The step that it ends with.
    pub step: u64,
    pub snapshot: Option<Arc<dyn Snapshot>>,
    last: Option<Arc<Part>>,
}

struct Part {
    earlier: Option<Arc<Part>>,
    items: Vec<Item>,
}

impl<'a> Prefix<'a> {
    pub fn new(origin: Origin<'a>) -> Self {
        let step = match origin {
            Origin::Start(_) => 0,
            Origin::Recorded(lanes, exec) => lanes.exec(exec).step.into(),
        };
        Self { origin, step, snapshot: None, last: None }
    }

    /// This and then `items`. `snapshot` is from a look just after them.
    pub fn then(&self, items: Vec<Item>, snapshot: Option<Arc<dyn Snapshot>>) -> Self {
        let steps = items.iter().filter(|item| matches!(item, Item::Step(_))).count() as u64;
        let last = Some(Arc::new(Part { earlier: self.last.clone(), items }));
        Self { origin: self.origin.clone(), step: self.step + steps, snapshot, last }
    }

    /// What follows the origin.
    pub fn items(&self) -> impl Iterator<Item = &Item> {
        let parts = std::iter::successors(self.last.as_deref(), |part| part.earlier.as_deref());
        Vec::from_iter(parts).into_iter().rev().flat_map(|part| &part.items)
    }
}

impl Drop for Part {
    /// Dropping a long chain by recursion would overflow the stack.
    fn drop(&mut self) {
        while let Some(mut earlier) = self.earlier.take().and_then(Arc::into_inner) {
            self.earlier = earlier.earlier.take();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_chain_of_prefixes_is_dropped_without_recursion() {
        let step = || vec![Item::Step(Default::default())];
        let start = Prefix::new(Origin::Start("()".into()));
        let last = (0..100_000).fold(start, |prefix, _| prefix.then(step(), None));
        assert_eq!((last.step, last.items().count()), (100_000, 100_000));
    }
}
