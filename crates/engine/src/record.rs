//! The recorded input of a sequence of steps.

use serde::{Deserialize, Deserializer, Serialize, de::Error};

use crate::{tick_input::TickInput, tick_sim::TickSim};

/// A seed and the input of every step, which is all that a replay needs. Consecutive equal inputs
/// are stored once.
///
/// ```
/// # use tickscope_fixtures as tickscope;
/// # tickscope::actions! { enum Action { Jump, Duck } }
/// # struct Hopper;
/// # impl tickscope::engine::TickSim for Hopper {
/// #     type Event = &'static str;
/// #     fn step(&mut self, input: &tickscope::engine::TickInput) -> Vec<&'static str> {
/// #         if input.pressed(Action::Jump) { vec!["boing"] } else { vec![] }
/// #     }
/// # }
/// use tickscope::engine::{FrameInput, TickDriver, TickRecord};
///
/// let mut driver = TickDriver::new().recording(TickRecord::new(0));
/// let events = driver.update(&mut Hopper, &FrameInput::new(3).with_press(Action::Jump));
/// assert_eq!(driver.take_record().unwrap().replay(&mut Hopper), events);
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TickRecord {
    seed: u64,
    #[serde(rename = "stretches", deserialize_with = "deserialize_in_order")]
    repeats: Vec<RepeatedInput>,
}

/// Consecutive steps that had the same input.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename = "Stretch")]
struct RepeatedInput {
    input: TickInput,
    last_step: u64,
}

/// Refuses steps that are out of order, because `len` and `truncate` rely on the order.
fn deserialize_in_order<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Vec<RepeatedInput>, D::Error> {
    let repeats = Vec::<RepeatedInput>::deserialize(deserializer)?;
    let ends = std::iter::once(0).chain(repeats.iter().map(|repeat| repeat.last_step));
    if !ends.is_sorted_by(|earlier, later| earlier < later) {
        return Err(D::Error::custom("the steps of a record must rise from 1"));
    }
    Ok(repeats)
}

impl TickRecord {
    /// An empty record of a sim that was built from `seed`.
    pub fn new(seed: u64) -> Self {
        Self { seed, repeats: Vec::new() }
    }

    /// The seed to build the sim from before a replay.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// How many steps it holds.
    pub fn len(&self) -> u64 {
        self.repeats.last().map_or(0, |repeat| repeat.last_step)
    }

    /// Whether it holds no step.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The input of each step, in order.
    pub fn inputs(&self) -> impl Iterator<Item = &TickInput> {
        let mut done = 0;
        self.repeats.iter().flat_map(move |repeat| {
            let steps = done..repeat.last_step;
            done = repeat.last_step;
            steps.map(|_| &repeat.input)
        })
    }

    /// Runs every step on `sim` and returns all events, with steps counted from 1.
    pub fn replay<S: TickSim>(&self, sim: &mut S) -> Vec<(u64, S::Event)> {
        (1..)
            .zip(self.inputs())
            .flat_map(|(step, input)| sim.step(input).into_iter().map(move |event| (step, event)))
            .collect()
    }

    pub(super) fn push(&mut self, input: &TickInput) {
        let last_step = self.len().saturating_add(1);
        match self.repeats.last_mut() {
            Some(repeat) if repeat.input == *input => repeat.last_step = last_step,
            _ => self.repeats.push(RepeatedInput { input: input.clone(), last_step }),
        }
    }

    pub(super) fn truncate(&mut self, len: u64) {
        let before = self.repeats.partition_point(|repeat| repeat.last_step < len);
        self.repeats.truncate(if len == 0 { 0 } else { before + 1 });
        if let Some(repeat) = self.repeats.last_mut() {
            repeat.last_step = repeat.last_step.min(len);
        }
    }
}
