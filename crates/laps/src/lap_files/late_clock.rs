//! A lap clock that starts again some time after the line, as iRacing's does.

use super::split::distance_resets;
use crate::stats::typical_rise;

/// A reset belongs to a line if it comes within this share of a lap after it.
const LATEST: f64 = 0.25;

/// The row of a line, and the row at which the clock started again for it.
struct Reset {
    line: usize,
    row: usize,
}

/// Whether most of the clock's resets come after the line, which the distance or else the lap
/// number shows.
pub fn is_late(time: &[f64], distance: Option<&[f64]>, lap_numbers: Option<&[f64]>) -> bool {
    !late_resets(time, distance, lap_numbers).is_empty()
}

/// Makes such a clock run on from lap to lap, so that only the line ends a lap.
pub fn run_on(time_s: &mut [f64], distance: Option<&[f64]>, lap_numbers: Option<&[f64]>) {
    let resets = late_resets(time_s, distance, lap_numbers);
    let Some(step_s) = resets.first().and_then(|_| typical_rise(time_s)) else { return };
    let mut resets = resets.iter().peekable();
    let (mut before_s, mut carried_s) = (f64::NAN, 0.0);
    for (row, time_s) in time_s.iter_mut().enumerate() {
        while resets.next_if(|reset| reset.row < row).is_some() {}
        // Until it starts again, it may run on or hold the last lap's time.
        if resets.peek().is_some_and(|reset| reset.line <= row) && *time_s <= before_s {
            carried_s += before_s + step_s - *time_s;
        }
        before_s = if time_s.is_finite() { *time_s } else { before_s };
        *time_s += carried_s;
    }
}

/// All resets that belong to a line, if most of them are late.
fn late_resets(time: &[f64], distance: Option<&[f64]>, lap_numbers: Option<&[f64]>) -> Vec<Reset> {
    let restarts = rows_where(time, |before, after| after < before / 2.0 && before > 0.0);
    if restarts.is_empty() {
        return Vec::new();
    }
    let mut lines = distance.map_or(Vec::new(), |distance| distance_resets(distance, time));
    if let Some(numbers) = lap_numbers.filter(|_| lines.is_empty()) {
        lines = rows_where(numbers, |before, after| after != before);
    }
    let max_rows = LATEST * time.len() as f64 / (lines.len() + 1) as f64;
    let reset = |row: usize| {
        let next = lines.partition_point(|&line| line <= row);
        // The file may start between a line and its reset.
        let line = next.checked_sub(1).map_or(0, |last| lines[last]);
        let is_nearest = lines.get(next).is_none_or(|next| row - line < next - row);
        (is_nearest && (row - line) as f64 <= max_rows).then_some(Reset { line, row })
    };
    let resets: Vec<Reset> = restarts.iter().copied().filter_map(reset).collect();
    // A logger may write the line twice, as the end of one lap and the 0 of the next.
    let is_late = |it: &&Reset| it.line > 0 && it.row > it.line + usize::from(time[it.row] == 0.0);
    if resets.iter().filter(is_late).count() * 2 >= restarts.len() { resets } else { Vec::new() }
}

/// The rows whose number stands to the number before it as `test` says.
fn rows_where(values: &[f64], test: impl Fn(f64, f64) -> bool) -> Vec<usize> {
    let rows = || (0..values.len()).filter(|&row| values[row].is_finite());
    let pairs = rows().zip(rows().skip(1));
    pairs.filter(|&(before, row)| test(values[before], values[row])).map(|(_, row)| row).collect()
}
