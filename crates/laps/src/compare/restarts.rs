//! Makes one distance out of a recording's distance that starts again with each lap.

use tickscope_run::telemetry::Telemetry;

/// A game may count the lap this long before or after it resets the distance.
const MAX_LAG_S: f64 = 2.0;
/// Without lap numbers, a restart falls by this share of the distance's whole range.
const WHOLE_LAP: f64 = 0.9;
const MIN_LAP_STEPS: usize = 10;
/// The speed at the line is the median between this many samples before it.
const SPEED_SAMPLES: usize = 4;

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
    } else if falls.len() < 2 || falls.array_windows().any(|[one, next]| next - one < MIN_LAP_STEPS)
    {
        // One fall alone may be a respawn, and several in a row are noise.
        falls.clear();
    }
    falls
}

/// Carries the distance over each restart. The step across the line is made at the speed before it.
pub fn add_up(distance: &mut [f64], time_s: &[f64], restarts: &[usize]) {
    let ends = restarts.iter().copied().skip(1).chain([distance.len()]);
    for (&start, end) in restarts.iter().zip(ends) {
        let earlier = (0..start).rev().filter(|&step| distance[step].is_finite());
        let steps: Vec<usize> = earlier.take(SPEED_SAMPLES).collect();
        let Some(&last) = steps.first() else { continue };
        let speed = |&[to, from]: &[usize; 2]| {
            (distance[to] - distance[from]) / (time_s[to] - time_s[from])
        };
        let mut speeds: Vec<f64> = steps.array_windows().map(speed).collect();
        speeds.sort_by(f64::total_cmp);
        let speed = speeds.get(speeds.len() / 2).map_or(0.0, |median| median.max(0.0));
        let carried = distance[last] + speed * (time_s[start] - time_s[last]) - distance[start];
        distance[start..end].iter_mut().for_each(|value| *value += carried);
    }
}
