//! The times at which a run crossed the line, for loggers that put them above the header.

use crate::analysis::{
    spikes::typical_rise,
    telemetry::{Gps, name_key},
};

/// A run crosses a start line when it passes within this many metres of its first point.
const START_LINE_M: f64 = 25.0;

/// The crossings on the file's own clock, in order. Empty if the file lists none that apply.
pub fn crossings(preamble: &[Vec<String>], time_s: &[f64], gps: Option<&Gps>) -> Vec<f64> {
    // A clock that starts again already shows the laps.
    if !time_s.is_sorted() {
        return Vec::new();
    }
    let numbers_after = |key: &str| {
        let row = preamble.iter().find(|row| row.first().is_some_and(|it| name_key(it) == key))?;
        Some(row[1..].iter().flat_map(|cell| numbers_in(cell)).collect::<Vec<f64>>())
    };
    (numbers_after("beaconmarkers").map(|beacons_s| from_beacons(beacons_s, time_s)))
        .or_else(|| from_start_line(&numbers_after("start")?, time_s, gps?))
        .unwrap_or_default()
}

/// A lap number for each row, counting from 1.
pub fn lap_numbers(crossings_s: &[f64], time_s: &[f64]) -> Vec<f64> {
    let number = |time_s: &f64| crossings_s.partition_point(|crossing_s| crossing_s <= time_s) + 1;
    time_s.iter().map(|time_s| number(time_s) as f64).collect()
}

/// Reads `12.5, 22.1`, `12.5 22.1`, `12,5 22,1` or `12.5,22.1`.
fn numbers_in(cell: &str) -> Vec<f64> {
    let words = cell.split_whitespace().map(|word| word.trim_end_matches(','));
    let numbers = |word: &str| match word.replace(',', ".").parse() {
        Ok(number) => vec![number],
        Err(_) => word.split(',').filter_map(|part| part.parse().ok()).collect(),
    };
    words.flat_map(numbers).filter(|number: &f64| number.is_finite()).collect()
}

/// Beacons count from the start of the file.
fn from_beacons(mut beacons_s: Vec<f64>, time_s: &[f64]) -> Vec<f64> {
    beacons_s.retain(|&beacon_s| beacon_s > 0.0);
    beacons_s.dedup_by(|later_s, earlier_s| later_s <= earlier_s);
    let (start_s, length_s) = (time_s[0], time_s[time_s.len() - 1] - time_s[0]);
    let step_s = typical_rise(time_s).unwrap_or(0.0);
    // One lap that was exported from a session still lists the beacons of the whole session.
    let is_one_lap =
        beacons_s.windows(2).any(|pair| (pair[1] - pair[0] - length_s).abs() <= 1.5 * step_s);
    beacons_s.retain(|_| !is_one_lap);
    beacons_s.iter().map(|beacon_s| start_s + beacon_s).collect()
}

/// A `.vbo` file gives a point on the line, in minutes of arc with west positive. Its writers
/// differ on whether latitude or longitude comes first.
fn from_start_line(line: &[f64], time_s: &[f64], gps: &Gps) -> Option<Vec<f64>> {
    let (&[first, second, ..], plane) = (line, gps.plane(0..time_s.len())?) else { return None };
    let passes = |[north, west]: [f64; 2]| {
        let [line_x, line_y] = plane.metres([north / 60.0, -west / 60.0]);
        let fixes = (0..time_s.len()).map(|row| (time_s[row], plane.metres(gps.fix(row))));
        let fixes: Vec<_> = fixes.filter(|(_, [x, y])| (x + y).is_finite()).collect();
        // For each step between two fixes: when it came closest to the point, and how close.
        let closest = |&[(from_s, [x, y]), (to_s, to)]: &[(f64, [f64; 2]); 2]| {
            let ([dx, dy], [x, y]) = ([to[0] - x, to[1] - y], [line_x - x, line_y - y]);
            let fraction = ((x * dx + y * dy) / (dx * dx + dy * dy).max(1e-12)).clamp(0.0, 1.0);
            (from_s + fraction * (to_s - from_s), (x - fraction * dx).hypot(y - fraction * dy))
        };
        let steps: Vec<(f64, f64)> = fixes.array_windows().map(closest).collect();
        (steps.split(|(_, metres)| *metres > START_LINE_M))
            .filter_map(|pass| Some(pass.iter().min_by(|a, b| a.1.total_cmp(&b.1))?.0))
            .filter(|&crossing_s| crossing_s > time_s[0])
            .collect::<Vec<f64>>()
    };
    [[second, first], [first, second]].map(passes).into_iter().find(|times| !times.is_empty())
}
