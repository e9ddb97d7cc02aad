//! A minute at 144 frames a second.

use std::{
    num::NonZeroU32,
    thread,
    time::{Duration, Instant},
};

use cpu_time::ThreadTime;
use tickscope::engine::{Clock, Tick};

use crate::{
    Outcome,
    report::{self, Goal, met, percentile},
};

const RATE: u32 = 144;
const FRAMES: u32 = 60 * RATE;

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

fn with_clock() -> Outcome<Minute> {
    let clock = Clock::new(NonZeroU32::try_from(60)?).max_frame_rate(RATE.try_into()?);
    let mut lateness = Vec::with_capacity(FRAMES as usize + 1);
    let (cpu, start) = (ThreadTime::now(), Instant::now());
    let mut next = 0;
    for _ in clock.filter(|tick| matches!(tick, Tick::Render { .. })) {
        let now = start.elapsed();
        lateness.push(now.saturating_sub(Duration::from_secs(next) / RATE));
        // A frame that is a whole slot late skips that slot.
        next = (next + 1).max((now * RATE).as_secs() + 1);
        if next > FRAMES.into() {
            break;
        }
    }
    Ok(Minute::ended(lateness, start, cpu))
}

fn with_sleep() -> Minute {
    let (cpu, start) = (ThreadTime::now(), Instant::now());
    let period = Duration::from_secs(1) / RATE;
    let lateness = (0..FRAMES).map(|_| {
        let frame = Instant::now();
        thread::sleep(period.saturating_sub(frame.elapsed()));
        frame.elapsed().saturating_sub(period)
    });
    Minute::ended(lateness.collect(), start, cpu)
}

impl Minute {
    fn ended(lateness: Vec<Duration>, start: Instant, cpu: ThreadTime) -> Self {
        let length = start.elapsed();
        let drift = length.abs_diff(Duration::from_secs(60));
        Self { lateness, drift, share_of_core: cpu.elapsed().div_duration_f64(length) }
    }
}
