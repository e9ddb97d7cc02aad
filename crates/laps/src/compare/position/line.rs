//! A run's path as a smooth line, with its points at equal steps of the run's distance.

use tickscope_engine::fraction_between;

use super::{
    path::RunPath,
    points::{Point, direction, lerp},
};

/// The points are as far apart as the run travels in this time.
const SPACING_S: f64 = 0.05;
const MIN_SEGMENTS: usize = 20;
/// With this many segments for each fix, more would add no detail.
const MAX_SEGMENTS_PER_FIX: usize = 20;
/// Each point is averaged with this many on each side, twice.
const SMOOTHING_RADIUS: usize = 4;

pub struct Line {
    pub points: Vec<Point>,
    /// The direction of travel at each point.
    pub tangents: Vec<Point>,
    /// The distance at the first point, and from one point to the next.
    start: f64,
    spacing: f64,
    /// The spacing on the map.
    pub step: f64,
    /// How far from the line a run can be and still follow it.
    pub tolerance: f64,
}

impl Line {
    /// `None` if the path covers no distance.
    pub fn along(path: &RunPath) -> Option<Self> {
        let fixes = &path.fixes;
        let start = fixes[0].distance;
        let length = Some(fixes[fixes.len() - 1].distance - start).filter(|it| it.is_normal())?;
        // Someone on foot moves less in `SPACING_S` than GPS noise does, hence the tolerance.
        let step = (SPACING_S * path.speed).max(path.tolerance / 12.0);
        let segments = ((length * path.scale / step) as usize)
            .clamp(MIN_SEGMENTS, MAX_SEGMENTS_PER_FIX * fixes.len());
        let spacing = length / segments as f64;

        let mut after = 1;
        let point = |index: usize| {
            let distance = start + index as f64 * spacing;
            while after + 1 < fixes.len() && fixes[after].distance < distance {
                after += 1;
            }
            let (from, to) = (&fixes[after - 1], &fixes[after]);
            lerp(from.point, to.point, fraction_between(distance, from.distance, to.distance))
        };
        let points: Vec<Point> = (0..=segments).map(point).collect();
        let [xs, ys] = [0, 1].map(|axis| {
            let values: Vec<f64> = points.iter().map(|point| point[axis]).collect();
            smoothed(&smoothed(&values, SMOOTHING_RADIUS), SMOOTHING_RADIUS)
        });
        let points: Vec<Point> = xs.into_iter().zip(ys).map(Point::from).collect();
        // At the ends, where nothing is smoothed, the tangent needs a longer base.
        let tangent = |index: usize| {
            let radius = SMOOTHING_RADIUS.saturating_sub(index.min(segments - index)).max(1);
            direction(points[index.saturating_sub(radius)], points[segments.min(index + radius)])
        };
        let tangents = (0..=segments).map(tangent).collect();
        let (step, tolerance) = (spacing * path.scale, path.tolerance);
        Some(Self { points, tangents, start, spacing, step, tolerance })
    }

    /// The distance at a point's index, which need not be whole.
    pub fn distance_at(&self, index: f64) -> f64 {
        self.start + index * self.spacing
    }

    /// The point and the tangent nearest to a distance.
    pub fn at(&self, distance: f64) -> [Point; 2] {
        let index =
            (((distance - self.start) / self.spacing).round() as usize).min(self.points.len() - 1);
        [self.points[index], self.tangents[index]]
    }

    /// The angle that the line turns through in each segment, in radians. Left is positive.
    pub fn turning(&self) -> Vec<f64> {
        let angle = |[[x, y], [next_x, next_y]]: &[Point; 2]| {
            (x * next_y - y * next_x).atan2(x * next_x + y * next_y)
        };
        self.tangents.array_windows().map(angle).collect()
    }
}

/// A moving average. Near the ends the window shrinks, so that it stays centred.
pub fn smoothed(values: &[f64], radius: usize) -> Vec<f64> {
    let mean = |index: usize| {
        let radius = radius.min(index).min(values.len() - 1 - index);
        values[index - radius..=index + radius].iter().sum::<f64>() / (2 * radius + 1) as f64
    };
    (0..values.len()).map(mean).collect()
}
