//! The input of a capture that its lanes cannot hold: the unrounded value of each axis, and the
//! actions that got no lane.

use std::{collections::BTreeMap, ops::Range, sync::Arc};

use crate::{exec::Exec, shared_vec::SharedVec};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct InputName {
    pub seat: u8,
    pub is_axis: bool,
    pub name: Arc<str>,
}

impl InputName {
    pub fn axis(seat: u8, name: &str) -> Self {
        Self { seat, is_axis: true, name: name.into() }
    }
}

/// An input is 0 wherever it has no row. An action is 1 while it is held.
#[derive(Clone, Debug, Default)]
pub struct ExactInputs(BTreeMap<InputName, SharedVec<(Exec, f64)>>);

impl ExactInputs {
    pub fn names(&self) -> impl Iterator<Item = &InputName> {
        self.0.keys()
    }

    /// `None` if no step has such an input here.
    pub fn value(&self, name: &InputName, exec: Exec) -> Option<f64> {
        let rows = self.0.get(name)?;
        let row = rows.get(rows.partition_point(|row| row.0 < exec));
        Some(row.filter(|row| row.0 == exec).map_or(0.0, |row| row.1))
    }

    /// Returns false, and adds nothing, unless `exec` follows the input's last row.
    pub fn push(&mut self, name: InputName, exec: Exec, value: f64) -> bool {
        let rows = self.0.entry(name).or_default();
        let follows = rows.last().is_none_or(|last| last.0 < exec);
        if follows {
            rows.push((exec, value));
        }
        follows
    }

    /// The inputs that have rows in `execs`, with those rows.
    pub(crate) fn within(
        &self,
        execs: Range<usize>,
    ) -> impl Iterator<Item = (&InputName, impl Iterator<Item = &(Exec, f64)>)> {
        self.0.iter().filter_map(move |(name, rows)| {
            let before = |end: usize| rows.partition_point(|row| row.0.index() < end);
            let range = before(execs.start)..before(execs.end);
            (!range.is_empty()).then(|| (name, rows.range(range)))
        })
    }

    pub(crate) fn truncate(&mut self, len: usize) {
        for rows in self.0.values_mut() {
            rows.truncate(rows.partition_point(|row| row.0.index() < len));
        }
    }
}

/// The `f64` that has the same digits, so that an `f32` 0.1 stays 0.1.
pub fn as_written(value: f32) -> f64 {
    value.to_string().parse().unwrap_or(value.into())
}
