//! Names what differs between two states.

use std::ops::ControlFlow;

use tickscope_format::{exec::Exec, game::Fault, tree::Value};
use tickscope_run::{
    branch::Branch,
    host::State,
    tree_diff::{Difference, differences},
};

use super::first_steps::name_of;

pub const MAX_FIELDS: usize = 64;

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub path: String,
    /// `None` on a side that has no such field.
    pub values: [Option<Value>; 2],
}

#[derive(Clone, Debug, Default)]
pub struct Fields {
    /// The step whose states these are.
    pub step: u64,
    pub list: Vec<Field>,
    /// More differ than are listed.
    pub has_more: bool,
    /// `None` if whole states were not available.
    pub trees: Option<[Value; 2]>,
}

impl Fields {
    pub(super) fn of_trees(step: u64, trees: [Value; 2]) -> Self {
        Self::of_differences(step, differences(&trees[0], &trees[1], MAX_FIELDS + 1), trees)
    }

    pub(super) fn of_differences(step: u64, found: Vec<Difference>, trees: [Value; 2]) -> Self {
        let field = |Difference { path, a, b }| Field { path: name_of(&path), values: [a, b] };
        Self { trees: Some(trees), ..Self::limited(step, found.into_iter().map(field)) }
    }

    /// When there are no trees, compares the channels and timers that both sides have.
    pub(super) fn of_stored_values(step: u64, a: StoredValues, b: &StoredValues) -> Self {
        let found = a.0.into_iter().filter_map(|(path, a)| {
            let (_, b) = b.0.iter().find(|(other, _)| *other == path)?;
            let differs = !differences(&a, b, 1).is_empty();
            differs.then(|| Field { path, values: [Some(a), Some(b.clone())] })
        });
        Self::limited(step, found)
    }

    fn limited(step: u64, mut found: impl Iterator<Item = Field>) -> Self {
        let list = found.by_ref().take(MAX_FIELDS).collect();
        Self { step, list, has_more: found.next().is_some(), trees: None }
    }
}

/// The parts of a state that a recording stores at every step, by name.
pub(super) struct StoredValues(Vec<(String, Value)>);

impl StoredValues {
    pub fn recorded(branch: &Branch, exec: Exec) -> Self {
        let mut values = Self::of_channels(branch, |index| branch.results.channel(exec, index));
        for (path, lane) in &branch.results.timers.lanes {
            values.0.extend(lane.at(exec).map(|timer| (path.to_string(), Value::Timer(timer))));
        }
        values
    }

    pub fn replayed(branch: &Branch, state: &State) -> Result<Self, Fault> {
        let mut channels = Vec::new();
        state.sample(&mut channels)?;
        let mut values = Self::of_channels(branch, |index| channels[index]);
        state.for_each_timer(&mut |path, timer| {
            values.0.push((path.into(), Value::Timer(timer)));
            ControlFlow::Continue(())
        })?;
        Ok(values)
    }

    /// Leaves out the channels that have no value, as those that a build lacks.
    pub fn without_gaps(mut self) -> Self {
        self.0.retain(|(_, value)| !value.number().is_some_and(f64::is_nan));
        self
    }

    fn of_channels(branch: &Branch, read: impl Fn(usize) -> f32) -> Self {
        let channels = branch.info.channels.iter().enumerate();
        Self(channels.map(|(index, it)| (it.name.clone(), Value::F32(read(index)))).collect())
    }
}
