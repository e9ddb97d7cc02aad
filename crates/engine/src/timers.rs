//! Timers that count whatever they are advanced by: steps, or turns.

use serde::{Deserialize, Serialize};

/// The step rate that [`steps_from_ms`] and [`ms_from_steps`] assume.
pub const STEPS_PER_SECOND: u32 = 60;

/// [`steps_from_ms_at`] for a game that runs at 60 steps a second.
///
/// ```
/// # use tickscope_fixtures as tickscope;
/// assert_eq!(tickscope::engine::steps_from_ms(110), 7);
/// ```
pub const fn steps_from_ms(ms: u32) -> u32 {
    steps_from_ms_at(ms, STEPS_PER_SECOND)
}

/// [`ms_from_steps_at`] for a game that runs at 60 steps a second.
///
/// ```
/// # use tickscope_fixtures as tickscope;
/// assert_eq!(tickscope::engine::ms_from_steps(7), 116);
/// ```
pub const fn ms_from_steps(steps: u32) -> u64 {
    ms_from_steps_at(steps, STEPS_PER_SECOND)
}

/// The fewest steps that last at least `ms`, so that a timer never fires early. It saturates at
/// `u32::MAX`, and a rate of 0 counts as 1.
///
/// ```
/// # use tickscope_fixtures as tickscope;
/// assert_eq!(tickscope::engine::steps_from_ms_at(110, 50), 6);
/// ```
pub const fn steps_from_ms_at(ms: u32, steps_per_second: u32) -> u32 {
    saturate((ms as u64 * at_least_one(steps_per_second) as u64).div_ceil(1000))
}

/// The whole milliseconds in `steps`. At up to 1,000 steps a second, [`steps_from_ms_at`] turns
/// them back into `steps`. A rate of 0 counts as 1.
///
/// ```
/// # use tickscope_fixtures as tickscope;
/// assert_eq!(tickscope::engine::ms_from_steps_at(7, 144), 48);
/// ```
pub const fn ms_from_steps_at(steps: u32, steps_per_second: u32) -> u64 {
    steps as u64 * 1000 / at_least_one(steps_per_second) as u64
}

// `Ord::max` and `TryFrom` cannot be called in a `const fn`.
const fn at_least_one(number: u32) -> u32 {
    if number == 0 { 1 } else { number }
}

const fn saturate(number: u64) -> u32 {
    if number > u32::MAX as u64 { u32::MAX } else { number as u32 }
}

/// Counts down to zero and fires once: a cooldown, coyote time, a fuse.
///
/// No method panics or overflows, whatever the fields were loaded as.
///
/// ```
/// # use tickscope_fixtures as tickscope;
/// let mut fuse = tickscope::engine::Countdown::new(3);
/// assert_eq!([(); 4].map(|()| fuse.advance(1)), [false, false, true, false]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Countdown {
    /// What [`restart`](Self::restart) sets `left` to.
    pub length: u32,
    /// Steps until it reaches zero.
    pub left: u32,
}

impl Countdown {
    /// A countdown that is running. With length 0 it is ready and never fires.
    pub const fn new(length: u32) -> Self {
        Self { length, left: length }
    }

    /// A countdown that has already run out.
    pub const fn new_ready(length: u32) -> Self {
        Self { length, left: 0 }
    }

    /// Counts `n` steps. True only for the call that takes it to zero.
    #[inline]
    pub const fn advance(&mut self, n: u32) -> bool {
        let was_running = self.left > 0;
        self.left = self.left.saturating_sub(n);
        was_running && self.left == 0
    }

    /// Whether it is at zero.
    #[inline]
    pub const fn ready(&self) -> bool {
        self.left == 0
    }

    /// Steps until it reaches zero.
    #[inline]
    pub const fn remaining(&self) -> u32 {
        self.left
    }

    /// Steps from a restart until it reaches zero.
    pub const fn length(&self) -> u32 {
        self.length
    }

    /// Steps counted since the last restart.
    pub const fn elapsed(&self) -> u32 {
        self.length.saturating_sub(self.left)
    }

    /// Starts again from the full length.
    pub const fn restart(&mut self) {
        self.left = self.length;
    }
}

/// Fires once every period, without drift: a spawner, a moving platform.
///
/// No method panics or overflows, whatever the fields were loaded as.
///
/// ```
/// # use tickscope_fixtures as tickscope;
/// let mut spawn = tickscope::engine::Every::new(4);
/// assert_eq!(spawn.advance(9), 2);
/// assert_eq!(spawn.until_next(), 3);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Every {
    /// Steps between firings. 0 counts as 1.
    pub period: u32,
    /// Steps since the last firing.
    pub since: u32,
}

impl Every {
    /// A timer that first fires after one whole period.
    pub const fn new(period: u32) -> Self {
        Self { period, since: 0 }
    }

    /// Counts `n` steps and returns how often it fired, keeping the remainder.
    #[inline]
    pub const fn advance(&mut self, n: u32) -> u32 {
        let total = self.since as u64 + n as u64;
        let period = self.period() as u64;
        self.since = (total % period) as u32;
        saturate(total / period)
    }

    /// Steps until the next firing, at least 1.
    #[inline]
    pub const fn until_next(&self) -> u32 {
        if self.since < self.period() { self.period() - self.since } else { 1 }
    }

    /// Steps between firings, at least 1.
    #[inline]
    pub const fn period(&self) -> u32 {
        at_least_one(self.period)
    }

    /// Starts the period again.
    pub const fn reset(&mut self) {
        self.since = 0;
    }
}
