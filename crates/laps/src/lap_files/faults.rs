//! Finds the laps whose time cannot be trusted: the log has a gap, or its clock stood still.

use std::ops::Range;

use tickscope_run::telemetry::{Lap, LapFault};

use crate::{
    spikes::find_spikes,
    stats::{median, typical_rise},
};

/// A pause is longer than both of these.
const PAUSE_S: f64 = 5.0;
const PAUSE_STEPS: f64 = 10.0;
/// A frozen clock loses more than both of these. Less is the jitter of a coarse clock.
const FROZEN_S: f64 = 0.25;
const FROZEN_STEPS: f64 = 1.5;
/// A row moves if it changes by this share of a typical row's change.
const MOVING: f64 = 0.2;
/// No part of a lap is this many times faster than most of it.
const TOP_SPEED: f64 = 3.0;

/// The longest time between two rows that is no pause in the log.
pub fn pause_s(time_s: &[f64]) -> f64 {
    PAUSE_S.max(PAUSE_STEPS * typical_rise(time_s).unwrap_or(0.0))
}

/// `motion` is any series that changes while the run moves, whatever the clock does.
pub fn mark(laps: &mut [Lap], time_s: &[f64], distance: &[f64], motion: &[f64]) {
    let (pause_s, step_s) = (pause_s(time_s), typical_rise(time_s).unwrap_or(0.0));
    let tick_rows = time_s.chunk_by(|a, b| a == b).map(|rows| rows.len() as f64);
    let row_s = step_s / median(tick_rows).unwrap_or(1.0);
    let least_move = MOVING * typical_rise(motion).unwrap_or(f64::INFINITY);

    let is_frozen = |lap: &Range<usize>| {
        let mut end = lap.start;
        time_s[lap.clone()].chunk_by(|a, b| a == b).any(|tick| {
            let start = end;
            end += tick.len();
            let samples = || motion[start..end].iter().filter(|value| value.is_finite());
            let moves =
                samples().zip(samples().skip(1)).filter(|(a, b)| (*b - *a).abs() >= least_move);
            let moving_rows = moves.count() * tick.len() / samples().count().max(1);
            // A clock that jumps before or after has lost nothing.
            let jump_s = |row: usize| match (row > lap.start, row < lap.end) {
                (true, true) => (time_s[row] - time_s[row - 1] - step_s).max(0.0),
                _ => 0.0,
            };
            let lost_s = (moving_rows + 1) as f64 * row_s - step_s - jump_s(start) - jump_s(end);
            lost_s > FROZEN_S.max(FROZEN_STEPS * step_s)
        })
    };
    for lap in laps {
        let (times_s, distance) = (&time_s[lap.rows.clone()], &distance[lap.rows.clone()]);
        lap.fault = if is_frozen(&lap.rows) {
            Some(LapFault::FrozenClock)
        } else {
            let pauses = times_s.windows(2).any(|pair| pair[1] - pair[0] > pause_s);
            (pauses || skips_ahead(distance, times_s, pause_s)).then_some(LapFault::Gap)
        };
    }
}

/// Whether the distance jumps by more than a pause's worth of travel, as on a return to the pits.
fn skips_ahead(distance: &[f64], time_s: &[f64], pause_s: f64) -> bool {
    let mut distance = distance.to_vec();
    find_spikes(&distance, time_s).into_iter().for_each(|row| distance[row] = f64::NAN);
    let mut rows = (0..distance.len()).filter(|&row| distance[row].is_finite());
    let Some(mut furthest) = rows.next() else { return false };
    // The length and the time of each step to a new furthest point.
    let mut steps = Vec::new();
    for row in rows {
        if distance[row] > distance[furthest] && time_s[row] > time_s[furthest] {
            steps.push([distance[row] - distance[furthest], time_s[row] - time_s[furthest]]);
            furthest = row;
        }
    }
    // The upper quartile, because a lap may wait in the pits for half of its time.
    let mut speeds: Vec<f64> = steps.iter().map(|[length, seconds]| length / seconds).collect();
    speeds.sort_by(f64::total_cmp);
    let speed = speeds.get(speeds.len() * 3 / 4).unwrap_or(&f64::INFINITY);
    steps.iter().any(|[length, seconds]| length / speed > TOP_SPEED * seconds + pause_s)
}
