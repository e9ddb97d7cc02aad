//! Follows a run along a line, and finds which of the line's normals each of its positions is on.
//!
//! Each match starts from the one before, so the other leg of a hairpin and the other road at a
//! crossing are never taken just because they are nearer. Only a run that has left the line, or is
//! not advancing along it, is searched for further ahead.

use std::{collections::HashMap, ops::RangeInclusive};

use super::{
    line::Line,
    path::{Fix, RunPath},
    points::{Point, between, direction, dot, gap, lerp},
};

/// A run is advancing if it covers at least this fraction of its own travel along the line.
const MIN_ADVANCE: f64 = 0.3;
/// A run that has not advanced for this many of the line's steps is searched for.
const STALLED_STEPS: f64 = 3.0;
/// A search looks this many tolerances ahead, plus this many times the run's own travel.
const SEARCH_TOLERANCES: f64 = 10.0;
const SEARCH_TRAVELS: f64 = 3.0;
/// A search accepts a heading within 60° of the line's. It is measured over this many steps.
const MIN_HEADING_COSINE: f64 = 0.5;
const HEADING_STEPS: f64 = 5.0;
/// In a search, being this far from the expected place along the line counts as 1 beside it.
const ALONG_PER_OFFSET: f64 = 50.0;
/// These bound the work for one position, whatever the line's shape.
const MAX_WALK: usize = 1000;
const MAX_POINTS_PER_CELL: usize = 200;

/// A position, measured against the line.
#[derive(Clone, Copy)]
struct Match {
    /// The index along the line, which need not be whole. It is below 0 before the line starts.
    index: f64,
    /// The distance from the line.
    offset: f64,
}

pub struct Follower<'a> {
    line: &'a Line,
    /// The indices of the line's points, by square cells as wide as its tolerance.
    cells: HashMap<[i64; 2], Vec<usize>>,
}

impl<'a> Follower<'a> {
    pub fn new(line: &'a Line) -> Self {
        let mut follower = Self { line, cells: HashMap::new() };
        for (index, &point) in line.points.iter().enumerate() {
            follower.cells.entry(follower.cell_of(point)).or_default().push(index);
        }
        follower
    }

    /// The line's distance at each of the path's fixes, or `None` where the run is off the line.
    pub fn distances(&self, path: &RunPath) -> Vec<Option<f64>> {
        let (line, fixes) = (self.line, &path.fixes);
        let (last_index, reach) = (self.last_index(), line.tolerance / line.step);
        // All lengths below are in the line's steps.
        let travel = |fix: &Fix| fix.distance * path.scale / line.step;
        let mut distances = vec![None; fixes.len()];
        let mut current: Option<Match> = None;
        // The index and the travel when the run last advanced.
        let mut advanced: Option<(f64, f64)> = None;
        let mut searched_at = f64::NEG_INFINITY;

        for (number, fix) in fixes.iter().enumerate() {
            let now = travel(fix);
            let is_advance = |found: &Match| {
                advanced
                    .is_none_or(|(index, then)| found.index - index > MIN_ADVANCE * (now - then))
            };
            let previous = current;
            current = previous.and_then(|previous| self.walk(previous.index, fix.point));
            if let (Some(previous), None) = (previous, current)
                && last_index - previous.index <= now - travel(&fixes[number - 1])
            {
                // It ran off the end. If it comes round again, that is another lap.
                break;
            }

            let since = advanced.map_or(0.0, |(_, then)| now - then);
            let is_lost = current.is_none_or(|found| !is_advance(&found) && since > STALLED_STEPS);
            if is_lost && now - searched_at >= 1.0 {
                searched_at = now;
                let margin = SEARCH_TOLERANCES * reach;
                let (window, expected) = match advanced {
                    Some((index, _)) => {
                        (index - margin..=index + margin + SEARCH_TRAVELS * since, index + since)
                    }
                    // A run that starts just before the line must not match the end of the lap.
                    None => {
                        let to_go = travel(&fixes[fixes.len() - 1]) - now;
                        (0.0..=last_index - to_go.min(last_index) / 2.0, 0.0)
                    }
                };
                let ahead = fixes.partition_point(|later| travel(later) < now + HEADING_STEPS);
                let heading = direction(fix.point, fixes[ahead.min(fixes.len() - 1)].point);
                let is_better =
                    |found: &Match| current.is_none_or(|it| found.offset < it.offset / 2.0);
                current =
                    self.search(fix.point, heading, window, expected).filter(is_better).or(current);
            }

            if let Some(found) = current.filter(is_advance) {
                advanced = Some((found.index, now));
            }
            distances[number] = current.map(|found| line.distance_at(found.index));
        }
        distances
    }

    /// Moves along the line from `start` until `point` lies between two neighbouring normals.
    /// `None` if it is too far from the line there.
    fn walk(&self, start: f64, point: Point) -> Option<Match> {
        let Line { points, tangents, step, tolerance, .. } = self.line;
        let past_normal = |index: usize| dot(between(points[index], point), tangents[index]);
        let last_segment = points.len() - 2;
        let mut segment = (start as usize).min(last_segment);
        for _ in 0..MAX_WALK {
            let (before, after) = (past_normal(segment), past_normal(segment + 1));
            let fraction = match (before >= 0.0, after >= 0.0) {
                (true, false) => before / (before - after),
                (_, true) if segment == last_segment => 1.0 + after / step,
                (false, false) if segment == 0 => before / step,
                (_, is_ahead) => {
                    segment = if is_ahead { segment + 1 } else { segment - 1 };
                    continue;
                }
            };
            let nearest = lerp(points[segment], points[segment + 1], fraction.clamp(0.0, 1.0));
            let found = Match { index: segment as f64 + fraction, offset: gap(nearest, point) };
            return (found.offset <= *tolerance).then_some(found);
        }
        None
    }

    /// The best match within `window` where the line goes the same way as the run.
    fn search(
        &self,
        point: Point,
        heading: Point,
        window: RangeInclusive<f64>,
        expected: f64,
    ) -> Option<Match> {
        let ([x, y], line) = (self.cell_of(point), self.line);
        let near = (x - 1..=x + 1).flat_map(|x| (y - 1..=y + 1).map(move |y| [x, y]));
        let indices = near.filter_map(|cell| self.cells.get(&cell)).flat_map(|indices| {
            let first = indices.partition_point(|&index| (index as f64) < *window.start());
            indices[first..].iter().copied().take(MAX_POINTS_PER_CELL)
        });
        let cost = |index: usize| {
            let along = (index as f64 - expected).abs() * line.step;
            gap(line.points[index], point) + along / ALONG_PER_OFFSET
        };
        let best = (indices.filter(|&index| index as f64 <= *window.end()))
            .filter(|&index| dot(line.tangents[index], heading) >= MIN_HEADING_COSINE)
            .min_by(|&a, &b| cost(a).total_cmp(&cost(b)))?;
        self.walk(best as f64, point)
    }

    fn last_index(&self) -> f64 {
        (self.line.points.len() - 1) as f64
    }

    fn cell_of(&self, point: Point) -> [i64; 2] {
        point.map(|value| (value / self.line.tolerance).floor().clamp(-1e15, 1e15) as i64)
    }
}
