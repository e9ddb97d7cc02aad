//! Chooses the rows to keep, so that time is always there and falls only where a lap starts.

use tickscope_format::words::counted;

use super::warnings::Warnings;
use crate::stats::typical_rise;

/// A clock that falls to within this long of its lowest value has started a new lap.
const RESTART_S: f64 = 2.0;
/// After a rewind, this many rows must follow at a normal pace. A fault in the clock ends sooner.
const CONFIRMING_ROWS: usize = 5;
/// A step of this many typical steps is still a normal pace.
const MAX_STEPS: f64 = 10.0;

struct Rows<'a> {
    time_s: &'a [f64],
    distance: Option<&'a [f64]>,
    lap_numbers: Option<&'a [f64]>,
    step_s: f64,
    /// A clock that falls to this or lower has restarted.
    restart_below_s: f64,
}

/// For each row, whether to keep it. Where a game went back in time, the later rows win.
pub fn rows_to_keep(
    time_s: &[f64],
    distance: Option<&[f64]>,
    lap_numbers: Option<&[f64]>,
    warnings: &mut Warnings,
) -> Vec<bool> {
    let timed: Vec<usize> = (0..time_s.len()).filter(|&row| time_s[row].is_finite()).collect();
    let step_s = typical_rise(time_s).unwrap_or(0.0);
    let lowest_s = timed.iter().map(|&row| time_s[row]).fold(f64::INFINITY, f64::min);
    let restart_below_s = lowest_s + RESTART_S.max(1.5 * step_s);
    let rows = Rows { time_s, distance, lap_numbers, step_s, restart_below_s };

    let mut kept: Vec<usize> = Vec::with_capacity(timed.len());
    // The indices in `kept` where the clock started again.
    let (mut restarts, mut undone) = (vec![0], 0);
    for (index, &row) in timed.iter().enumerate() {
        let ahead = |by: usize| timed.get(index + by).map(|&row| time_s[row]);
        let (now_s, last) = (time_s[row], kept.last().copied());
        let latest_s = last.map_or(f64::NEG_INFINITY, |last| time_s[last]);
        let stays_back = ahead(1).is_some_and(|next_s| next_s < latest_s);
        // With a clock for each lap, a rewind across the line makes the time jump forward.
        let crosses_line =
            restarts.len() > 1 && last.is_some_and(|it| rows.lap_change(it, row) < 0.0);
        let lap = restarts.len() - 1 - usize::from(crosses_line);
        let lap_rows = &kept[restarts[lap]..restarts.get(lap + 1).copied().unwrap_or(kept.len())];

        if (crosses_line || now_s < latest_s && stays_back)
            && let Some(valid) = rows.rewound_to(lap_rows, &timed[index..])
        {
            undone += kept.len() - (restarts[lap] + valid);
            kept.truncate(restarts[lap] + valid);
            restarts.truncate(lap + 1);
        } else if now_s >= latest_s {
            let falls_between = |next_s: f64| latest_s < next_s && next_s < now_s;
            if ahead(1).is_some_and(falls_between) && ahead(2).is_none_or(falls_between) {
                continue;
            }
        } else if stays_back
            && now_s < time_s[kept[restarts[restarts.len() - 1]]].midpoint(latest_s)
        {
            restarts.push(kept.len());
        } else {
            continue;
        }
        kept.push(row);
    }

    for (count, kind) in [
        (time_s.len() - timed.len(), "without a time"),
        (timed.len() - kept.len() - undone, "with time out of order"),
        (undone, "that the game undid by going back in time"),
    ] {
        if count > 0 {
            warnings.push(format!("left out {} {kind}", counted(count, "row")));
        }
    }
    let mut is_kept = vec![false; time_s.len()];
    kept.into_iter().for_each(|row| is_kept[row] = true);
    is_kept
}

impl Rows<'_> {
    /// If the first of `following` continues `lap` from an earlier time, returns how many rows of
    /// `lap` came before that time.
    fn rewound_to(&self, lap: &[usize], following: &[usize]) -> Option<usize> {
        let (row, last) = (following[0], *lap.last()?);
        let now_s = self.time_s[row];
        let valid = lap.partition_point(|&earlier| self.time_s[earlier] < now_s);
        let then = *lap.get(valid).filter(|_| valid > 0)?;

        let is_normal_step = |pair: &[usize]| {
            (self.time_s[pair[1]] - self.time_s[pair[0]]).abs() <= MAX_STEPS * self.step_s
        };
        let is_same_place = self.distance.is_none_or(|distance| {
            let step = (distance[then] - distance[lap[valid - 1]]).abs();
            let tolerance = (distance[last] - distance[then]).abs() / 2.0 + step;
            let is_elsewhere = (distance[row] - distance[then]).abs() > tolerance;
            !is_elsewhere
        });
        let is_rewind = now_s > self.restart_below_s
            && self.lap_change(then, row) == 0.0
            && is_same_place
            && following.windows(2).take(CONFIRMING_ROWS).all(is_normal_step);
        is_rewind.then_some(valid)
    }

    /// 0 if either row has no lap number.
    fn lap_change(&self, from: usize, to: usize) -> f64 {
        let change = self.lap_numbers.map(|numbers| numbers[to] - numbers[from]);
        change.filter(|change| change.is_finite()).unwrap_or(0.0)
    }
}
