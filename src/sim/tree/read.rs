//! What can be read from a state in one walk: all of it, its timers, or one part.

use std::{
    fmt::{Display, Write},
    ops::ControlFlow,
};

use serde::Serialize;

use super::{
    Group, GroupKind, Path, Timer, TreeError, Value,
    walk::{Sink, WalkPosition, walk},
};

/// The whole of `state` as a tree.
pub fn tree_of<T: Serialize + ?Sized>(state: &T) -> Result<Value, TreeError> {
    build(state, 0)
}

/// Calls `found` with the path and value of each timer in `state`, in order, until it breaks. It
/// builds no tree.
pub fn for_each_timer<T: Serialize + ?Sized>(
    state: &T,
    found: &mut dyn FnMut(&str, Timer) -> ControlFlow<()>,
) -> Result<(), TreeError> {
    walk(state, &mut TimerFinder { found, path: String::new(), is_done: false }, 0)
}

/// The part of `state` at `path`, if it has one. Nothing off the path is serialized.
pub fn value_at<T: Serialize + ?Sized>(state: &T, path: &Path) -> Option<Value> {
    let mut seeker = Seeker { path, builder: Builder::default() };
    walk(state, &mut seeker, 0).ok()?;
    seeker.builder.tree
}

/// Appends the text that stands for a map key: `3`, `alice`, `North` or `(1, 2)`.
pub(super) fn write_map_key<T: Serialize + ?Sized>(
    key: &T,
    text: &mut String,
    nesting: usize,
) -> Result<(), TreeError> {
    let mut simple = SimpleKey { text, has_parts: false };
    walk(key, &mut simple, nesting)?;
    if simple.has_parts {
        match build(key, nesting)? {
            Value::Group(group @ Group { variant: None, .. }) => {
                append(text, format_args!("({})", group.contents()));
            }
            value => append(text, value),
        }
    }
    Ok(())
}

fn append(text: &mut String, more: impl Display) {
    write!(text, "{more}").expect("a String takes any text");
}

fn build<T: Serialize + ?Sized>(state: &T, nesting: usize) -> Result<Value, TreeError> {
    let mut builder = Builder::default();
    walk(state, &mut builder, nesting)?;
    Ok(builder.tree.expect("a walk that succeeds ends with a value"))
}

#[derive(Default)]
struct Builder {
    open: Vec<Group>,
    tree: Option<Value>,
}

impl Sink for Builder {
    fn leaf(&mut self, place: &WalkPosition<'_>, value: impl FnOnce() -> Value) {
        match self.open.last_mut().zip(place.owned_key()) {
            Some((parent, key)) => parent.children.push((key, value())),
            None => self.tree = Some(value()),
        }
    }

    fn open(&mut self, _: &WalkPosition<'_>, kind: GroupKind, variant: Option<&'static str>) {
        self.open.push(Group { kind, variant: variant.map(Into::into), children: Vec::new() });
    }

    fn close(&mut self, place: &WalkPosition<'_>, timer: Option<Timer>) {
        let group = self.open.pop().expect("only an open group is closed");
        self.leaf(place, || timer.map_or(Value::Group(group), Value::Timer));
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
    fn close(&mut self, place: &WalkPosition<'_>, timer: Option<Timer>) {
        if let Some(timer) = timer {
            self.path.clear();
            append(&mut self.path, place);
            self.is_done = (self.found)(&self.path, timer).is_break();
        }
    }
}

/// Follows a path, and builds what it finds at the end.
struct Seeker<'a> {
    path: &'a Path,
    builder: Builder,
}

impl Seeker<'_> {
    fn has_arrived(&self, place: &WalkPosition<'_>) -> bool {
        place.depth >= self.path.0.len()
    }
}

impl Sink for Seeker<'_> {
    #[inline]
    fn wants(&self, place: &WalkPosition<'_>) -> bool {
        let fork = self.path.0.get(place.depth - 1).zip(place.key());
        !self.is_done() && fork.is_none_or(|(wanted, key)| wanted.finds(key))
    }

    #[inline]
    fn is_done(&self) -> bool {
        self.builder.tree.is_some()
    }

    fn leaf(&mut self, place: &WalkPosition<'_>, value: impl FnOnce() -> Value) {
        if self.has_arrived(place) {
            self.builder.leaf(place, value);
        }
    }

    fn open(&mut self, place: &WalkPosition<'_>, kind: GroupKind, variant: Option<&'static str>) {
        if self.has_arrived(place) {
            self.builder.open(place, kind, variant);
        }
    }

    fn close(&mut self, place: &WalkPosition<'_>, timer: Option<Timer>) {
        if self.has_arrived(place) {
            self.builder.close(place, timer);
        }
    }
}

/// Writes a map key that is a single leaf, as most are, without building it.
struct SimpleKey<'a> {
    text: &'a mut String,
    has_parts: bool,
}

impl Sink for SimpleKey<'_> {
    fn wants(&self, _: &WalkPosition<'_>) -> bool {
        false
    }

    fn is_done(&self) -> bool {
        self.has_parts
    }

    fn leaf(&mut self, _: &WalkPosition<'_>, value: impl FnOnce() -> Value) {
        match value() {
            Value::Text(text) => self.text.push_str(&text),
            value => append(self.text, value),
        }
    }

    fn text(&mut self, _: &WalkPosition<'_>, text: &str) {
        self.text.push_str(text);
    }

    fn open(&mut self, _: &WalkPosition<'_>, _: GroupKind, _: Option<&'static str>) {
        self.has_parts = true;
    }
}
