//! A path that may go over the members of a collection, such as `bodies[*].position.x`.

use std::{
    fmt::{self, Display},
    hash::{DefaultHasher, Hash, Hasher},
    str::FromStr,
};

use serde::Serialize;

use super::{
    GroupKind, Key, Path, SyntaxError, Timer, Value,
    path::{KeyRef, split_keys},
    sink::{Sink, TreeBuilder, WalkPosition},
    walk::{Nesting, walk},
};

/// The keys from the root down. `None` is `[*]`, which matches every key.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Pattern(pub Vec<Option<Key>>);

/// What a pattern finds in one member of its collection.
#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    /// A hash of the member's keys, which identifies it from step to step.
    pub id: u64,
    /// `None` if this member has no such part.
    pub value: Option<Value>,
}

impl From<&Path> for Pattern {
    fn from(path: &Path) -> Self {
        Self(path.0.iter().cloned().map(Some).collect())
    }
}

impl Pattern {
    /// Parses the pattern at the start of `text`, and also returns the rest of the text.
    pub fn split_from(text: &str) -> Result<(Self, &str), SyntaxError> {
        split_keys(text, |key, is_star| (!is_star).then_some(key))
            .map(|(keys, rest)| (Self(keys), rest))
    }

    /// Removes from `tree` all that the pattern matches.
    pub fn remove_from(&self, tree: &mut Value) {
        fn remove(value: &mut Value, keys: &[Option<Key>]) {
            let (Value::Group(group), Some((wanted, rest))) = (value, keys.split_first()) else {
                return;
            };
            group.children.retain_mut(|(key, child)| {
                let is_wanted = wanted.as_ref().is_none_or(|it| it.matches(key.borrowed()));
                if is_wanted {
                    remove(child, rest);
                }
                !(is_wanted && rest.is_empty())
            });
        }
        remove(tree, &self.0);
    }

    /// The keys before the first `[*]`.
    pub fn fixed_start(&self) -> Path {
        Path(self.0.iter().map_while(Clone::clone).collect())
    }

    /// How many keys lead to a member, or `None` if it has no `[*]`.
    #[inline]
    pub fn member_depth(&self) -> Option<usize> {
        self.0.iter().rposition(Option::is_none).map(|index| index + 1)
    }

    /// What it finds in `collection`, which is the value at its fixed start.
    pub fn members_in(&self, collection: &Value) -> Vec<Member> {
        let start = self.0.iter().take_while(|key| key.is_some()).count();
        let (to_member, inside) =
            self.0[start..].split_at(self.member_depth().unwrap_or(start) - start);
        let mut found = vec![(0, collection)];
        for wanted in to_member {
            let children = found.into_iter().flat_map(|(id, parent)| {
                parent.children().iter().filter_map(move |(key, child)| match wanted {
                    None => Some((member_id(id, key.borrowed()), child)),
                    Some(wanted) => wanted.matches(key.borrowed()).then_some((id, child)),
                })
            });
            found = children.collect();
        }
        let inside = Path(inside.iter().flatten().cloned().collect());
        found.into_iter().map(|(id, member)| Member { id, value: member.at(&inside) }).collect()
    }
}

/// A whole text that names a part of a state, and not the root.
impl FromStr for Pattern {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match Self::split_from(text.trim()).map_err(|error| error.to_string())? {
            (pattern, "") if !pattern.0.is_empty() => Ok(pattern),
            _ => Err("expected a path, such as time or enemies[*].id".into()),
        }
    }
}

impl Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(depth, key)| match key {
            Some(key) => key.borrowed().write(f, depth == 0),
            None => f.write_str("[*]"),
        })
    }
}

/// What `pattern` finds in `state`. Nothing off the pattern is serialized.
pub fn members_at<T: Serialize + ?Sized>(state: &T, pattern: &Pattern) -> Vec<Member> {
    let member_depth = pattern.member_depth().unwrap_or(0);
    let mut finder = MemberFinder {
        pattern,
        member_depth,
        members: Vec::new(),
        builder: TreeBuilder::default(),
    };
    walk(state, &mut finder, Nesting::default()).map_or(Vec::new(), |()| finder.members)
}

impl Member {
    /// The id of the child that `[*]` finds at `key`, in the member `outer` or else in 0.
    #[inline]
    pub fn id_at(outer: u64, key: &Key) -> u64 {
        member_id(outer, key.borrowed())
    }
}

#[inline]
fn member_id(outer: u64, key: KeyRef<'_>) -> u64 {
    match key {
        KeyRef::Index(index) => outer.rotate_left(32) ^ index as u64,
        KeyRef::Field(text) | KeyRef::Entry(text) => {
            let mut hasher = DefaultHasher::new();
            (outer, text).hash(&mut hasher);
            hasher.finish()
        }
    }
}

struct MemberFinder<'a> {
    pattern: &'a Pattern,
    member_depth: usize,
    members: Vec<Member>,
    builder: TreeBuilder,
}

impl MemberFinder<'_> {
    fn id_at(&self, position: &WalkPosition<'_>) -> u64 {
        let (Some((parent, _)), Some(key)) = (position.within, position.key()) else { return 0 };
        let outer = self.id_at(parent);
        if self.pattern.0[parent.depth].is_none() { member_id(outer, key) } else { outer }
    }

    /// Notes the start of a member, and returns whether `position` is inside what is wanted.
    fn enter(&mut self, position: &WalkPosition<'_>) -> bool {
        if position.depth == self.member_depth {
            self.members.push(Member { id: self.id_at(position), value: None });
        }
        position.depth >= self.pattern.0.len()
    }

    fn take_finished(&mut self) {
        if let Some((member, value)) = self.members.last_mut().zip(self.builder.tree.take()) {
            member.value = Some(value);
        }
    }
}

impl Sink for MemberFinder<'_> {
    #[inline]
    fn wants(&self, position: &WalkPosition<'_>) -> bool {
        let wanted = self.pattern.0.get(position.depth - 1).and_then(Option::as_ref);
        wanted.zip(position.key()).is_none_or(|(wanted, key)| wanted.matches(key))
    }

    fn leaf(&mut self, position: &WalkPosition<'_>, value: impl FnOnce() -> Value) {
        if self.enter(position) {
            self.builder.leaf(position, value);
            self.take_finished();
        }
    }

    fn open(
        &mut self,
        position: &WalkPosition<'_>,
        kind: GroupKind,
        variant: Option<&'static str>,
    ) {
        if self.enter(position) {
            self.builder.open(position, kind, variant);
        }
    }

    fn close(&mut self, position: &WalkPosition<'_>, timer: Option<Timer>) {
        if timer.is_some() && position.depth + 1 == self.member_depth {
            // A timer is one value, although serde shows it as a struct of two.
            self.members.truncate(self.members.len() - 2);
        }
        if position.depth >= self.pattern.0.len() {
            self.builder.close(position, timer);
            self.take_finished();
        }
    }
}
