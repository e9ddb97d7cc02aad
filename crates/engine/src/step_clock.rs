//! The exact clock.

use std::{num::NonZeroU32, time::Duration};

use crate::NANOS_PER_SECOND;

const DEFAULT_CAP: Option<NonZeroU32> = NonZeroU32::new(4);

/// The steps that are due in one frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Due {
    /// Steps to run now.
    pub steps: u32,
    /// Whole steps over the cap, which will never run.
    pub dropped: u64,
}

/// Turns frame lengths into steps. It adds nanoseconds × rate as an integer, so it never drifts.
///
/// ```
/// # use tickscope_fixtures as tickscope;
/// use std::{num::NonZeroU32, time::Duration};
/// use tickscope::engine::{Due, StepClock};
///
/// let mut clock = StepClock::new(NonZeroU32::new(10).unwrap());
/// assert_eq!(clock.advance(Duration::from_millis(650)), Due { steps: 4, dropped: 2 });
/// assert_eq!(clock.alpha(), 0.5);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StepClock {
    rate: NonZeroU32,
    cap: Option<NonZeroU32>,
    keep_backlog: bool,
    backlog: u64,
    /// Billionths of a step.
    fraction: u32,
}

impl StepClock {
    /// A clock of `rate` steps a second that runs at most 4 steps a frame.
    pub const fn new(rate: NonZeroU32) -> Self {
        Self { rate, cap: DEFAULT_CAP, keep_backlog: false, backlog: 0, fraction: 0 }
    }

    /// Sets the cap. Without one, a slow frame makes the next one slower still.
    #[must_use]
    pub const fn max_steps_per_frame(mut self, cap: Option<NonZeroU32>) -> Self {
        self.cap = cap;
        self
    }

    /// Runs the steps over the cap in later frames instead of dropping them.
    #[must_use]
    pub const fn keep_backlog(mut self, keep: bool) -> Self {
        self.keep_backlog = keep;
        self
    }

    /// Counts a frame of length `dt`.
    pub fn advance(&mut self, dt: Duration) -> Due {
        let one_step = u128::from(NANOS_PER_SECOND);
        let total = dt.as_nanos() * u128::from(self.rate.get()) + u128::from(self.fraction);
        self.fraction = (total % one_step) as u32;

        let owed = total / one_step + u128::from(self.backlog);
        let steps = owed.min(self.cap.map_or(u32::MAX, NonZeroU32::get).into());
        let over = u64::try_from(owed - steps).unwrap_or(u64::MAX);
        self.backlog = if self.keep_backlog { over } else { 0 };
        Due { steps: steps as u32, dropped: over - self.backlog }
    }

    /// The part of a step left over, in `[0, 1)`: how far to blend towards the newest state.
    pub fn alpha(&self) -> f32 {
        let alpha = f64::from(self.fraction) / NANOS_PER_SECOND as f64;
        // The last few billionths would round up to 1.
        (alpha as f32).min(1.0_f32.next_down())
    }

    /// Forgets the fraction and the backlog.
    pub const fn reset(&mut self) {
        self.backlog = 0;
        self.fraction = 0;
    }
}
