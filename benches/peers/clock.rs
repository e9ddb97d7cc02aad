//! A minute at 144 frames a second.

use std::{
    num::NonZeroU32,
    thread,
    time::{Duration, Instant},
};

use cpu_time::ThreadTime;
use tickscope::engine::{Clock, RealTime, Tick, TimeSource};

use crate::{
    Outcome,
    report::{self, Goal, met, percentile, scaled},
};

const RATE: u32 = 144;

fn frames() -> u64 {
    scaled(60) * u64::from(RATE)
}

struct Minute {
    /// How long after its target time each frame started.
    lateness: Vec<Duration>,
    /// How far the last frame was from a whole minute.
    drift: Duration,
    share_of_core: f64,
}

pub fn run() -> Outcome {
    let (mut ours, mut theirs) = (with_clock()?, with_sleep());
    for (name, percent, goal) in [("median", 50, Goal::AtMost(0.1)), ("99th %", 99, Goal::None)] {
        let [ours, theirs] =
            [&mut ours, &mut theirs].map(|minute| percentile(&mut minute.lateness, percent));
        report::row(&format!("Clock at 144 Hz, lateness, {name} / sleeping"), ours, theirs, goal);
    }
    report::row("    drift in a minute", ours.drift, theirs.drift, Goal::None);
    let [ours, theirs] = [ours, theirs].map(|minute| 100.0 * minute.share_of_core);
    report::note(&format!(
        "{ours:.1} % of a core, and {theirs:.1} %; goal 10 % {}",
        met(ours < 10.0)
    ));
    Ok(())
}

/// Notes the first time that is read, from which the clock counts. A start that is taken beside the
/// clock comes several microseconds earlier, and makes every frame seem that late.
struct NotedStart {
    time: RealTime,
    start: Option<Duration>,
}

impl TimeSource for NotedStart {
    fn now(&mut self) -> Duration {
        let now = self.time.now();
        now - *self.start.get_or_insert(now)
    }

    fn sleep(&mut self, duration: Duration) {
        self.time.sleep(duration);
    }
}

fn with_clock() -> Outcome<Minute> {
    let updates = NonZeroU32::try_from(60)?;
    let time = NotedStart { time: Clock::new(updates).time_source_mut().clone(), start: None };
    let mut clock = Clock::with_time_source(updates, time).max_frame_rate(RATE.try_into()?);
    let mut lateness = Vec::with_capacity(frames() as usize + 1);
    let (cpu, mut next, mut now) = (ThreadTime::now(), 0, Duration::ZERO);
    while next <= frames() {
        clock.find(|tick| matches!(tick, Tick::Render { .. }));
        now = clock.time_source_mut().now();
        lateness.push(now.saturating_sub(Duration::from_secs(next) / RATE));
        // A frame that is a whole slot late skips that slot.
        next = (next + 1).max((now * RATE).as_secs() + 1);
    }
    Ok(Minute::ended(lateness, now, cpu))
}

fn with_sleep() -> Minute {
    let (cpu, start) = (ThreadTime::now(), Instant::now());
    let period = Duration::from_secs(1) / RATE;
    let lateness = (0..frames()).map(|_| {
        let frame = Instant::now();
        thread::sleep(period.saturating_sub(frame.elapsed()));
        frame.elapsed().saturating_sub(period)
    });
    Minute::ended(lateness.collect(), start.elapsed(), cpu)
}

impl Minute {
    fn ended(lateness: Vec<Duration>, length: Duration, cpu: ThreadTime) -> Self {
        let drift = length.abs_diff(Duration::from_secs(frames()) / RATE);
        Self { lateness, drift, share_of_core: cpu.elapsed().div_duration_f64(length) }
    }
}
