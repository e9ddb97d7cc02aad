//! A state as one list of numbers. Unlike a tree, it is filled again with no allocation.

use serde::Serialize;

use super::{
    BlockBuilder,
    builder::{OpenGroup, Place, STATE, stored_number, stored_timer},
    types::NodeKind,
};
use crate::{
    game::{Fault, fault},
    limits::{Limit, MAX_FIELDS},
    tree::{GroupKind, Key, SerdeKey, Sink, Timer, Value, WalkPosition, walk_whole},
};

#[derive(Default)]
pub struct FlatState {
    /// Depth first.
    fields: Vec<Field>,
    /// What `fields` refer to by its index, so that they have nothing to drop.
    map_keys: Vec<Key>,
    other_values: Vec<Value>,
    /// The index of each group that the walk is in.
    open: Vec<usize>,
}

#[derive(Clone, Copy)]
struct Field {
    key: FieldKey,
    content: Content,
}

#[derive(Clone, Copy)]
enum FieldKey {
    Position,
    Name(&'static str),
    MapKey(usize),
}

#[derive(Clone, Copy)]
enum Content {
    Number(NodeKind, u64),
    /// The next `inside` fields are inside it.
    Group {
        kind: GroupKind,
        variant: Option<&'static str>,
        inside: u32,
    },
    Other(usize),
}

impl FlatState {
    pub fn fill<T: Serialize + ?Sized>(&mut self, state: &T) -> Result<(), Fault> {
        self.fields.clear();
        self.map_keys.clear();
        self.other_values.clear();
        self.open.clear();
        walk_whole(state, self).map_err(fault)?;
        Limit::check_fields(self.fields.len() - 1).map_err(fault)
    }

    pub fn of_tree(tree: Value) -> Self {
        let fields = vec![Field { key: FieldKey::Position, content: Content::Other(0) }];
        Self { fields, other_values: vec![tree], ..Self::default() }
    }

    #[inline(always)]
    fn push(&mut self, position: &WalkPosition<'_>, content: Content) {
        let key = match position.within {
            None | Some((_, SerdeKey::Index(_))) => FieldKey::Position,
            Some((_, SerdeKey::Field(name))) => FieldKey::Name(name),
            Some((_, SerdeKey::Entry(text))) => FieldKey::MapKey(self.add_map_key(text)),
        };
        self.fields.push(Field { key, content });
    }

    fn add_map_key(&mut self, text: &str) -> usize {
        self.map_keys.push(Key::Entry(text.into()));
        self.map_keys.len() - 1
    }

    fn add_other(&mut self, value: Value) -> Content {
        self.other_values.push(value);
        Content::Other(self.other_values.len() - 1)
    }
}

impl Sink for FlatState {
    /// Past the limit, it leaves room for the root and for the two fields of an open timer.
    #[inline]
    fn wants(&self, _: &WalkPosition<'_>) -> bool {
        self.fields.len() < MAX_FIELDS + 3
    }

    #[inline(always)]
    fn leaf(&mut self, position: &WalkPosition<'_>, value: impl FnOnce() -> Value) {
        let value = value();
        let content = match stored_number(&value) {
            Some((kind, number)) => {
                // A number owns nothing, but the optimizer would still call the `drop` of a tree.
                std::mem::forget(value);
                Content::Number(kind, number)
            }
            None => self.add_other(value),
        };
        self.push(position, content);
    }

    #[inline(always)]
    fn open(&mut self, at: &WalkPosition<'_>, kind: GroupKind, variant: Option<&'static str>) {
        self.open.push(self.fields.len());
        self.push(at, Content::Group { kind, variant, inside: 0 });
    }

    #[inline(always)]
    fn close(&mut self, _: &WalkPosition<'_>, timer: Option<Timer>) {
        let group = self.open.pop().expect("only an open group is closed");
        let fields_after = self.fields.len() - group - 1;
        if let Some((kind, number)) = timer.map(stored_timer) {
            self.fields.truncate(group + 1);
            self.fields[group].content = Content::Number(kind, number);
        } else if let Content::Group { inside, .. } = &mut self.fields[group].content {
            *inside = fields_after as u32;
        }
    }
}

impl BlockBuilder {
    pub(super) fn add_flat_state(&mut self, root: &mut OpenGroup, state: &FlatState) {
        let (first, mut rest) = state.fields.split_first().expect("it has been filled");
        self.add_content(root, Some(&STATE), &first.content, &mut rest, state);
    }

    /// A group takes what is inside it from the front of `rest`.
    #[inline(always)]
    fn add_content(
        &mut self,
        parent: &mut OpenGroup,
        key: Place<'_>,
        content: &Content,
        rest: &mut &[Field],
        state: &FlatState,
    ) {
        match *content {
            Content::Number(kind, number) => self.add_number(parent, key, kind, number),
            Content::Group { kind, variant, inside } => {
                let mut group = self.open(parent, key, kind, variant.map(Into::into).as_ref());
                let fields = rest.split_off(..inside as usize).expect("they were counted");
                self.add_fields(&mut group, fields, state);
                self.close(group);
            }
            Content::Other(index) => self.add_tree(parent, key, &state.other_values[index]),
        }
    }

    fn add_fields(&mut self, group: &mut OpenGroup, mut fields: &[Field], state: &FlatState) {
        while let Some(Field { key, content }) = fields.split_off_first() {
            let rest = &mut fields;
            match *key {
                FieldKey::Position => self.add_content(group, None, content, rest, state),
                FieldKey::Name(name) => {
                    self.add_content(group, Some(&Key::Field(name.into())), content, rest, state)
                }
                FieldKey::MapKey(index) => {
                    self.add_content(group, Some(&state.map_keys[index]), content, rest, state)
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use tickscope_engine::Countdown;

    use super::*;

    #[test]
    fn a_timer_counts_as_one_field_towards_the_limit() {
        let fill = |units| FlatState::default().fill(&(vec![(); units], Countdown::new(1)));
        assert_eq!(fill(MAX_FIELDS - 2), Ok(()));
        assert_eq!(fill(MAX_FIELDS - 1), Err(fault(Limit::Fields)));
    }
}
