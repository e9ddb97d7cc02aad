//! Any of the engine's three clocks, counting the frames of a log. Their rules stay in the engine.

use std::{num::NonZeroU32, time::Duration};

use tickscope_engine::{Clock, Due, FixedTimestep, StepClock, Tick, TimeSource};
use tickscope_format::{
    clock::{ClockChoice, ClockKind},
    limits::MAX_STEPS,
};

#[derive(Clone, Debug)]
pub struct FrameClock {
    choice: ClockChoice,
    counter: Counter,
    alpha: f32,
}

#[derive(Clone, Debug)]
enum Counter {
    Exact(StepClock),
    Float(FixedTimestep),
    Loop(Clock<FrameTime>),
}

impl FrameClock {
    pub fn new(choice: ClockChoice, steps_per_second: u32) -> Self {
        let rate = NonZeroU32::new(steps_per_second).unwrap_or(NonZeroU32::MIN);
        let counter = match choice.kind {
            ClockKind::Exact => Counter::Exact(
                StepClock::new(rate).max_steps_per_frame(choice.cap).keep_backlog(choice.backlog),
            ),
            ClockKind::Float => Counter::Float(FixedTimestep::new(rate.get() as f32)),
            ClockKind::Loop => Counter::Loop(
                Clock::with_time_source(rate, FrameTime::default())
                    .max_updates_per_frame(most_steps(choice) as u32),
            ),
        };
        Self { choice, counter, alpha: 0.0 }
    }

    pub fn choice(&self) -> ClockChoice {
        self.choice
    }

    /// At the end of the last frame.
    pub fn alpha(&self) -> f32 {
        self.alpha
    }

    pub fn advance(&mut self, dt: Duration) -> Due {
        let due;
        (due, self.alpha) = match &mut self.counter {
            Counter::Exact(clock) => (clock.advance(dt), clock.alpha()),
            Counter::Float(clock) => {
                let mut owed = clock.advance(dt.as_secs_f32());
                let steps = owed.by_ref().take(most_steps(self.choice)).count() as u32;
                let dropped = if self.choice.backlog { 0 } else { owed.count() as u64 };
                (Due { steps, dropped }, clock.alpha())
            }
            Counter::Loop(clock) => run_until_render(clock, dt),
        };
        due
    }
}

/// With no cap, counting stops once it is clear that no run could hold the frame.
fn most_steps(choice: ClockChoice) -> usize {
    choice.cap.map_or(u64::MAX, |cap| cap.get().into()).min(MAX_STEPS + 1) as usize
}

fn run_until_render(clock: &mut Clock<FrameTime>, dt: Duration) -> (Due, f32) {
    clock.time_source_mut().sleep(dt);
    let mut steps = 0;
    loop {
        if let Some(Tick::Render { interpolation }) = clock.next() {
            return (Due { steps, dropped: 0 }, interpolation);
        }
        steps += 1;
    }
}

/// Time that passes only as frames do.
#[derive(Clone, Debug, Default)]
struct FrameTime {
    elapsed: Duration,
    has_begun: bool,
}

impl TimeSource for FrameTime {
    /// A loop counts from its first reading, which must be the start of the first frame.
    fn now(&mut self) -> Duration {
        if std::mem::replace(&mut self.has_begun, true) { self.elapsed } else { Duration::ZERO }
    }

    fn sleep(&mut self, duration: Duration) {
        self.elapsed = self.elapsed.saturating_add(duration);
    }
}

#[cfg(test)]
mod tests;
