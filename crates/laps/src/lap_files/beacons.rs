//! The times at which a run crossed the line, for loggers that put them above the header.

use tickscope_run::telemetry::{Gps, name_key};

use super::gate::Course;
use crate::stats::typical_rise;

const BEACONS: &str = "beaconmarkers";

pub fn has_beacons(preamble: &[Vec<String>]) -> bool {
    numbers_after(preamble, BEACONS).any(|beacon_s| beacon_s > 0.0)
}

/// The crossings on the file's own clock, in order. Empty if the file lists none that apply.
pub fn crossings(
    preamble: &[Vec<String>],
    time_s: &[f64],
    course: Option<(&Course, &Gps)>,
) -> Vec<f64> {
    // A clock that starts again already shows the laps.
    if !time_s.is_sorted() {
        Vec::new()
    } else if has_beacons(preamble) {
        from_beacons(preamble, time_s)
    } else {
        course.and_then(|(course, gps)| from_start_line(preamble, course, gps)).unwrap_or_default()
    }
}

/// The numbers in the cells after `key`. MoTeC has a second column of keys.
fn numbers_after(preamble: &[Vec<String>], key: &str) -> impl Iterator<Item = f64> {
    let after_key = |row: &'_ Vec<String>| {
        let column = row.iter().position(|cell| name_key(cell) == key)?;
        Some(row[column + 1..].iter().flat_map(|cell| numbers_in(cell)).collect::<Vec<f64>>())
    };
    preamble.iter().find_map(after_key).into_iter().flatten()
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

/// Beacons count from the start of the session, even in an export of its middle. If that puts none
/// in the file, they count from its first row.
fn from_beacons(preamble: &[Vec<String>], time_s: &[f64]) -> Vec<f64> {
    let mut beacons_s: Vec<f64> = numbers_after(preamble, BEACONS).filter(|&it| it > 0.0).collect();
    beacons_s.dedup_by(|later_s, earlier_s| later_s <= earlier_s);
    let (first_s, length_s) = (time_s[0], time_s[time_s.len() - 1] - time_s[0]);
    let slack_s = 1.5 * typical_rise(time_s).unwrap_or(0.0);
    let stated = |key| numbers_after(preamble, key).next().filter(|&seconds| seconds > 0.0);
    let in_session_s = stated("starttime").unwrap_or(first_s + stated("origintime").unwrap_or(0.0));
    let is_inside = |it: &f64| (-slack_s..=length_s + slack_s).contains(&(it - in_session_s));
    let is_whole_file = |pair: &[f64]| (pair[1] - pair[0] - length_s).abs() <= slack_s;
    let start_s = if in_session_s > slack_s && beacons_s.iter().any(is_inside) {
        in_session_s
    } else if beacons_s.windows(2).any(is_whole_file) {
        // One lap that was exported from a session, and does not say which.
        return Vec::new();
    } else {
        0.0
    };
    beacons_s.iter().map(|beacon_s| first_s + beacon_s - start_s).collect()
}

/// A `.vbo` file gives a point on the line, in minutes of arc with west positive. Its writers
/// differ on whether latitude or longitude comes first.
fn from_start_line(preamble: &[Vec<String>], course: &Course, gps: &Gps) -> Option<Vec<f64>> {
    let (mut line, plane) = (numbers_after(preamble, "start"), gps.plane(0..gps.latitude.len())?);
    let (first, second) = (line.next()?, line.next()?);
    let crossings =
        |[north, west]: [f64; 2]| course.crossings_at(plane.metres([north / 60.0, -west / 60.0]));
    [[second, first], [first, second]].into_iter().find_map(crossings)
}
