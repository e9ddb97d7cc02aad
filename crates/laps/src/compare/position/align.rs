//! Measures two runs along A's line, so that the same distance is the same place for both.

use std::ops::RangeInclusive;

use tickscope_engine::fraction_between;

use super::{
    follow::Follower,
    line::Line,
    path::RunPath,
    points::{Point, between, dot},
};
use crate::compare::{side::Side, travel::Travel};

/// B must follow A's line for at least this fraction of the shorter run.
const MIN_SHARED: f64 = 0.5;
/// A run that is off the line for a shorter time than this only had bad fixes.
const MIN_DETOUR_S: f64 = 1.0;
/// In a lap file, distances along the line are averaged over this long on each side.
const SMOOTHING_S: f64 = 0.4;
/// A shift shows only on a course that runs in several directions. A circle has 0.25, a straight 0.
const MIN_SPREAD: f64 = 0.1;

/// Both runs, with the distance along A's line as their distance.
pub struct Aligned {
    pub travels: [Travel; 2],
    /// Where B is off A's line, and its own distance is used.
    pub detours: Vec<RangeInclusive<f64>>,
    /// How far B's whole path is shifted from A's on the map, if the course's shape shows that.
    pub shift: Option<Point>,
}

/// `None` if the two do not follow the same course.
pub fn align(sides: [&Side; 2], paths: &[RunPath; 2]) -> Option<Aligned> {
    let line = Line::along(&paths[0])?;
    let follower = Follower::new(&line);
    let matches = paths.each_ref().map(|path| follower.distances(path));
    // B's distance may have another unit than A's.
    let factors = [1.0, paths[1].scale / paths[0].scale];
    let shorter = sides[0].travel.length().min(sides[1].travel.length() * factors[1]);
    if matched_length(&paths[1], &matches[1]) * factors[1] < MIN_SHARED * shorter {
        return None;
    }

    let [a, b] =
        [0, 1].map(|run| row_distances(sides[run], &paths[run], &matches[run], factors[run]));
    let (mut a, mut b) = (a?, b?);
    // Noise moves A's ends a little. Move them back, and B with them.
    let (own, first) = (sides[0].travel.distances(), a[0]);
    let length = a.iter().fold(first, |furthest, &it| furthest.max(it)) - first;
    for distance in a.iter_mut().chain(&mut b) {
        let fraction = (*distance - first) / length;
        *distance = own.start() * (1.0 - fraction) + own.end() * fraction;
    }
    let detours = detours(&paths[1], &matches[1], &b, &own);
    let [shift_a, shift_b] = [0, 1].map(|run| shift_from(&line, &paths[run], &matches[run]));
    let shift = shift_a.zip(shift_b).map(|(a, b)| between(a, b));
    Some(Aligned {
        shift,
        travels: [sides[0].travel.with_distance(a)?, sides[1].travel.with_distance(b)?],
        detours,
    })
}

/// The shift that best explains how far the path is to the side of the line, by least squares.
fn shift_from(line: &Line, path: &RunPath, matches: &[Option<f64>]) -> Option<Point> {
    let (mut xx, mut xy, mut yy, mut sums) = (0.0, 0.0, 0.0, [0.0; 2]);
    for (fix, distance) in path.fixes.iter().zip(matches) {
        let Some([point, [along_x, along_y]]) = distance.map(|it| line.at(it)) else { continue };
        let [x, y] = [-along_y, along_x];
        let aside = dot(between(point, fix.point), [x, y]);
        (xx, xy, yy) = (xx + x * x, xy + x * y, yy + y * y);
        sums = [sums[0] + x * aside, sums[1] + y * aside];
    }
    let determinant = xx * yy - xy * xy;
    (determinant > MIN_SPREAD * (xx + yy).powi(2)).then(|| {
        [yy * sums[0] - xy * sums[1], xx * sums[1] - xy * sums[0]].map(|it| it / determinant)
    })
}

fn matched_length(path: &RunPath, matches: &[Option<f64>]) -> f64 {
    let steps = path.fixes.windows(2).zip(matches.windows(2));
    (steps.filter(|(_, pair)| pair.iter().all(Option::is_some)))
        .map(|(fixes, _)| fixes[1].distance - fixes[0].distance)
        .sum()
}

/// The distance along the line at every row. Rows without a match are placed by the run's own
/// distance, which `factor` converts to the line's unit.
fn row_distances(
    side: &Side,
    path: &RunPath,
    matches: &[Option<f64>],
    factor: f64,
) -> Option<Vec<f64>> {
    let (own, time_s) = (side.travel.distance(), side.travel.time_s());
    let matched = path.fixes.iter().zip(matches);
    let mut anchors = matched.filter_map(|(fix, distance)| Some((fix.index, (*distance)?)));
    let (mut from, mut from_distance) = anchors.next()?;
    let by_own = |index: usize, anchor: usize| (own[index] - own[anchor]) * factor;

    let mut distances = Vec::with_capacity(own.len());
    distances.extend((0..from).map(|index| from_distance + by_own(index, from)));
    for (to, to_distance) in anchors {
        let scale = if own[to] > own[from] { own } else { time_s };
        distances.extend((from..to).map(|index| {
            let fraction = fraction_between(scale[index], scale[from], scale[to]);
            from_distance + (to_distance - from_distance) * fraction
        }));
        (from, from_distance) = (to, to_distance);
    }
    distances.extend((from..own.len()).map(|index| from_distance + by_own(index, from)));
    Some(if side.telemetry.is_recording() { distances } else { without_noise(&distances, time_s) })
}

/// An average alone would shift a run that brakes or accelerates, so the average of what it removed
/// is added back.
fn without_noise(values: &[f64], time_s: &[f64]) -> Vec<f64> {
    let mean = time_average(values, time_s);
    let removed: Vec<f64> = values.iter().zip(&mean).map(|(value, mean)| value - mean).collect();
    mean.iter().zip(time_average(&removed, time_s)).map(|(mean, rest)| mean + rest).collect()
}

/// The mean of the lines between the samples, over a window that is centred on each sample.
fn time_average(values: &[f64], time_s: &[f64]) -> Vec<f64> {
    let (last, mut area) = (values.len() - 1, 0.0);
    let mut areas = vec![0.0];
    areas.extend((0..last).map(|index| {
        area += (time_s[index + 1] - time_s[index]) * values[index].midpoint(values[index + 1]);
        area
    }));
    // `index` only moves forward, since each end of the window does.
    let area_to = |index: &mut usize, end_s: f64| {
        while *index + 1 < last && time_s[*index + 1] <= end_s {
            *index += 1;
        }
        let (value, from_s) = (values[*index], time_s[*index]);
        let rise =
            (values[*index + 1] - value) * fraction_between(end_s, from_s, time_s[*index + 1]);
        areas[*index] + (end_s - from_s) * (value + rise / 2.0)
    };
    let (mut before, mut after) = (0, 0);
    let mean = |(&value, &now_s): (&f64, &f64)| {
        let radius_s = SMOOTHING_S.min(now_s - time_s[0]).min(time_s[last] - now_s);
        let area = area_to(&mut after, now_s + radius_s) - area_to(&mut before, now_s - radius_s);
        if radius_s > 1e-3 { area / (2.0 * radius_s) } else { value }
    };
    values.iter().zip(time_s).map(mean).collect()
}

fn detours(
    path: &RunPath,
    matches: &[Option<f64>],
    distances: &[f64],
    course: &RangeInclusive<f64>,
) -> Vec<RangeInclusive<f64>> {
    let (mut detours, mut start) = (Vec::new(), 0);
    for run in matches.chunk_by(|a, b| a.is_some() == b.is_some()) {
        let ends = [start, start + run.len() - 1].map(|number| &path.fixes[number]);
        start += run.len();
        // Before A starts and after it ends, there is no line to leave.
        let [from, to] = ends.map(|fix| distances[fix.index].clamp(*course.start(), *course.end()));
        let is_long = ends[1].time_s - ends[0].time_s >= MIN_DETOUR_S;
        if run[0].is_none() && is_long && to - from > 0.002 * (course.end() - course.start()) {
            detours.push(from..=to);
        }
    }
    detours
}
