//! What a walk over a state reports to, and the sink that builds a whole tree.

use std::fmt::{self, Display};

use super::{Group, GroupKind, Key, Timer, Value, path::KeyRef};

/// The current position in a walk. Positions live on the call stack, so a path costs nothing until
/// it is formatted.
pub(crate) struct WalkPosition<'a> {
    /// The position of the enclosing group, and this child's key in it.
    pub within: Option<(&'a WalkPosition<'a>, SerdeKey<'a>)>,
    /// The number of keys in its path.
    pub depth: usize,
}

/// A key as serde provides it. A field's name is static, so trees need not copy it.
#[derive(Clone, Copy)]
pub(crate) enum SerdeKey<'a> {
    Field(&'static str),
    Index(usize),
    Entry(&'a str),
}

impl WalkPosition<'_> {
    #[inline]
    pub(super) fn key(&self) -> Option<KeyRef<'_>> {
        Some(match self.within?.1 {
            SerdeKey::Field(name) => KeyRef::Field(name),
            SerdeKey::Index(index) => KeyRef::Index(index),
            SerdeKey::Entry(text) => KeyRef::Entry(text),
        })
    }

    fn owned_key(&self) -> Option<Key> {
        Some(match self.within?.1 {
            SerdeKey::Field(name) => Key::Field(name.into()),
            SerdeKey::Index(index) => Key::Index(index),
            SerdeKey::Entry(text) => Key::Entry(text.into()),
        })
    }

    pub fn write_path(&self, out: &mut impl fmt::Write) -> fmt::Result {
        let (Some((parent, _)), Some(key)) = (self.within, self.key()) else { return Ok(()) };
        parent.write_path(out)?;
        key.write(out, parent.depth == 0)
    }
}

impl Display for WalkPosition<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_path(f)
    }
}

/// Receives the leaves and groups of a walk.
pub(crate) trait Sink {
    /// Whether the walk should enter this child.
    fn wants(&self, _position: &WalkPosition<'_>) -> bool {
        true
    }

    /// Once this is true, the walk no longer formats map keys.
    fn is_done(&self) -> bool {
        false
    }

    /// A value with no children. It is built only on demand, because text needs an allocation.
    fn leaf(&mut self, _position: &WalkPosition<'_>, _value: impl FnOnce() -> Value) {}

    fn text(&mut self, position: &WalkPosition<'_>, text: &str) {
        self.leaf(position, || Value::Text(text.to_owned()));
    }

    fn open(
        &mut self,
        _position: &WalkPosition<'_>,
        _kind: GroupKind,
        _variant: Option<&'static str>,
    ) {
    }

    /// Ends the group opened last, which may have turned out to be a timer.
    fn close(&mut self, _position: &WalkPosition<'_>, _timer: Option<Timer>) {}
}

#[derive(Default)]
pub(super) struct TreeBuilder {
    open: Vec<Group>,
    pub tree: Option<Value>,
}

impl Sink for TreeBuilder {
    fn leaf(&mut self, position: &WalkPosition<'_>, value: impl FnOnce() -> Value) {
        match self.open.last_mut().zip(position.owned_key()) {
            Some((parent, key)) => parent.children.push((key, value())),
            None => self.tree = Some(value()),
        }
    }

    fn open(&mut self, _: &WalkPosition<'_>, kind: GroupKind, variant: Option<&'static str>) {
        self.open.push(Group { kind, variant: variant.map(Into::into), children: Vec::new() });
    }

    fn close(&mut self, position: &WalkPosition<'_>, timer: Option<Timer>) {
        let group = self.open.pop().expect("only an open group is closed");
        self.leaf(position, || timer.map_or(Value::Group(group), Value::Timer));
    }
}
