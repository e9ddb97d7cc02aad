//! Finds which fields ever change. It reads the shapes of the stored columns, and builds no state.

use std::collections::HashMap;

use tickscope_format::{
    hashing::hash_of,
    stored::{
        STATE, StateSpan,
        types::{NodeKey, NodeKind},
    },
    tree::Key,
};

use super::DecodedBlock;
use crate::job::{Cancelled, Progress};

/// A field is busy if it changes at least this share as often as the busiest.
const BUSY_SHARE: usize = 8;

/// What a field does over a run, from the most to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    /// It varies, and nearly as often as anything does.
    Busy,
    /// It has several values, or something inside it is not constant.
    Varies,
    /// It has one value, but its group sometimes lacks it.
    ComesAndGoes,
    Constant,
}

/// All fields of the blocks that were added. A child comes after its parent.
#[derive(Clone)]
pub struct Activity(Vec<Field>);

#[derive(Clone, Default)]
struct Field {
    parent: usize,
    children: HashMap<Key, usize>,
    /// A hash of its first value, or for a group of its kind.
    first: Option<u64>,
    varies: bool,
    /// About how often it changed, and how often the busiest of it and the fields inside it did.
    own_changes: usize,
    changes: usize,
    /// How many lists of children it has had, and how many of its parent's it was in.
    layouts: usize,
    layouts_with_it: usize,
}

/// One field of an [`Activity`].
#[derive(Clone, Copy)]
pub struct FieldActivity<'a> {
    all: &'a Activity,
    index: usize,
}

impl Default for Activity {
    fn default() -> Self {
        Self(vec![Field::default()])
    }
}

impl Activity {
    /// A block counts whole, even if its span is a part. That can only make fewer fields constant.
    /// Returns how many spans it added: it stops at one that cannot be read.
    pub fn add(&mut self, spans: &[StateSpan], progress: &Progress) -> Result<usize, Cancelled> {
        let mut added = 0;
        for span in spans {
            progress.report(added, spans.len())?;
            let block = DecodedBlock::of(&span.block).ok();
            if block.and_then(|block| self.add_block(&block)).is_none() {
                break;
            }
            added += 1;
        }
        for index in (1..self.0.len()).rev() {
            let parent = self.0[index].parent;
            self.0[parent].varies |= self.change_of(index) != Change::Constant;
            self.0[parent].changes = self.0[parent].changes.max(self.0[index].changes);
        }
        Ok(added)
    }

    pub fn of_state(&self) -> Option<FieldActivity<'_>> {
        FieldActivity { all: self, index: 0 }.child(&STATE)
    }

    fn add_block(&mut self, block: &DecodedBlock) -> Option<()> {
        let text = |index: u64| block.texts.get(index as usize);
        let mut field_of = vec![None; block.nodes.len()];
        field_of[0] = Some(0);
        for (index, node) in block.nodes.iter().enumerate() {
            let Some(own) = field_of[index] else { continue };
            let is_group = matches!(node.kind, NodeKind::Struct | NodeKind::List | NodeKind::Map);
            let field = &mut self.0[own];
            field.varies |= !is_group && node.column.len > 1;
            if !field.varies {
                let number = || block.number(index, node.column.first_row.into());
                let value = match node.kind {
                    kind if is_group => hash_of(&(kind, node.variant.map(|it| text(it.into())))),
                    kind @ (NodeKind::Text | NodeKind::WideInt) => {
                        hash_of(&(kind, text(number()?)))
                    }
                    kind => hash_of(&(kind, number()?)),
                };
                field.varies = *field.first.get_or_insert(value) != value;
            }
            if node.column.len > 1 {
                let first = usize::from(node.column.first_row);
                let number = |row| block.number(index, row);
                let rows = first + 1..first + usize::from(node.column.len);
                field.own_changes += rows.filter(|&row| number(row) != number(row - 1)).count();
                field.changes = field.changes.max(field.own_changes);
            }
            // While it is `None`, a link or no group at all, its fields are not missing from it.
            let has_fields = node.layouts.iter().any(|layout| !layout.is_empty());
            if has_fields || is_group && node.variant.is_none() {
                field.layouts += node.layouts.len().max(1);
            }
            for (position, &child) in node.layouts.iter().flat_map(|it| it.iter().enumerate()) {
                let key = match block.nodes[child as usize].key {
                    NodeKey::Position => Key::Index(position),
                    NodeKey::Index(index) => Key::Index(index as usize),
                    NodeKey::Field(name) => Key::Field(text(name.into())?.clone().into()),
                    NodeKey::Entry(name) => Key::Entry(text(name.into())?.clone()),
                };
                if index > 0 || key == STATE {
                    let field = self.child(own, key);
                    self.0[field].layouts_with_it += 1;
                    field_of[child as usize] = Some(field);
                }
            }
        }
        Some(())
    }

    fn child(&mut self, parent: usize, key: Key) -> usize {
        let next = self.0.len();
        let child = *self.0[parent].children.entry(key).or_insert(next);
        if child == next {
            self.0.push(Field { parent, ..Field::default() });
        }
        child
    }

    fn change_of(&self, index: usize) -> Change {
        match &self.0[index] {
            it if it.changes > 1 && it.changes >= self.0[0].changes / BUSY_SHARE => Change::Busy,
            it if it.varies => Change::Varies,
            it if it.layouts_with_it != self.0[it.parent].layouts => Change::ComesAndGoes,
            _ => Change::Constant,
        }
    }
}

impl FieldActivity<'_> {
    /// `None` if no block has it.
    pub fn child(self, key: &Key) -> Option<Self> {
        Some(Self { index: *self.all.0[self.index].children.get(key)?, ..self })
    }

    pub fn change(self) -> Change {
        self.all.change_of(self.index)
    }
}

#[cfg(test)]
mod tests {
    use tickscope_format::tree::Path;

    use super::{Change::*, *};
    use crate::recording::test_files::open_log;

    /// `before` holds up to a step and `after` from it on, inside a block and where one ends.
    #[track_caller]
    fn check(before: &str, after: &str, path: &str, expected: Change) {
        for switch in [1, 100, 128, 299] {
            let state = |step: usize| {
                if step < switch { before } else { after }.replace("STEP", &step.to_string())
            };
            let line = |step| format!("{{\"step\": {step}, \"state\": {}}}\n", state(step));
            let run = open_log(String::from_iter((0..300).map(line)).as_bytes()).unwrap().run;
            let mut activity = Activity::default();
            for spans in run.branch().results.states.spans().chunks(2) {
                assert_eq!(activity.add(spans, &Progress::default()), Ok(spans.len()));
            }
            let keys = path.parse::<Path>().unwrap().0;
            let field = keys.iter().try_fold(activity.of_state().unwrap(), FieldActivity::child);
            assert_eq!(field.unwrap().change(), expected, "{path}, at {switch}");
        }
    }

    #[test]
    fn a_field_is_constant_only_if_every_state_agrees() {
        let (one, two) = (r#"{"a": {"x": 1, "t": "p"}}"#, r#"{"a": {"x": 2, "t": "p"}}"#);
        check(one, two, "a.x", Varies);
        check(one, two, "a", Varies);
        check(one, two, "a.t", Constant);
        check(one, one, "a", Constant);
        check(one, r#"{"a": {"x": 1, "t": "q"}}"#, "a.t", Varies);
        check(one, r#"{"a": {"x": true, "t": "p"}}"#, "a.x", Varies);
        check(one, r#"{"a": {"x": 1}}"#, "a.t", ComesAndGoes);
        check(one, r#"{"a": {"x": 1}}"#, "a", Varies);
        check(r#"{"b": 0}"#, one, "a", ComesAndGoes);
        check(r#"{"b": 0}"#, one, "a.x", Constant);
        check(r#"{"a": null}"#, one, "a.x", Constant);
        check(r#"{"a": {"t": STEP}}"#, r#"{"a": {"t": STEP}}"#, "a", Busy);
        check(r#"{"t": STEP, "a": 1}"#, r#"{"t": STEP, "a": 2}"#, "a", Varies);
        check(r#"{"l": []}"#, r#"{"l": [7]}"#, "l[0]", ComesAndGoes);
        check(r#"{"l": [7, 8]}"#, r#"{"l": [8]}"#, "l[0]", Varies);
    }
}
