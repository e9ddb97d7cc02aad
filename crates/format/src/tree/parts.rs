//! Finds the parts of a tree that has been built.

use super::{Key, Path, Timer, Value};

impl Value {
    /// The parts of a group. Other values have none.
    #[inline]
    pub fn children(&self) -> &[(Key, Value)] {
        match self {
            Self::Group(group) => &group.children,
            _ => &[],
        }
    }

    pub fn child(&self, wanted: &Key) -> Option<&Value> {
        let is_wanted = |(key, _): &&(Key, Value)| wanted.matches(key.borrowed());
        let in_place =
            if let Key::Index(index) = wanted { self.children().get(*index) } else { None };
        in_place
            .filter(is_wanted)
            .or_else(|| self.children().iter().find(is_wanted))
            .map(|(_, child)| child)
    }

    /// A copy of the part at `path`, which may be a field of a timer.
    pub fn at(&self, path: &Path) -> Option<Value> {
        let Some((last, parents)) = path.0.split_last() else { return Some(self.clone()) };
        match parents.iter().try_fold(self, Self::child)? {
            Self::Timer(timer) => timer.field(last).map(|value| Self::Int(value.into())),
            parent => parent.child(last).cloned(),
        }
    }

    #[inline]
    pub fn variant(&self) -> Option<&str> {
        match self {
            Self::Group(group) => group.variant.as_deref(),
            _ => None,
        }
    }

    pub fn is_empty_option(&self) -> bool {
        matches!(self, Self::Group(group) if group.is_empty_option())
    }
}

impl Timer {
    pub fn field(self, key: &Key) -> Option<u32> {
        self.fields().into_iter().find(|(name, _)| *name == key.text()).map(|(_, value)| value)
    }
}
