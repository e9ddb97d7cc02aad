//! The fields whose paths contain some text, as a flat list.

use tickscope_format::tree::{Path, Value};

use super::rows::{Row, is_inline};

pub const MAX_MATCHES: usize = 1000;

/// Case is ignored, and `[*]` is any member.
pub struct PathFilter(String);

impl PathFilter {
    pub fn new(text: &str) -> Self {
        Self(text.to_lowercase())
    }

    pub fn passes(&self, path: &Path) -> bool {
        let text = path.to_string().to_lowercase();
        self.0.split("[*]").try_fold(&*text, |rest, part| Some(rest.split_once(part)?.1)).is_some()
    }
}

/// Each match is the position of its child in every group on the way down.
pub struct Matches(Vec<Vec<usize>>);

impl Matches {
    /// No text matches nothing.
    pub fn new(state: &Value, filter: &PathFilter) -> Self {
        let mut matches = Self(Vec::new());
        if !filter.0.is_empty() {
            matches.collect(state, filter, &mut Path::default(), &mut Vec::new());
        }
        matches
    }

    fn collect(
        &mut self,
        group: &Value,
        filter: &PathFilter,
        path: &mut Path,
        positions: &mut Vec<usize>,
    ) {
        for (position, (key, child)) in group.children().iter().enumerate() {
            if self.is_cut_short() {
                return;
            }
            path.0.push(key.clone());
            positions.push(position);
            let is_one_row =
                child.children().is_empty() || matches!(child, Value::Group(it) if is_inline(it));
            if is_one_row && filter.passes(path) {
                self.0.push(positions.clone());
            } else {
                self.collect(child, filter, path, positions);
            }
            path.0.pop();
            positions.pop();
        }
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is_cut_short(&self) -> bool {
        self.0.len() == MAX_MATCHES
    }

    /// `now` is the state that the matches were found in.
    pub fn row<'a>(&self, index: usize, before: &'a Value, now: &'a Value) -> Row<'a> {
        let (mut path, mut value, mut before) = (Path::default(), now, Some(before));
        for &position in &self.0[index] {
            let (key, child) = &value.children()[position];
            (value, before) = (child, before.and_then(|before| before.child(key)));
            path.0.push(key.clone());
        }
        Row::of(path, before, value)
    }
}
