//! Times a GPS path at a line across the course, and finds such a line where a file names none.

use std::cmp::Reverse;

use super::{
    faults,
    position::{MapPath, apart},
};
use crate::stats::median;

/// Fixes are kept this far apart, so that noise gives the path no direction.
const FIX_SPACING_M: f64 = 5.0;
/// How far a line may reach to each side. The longer may also cut the next leg of a kart track.
const REACHES_M: [f64; 2] = [10.0, 25.0];
/// Laps are alike if their lengths are within this fraction of the median.
const ALIKE: f64 = 0.1;
/// A stretch is straight if its ends are this share of its length apart.
const STRAIGHT: f64 = 0.98;
const MAX_STRAIGHTS: usize = 100;
/// No course is shorter. A receiver that stands still wanders in smaller circles.
const SHORTEST_LAP_M: f64 = 150.0;

#[derive(Clone, Copy)]
struct Fix {
    time_s: f64,
    point: [f64; 2],
    /// The length of the path up to here.
    along_m: f64,
}

/// A path with at least two fixes.
pub struct Course {
    fixes: Vec<Fix>,
    pause_s: f64,
    /// A slower step is in the paddock, and may head anywhere.
    racing_speed: f64,
}

impl Course {
    /// `None` unless the path is from GPS and moves, and the clock runs on.
    pub fn of(path: &MapPath, time_s: &[f64]) -> Option<Self> {
        (path.is_gps && time_s.is_sorted()).then_some(())?;
        let mut fixes: Vec<Fix> = Vec::new();
        for (&point, &time_s) in
            path.points.iter().zip(time_s).filter(|([x, y], _)| (x + y).is_finite())
        {
            let moved = fixes.last().map(|last| (last.along_m, apart(last.point, point)));
            if moved.is_none_or(|(_, step_m)| step_m >= FIX_SPACING_M) {
                let along_m = moved.map_or(0.0, |(before_m, step_m)| before_m + step_m);
                fixes.push(Fix { time_s, point, along_m });
            }
        }
        let racing_speed = median(fixes.array_windows().map(speed))? / 3.0;
        Some(Self { fixes, pause_s: faults::pause_s(time_s), racing_speed })
    }

    /// When the run crossed the line through `point`. `None` if it never did.
    pub fn crossings_at(&self, point: [f64; 2]) -> Option<Vec<f64>> {
        let steps = self.fixes.array_windows().enumerate();
        let near = steps.filter_map(|(index, step @ [from, to])| {
            let length_m = to.along_m - from.along_m;
            let [ahead_m, aside_m] = relative(point, from.point, direction(from.point, to.point));
            let away_m = apart([ahead_m, aside_m], [ahead_m.clamp(0.0, length_m), 0.0]);
            (away_m <= REACHES_M[1]).then_some((speed(step) < self.racing_speed, away_m, index))
        });
        let (.., nearest) = near.min_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)))?;
        Some(times_s(&self.crossings(point, nearest))).filter(|times_s| !times_s.is_empty())
    }

    /// The crossings of a line at which most of the run is laps of one length, and where that is.
    pub fn find_laps(&self) -> Option<(Vec<f64>, &'static str)> {
        let (first, last) = (self.fixes[0], self.fixes[self.fixes.len() - 1]);
        let is_mostly_laps = |crossings: &[Fix]| 2.0 * lapped_m(crossings) >= last.along_m;
        // An export of whole laps begins and ends at speed on the real line.
        if speed(&[first, self.fixes[1]]) >= self.racing_speed
            && apart(first.point, last.point) <= REACHES_M[1].max(2.0 * self.fixes[1].along_m)
        {
            let mut crossings = self.crossings(first.point, 0);
            crossings.retain(|crossing| crossing.along_m > SHORTEST_LAP_M);
            if is_mostly_laps(&[&[first], &crossings[..], &[last]].concat()) {
                return Some((times_s(&crossings), "the place where it starts"));
            }
        }
        // Other sessions on this course will have the same longest straight.
        let lines = self.straights().map(|index| self.crossings(self.fixes[index].point, index));
        let lines: Vec<Vec<Fix>> = lines.filter(|crossings| is_mostly_laps(crossings)).collect();
        // The pit lane or the way to the track may miss a line that the others see on every lap.
        let most = lines.iter().map(Vec::len).max()?;
        let crossings = lines.iter().find(|crossings| crossings.len() * 4 >= most * 3)?;
        Some((times_s(crossings), "the middle of the longest straight"))
    }

    /// The fix in the middle of each straight, the longest first.
    fn straights(&self) -> impl Iterator<Item = usize> {
        let fixes = &self.fixes;
        let length_m = |start: usize, end: usize| fixes[end].along_m - fixes[start].along_m;
        let (mut straights, mut end) = (Vec::new(), 0);
        for start in 0..fixes.len() - 1 {
            let reached = end;
            end = end.max(start);
            while end + 1 < fixes.len()
                && fixes[end + 1].time_s - fixes[end].time_s <= self.pause_s
                && apart(fixes[start].point, fixes[end + 1].point)
                    >= STRAIGHT * length_m(start, end + 1)
            {
                end += 1;
            }
            if end > reached.max(start) {
                let middle_m = fixes[start].along_m.midpoint(fixes[end].along_m);
                let middle = fixes.partition_point(|fix| fix.along_m <= middle_m) - 1;
                straights.push((Reverse(length_m(start, end) as u64), middle.min(end - 1)));
            }
        }
        straights.sort();
        straights.into_iter().take(MAX_STRAIGHTS).map(|(_, middle)| middle)
    }

    /// The crossings of the line through `point`, in the direction of the step from fix `step`.
    fn crossings(&self, point: [f64; 2], step: usize) -> Vec<Fix> {
        let [from, to] = [step.saturating_sub(1), (step + 2).min(self.fixes.len() - 1)];
        let heading = direction(self.fixes[from].point, self.fixes[to].point);
        let mut passes = Vec::new();
        for [from, to] in self.fixes.array_windows() {
            let [before, after] = [from, to].map(|fix| relative(fix.point, point, heading));
            // Pauses are measured between rows, and a slow run takes many rows from fix to fix.
            let is_logged = to.time_s - from.time_s <= self.pause_s
                || to.along_m - from.along_m < 2.0 * FIX_SPACING_M;
            if before[0] < 0.0 && after[0] >= 0.0 && is_logged {
                let between = |a: f64, b: f64| a + (b - a) * before[0] / (before[0] - after[0]);
                let (time_s, along_m) =
                    (between(from.time_s, to.time_s), between(from.along_m, to.along_m));
                passes.push((Fix { time_s, point, along_m }, between(before[1], after[1]).abs()));
            }
        }
        let [short, long] = REACHES_M.map(|reach_m| {
            let within = passes.iter().filter(|(_, aside_m)| *aside_m <= reach_m);
            let mut crossings: Vec<Fix> = within.map(|(fix, _)| *fix).collect();
            crossings.dedup_by(|later, earlier| later.along_m - earlier.along_m < REACHES_M[1]);
            crossings
        });
        if lapped_m(&short) > (1.0 + ALIKE) * lapped_m(&long) { short } else { long }
    }
}

/// The total length of the laps that are alike, if there are two or more.
fn lapped_m(crossings: &[Fix]) -> f64 {
    let mut laps_m: Vec<f64> =
        crossings.array_windows().map(|[a, b]| b.along_m - a.along_m).collect();
    laps_m.retain(|&lap_m| lap_m >= SHORTEST_LAP_M);
    let median_m = median(laps_m.iter().copied()).unwrap_or(0.0);
    laps_m.retain(|lap_m| (lap_m / median_m - 1.0).abs() <= ALIKE);
    if laps_m.len() < 2 { 0.0 } else { laps_m.iter().sum() }
}

fn times_s(crossings: &[Fix]) -> Vec<f64> {
    crossings.iter().map(|crossing| crossing.time_s).collect()
}

fn speed([from, to]: &[Fix; 2]) -> f64 {
    (to.along_m - from.along_m) / (to.time_s - from.time_s)
}

fn direction(from: [f64; 2], to: [f64; 2]) -> [f64; 2] {
    [0, 1].map(|axis| (to[axis] - from[axis]) / apart(from, to))
}

/// How far `point` is ahead of `origin`, and to its side.
fn relative(point: [f64; 2], origin: [f64; 2], [east, north]: [f64; 2]) -> [f64; 2] {
    let [x, y] = [point[0] - origin[0], point[1] - origin[1]];
    [x * east + y * north, y * east - x * north]
}
