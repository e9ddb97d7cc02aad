//! The inputs of a line of steps.

use serde::{Deserialize, Deserializer, Serialize, de::Error};

use super::{driver::TickSim, tick_input::TickInput};

/// A seed and the input of every step: all that a replay needs. Equal neighbours are stored once.
///
/// ```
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
    #[serde(deserialize_with = "rising")]
    stretches: Vec<Stretch>,
}

/// Steps that saw the same input.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Stretch {
    input: TickInput,
    last_step: u64,
}

/// Out of order, a record's length would disagree with its replay, and a cut would miss.
fn rising<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Stretch>, D::Error> {
    let stretches = Vec::<Stretch>::deserialize(deserializer)?;
    let ends = std::iter::once(0).chain(stretches.iter().map(|stretch| stretch.last_step));
    if !ends.is_sorted_by(|earlier, later| earlier < later) {
        return Err(D::Error::custom("the steps of a record must rise from 1"));
    }
    Ok(stretches)
}

impl TickRecord {
    /// An empty record of a sim that was built from `seed`.
    pub fn new(seed: u64) -> Self {
        Self { seed, stretches: Vec::new() }
    }

    /// The seed to build the sim from before a replay.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// How many steps it holds.
    pub fn len(&self) -> u64 {
        self.stretches.last().map_or(0, |stretch| stretch.last_step)
    }

    /// Whether it holds no step.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The input of each step, in order.
    pub fn inputs(&self) -> impl Iterator<Item = &TickInput> {
        let mut done = 0;
        self.stretches.iter().flat_map(move |stretch| {
            let steps = done..stretch.last_step;
            done = stretch.last_step;
            steps.map(|_| &stretch.input)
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
        match self.stretches.last_mut() {
            Some(stretch) if stretch.input == *input => stretch.last_step = last_step,
            _ => self.stretches.push(Stretch { input: input.clone(), last_step }),
        }
    }

    pub(super) fn truncate(&mut self, len: u64) {
        let before = self.stretches.partition_point(|stretch| stretch.last_step < len);
        self.stretches.truncate(if len == 0 { 0 } else { before + 1 });
        if let Some(stretch) = self.stretches.last_mut() {
            stretch.last_step = stretch.last_step.min(len);
        }
    }
}
