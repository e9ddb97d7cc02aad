//! Analog input, as whole numbers so that it replays exactly.

use crate::{MAX_AXES, SeatInput};

/// The stored level at an axis's reach. It is round, so that halves and tenths convert back
/// exactly.
const MAX_LEVEL: f64 = 32_000.0;

/// One analog input: a stick, a pedal, or the x or y of a pointer.
///
/// It runs from `-reach` to `reach` in 32,000 equal parts each way. List it in
/// [`Game::AXES`](super::Game::AXES) to give it a lane and a name in key maps and scenarios.
///
/// ```
/// # use tickscope_fixtures as tickscope;
/// use tickscope::{engine::SeatInput, sim::Axis};
///
/// const AIM_X: Axis = Axis::new(0, "AimX", 100.0);
///
/// let seat = SeatInput::default().with_axis(AIM_X.number(), AIM_X.quantize(12.5001));
/// assert_eq!(AIM_X.read(&seat), 12.5);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Axis {
    number: usize,
    #[doc(hidden)]
    pub name: &'static str,
    #[doc(hidden)]
    pub reach: f32,
}

impl Axis {
    /// The axis that a seat's input holds at `number`. A stick's reach is 1, and a pointer's is
    /// the farthest that it may be from the scene's origin.
    ///
    /// # Panics
    /// Unless `number` is below [`MAX_AXES`] and `reach` is finite and above 0.
    pub const fn new(number: usize, name: &'static str, reach: f32) -> Self {
        assert!(number < MAX_AXES, "an axis's number must be below MAX_AXES");
        assert!(reach.is_finite() && reach > 0.0, "an axis's reach must be finite and above 0");
        Self { number, name, reach }
    }

    /// Its value for one player in one step.
    #[inline]
    pub fn read(self, seat: &SeatInput) -> f32 {
        value_of(seat.axis(self.number), self.reach)
    }

    /// The first argument of `with_axis`, for a game that reads its own devices.
    #[inline]
    pub const fn number(self) -> usize {
        self.number
    }

    /// The second argument of `with_axis`. A value past the reach stops there, and NaN is 0.
    pub fn quantize(self, value: f32) -> i16 {
        level_of(value, self.reach)
    }
}

#[inline]
pub fn value_of(level: i16, reach: f32) -> f32 {
    (f64::from(level) * f64::from(reach) / MAX_LEVEL) as f32
}

#[inline]
pub fn level_of(value: f32, reach: f32) -> i16 {
    (f64::from(value) / f64::from(reach) * MAX_LEVEL).round().clamp(-MAX_LEVEL, MAX_LEVEL) as i16
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_level_comes_back_from_its_value() {
        for reach in [1.0, 0.3, 640.0] {
            assert!(
                (-32_000..=32_000).all(|level| level_of(value_of(level, reach), reach) == level)
            );
        }
    }

    #[test]
    fn extreme_values_are_clamped_to_the_reach() {
        let levels = [9.0, f32::NEG_INFINITY, f32::NAN].map(|value| level_of(value, 2.0));
        assert_eq!(levels, [32_000, -32_000, 0]);
    }
}
