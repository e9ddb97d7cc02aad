//! A whole game loop as an iterator.

use std::{
    num::NonZeroU32,
    time::{Duration, Instant},
};

use spin_sleep::{SpinSleeper, SpinStrategy};

use crate::NANOS_PER_SECOND;

const MAX_SPIN: Duration = Duration::from_micros(400);

/// What a game loop does next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tick {
    /// Run one step.
    Update,
    /// Draw.
    Render {
        /// How far time has gone from the last update to the next, in `[0, 1]`.
        interpolation: f32,
    },
}

/// Where a [`Clock`] gets its time. A test can supply a fake one.
pub trait TimeSource {
    /// The time since any fixed moment. It never decreases.
    fn now(&mut self) -> Duration;
    /// Returns once `duration` has passed.
    fn sleep(&mut self, duration: Duration);
}

/// The system's monotonic clock. It sleeps, then spins for the last moment to wake on time.
#[derive(Clone, Debug)]
pub struct RealTime {
    origin: Instant,
}

impl TimeSource for RealTime {
    fn now(&mut self) -> Duration {
        self.origin.elapsed()
    }

    fn sleep(&mut self, duration: Duration) {
        // A sleep ends late by 50 to 200 µs, depending on the machine. The spin covers that, and
        // takes at most a twentieth of a long wait.
        let spin_ns = (duration / 20).min(MAX_SPIN).subsec_nanos();
        let sleeper = SpinSleeper::new(spin_ns.max(SpinSleeper::default().native_accuracy_ns()));
        // Yielding could give the core away just before the deadline.
        sleeper.with_spin_strategy(SpinStrategy::SpinLoopHint).sleep(duration);
    }
}

/// An endless game loop: the updates that are due, then a render.
///
/// ```
/// # use tickscope_fixtures as tickscope;
/// use std::num::NonZeroU32;
/// use tickscope::engine::{Clock, Tick};
///
/// let rate = NonZeroU32::new(60).unwrap();
/// for tick in Clock::new(rate).max_frame_rate(rate).max_updates_per_frame(10).take(4) {
///     match tick {
///         Tick::Update => println!("step"),
///         Tick::Render { interpolation } => println!("draw at {interpolation}"),
///     }
/// }
/// ```
#[derive(Clone, Debug)]
pub struct Clock<T = RealTime> {
    time: T,
    /// Set by the first `next`, so that loading time before the loop does not count as backlog.
    start: Option<Duration>,
    updates: Deadlines,
    frames: Option<Deadlines>,
    update_cap: Option<u32>,
    updates_since_render: u32,
}

impl Clock {
    /// A loop of `updates` steps a second, with no limit on renders or on updates between them.
    pub fn new(updates: NonZeroU32) -> Self {
        Self::with_time_source(updates, RealTime { origin: Instant::now() })
    }
}

impl<T: TimeSource> Clock<T> {
    /// Like [`Clock::new`], on another source of time.
    pub fn with_time_source(updates: NonZeroU32, time: T) -> Self {
        Self {
            time,
            start: None,
            updates: Deadlines { rate: updates, next: 0 },
            frames: None,
            update_cap: None,
            updates_since_render: 0,
        }
    }

    /// Renders on a fixed grid of `rate` frames a second, and sleeps while nothing is due.
    #[must_use]
    pub fn max_frame_rate(mut self, rate: NonZeroU32) -> Self {
        self.frames = Some(Deadlines { rate, next: 0 });
        self
    }

    /// Forces a render after `cap` updates (at least 1), and keeps the backlog.
    #[must_use]
    pub fn max_updates_per_frame(mut self, cap: u32) -> Self {
        self.update_cap = Some(cap.max(1));
        self
    }

    /// The time source, so that a test can advance a fake one.
    pub fn time_source_mut(&mut self) -> &mut T {
        &mut self.time
    }

    fn render(&mut self, elapsed: Duration) -> Tick {
        self.updates_since_render = 0;
        if let Some(frames) = &mut self.frames {
            frames.skip_past(elapsed);
        }
        Tick::Render { interpolation: self.updates.progress(elapsed) }
    }
}

impl<T: TimeSource> Iterator for Clock<T> {
    type Item = Tick;

    fn next(&mut self) -> Option<Tick> {
        loop {
            let now = self.time.now();
            let elapsed = now.saturating_sub(*self.start.get_or_insert(now));

            if elapsed >= self.updates.deadline() {
                if self.update_cap.is_some_and(|cap| self.updates_since_render >= cap) {
                    return Some(self.render(elapsed));
                }
                self.updates.next += 1;
                self.updates_since_render = self.updates_since_render.saturating_add(1);
                return Some(Tick::Update);
            }
            match self.frames.as_ref().map(Deadlines::deadline) {
                Some(frame) if elapsed < frame => {
                    self.time.sleep(frame.min(self.updates.deadline()) - elapsed);
                }
                _ => return Some(self.render(elapsed)),
            }
        }
    }
}

/// Deadlines at whole multiples of `1 / rate`. Each is computed from its index, so they never
/// drift.
#[derive(Clone, Debug)]
struct Deadlines {
    rate: NonZeroU32,
    next: u64,
}

impl Deadlines {
    fn deadline(&self) -> Duration {
        let rate = u64::from(self.rate.get());
        let nanos = (self.next % rate * NANOS_PER_SECOND).div_ceil(rate);
        Duration::from_secs(self.next / rate) + Duration::from_nanos(nanos)
    }

    /// `elapsed` in billionths of the interval between two deadlines.
    fn position(&self, elapsed: Duration) -> u128 {
        elapsed.as_nanos() * u128::from(self.rate.get())
    }

    fn skip_past(&mut self, elapsed: Duration) {
        self.next = (self.position(elapsed) / u128::from(NANOS_PER_SECOND)) as u64 + 1;
    }

    fn progress(&self, elapsed: Duration) -> f32 {
        let last = u128::from(self.next.saturating_sub(1)) * u128::from(NANOS_PER_SECOND);
        (self.position(elapsed).saturating_sub(last) as f32 / NANOS_PER_SECOND as f32).min(1.0)
    }
}
