//! Maps row numbers to nodes of the state tree. It stores only the open groups, so any row can be
//! found without building the rows above it.

use std::collections::HashMap;

use tickscope_format::tree::{Key, Path, Value};

use super::rows::{Row, is_inline};

/// A group at the top with this many children or fewer starts open.
const MAX_CHILDREN_TO_START_OPEN: usize = 16;

/// The groups that the user has opened or closed.
#[derive(Default)]
pub struct ToggledGroups {
    is_flipped: bool,
    children: HashMap<Key, ToggledGroups>,
}

impl ToggledGroups {
    pub fn flip(&mut self, path: &Path) {
        let keys = path.0.iter().cloned();
        keys.fold(self, |node, key| node.children.entry(key).or_default()).is_flipped ^= true;
    }

    /// Opens every group from the top of `tree` down to `path`, as far as it exists.
    pub fn open_to(&mut self, tree: &Value, path: &Path) {
        let (mut node, mut value) = (self, tree);
        for (depth, wanted) in path.0.iter().enumerate() {
            let Some((key, child)) =
                value.children().iter().find(|it| it.0.text() == wanted.text())
            else {
                return;
            };
            (node, value) = (node.children.entry(key.clone()).or_default(), child);
            node.is_flipped = !(depth == 0 && starts_open(child));
        }
    }
}

/// An open group: its children, and after them those that the step removed.
pub struct Outline {
    /// The number of rows, including those of open groups inside it.
    rows: usize,
    /// This many leading children have the same index as before the step.
    unmoved: usize,
    /// The earlier index of each other child.
    moved: Vec<Option<usize>>,
    removed: Vec<usize>,
    open: Vec<Open>,
}

struct Open {
    child: usize,
    /// Its row number within its parent group.
    row: usize,
    inside: Outline,
}

impl Outline {
    pub fn new(before: &Value, now: &Value, toggled: &ToggledGroups) -> Self {
        Self::of_group(children(Some(before)), children(Some(now)), Some(toggled), true)
    }

    fn of_group(
        before: &[(Key, Value)],
        now: &[(Key, Value)],
        toggled: Option<&ToggledGroups>,
        is_top: bool,
    ) -> Self {
        let unmoved = before.iter().zip(now).take_while(|(a, b)| a.0 == b.0).count();
        let mut unpaired: HashMap<&Key, usize> =
            (unmoved..before.len()).map(|place| (&before[place].0, place)).collect();
        let moved = now[unmoved..].iter().map(|(key, _)| unpaired.remove(key)).collect();
        let mut removed: Vec<usize> = unpaired.into_values().collect();
        removed.sort_unstable();

        let mut outline = Self { rows: 0, unmoved, moved, removed, open: Vec::new() };
        for (child, (key, value)) in now.iter().enumerate() {
            let toggled = toggled.and_then(|toggled| toggled.children.get(key));
            let is_open = (is_top && starts_open(value)) != toggled.is_some_and(|it| it.is_flipped);
            if is_open && !children(Some(value)).is_empty() {
                let was = children(outline.earlier(child, before));
                let inside = Self::of_group(was, children(Some(value)), toggled, false);
                let row = outline.rows;
                outline.rows += inside.rows;
                outline.open.push(Open { child, row, inside });
            }
            outline.rows += 1;
        }
        outline.rows += outline.removed.len();
        outline
    }

    /// A state with no children has one row, for itself.
    pub fn len(&self) -> usize {
        self.rows.max(1)
    }

    /// The row of the node at `keys` in `now`, if every group above it is open.
    pub fn row_of(&self, now: &Value, keys: &[Key]) -> Option<usize> {
        let (wanted, rest) = keys.split_first()?;
        let child = now.children().iter().position(|(key, _)| key.text() == wanted.text())?;
        if rest.is_empty() {
            let above = self.open.iter().filter(|open| open.child < child);
            return Some(child + above.map(|open| open.inside.rows).sum::<usize>());
        }
        let open = self.open.iter().find(|open| open.child == child)?;
        Some(open.row + 1 + open.inside.row_of(&now.children()[child].1, rest)?)
    }

    /// The trees are those that the outline was made from.
    pub fn row<'a>(&self, index: usize, before: &'a Value, now: &'a Value) -> Row<'a> {
        let (value, before) = (Some(now), Some(before));
        let root = Row { path: Path::default(), parent: None, value, before, is_open: None };
        if self.rows == 0 { root } else { self.row_within(root, 0, index) }
    }

    /// `first` is the index of the first row inside `group`.
    fn row_within<'a>(&self, group: Row<'a>, first: usize, index: usize) -> Row<'a> {
        let place = index - first;
        let above = self.open[..self.open.partition_point(|open| open.row <= place)].last();
        let (child, open) = match above {
            Some(open) if place <= open.row + open.inside.rows => (open.child, Some(open)),
            Some(open) => (open.child + place - open.row - open.inside.rows, None),
            None => (place, None),
        };
        let (now, earlier) = (children(group.value), children(group.before));
        let (key, value, before) = match now.get(child) {
            Some((key, value)) => (key, Some(value), self.earlier(child, earlier)),
            None => {
                let (key, before) = &earlier[self.removed[child - now.len()]];
                (key, None, Some(before))
            }
        };
        let (mut path, parent) = (group.path, first.checked_sub(1));
        path.0.push(key.clone());
        let is_open = (!children(value).is_empty()).then_some(open.is_some());
        let row = Row { path, parent, value, before, is_open };
        match open.filter(|open| place > open.row) {
            Some(open) => open.inside.row_within(row, first + open.row + 1, index),
            None => row,
        }
    }

    fn earlier<'a>(&self, child: usize, before: &'a [(Key, Value)]) -> Option<&'a Value> {
        let place = child.checked_sub(self.unmoved).map_or(Some(child), |rest| self.moved[rest]);
        Some(&before[place?].1)
    }
}

fn starts_open(value: &Value) -> bool {
    matches!(value, Value::Group(it) if it.children.len() <= MAX_CHILDREN_TO_START_OPEN && !is_inline(it))
}

fn children(value: Option<&Value>) -> &[(Key, Value)] {
    value.map_or(&[], Value::children)
}

#[cfg(test)]
mod tests {
    use tickscope_format::tree::tree_of;

    use super::*;

    #[test]
    fn ten_thousand_open_rows_take_one_entry() {
        let tree = tree_of(&(vec![(1, 2); 10_000],)).unwrap();
        let mut toggled = ToggledGroups::default();
        toggled.flip(&Path(vec![Key::Index(0)]));
        let outline = Outline::new(&tree, &tree, &toggled);
        let [Open { inside, .. }] = &outline.open[..] else { panic!("one group is open") };
        assert_eq!((outline.len(), inside.open.len(), inside.moved.len()), (10_001, 0, 0));
        assert_eq!(outline.row(10_000, &tree, &tree).path.0, [Key::Index(0), Key::Index(9_999)]);
    }
}
