//! Maps row numbers to nodes of the state tree. It stores only the open groups, so any row can be
//! found without building the rows above it.

use std::collections::HashMap;

use tickscope_format::tree::{Key, Path, Value};
use tickscope_run::stored::activity::{Change, FieldActivity};

use super::rows::{Row, is_inline};

/// A group at the top with this many children or fewer starts open.
const MAX_CHILDREN_TO_START_OPEN: usize = 16;
/// A group with this many children or fewer, such as a rectangle, is read at a glance as it is.
const MAX_CHILDREN_IN_OWN_ORDER: usize = 4;

/// The groups that the user has opened or closed.
#[derive(Default)]
pub struct ToggledGroups {
    /// Set at the root, for a state that has too many groups at the top for any to start open.
    pub start_closed: bool,
    is_flipped: bool,
    shows_constants: bool,
    children: HashMap<Key, ToggledGroups>,
}

impl ToggledGroups {
    pub fn flip(&mut self, path: &Path) {
        self.at(path).is_flipped ^= true;
    }

    /// Folds or unfolds the constants of the group at `path`.
    pub fn flip_constants(&mut self, path: &Path) {
        self.at(path).shows_constants ^= true;
    }

    /// Opens every group and fold from the top of `tree` down to `path`, as far as it exists.
    pub fn open_to(&mut self, tree: &Value, path: &Path, mut activity: Option<FieldActivity<'_>>) {
        let (may_start_open, mut node, mut value) = (!self.start_closed, self, tree);
        for (depth, wanted) in path.0.iter().enumerate() {
            let Some((key, child)) =
                value.children().iter().find(|it| it.0.text() == wanted.text())
            else {
                return;
            };
            activity = activity.and_then(|it| it.child(key));
            node.shows_constants |= activity.is_some_and(|it| it.change() == Change::Constant);
            (node, value) = (node.children.entry(key.clone()).or_default(), child);
            node.is_flipped = !(may_start_open && depth == 0 && starts_open(child));
        }
    }

    fn at(&mut self, path: &Path) -> &mut Self {
        path.0.iter().cloned().fold(self, |node, key| node.children.entry(key).or_default())
    }
}

/// An open group: its children, then those that the step removed, and then any folded constants.
pub struct Outline {
    /// The number of rows, including those of open groups inside it.
    rows: usize,
    /// This many leading children have the same index as before the step.
    unmoved: usize,
    /// The earlier index of each other child.
    moved: Vec<Option<usize>>,
    removed: Vec<usize>,
    /// What each of its own rows shows, unless that is every child in order.
    slots: Option<Vec<Slot>>,
    open: Vec<Open>,
}

#[derive(Clone, Copy, PartialEq)]
enum Slot {
    /// The indices of removed children follow those of the others.
    Child(usize),
    Constants {
        count: usize,
        is_open: bool,
    },
}

struct Open {
    slot: usize,
    /// Its row number within its parent group.
    row: usize,
    inside: Outline,
}

impl Outline {
    /// With `activity`, fields that change come first, and constants are folded.
    pub fn new(
        before: &Value,
        now: &Value,
        toggled: &ToggledGroups,
        activity: Option<FieldActivity<'_>>,
    ) -> Self {
        Self::of_group(before.children(), now, Some(toggled), activity, !toggled.start_closed)
    }

    fn of_group(
        before: &[(Key, Value)],
        group: &Value,
        toggled: Option<&ToggledGroups>,
        activity: Option<FieldActivity<'_>>,
        may_start_open: bool,
    ) -> Self {
        let now = group.children();
        let unmoved = before.iter().zip(now).take_while(|(a, b)| a.0 == b.0).count();
        let mut unpaired: HashMap<&Key, usize> =
            (unmoved..before.len()).map(|place| (&before[place].0, place)).collect();
        let moved = now[unmoved..].iter().map(|(key, _)| unpaired.remove(key)).collect();
        let mut removed: Vec<usize> = unpaired.into_values().collect();
        removed.sort_unstable();

        let shows_constants = toggled.is_some_and(|it| it.shows_constants);
        let slots = activity.and_then(|it| arranged(group, removed.len(), it, shows_constants));
        let count = slots.as_ref().map_or(now.len() + removed.len(), Vec::len);
        let mut outline = Self { rows: 0, unmoved, moved, removed, slots, open: Vec::new() };
        for slot in 0..count {
            if let Slot::Child(child) = outline.slot(slot)
                && let Some((key, value)) = now.get(child)
            {
                let toggled = toggled.and_then(|toggled| toggled.children.get(key));
                let is_flipped = toggled.is_some_and(|it| it.is_flipped);
                if (may_start_open && starts_open(value)) != is_flipped
                    && !value.children().is_empty()
                {
                    let was = children(outline.earlier(child, before));
                    let activity = activity.and_then(|it| it.child(key));
                    let inside = Self::of_group(was, value, toggled, activity, false);
                    let row = outline.rows;
                    outline.rows += inside.rows;
                    outline.open.push(Open { slot, row, inside });
                }
            }
            outline.rows += 1;
        }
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
        let slot = match &self.slots {
            Some(slots) => slots.iter().position(|slot| *slot == Slot::Child(child))?,
            None => child,
        };
        if rest.is_empty() {
            let above = self.open.iter().filter(|open| open.slot < slot);
            return Some(slot + above.map(|open| open.inside.rows).sum::<usize>());
        }
        let open = self.open.iter().find(|open| open.slot == slot)?;
        Some(open.row + 1 + open.inside.row_of(&now.children()[child].1, rest)?)
    }

    /// The trees are those that the outline was made from.
    pub fn row<'a>(&self, index: usize, before: &'a Value, now: &'a Value) -> Row<'a> {
        let root = Row::of(Path::default(), Some(before), now);
        if self.rows == 0 { root } else { self.row_within(root, 0, index) }
    }

    /// `first` is the index of the first row inside `group`.
    fn row_within<'a>(&self, group: Row<'a>, first: usize, index: usize) -> Row<'a> {
        let (place, parent) = (index - first, first.checked_sub(1));
        let above = self.open[..self.open.partition_point(|open| open.row <= place)].last();
        let (slot, open) = match above {
            Some(open) if place <= open.row + open.inside.rows => (open.slot, Some(open)),
            Some(open) => (open.slot + place - open.row - open.inside.rows, None),
            None => (place, None),
        };
        let child = match self.slot(slot) {
            Slot::Child(child) => child,
            Slot::Constants { count, is_open } => {
                return Row { parent, is_open: Some(is_open), constants: Some(count), ..group };
            }
        };
        let (now, earlier) = (children(group.value), children(group.before));
        let (key, value, before) = match now.get(child) {
            Some((key, value)) => (key, Some(value), self.earlier(child, earlier)),
            None => {
                let (key, before) = &earlier[self.removed[child - now.len()]];
                (key, None, Some(before))
            }
        };
        let mut path = group.path;
        path.0.push(key.clone());
        let is_open = (!children(value).is_empty()).then_some(open.is_some());
        let row = Row { path, parent, value, before, is_open, constants: None };
        match open.filter(|open| place > open.row) {
            Some(open) => open.inside.row_within(row, first + open.row + 1, index),
            None => row,
        }
    }

    fn slot(&self, index: usize) -> Slot {
        self.slots.as_ref().map_or(Slot::Child(index), |slots| slots[index])
    }

    fn earlier<'a>(&self, child: usize, before: &'a [(Key, Value)]) -> Option<&'a Value> {
        let place = child.checked_sub(self.unmoved).map_or(Some(child), |rest| self.moved[rest]);
        Some(&before[place?].1)
    }
}

/// Puts what changes first. `None` leaves the group as it is.
fn arranged(
    group: &Value,
    removed: usize,
    activity: FieldActivity<'_>,
    is_open: bool,
) -> Option<Vec<Slot>> {
    let now = group.children();
    if now.len() <= MAX_CHILDREN_IN_OWN_ORDER || activity.change() > Change::Varies {
        return None;
    }
    let change_of = |key| match activity.child(key).map_or(Change::ComesAndGoes, |it| it.change()) {
        // Members are looked for by their order.
        Change::Busy | Change::ComesAndGoes if group.is_collection() => Change::Varies,
        change => change,
    };
    let mut order: Vec<_> = now.iter().map(|(key, _)| change_of(key)).zip(0..).collect();
    order.sort_unstable();
    let changing = order.partition_point(|(change, _)| *change != Change::Constant);
    let count = now.len() - changing;
    // A row that stands for one other saves nothing.
    let fold = (count > 1).then_some(Slot::Constants { count, is_open });
    let slots = order.iter().map(|&(_, child)| Slot::Child(child));
    let constants = slots.clone().skip(changing).filter(|_| is_open || fold.is_none());
    let removed = (now.len()..now.len() + removed).map(Slot::Child);
    Some(slots.take(changing).chain(removed).chain(fold).chain(constants).collect())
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
        let outline = Outline::new(&tree, &tree, &toggled, None);
        let [Open { inside, .. }] = &outline.open[..] else { panic!("one group is open") };
        assert_eq!((outline.len(), inside.open.len(), inside.moved.len()), (10_001, 0, 0));
        assert_eq!(outline.row(10_000, &tree, &tree).path.0, [Key::Index(0), Key::Index(9_999)]);
    }
}
