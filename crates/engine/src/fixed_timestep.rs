//! The float accumulator.

use serde::{Deserialize, Serialize};

/// Well below 2²³, where subtracting one step from an `f32` no longer changes it.
const MAX_OWED_STEPS: f32 = 1_000_000.0;

/// The float accumulator that most games start with. It drifts; [`StepClock`](super::StepClock)
/// does not.
///
/// ```
/// # use tickscope_fixtures as tickscope;
/// let mut timestep = tickscope::engine::FixedTimestep::new(4.0);
/// assert_eq!(timestep.advance(0.625).count(), 2);
/// assert_eq!(timestep.alpha(), 0.5);
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FixedTimestep {
    /// Seconds per step. While it is zero, negative or NaN, no step is ever due.
    pub step_dt: f32,
    accumulator: f32,
}

impl FixedTimestep {
    /// An accumulator for `hz` steps a second.
    ///
    /// # Panics
    /// Unless `hz` is positive and finite.
    pub fn new(hz: f32) -> Self {
        assert!(hz > 0.0 && hz.is_finite(), "the step rate must be positive and finite, not {hz}");
        Self { step_dt: 1.0 / hz, accumulator: 0.0 }
    }

    /// Adds `dt` seconds and yields `step_dt` for each step due. Steps not taken stay owed, up to
    /// about a million. A negative, NaN or infinite `dt` counts as 0.
    pub fn advance(&mut self, dt: f32) -> FixedStepIter<'_> {
        let dt = if dt.is_finite() { dt.max(0.0) } else { 0.0 };
        // `max` also turns a loaded NaN into 0.
        let max_owed = (self.step_dt.max(0.0) * MAX_OWED_STEPS).min(f32::MAX);
        self.accumulator = (self.accumulator.max(0.0) + dt).min(max_owed);
        FixedStepIter { clock: self }
    }

    /// The part of a step left over, in `[0, 1]`.
    pub fn alpha(&self) -> f32 {
        let alpha = self.accumulator / self.step_dt;
        if alpha.is_nan() { 0.0 } else { alpha.clamp(0.0, 1.0) }
    }

    /// Empties the accumulator.
    pub fn reset(&mut self) {
        self.accumulator = 0.0;
    }
}

/// The steps due from [`FixedTimestep::advance`]. It always ends.
#[derive(Debug)]
pub struct FixedStepIter<'a> {
    clock: &'a mut FixedTimestep,
}

impl Iterator for FixedStepIter<'_> {
    type Item = f32;

    fn next(&mut self) -> Option<f32> {
        let step_dt = self.clock.step_dt;
        (step_dt > 0.0 && self.clock.accumulator >= step_dt).then(|| {
            self.clock.accumulator -= step_dt;
            step_dt
        })
    }
}
