//! The positions of one run that can be trusted, each with its time and distance.

use super::points::{Map, Point, gap, is_finite};
use crate::compare::side::Side;

/// A run is on a line if it is at most as far from it as it travels in this time.
const TOLERANCE_S: f64 = 0.6;
/// With GPS the tolerance is at least this, because two receivers can differ by that much.
const GPS_TOLERANCE_M: f64 = 15.0;
/// A jump in position that lasts longer than this many samples is real.
const MAX_OUTLIERS: usize = 5;
/// The scale is measured over steps of this length, so that noise does not add up.
const SCALE_STEP_S: f64 = 1.0;
/// A game's positions have no noise, and a short step has few changes of direction in it.
const EXACT_STEP_S: f64 = 0.04;
/// Two measures are proportional if 90% of their ratios are within this fraction of each other.
const PROPORTIONAL: f64 = 0.02;

#[derive(Clone, Copy, Debug)]
pub struct Fix {
    /// Its index in the run's travel.
    pub index: usize,
    pub point: Point,
    pub time_s: f64,
    pub distance: f64,
}

pub struct RunPath {
    /// At least two.
    pub fixes: Vec<Fix>,
    /// How long one unit of the run's distance is on the map.
    pub scale: f64,
    /// The run's typical speed on the map.
    pub speed: f64,
    /// How far from this path another run can be and still be on the same course.
    pub tolerance: f64,
}

impl RunPath {
    /// `None` if the run has no positions on `map`, or they never change.
    pub fn of(side: &Side, map: Map) -> Option<Self> {
        let (positions, travel) = (map.positions(side)?, &side.travel);
        let fix = |(index, row)| Fix {
            index,
            point: positions.at(row),
            time_s: travel.time_s()[index],
            distance: travel.distance()[index],
        };
        let mut fixes: Vec<Fix> = travel.rows().enumerate().map(fix).collect();
        fixes.retain(|fix| is_finite(fix.point));
        // A slow receiver's fix is repeated until the next one.
        fixes.dedup_by_key(|fix| fix.point);

        let ratios = ratios(&fixes, SCALE_STEP_S, gap);
        let scale = *ratios.get(ratios.len() / 2)?;
        let speed = scale * travel.typical_speed();
        let min_tolerance = if matches!(map, Map::Gps(_)) { GPS_TOLERANCE_M } else { 0.0 };
        let tolerance = (TOLERANCE_S * speed).max(min_tolerance);
        let mut path = Self { fixes, scale, speed, tolerance };
        path.remove_outliers();
        (speed.is_normal() && path.fixes.len() >= 2).then_some(path)
    }

    /// Whether the run's distance is the length of its own path, which differs from run to run.
    /// A game may measure progress along its course instead.
    pub fn has_odometer(&self) -> bool {
        self.distance_follows(gap)
    }

    /// Whether the run's distance counts only x, as in a game that is seen from the side.
    pub fn is_side_view(&self) -> bool {
        self.distance_follows(|from, to| (to[0] - from[0]).abs())
    }

    fn distance_follows(&self, measure: impl Fn(Point, Point) -> f64) -> bool {
        let ratios = ratios(&self.fixes, EXACT_STEP_S, measure);
        let skipped = ratios.len() / 20;
        let ends = ratios.get(skipped).zip(ratios.iter().nth_back(skipped));
        ends.is_some_and(|(low, high)| *high <= low * (1.0 + PROPORTIONAL))
    }

    fn remove_outliers(&mut self) {
        let (scale, tolerance, speed) = (self.scale, self.tolerance, self.speed);
        let is_reachable = |from: &Fix, to: &Fix| {
            let travelled =
                ((to.distance - from.distance) * scale).max((to.time_s - from.time_s) * speed);
            gap(from.point, to.point) <= 2.0 * travelled + tolerance / 2.0
        };
        let (mut kept, mut next) = (0, 1);
        while next < self.fixes.len() {
            let mut following = self.fixes[next..].iter().take(MAX_OUTLIERS + 1);
            next += following.position(|fix| is_reachable(&self.fixes[kept], fix)).unwrap_or(0);
            kept += 1;
            self.fixes[kept] = self.fixes[next];
            next += 1;
        }
        self.fixes.truncate(kept + 1);
    }
}

/// For each step of about `step_s` in which the run moves: `measure` of its ends, divided by its
/// distance. Sorted.
fn ratios(fixes: &[Fix], step_s: f64, measure: impl Fn(Point, Point) -> f64) -> Vec<f64> {
    let [first, .., last] = fixes else { return Vec::new() };
    let duration_s = last.time_s - first.time_s;
    let min_distance = (last.distance - first.distance) * (step_s / duration_s).min(1.0) / 2.0;
    let (mut from, mut ratios) = (first, Vec::new());
    for fix in fixes {
        if fix.time_s - from.time_s >= step_s.min(duration_s) {
            let distance = fix.distance - from.distance;
            if distance >= min_distance && distance > 0.0 {
                ratios.push(measure(from.point, fix.point) / distance);
            }
            from = fix;
        }
    }
    ratios.sort_by(f64::total_cmp);
    ratios
}
