//! The input that leads to a state of a hunt.

use std::sync::Arc;

use crate::{
    experiment::{Script, Segment},
    shrink::join_equal,
};

/// Cheap to clone and to extend.
#[derive(Clone)]
pub struct Route {
    first: Arc<Script>,
    last: Option<Arc<Part>>,
}

struct Part {
    earlier: Option<Arc<Part>>,
    segments: Vec<Segment>,
}

impl Route {
    pub(super) fn new(first: Script) -> Self {
        Self { first: first.into(), last: None }
    }

    pub(super) fn then(&self, segments: &[Segment]) -> Self {
        let part = Part { earlier: self.last.clone(), segments: segments.into() };
        Self { first: self.first.clone(), last: Some(part.into()) }
    }

    /// The latest first.
    fn parts(&self) -> impl Iterator<Item = &Part> {
        std::iter::successors(self.last.as_deref(), |part| part.earlier.as_deref())
    }

    /// The segments of its last `steps`, or as many as followed the first script.
    pub(super) fn ending(&self, mut steps: u64) -> Vec<&Segment> {
        let backwards = self.parts().flat_map(|part| part.segments.iter().rev());
        let mut segments =
            Vec::from_iter(backwards.take_while(|it| {
                steps.checked_sub(it.steps).inspect(|left| steps = *left).is_some()
            }));
        segments.reverse();
        segments
    }

    pub fn script(&self) -> Script {
        let mut script = Script::clone(&self.first);
        Vec::from_iter(self.parts())
            .iter()
            .rev()
            .for_each(|it| script.segments.extend_from_slice(&it.segments));
        join_equal(&mut script.segments, script.is_whole_steps);
        script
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
