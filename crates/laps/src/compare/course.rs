//! The map of the course, from position channels or GPS.

use std::ops::RangeInclusive;

use super::{
    comparison::Comparison,
    marks::equal_marks,
    options::RunLabel,
    position::{Map, Point, is_finite},
};

/// Places both runs on one flat map with y up: the game's own, or metres east and north.
#[derive(Clone, Copy, Debug)]
pub struct Course<'a> {
    comparison: &'a Comparison,
    /// The run whose line is the course: A, unless only B has positions.
    drawn: RunLabel,
    map: Map,
}

/// A point on a run's line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CoursePoint {
    pub position: Point,
    pub distance: f64,
    /// Where this falls from one point to the next, B gains.
    pub delta_s: f64,
}

impl Comparison {
    /// The map, if either run has positions.
    pub fn course(&self) -> Option<Course<'_>> {
        let (a, b) = (&self.a, &self.b);
        let choices = [(RunLabel::A, &[a, b][..]), (RunLabel::A, &[a]), (RunLabel::B, &[b])];
        choices.into_iter().find_map(|(drawn, sides)| {
            Some(Course { comparison: self, drawn, map: Map::shared_by(sides)? })
        })
    }
}

impl Course<'_> {
    /// The common distance, cut wherever a lap ends. It is never empty.
    pub fn lap_ranges(&self) -> Vec<RangeInclusive<f64>> {
        let (common, side) = (&self.comparison.common, self.comparison.side(self.drawn));
        let starts = side.telemetry.laps.iter().skip(1).filter(|_| side.lap.is_none());
        let inner = (starts.filter_map(|lap| side.travel.distance_at_row(lap.rows.start)))
            .filter(|cut| common.start() < cut && cut < common.end());
        let cuts: Vec<f64> =
            std::iter::once(*common.start()).chain(inner).chain([*common.end()]).collect();
        cuts.windows(2).map(|pair| pair[0]..=pair[1]).collect()
    }

    /// The course over a part of the common distance, in `segments` equal steps.
    pub fn line(&self, part: &RangeInclusive<f64>, segments: usize) -> Vec<CoursePoint> {
        self.line_of(self.drawn, part, segments)
    }

    /// The same for one run's own line. It is empty if that run has no positions.
    pub fn line_of(
        &self,
        run: RunLabel,
        part: &RangeInclusive<f64>,
        segments: usize,
    ) -> Vec<CoursePoint> {
        let travel = &self.comparison.side(run).travel;
        let point = |distance: f64| {
            let position = self.own_position(run, travel.time_at(distance))?;
            Some(CoursePoint { position, distance, delta_s: self.comparison.delta_at(distance)? })
        };
        let inner = equal_marks(part, segments);
        std::iter::once(*part.start()).chain(inner).chain([*part.end()]).filter_map(point).collect()
    }

    /// The point of the course at a distance.
    pub fn position_at(&self, distance: f64) -> Option<Point> {
        self.own_position(self.drawn, self.comparison.side(self.drawn).travel.time_at(distance))
    }

    /// Where a run is at a time on its clock. A run without positions is placed on the course.
    pub fn position_at_time(&self, run: RunLabel, time_s: f64) -> Option<Point> {
        (self.own_position(run, time_s))
            .or_else(|| self.position_at(self.comparison.side(run).travel.distance_at(time_s)))
    }

    fn own_position(&self, run: RunLabel, time_s: f64) -> Option<Point> {
        let side = self.comparison.side(run);
        let positions = self.map.positions(side)?;
        let along = |axis: usize| side.interpolate_at(time_s, |row| positions.at(row)[axis]);
        Some([along(0)?, along(1)?]).filter(|&point| is_finite(point))
    }
}
