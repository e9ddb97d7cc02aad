//! Where two trees differ.

use std::collections::HashMap;

use tickscope_format::tree::{Group, Key, Path, Value};

/// One part that differs. A side is `None` if that tree has no such part.
#[derive(Clone, Debug, PartialEq)]
pub struct Difference {
    pub path: Path,
    pub a: Option<Value>,
    pub b: Option<Value>,
}

/// The first `limit` leaves that differ.
///
/// A group is reported whole if only one side has it, if its variant changed, or if nothing but
/// its order did. As in a state's hash, all NaNs are alike.
pub fn differences(a: &Value, b: &Value, limit: usize) -> Vec<Difference> {
    differences_where([a, b], limit, &mut |_, _| true)
}

/// Sees the path of a difference, and its value on each side.
pub type IsWanted<'a, 'f> = dyn FnMut(&[&'a Key], [Option<&Value>; 2]) -> bool + 'f;

/// As [`differences`], but only those that are wanted. The others are not copied.
pub fn differences_where<'a>(
    [a, b]: [&'a Value; 2],
    limit: usize,
    is_wanted: &mut IsWanted<'a, '_>,
) -> Vec<Difference> {
    let mut diff = TreeDiff { path_keys: Vec::new(), found: Vec::new(), seen: 0, limit, is_wanted };
    diff.values(Some(a), Some(b));
    diff.found
}

struct TreeDiff<'a, 'f> {
    path_keys: Vec<&'a Key>,
    found: Vec<Difference>,
    /// It also counts those that were not wanted.
    seen: usize,
    limit: usize,
    is_wanted: &'f mut IsWanted<'a, 'f>,
}

impl<'a> TreeDiff<'a, '_> {
    fn values(&mut self, a: Option<&'a Value>, b: Option<&'a Value>) {
        if self.found.len() >= self.limit {
            return;
        }
        let is_reported_here = match (a, b) {
            (Some(Value::Group(a)), Some(Value::Group(b)))
                if a.kind == b.kind && a.variant == b.variant =>
            {
                let seen_before = self.seen;
                let is_same_order = self.children(a, b);
                !is_same_order && self.seen == seen_before
            }
            (Some(a), Some(b)) => !a.is_same_as(b),
            _ => true,
        };
        self.seen += usize::from(is_reported_here);
        if is_reported_here && (self.is_wanted)(&self.path_keys, [a, b]) {
            let path = Path(self.path_keys.iter().copied().cloned().collect());
            self.found.push(Difference { path, a: a.cloned(), b: b.cloned() });
        }
    }

    /// Compares children key by key. True if both groups have the same keys in the same order.
    fn children(&mut self, a: &'a Group, b: &'a Group) -> bool {
        let pairs = a.children.iter().zip(&b.children);
        let mut aligned = 0;
        for ((key, a), (_, b)) in pairs.take_while(|(a, b)| a.0 == b.0) {
            self.child(key, Some(a), Some(b));
            aligned += 1;
        }
        let (a, b) = (&a.children[aligned..], &b.children[aligned..]);
        if a.is_empty() && b.is_empty() {
            return true;
        }

        let mut unpaired: HashMap<_, _> = b.iter().map(|(key, value)| (key, value)).collect();
        for (key, value) in a {
            self.child(key, Some(value), unpaired.remove(key));
        }
        for (key, value) in b.iter().filter(|(key, _)| unpaired.contains_key(key)) {
            self.child(key, None, Some(value));
        }
        false
    }

    fn child(&mut self, key: &'a Key, a: Option<&'a Value>, b: Option<&'a Value>) {
        self.path_keys.push(key);
        self.values(a, b);
        self.path_keys.pop();
    }
}

#[cfg(test)]
mod tests;
