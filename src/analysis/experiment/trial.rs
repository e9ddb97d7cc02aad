//! A copy of a state that is stepped on any input, and a condition that is tested on the way.

use std::sync::Arc;

use super::ExperimentError;
use crate::{
    engine::TickInput,
    history::{
        branch::Branch,
        job::Progress,
        replay::{Halt, Replayer},
    },
    sim::{
        expression::{Checked, FieldHistory, InputTest, Lookup, Reading, is_event},
        host::{ActionIndex, Fault, State},
        tree::Value,
    },
};

pub struct Trial {
    pub state: State,
    pub step: u64,
    /// What the last step sent.
    pub events: Vec<Arc<str>>,
    watch: Option<Watch>,
}

impl Trial {
    pub fn new(state: State, step: u64, condition: Option<&Checked>) -> Result<Self, Fault> {
        let mut watch = condition.map(Watch::new);
        if let Some(watch) = &mut watch {
            watch.read(step, &state, &[], &TickInput::default())?;
        }
        Ok(Self { state, step, events: Vec::new(), watch })
    }

    /// Starts from the recorded state after `step`, which the nearest keyframe leads to.
    pub fn from_step(
        replayer: &mut Replayer,
        branch: &Branch,
        step: u64,
        condition: Option<&Checked>,
        progress: &Progress,
    ) -> Result<Self, ExperimentError> {
        let state = replayer.recorded_state(branch, branch.lanes.exec_of(step), progress)?;
        let state = state.ok_or(ExperimentError::Differs(step))?.try_clone();
        Ok(state.and_then(|state| Self::new(state, step, condition)).map_err(Halt::at(step))?)
    }

    pub fn try_clone(&self) -> Result<Self, Fault> {
        let (events, watch) = (self.events.clone(), self.watch.clone());
        Ok(Self { state: self.state.try_clone()?, step: self.step, events, watch })
    }

    pub fn advance(&mut self, input: &TickInput) -> Result<(), Fault> {
        self.step += 1;
        self.events = self.state.step(input)?;
        let Some(watch) = &mut self.watch else { return Ok(()) };
        watch.read(self.step, &self.state, &self.events, input)
    }

    /// Whether its condition is true after the last step.
    pub fn holds(&self) -> bool {
        self.watch.as_ref().is_some_and(|watch| {
            watch.condition.evaluate(self.step, watch) == Ok(Some(Value::Bool(true)))
        })
    }
}

/// What a condition reads, from as many steps as it looks back over.
#[derive(Clone)]
struct Watch {
    condition: Checked,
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

impl Watch {
    fn new(condition: &Checked) -> Self {
        let rows = vec![Row::default(); condition.steps_back() as usize + 1];
        Self { condition: condition.clone(), fields: FieldHistory::new(condition), rows }
    }

    fn read(
        &mut self,
        step: u64,
        state: &State,
        events: &[Arc<str>],
        input: &TickInput,
    ) -> Result<(), Fault> {
        let slot = step as usize % self.rows.len();
        let row = &mut self.rows[slot];
        (row.step, row.flags) = (Some(step), state.sample(&mut row.channels)?);
        events.clone_into(&mut row.events);
        row.input.clone_from(input);
        self.fields.read(step, &**state)
    }

    fn row(&self, step: u64) -> Option<&Row> {
        Some(&self.rows[step as usize % self.rows.len()]).filter(|row| row.step == Some(step))
    }
}

impl Lookup for Watch {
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
