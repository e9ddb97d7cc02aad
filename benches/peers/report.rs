//! Timing, and the table.

use std::{
    sync::LazyLock,
    time::{Duration, Instant},
};

use crate::Outcome;

/// What the ratio of a row should be.
#[derive(Clone, Copy)]
pub enum Goal {
    TimesFaster(f64),
    AtMost(f64),
    /// The row is for information only.
    None,
}

/// Asks for the short form.
pub const QUICK: &str = "quick";
const QUICK_DIVISOR: u64 = 30;

pub fn is_quick() -> bool {
    static IS_QUICK: LazyLock<bool> = LazyLock::new(|| std::env::args().any(|arg| arg == QUICK));
    *IS_QUICK
}

/// The size of some work, which is less in the short form.
pub fn scaled(full: u64) -> u64 {
    if is_quick() { full.div_ceil(QUICK_DIVISOR) } else { full }
}

pub fn heading() {
    if is_quick() {
        println!(
            "Quick: runs and files are 1/{QUICK_DIVISOR} of what their rows say, so no goal is judged."
        );
    }
    println!("{:<58} {:>9} {:>9}  {:<14} Goal", "Work / beside", "Ours", "Peer", "Ratio");
}

pub fn row(work: &str, ours: Duration, peer: Duration, goal: Goal) {
    let ratio = ours.div_duration_f64(peer);
    let (ratio, goal) = match goal {
        Goal::TimesFaster(factor) => (
            format!("{:.0}× faster", ratio.recip()),
            format!("{factor}× {}", met(ratio * factor <= 1.0)),
        ),
        Goal::AtMost(limit) => {
            (format!("{ratio:.3}×"), format!("{limit}× {}", met(ratio <= limit)))
        }
        Goal::None => (format!("{ratio:.3}×"), String::new()),
    };
    println!("{work:<58} {ours:>9.2?} {peer:>9.2?}  {ratio:<14} {goal}");
}

/// A time that has a goal of its own and no peer.
pub fn alone(work: &str, ours: Duration, limit: Duration) {
    println!("{work:<58} {ours:>9.2?} {:>9}  {:<14} {limit:.2?} {}", "", "", met(ours <= limit));
}

pub fn note(text: &str) {
    println!("    {text}");
}

pub fn met(is_met: bool) -> &'static str {
    match is_met {
        _ if is_quick() => "-",
        true => "met",
        false => "MISSED",
    }
}

pub fn timed<T>(work: impl FnOnce() -> Outcome<T>) -> Outcome<(Duration, T)> {
    let start = Instant::now();
    let result = std::hint::black_box(work()?);
    Ok((start.elapsed(), result))
}

pub fn time<T>(work: impl FnOnce() -> Outcome<T>) -> Outcome<Duration> {
    timed(work).map(|(time, _)| time)
}

/// Measures this thread only, so that other programs on the machine do not count.
pub fn cpu_time<T>(work: impl FnOnce() -> T) -> Duration {
    let start = cpu_time::ThreadTime::now();
    work();
    start.elapsed()
}

pub fn percentile(times: &mut [Duration], percent: usize) -> Duration {
    times.sort_unstable();
    times[(times.len() - 1) * percent / 100]
}

/// The median of each time that `round` gives. A round runs both sides, so they share any noise.
pub fn medians<const N: usize>(
    rounds: usize,
    round: impl FnMut(usize) -> Outcome<[Duration; N]>,
) -> Outcome<[Duration; N]> {
    percentiles(50, rounds, round)
}

/// The least of each time. Noise only adds time, so this is steady enough to subtract from.
pub fn fastest<const N: usize>(
    rounds: usize,
    round: impl FnMut(usize) -> Outcome<[Duration; N]>,
) -> Outcome<[Duration; N]> {
    percentiles(0, rounds, round)
}

fn percentiles<const N: usize>(
    percent: usize,
    rounds: usize,
    round: impl FnMut(usize) -> Outcome<[Duration; N]>,
) -> Outcome<[Duration; N]> {
    let rounds = if is_quick() { rounds.div_ceil(5) } else { rounds };
    let rounds = (0..rounds).map(round).collect::<Outcome<Vec<_>>>()?;
    Ok(std::array::from_fn(|index| {
        percentile(&mut rounds.iter().map(|times| times[index]).collect::<Vec<_>>(), percent)
    }))
}
