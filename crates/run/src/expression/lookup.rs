//! Where an expression gets its values.

use std::sync::Arc;

use tickscope_format::{
    game::{ActionIndex, Fault, ReadableState},
    tree::{Member, Value},
};

use super::{Checked, InputTest};

/// The values of a run, by step. A caller implements only what its vocabulary has names for.
pub trait Lookup {
    /// `index` is a position in `Vocabulary::channels`.
    fn channel(&self, index: usize, step: u64) -> Option<Value>;

    /// The step that `prev` and `changed` look at.
    fn before(&self, step: u64) -> Option<u64> {
        step.checked_sub(1)
    }

    /// What `step` reads as.
    fn number(&self, step: u64) -> u64 {
        step
    }

    /// The value of an axis or action that a capture stores by name. An action is 1 while held.
    fn exact_input(&self, _name: &Arc<str>, _is_axis: bool, _step: u64) -> Option<f64> {
        None
    }

    fn flag(&self, _index: usize, _step: u64) -> bool {
        false
    }

    /// `index` is a position in `Checked::fields`. A [`FieldHistory`] can supply these.
    fn field(&self, _index: usize, _step: u64) -> Option<&Reading> {
        None
    }

    /// Whether the step sent an event that `name` names, as `is_event` decides.
    fn sent(&self, _name: &str, _step: u64) -> bool {
        false
    }

    fn input(&self, _test: InputTest, _action: ActionIndex, _step: u64) -> bool {
        false
    }

    /// The stored level of the axis of that number.
    fn axis(&self, _number: usize, _step: u64) -> i16 {
        0
    }
}

/// The value of a path, or of a part of an expression, at one step.
#[derive(Clone, Debug, PartialEq)]
pub enum Reading {
    /// `None` is absent.
    One(Option<Value>),
    /// For a path with `[*]`.
    Members(Vec<Member>),
}

/// The fields that one expression reads, from as many recent steps as it looks back over.
#[derive(Clone)]
pub struct FieldHistory {
    expression: Checked,
    /// The newest first. Each row says which step it holds.
    rows: Vec<(Option<u64>, Vec<Reading>)>,
}

impl FieldHistory {
    pub fn new(expression: &Checked) -> Self {
        let rows = expression.steps_back() as usize + 1;
        Self { expression: expression.clone(), rows: vec![(None, Vec::new()); rows] }
    }

    /// Reads the fields from the state after `step`.
    pub fn read(&mut self, step: u64, state: &dyn ReadableState) -> Result<(), Fault> {
        if self.rows[0].0 != Some(step) {
            self.rows.rotate_right(1);
        }
        let (held_step, row) = &mut self.rows[0];
        *held_step = None;
        row.clear();
        for field in &self.expression.0.fields {
            row.push(match &field.path {
                Some(path) => Reading::One(state.value_at(path)?),
                None => Reading::Members(state.members_at(&field.pattern)?),
            });
        }
        *held_step = Some(step);
        Ok(())
    }

    pub fn get(&self, index: usize, step: u64) -> Option<&Reading> {
        self.rows.iter().find(|row| row.0 == Some(step))?.1.get(index)
    }
}
