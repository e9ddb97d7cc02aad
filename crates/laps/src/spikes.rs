//! Finds distance samples that jump ahead and come back.

use crate::stats::typical_rise;

/// A spike rises by more than this many ordinary steps.
const SPIKE_STEPS: f64 = 3.0;
/// The first and last sample have only one neighbour, so their threshold is higher.
const END_SPIKE_STEPS: f64 = 20.0;
/// A spike is at most this many samples long.
const LONGEST_SPIKE: usize = 5;

/// The indices of the spikes in `distance`, in order. Samples that are not finite are ignored.
pub fn find_spikes(distance: &[f64], time_s: &[f64]) -> Vec<usize> {
    let rows: Vec<usize> = (0..distance.len()).filter(|&row| distance[row].is_finite()).collect();
    let values: Vec<f64> = rows.iter().map(|&row| distance[row]).collect();
    let (Some(step), Some(step_s), 3..) =
        (typical_rise(&values), typical_rise(time_s), values.len())
    else {
        return Vec::new();
    };
    let jumps_after = |index: usize| {
        let steps_taken = (time_s[rows[index + 1]] - time_s[rows[index]]) / step_s;
        values[index + 1] - values[index] > END_SPIKE_STEPS * step * steps_taken.max(1.0)
    };

    let mut spikes = Vec::new();
    let starts_low = jumps_after(0) && spike_length(&values, step).is_none();
    let mut good = opening_spike_length(&values, step).unwrap_or(usize::from(starts_low));
    spikes.extend(&rows[..good]);
    while good + 1 < values.len() {
        let length = spike_length(&values[good..], step).unwrap_or(0);
        spikes.extend(&rows[good + 1..][..length]);
        good += length + 1;
    }
    // Measured from two samples back as well, since the way out of a dip is also a jump.
    let last = values.len() - 1;
    if jumps_after(last - 1) && values[last - 1] >= values[last - 2] {
        spikes.push(rows[last]);
    }
    spikes
}

/// How many samples after the first of `values` are a spike.
fn spike_length(values: &[f64], step: f64) -> Option<usize> {
    let before = values[0];
    let mut height = f64::INFINITY;
    for length in 1..=LONGEST_SPIKE {
        height = height.min(*values.get(length)?);
        if height - before <= SPIKE_STEPS * step {
            return None;
        }
        let after = *values.get(length + 1)?;
        let step_here = (after - before) / (length + 1) as f64;
        // It may come back into a dip, but a fall far below where it rose from is a new lap.
        let comes_back = (before - step.max((height - before) / 4.0)..height).contains(&after);
        let stands_out = height - before > SPIKE_STEPS * step_here;
        if comes_back && stands_out && stays_below(height, &values[length + 2..]) {
            return Some(length);
        }
    }
    None
}

/// How many of the first samples are a spike, with nothing before them to rise from.
fn opening_spike_length(values: &[f64], step: f64) -> Option<usize> {
    (1..=LONGEST_SPIKE.min(values.len() - 2)).find(|&length| {
        let floor =
            values[..length].iter().copied().fold(f64::INFINITY, f64::min) - SPIKE_STEPS * step;
        values[length] < floor && stays_below(floor, &values[length + 1..])
    })
}

/// If the distance returns to `height` and stays there, the low sample was a dip.
fn stays_below(height: f64, following: &[f64]) -> bool {
    following.is_empty() || following.iter().take(LONGEST_SPIKE).any(|&next| next < height)
}
