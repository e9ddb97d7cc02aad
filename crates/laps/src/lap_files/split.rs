//! Cuts a log into laps: where the lap number changes, or time or distance starts again.

use std::{collections::HashSet, ops::Range};

use tickscope_run::telemetry::Lap;

use super::warnings::Warnings;
use crate::spikes::find_spikes;

/// Lap number, time and distance rarely reset on the same row. The fragments between the resets are
/// shorter than this, and have this many times fewer rows than the longest lap.
const FRAGMENT_S: f64 = 1.0;
const FRAGMENT_RATIO: usize = 50;

/// At least one lap, given at least one row.
pub fn laps(
    time_s: &[f64],
    distance: &[f64],
    lap_numbers: Option<&[f64]>,
    warnings: &mut Warnings,
) -> Vec<Lap> {
    let numbers = lap_numbers.map(fill_gaps);
    let number_at = |row: usize| numbers.as_ref().and_then(|numbers| numbers[row]);
    let mut cuts = distance_resets(distance, time_s);
    cuts.extend(
        (1..time_s.len())
            .filter(|&row| time_s[row] < time_s[row - 1] || number_at(row) != number_at(row - 1)),
    );
    cuts.extend([0, time_s.len()]);
    cuts.sort();
    cuts.dedup();

    let mut pieces: Vec<Range<usize>> = cuts.windows(2).map(|pair| pair[0]..pair[1]).collect();
    let longest = pieces.iter().map(Range::len).max().unwrap_or(0);
    pieces.retain(|rows| {
        let is_brief = time_s[rows.end - 1] - time_s[rows.start] < FRAGMENT_S;
        rows.len() >= longest.min(2) && !(is_brief && rows.len() * FRAGMENT_RATIO < longest)
    });

    // Rows without a number are the way out of the pits and back.
    let numbered: Vec<Lap> = (pieces.iter())
        .filter_map(|rows| Some(Lap::new(number_at(rows.start)?, rows.clone())))
        .collect();
    let numbered = without_fragments(numbered);
    let distinct: HashSet<i64> = numbered.iter().map(|lap| lap.number).collect();
    if !numbered.is_empty() && distinct.len() == numbered.len() {
        return numbered;
    }
    if distinct.len() > 1 {
        warnings.push("its lap numbers repeat, so laps are counted from 1 instead".to_owned());
    }
    pieces.into_iter().zip(1..).map(|(rows, number)| Lap::new(number, rows)).collect()
}

/// A short piece appears where the time or distance resets a while after the lap number changes.
/// Of the pieces that share a number, this keeps the longest and any other that is as long as a lap.
fn without_fragments(pieces: Vec<Lap>) -> Vec<Lap> {
    let groups = || pieces.chunk_by(|a, b| a.number == b.number);
    let longest = |group: &[Lap]| group.iter().map(|lap| lap.rows.len()).max().unwrap_or(0);
    let mut sizes: Vec<usize> = groups().map(longest).collect();
    sizes.sort();
    // If the number never changes, the resets are all that shows the laps, so keep more of them.
    let min_rows = match sizes[..] {
        [] => 0,
        [only] => only.div_ceil(10),
        _ => sizes[sizes.len() / 2].div_ceil(2),
    };
    let kept = |group: &[Lap]| {
        let min_rows = min_rows.min(longest(group));
        group.iter().filter(|lap| lap.rows.len() >= min_rows).cloned().collect::<Vec<_>>()
    };
    groups().flat_map(kept).collect()
}

/// An empty cell belongs to the lap before it, if that lap goes on or most cells are empty.
fn fill_gaps(numbers: &[f64]) -> Vec<Option<i64>> {
    let mut filled: Vec<_> =
        numbers.iter().map(|&lap| lap.is_finite().then_some(lap as i64)).collect();
    let is_sparse = filled.iter().flatten().count() * 2 <= filled.len();
    let mut start = 0;
    for run in numbers.chunk_by(|a, b| a.is_finite() == b.is_finite()) {
        let end = start + run.len();
        let before = start.checked_sub(1).and_then(|row| filled[row]);
        if !run[0].is_finite() && (is_sparse || filled.get(end) == Some(&before)) {
            filled[start..end].fill(before);
        }
        start = end;
    }
    filled
}

/// The rows at which distance drops by more than half of its range and does not jump back.
pub fn distance_resets(distance: &[f64], time_s: &[f64]) -> Vec<usize> {
    let mut distance = distance.to_vec();
    find_spikes(&distance, time_s).into_iter().for_each(|row| distance[row] = f64::NAN);
    let samples = || distance.iter().copied().enumerate().filter(|(_, value)| value.is_finite());
    let (least, most) = samples()
        .fold((f64::INFINITY, f64::NEG_INFINITY), |(least, most), (_, value)| {
            (least.min(value), most.max(value))
        });
    let big_change = (most - least) / 2.0;

    // Each reset, with the distance that it fell from.
    let mut resets: Vec<(usize, f64)> = Vec::new();
    for ((_, before), (row, after)) in samples().zip(samples().skip(1)) {
        if before - after > big_change {
            resets.push((row, before));
        } else if after - before > big_change {
            // A sensor that drops out reads low for a while, and then carries on where it was.
            resets.pop_if(|(_, fell_from)| after > *fell_from - big_change / 10.0);
        }
    }
    resets.into_iter().map(|(row, _)| row).collect()
}
