//! Makes one distance out of a recording's distance that starts again with each lap.

use tickscope_engine::sim::Role;
use tickscope_run::telemetry::Telemetry;

use crate::stats::median;

/// A game may count the lap this long before or after it resets the distance.
const MAX_LAG_S: f64 = 2.0;
/// Without lap numbers, a restart falls by this share of the distance's whole range.
const WHOLE_LAP: f64 = 0.9;
const MIN_LAP_STEPS: usize = 10;
/// The speed on one side of the line is the median between this many samples.
const SPEED_SAMPLES: usize = 4;
/// Across the line, the speed along the course and on the map changes by at most these factors.
const MAX_SPEED_CHANGE: f64 = 2.0;
const MAX_LEAP: f64 = 5.0;

/// The steps at which the distance starts again. A lap file has none, since it is cut into laps there.
pub fn find(run: &Telemetry, distance: &[f64]) -> Vec<usize> {
    if !run.is_recording() {
        return Vec::new();
    }
    let steps: Vec<usize> = (0..distance.len()).filter(|&it| distance[it].is_finite()).collect();
    let at = |index: usize| distance[steps[index.min(steps.len() - 1)]];
    // Medians of three, so that a single wild value is neither a fall nor a part of the range.
    let steady = |index: usize| {
        let (before, after) = (at(index.saturating_sub(1)), at(index + 1));
        at(index).clamp(before.min(after), before.max(after))
    };
    let (low, high) = (0..steps.len())
        .map(steady)
        .fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), it| (low.min(it), high.max(it)));
    let share = if run.laps.len() > 1 { 0.5 } else { WHOLE_LAP };
    // A wild value just before the line makes the medians fall a step early.
    let exactly =
        |index: usize| (index..index + 2).find(|&it| at(it - 1) - at(it) > share * (high - low));
    let mut falls: Vec<usize> = (1..steps.len())
        .filter(|&index| steady(index - 1) - steady(index) > (high - low) / 2.0)
        .filter_map(|index| Some(steps[exactly(index)?]))
        .collect();
    falls.dedup();
    if run.laps.len() > 1 {
        let lines_s = || run.laps[1..].iter().map(|lap| run.time_s[lap.rows.start]);
        falls.retain(|&step| lines_s().any(|it| (it - run.time_s[step]).abs() <= MAX_LAG_S));
    } else if falls.array_windows().any(|[one, next]| next - one < MIN_LAP_STEPS) {
        // Several falls in a row are noise.
        falls.clear();
    } else {
        // Without a map, falls that repeat are laps, even if each begins at a standstill.
        let repeats = falls.len() > 1;
        falls.retain(|&step| repeats || step >= MIN_LAP_STEPS);
        falls.retain(|&step| match leaps(run, step) {
            Some(is_respawn) => !is_respawn,
            None => repeats || keeps_speed(distance, &run.time_s, step),
        });
    }
    falls
}

/// Whether the run jumps to another place at `step`. `None` if it has no positions there.
fn leaps(run: &Telemetry, step: usize) -> Option<bool> {
    let [x, y] = [Role::PositionX, Role::PositionY].map(|role| run.channel_with_role(role));
    let (x, y) = (&x?.values, &y?.values);
    let speed = |to: usize| {
        let moved = (x[to] - x[to - 1]).hypot(y[to] - y[to - 1]);
        f64::from(moved) / (run.time_s[to] - run.time_s[to - 1])
    };
    let usual = median((step.saturating_sub(SPEED_SAMPLES).max(1)..step).map(speed))?;
    (usual > 0.0 && speed(step).is_finite()).then(|| speed(step) > MAX_LEAP * usual)
}

/// A lap goes on at the speed at which it crossed the line, and a respawn starts from rest.
fn keeps_speed(distance: &[f64], time_s: &[f64], step: usize) -> bool {
    let before = speed_over(distance, time_s, (0..step).rev());
    let after = speed_over(distance, time_s, step..distance.len());
    before.zip(after).is_some_and(|(before, after)| {
        before > 0.0 && before.max(after) <= MAX_SPEED_CHANGE * before.min(after)
    })
}

/// The speed between the first few of `steps` that have a distance.
fn speed_over(distance: &[f64], time_s: &[f64], steps: impl Iterator<Item = usize>) -> Option<f64> {
    let steps = Vec::from_iter(steps.filter(|&it| distance[it].is_finite()).take(SPEED_SAMPLES));
    let speed = |&[a, b]: &[usize; 2]| (distance[b] - distance[a]) / (time_s[b] - time_s[a]);
    median(steps.array_windows().map(speed))
}

/// Carries the distance over each restart. The step across the line is made at the speed before it.
pub fn add_up(distance: &mut [f64], time_s: &[f64], restarts: &[usize]) {
    let ends = restarts.iter().copied().skip(1).chain([distance.len()]);
    for (&start, end) in restarts.iter().zip(ends) {
        let Some(last) = (0..start).rfind(|&step| distance[step].is_finite()) else { continue };
        let speed = speed_over(distance, time_s, (0..start).rev()).unwrap_or(0.0).max(0.0);
        let carried = distance[last] + speed * (time_s[start] - time_s[last]) - distance[start];
        distance[start..end].iter_mut().for_each(|value| *value += carried);
    }
}
