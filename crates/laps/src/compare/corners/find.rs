//! Finds the corners of a course from its curvature, or else from where the run slows down.

use std::ops::Range;

use crate::compare::{
    position::{Line, Map, RunPath, smoothed},
    side::Side,
    travel::Travel,
};

/// At the run's typical speed, a corner turns it by at least this many radians a second.
const MIN_TURN_RATE: f64 = 0.11;
/// A corner turns through at least this many radians, about 20°.
const MIN_ANGLE: f64 = 0.35;
/// Two bends in the same direction are two corners if the curvature between them falls below this
/// fraction of both peaks.
const SEPARATING_DIP: f64 = 0.55;
/// Curvature is averaged over this many of the line's segments on each side.
const SMOOTHING_RADIUS: usize = 6;
/// Without positions, a corner is where speed falls by this fraction and rises again.
const MIN_SLOWING: f64 = 0.12;
/// Speed is measured over the distance that the run typically travels in this time.
const SPEED_WINDOW_S: f64 = 1.0;
const SPEED_STEP_S: f64 = 0.1;
const MAX_SPEED_SAMPLES: f64 = 100_000.0;

/// The distances at which a corner starts, is tightest, and ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bend {
    pub entry: f64,
    pub apex: f64,
    pub exit: f64,
}

/// In order of distance. The first of `sides` that has positions gives the course.
pub fn bends(sides: [&Side; 2]) -> Vec<Bend> {
    let path = sides.into_iter().find_map(|side| RunPath::of(side, Map::shared_by(&[side])?));
    // Seen from the side, a curve is a jump.
    if sides[0].telemetry.is_recording() && path.as_ref().is_some_and(RunPath::is_side_view) {
        return Vec::new();
    }
    let curves = path.and_then(|path| Some(by_curvature(&Line::along(&path)?, path.speed)));
    curves.filter(|curves| !curves.is_empty()).unwrap_or_else(|| by_speed(&sides[0].travel))
}

/// `(distance, speed)` at equal steps over `range`. The speed is in distance a second.
pub fn speeds(travel: &Travel, typical_speed: f64, range: Range<f64>) -> Vec<(f64, f64)> {
    let (reach, own) = (SPEED_WINDOW_S * typical_speed / 2.0, travel.distances());
    let step = (SPEED_STEP_S * typical_speed).max(travel.length() / MAX_SPEED_SAMPLES);
    let sample = |index: usize| {
        let distance = range.start + index as f64 * step;
        let [from, to] = [-reach, reach].map(|it| (distance + it).clamp(*own.start(), *own.end()));
        (distance, (to - from) / (travel.time_at(to) - travel.time_at(from)))
    };
    let samples = (0..=((range.end - range.start) / step) as usize).map(sample);
    samples.filter(|(_, speed)| speed.is_finite()).collect()
}

fn by_curvature(line: &Line, speed: f64) -> Vec<Bend> {
    let turning = smoothed(&line.turning(), SMOOTHING_RADIUS);
    let threshold = MIN_TURN_RATE * line.step / speed;
    let side_of = |angle: &f64| (angle.abs() >= threshold).then(|| angle.is_sign_positive());
    let sizes: Vec<f64> = turning.iter().map(|angle| angle.abs()).collect();

    let (mut curves, mut start) = (Vec::new(), 0);
    for run in turning.chunk_by(|a, b| side_of(a) == side_of(b)) {
        if side_of(&run[0]).is_some() {
            let dips = dips(&sizes[start..][..run.len()], SEPARATING_DIP);
            let cuts: Vec<usize> = [0].into_iter().chain(dips).chain([run.len()]).collect();
            curves.extend(cuts.array_windows().map(|[from, to]| start + from..start + to));
        }
        start += run.len();
    }
    let bend = |segments: Range<usize>| {
        let weighted = || segments.clone().map(|index| (index as f64 + 0.5, sizes[index].powi(4)));
        let apex = weighted().map(|(index, weight)| index * weight).sum::<f64>()
            / weighted().map(|(_, weight)| weight).sum::<f64>();
        let [entry, apex, exit] =
            [segments.start as f64, apex, segments.end as f64].map(|it| line.distance_at(it));
        Bend { entry, apex, exit }
    };
    curves.retain(|segments| sizes[segments.clone()].iter().sum::<f64>() >= MIN_ANGLE);
    curves.into_iter().map(bend).collect()
}

fn by_speed(travel: &Travel) -> Vec<Bend> {
    let own = travel.distances();
    let samples = speeds(travel, travel.typical_speed(), *own.start()..*own.end());
    let values: Vec<f64> = samples.iter().map(|(_, speed)| *speed).collect();
    let bend = |slowest: usize| {
        // The corner is where the speed is near its lowest, so two corners cannot overlap.
        let is_slow = |speed: &&f64| **speed * (1.0 - MIN_SLOWING / 2.0) <= values[slowest];
        let first = slowest - values[..slowest].iter().rev().take_while(is_slow).count();
        let last = slowest + values[slowest + 1..].iter().take_while(is_slow).count();
        let (entry, exit) = (samples[first].0, samples[last].0);
        Bend { entry, apex: entry.midpoint(exit), exit }
    };
    dips(&values, 1.0 - MIN_SLOWING).into_iter().map(bend).collect()
}

/// The indices of the minima that are below `fraction` of a peak on each side.
fn dips(values: &[f64], fraction: f64) -> Vec<usize> {
    let (mut dips, mut peak, mut lowest) = (Vec::new(), 0.0, None::<usize>);
    for (index, &value) in values.iter().enumerate() {
        match lowest {
            Some(low) if values[low] < fraction * value => {
                dips.push(low);
                (peak, lowest) = (value, None);
            }
            Some(low) if value < values[low] => lowest = Some(index),
            Some(_) => {}
            None if value < fraction * peak => lowest = Some(index),
            None => peak = value.max(peak),
        }
    }
    dips
}
