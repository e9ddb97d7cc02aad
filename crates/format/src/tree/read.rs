//! Reads the whole tree, the timers or one part from a state, each in one walk.

use std::ops::ControlFlow;

use serde::Serialize;

use super::{
    GroupKind, Path, Timer, Value,
    sink::{Sink, TreeBuilder, WalkPosition},
    walk::{Nesting, TreeError, build, walk_whole},
};

const USUAL_PATH_BYTES: usize = 64;

/// The whole of `state` as a tree.
pub fn tree_of<T: Serialize + ?Sized>(state: &T) -> Result<Value, TreeError> {
    build(state, Nesting::default())
}

/// Calls `found` with the path and value of each timer in `state`, in order, until it breaks. It
/// builds no tree.
pub fn for_each_timer<T: Serialize + ?Sized>(
    state: &T,
    found: &mut dyn FnMut(&str, Timer) -> ControlFlow<()>,
) -> Result<(), TreeError> {
    let path = String::with_capacity(USUAL_PATH_BYTES);
    walk_whole(state, &mut TimerFinder { found, path, is_done: false })
}

/// The part of `state` at `path`, if it has one. Nothing off the path is serialized.
pub fn value_at<T: Serialize + ?Sized>(state: &T, path: &Path) -> Option<Value> {
    let mut finder = PathFinder { path, builder: TreeBuilder::default() };
    walk_whole(state, &mut finder).ok()?;
    finder.builder.tree
}

/// How many values the tree of `state` has below its root. It builds no tree.
pub fn count_fields<T: Serialize + ?Sized>(state: &T) -> Result<usize, TreeError> {
    let mut counter = Counter(0);
    walk_whole(state, &mut counter).map(|()| counter.0 - 1)
}

struct Counter(usize);

impl Sink for Counter {
    fn leaf(&mut self, _: &WalkPosition<'_>, _: impl FnOnce() -> Value) {
        self.0 += 1;
    }

    fn close(&mut self, _: &WalkPosition<'_>, timer: Option<Timer>) {
        // A timer is one value, although serde shows it as a struct of two.
        self.0 = self.0 + 1 - if timer.is_some() { 2 } else { 0 };
    }
}

struct TimerFinder<'a> {
    found: &'a mut dyn FnMut(&str, Timer) -> ControlFlow<()>,
    is_done: bool,
    /// Reused from timer to timer.
    path: String,
}

impl Sink for TimerFinder<'_> {
    #[inline]
    fn wants(&self, _: &WalkPosition<'_>) -> bool {
        !self.is_done
    }

    #[inline]
    fn is_done(&self) -> bool {
        self.is_done
    }

    #[inline]
    fn close(&mut self, position: &WalkPosition<'_>, timer: Option<Timer>) {
        if let Some(timer) = timer {
            self.path.clear();
            position.write_path(&mut self.path).expect("a String takes any text");
            self.is_done = (self.found)(&self.path, timer).is_break();
        }
    }
}

/// Follows a path, and builds what it matches at the end.
struct PathFinder<'a> {
    path: &'a Path,
    builder: TreeBuilder,
}

impl PathFinder<'_> {
    #[inline]
    fn has_arrived(&self, position: &WalkPosition<'_>) -> bool {
        position.depth >= self.path.0.len()
    }
}

impl Sink for PathFinder<'_> {
    #[inline]
    fn wants(&self, position: &WalkPosition<'_>) -> bool {
        let keys = self.path.0.get(position.depth - 1).zip(position.key());
        !self.is_done() && keys.is_none_or(|(wanted, key)| wanted.matches(key))
    }

    #[inline]
    fn is_done(&self) -> bool {
        self.builder.tree.is_some()
    }

    #[inline]
    fn leaf(&mut self, position: &WalkPosition<'_>, value: impl FnOnce() -> Value) {
        if position.depth == self.path.0.len() {
            self.builder.tree = Some(value());
        } else if self.has_arrived(position) {
            self.builder.leaf(position, value);
        }
    }

    #[inline]
    fn open(
        &mut self,
        position: &WalkPosition<'_>,
        kind: GroupKind,
        variant: Option<&'static str>,
    ) {
        if self.has_arrived(position) {
            self.builder.open(position, kind, variant);
        }
    }

    #[inline]
    fn close(&mut self, position: &WalkPosition<'_>, timer: Option<Timer>) {
        if self.has_arrived(position) {
            self.builder.close(position, timer);
        }
    }
}
