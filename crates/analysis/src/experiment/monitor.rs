//! Tests a condition on the reports of a trial.

use std::sync::Arc;

use tickscope_engine::TickInput;
use tickscope_format::{
    game::{ActionIndex, Fault},
    tree::Value,
};
use tickscope_run::{
    expression::{Checked, FieldHistory, InputTest, Lookup, Reading, is_event},
    runner::Report,
};

use super::ExperimentError;

/// What a condition reads, from as many steps as it looks back over.
#[derive(Clone)]
pub struct Monitor {
    pub condition: Checked,
    fields: FieldHistory,
    /// A ring, indexed by step.
    rows: Vec<Row>,
}

#[derive(Clone, Default)]
struct Row {
    step: Option<u64>,
    channels: Vec<f32>,
    flags: u8,
    events: Vec<Arc<str>>,
    input: TickInput,
}

impl Monitor {
    pub(crate) fn new(condition: &Checked) -> Self {
        let rows = vec![Row::default(); condition.steps_back() as usize + 1];
        Self { condition: condition.clone(), fields: FieldHistory::new(condition), rows }
    }

    pub(crate) fn read(&mut self, report: &Report<'_>) -> Result<(), Fault> {
        let &Report { step, input, events, state, .. } = report;
        let slot = step as usize % self.rows.len();
        let row = &mut self.rows[slot];
        (row.step, row.flags) = (Some(step), state.sample(&mut row.channels)?);
        events.clone_into(&mut row.events);
        if let Some(input) = input {
            row.input.clone_from(input);
        }
        self.fields.read(step, state)
    }

    /// Whether the condition is true after `step`, which is the last one read.
    pub fn holds(&self, step: u64) -> Result<bool, ExperimentError> {
        match self.condition.evaluate(step, self) {
            Ok(value) => Ok(matches!(value, Some(Value::Bool(true)))),
            Err(error) => {
                let condition = self.condition.to_string();
                Err(ExperimentError::Condition { condition, step, error: error.into() })
            }
        }
    }

    /// See [`Checked::merit`].
    pub fn merit(&self, step: u64) -> f64 {
        self.condition.merit(step, self)
    }

    fn row(&self, step: u64) -> Option<&Row> {
        Some(&self.rows[step as usize % self.rows.len()]).filter(|row| row.step == Some(step))
    }
}

impl Lookup for Monitor {
    fn channel(&self, index: usize, step: u64) -> Option<Value> {
        self.row(step)?.channels.get(index).copied().map(Value::F32)
    }

    fn flag(&self, index: usize, step: u64) -> bool {
        self.row(step).is_some_and(|row| row.flags >> index & 1 == 1)
    }

    fn field(&self, index: usize, step: u64) -> Option<&Reading> {
        self.fields.get(index, step)
    }

    fn sent(&self, name: &str, step: u64) -> bool {
        self.row(step).is_some_and(|row| row.events.iter().any(|event| is_event(event, name)))
    }

    fn axis(&self, number: usize, step: u64) -> i16 {
        self.row(step).map_or(0, |row| row.input.seat(0).axis(number))
    }

    fn input(&self, test: InputTest, action: ActionIndex, step: u64) -> bool {
        self.row(step).is_some_and(|row| match test {
            InputTest::Pressed => row.input.pressed(action),
            InputTest::Released => row.input.released(action),
            InputTest::Held => row.input.held(action),
        })
    }
}
