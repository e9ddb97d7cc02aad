//! The map of the course, from position channels or GPS.

use std::ops::RangeInclusive;

use super::{Comparison, RunLabel, Side};
use crate::sim::Role;

const METRES_PER_DEGREE: f64 = 111_195.0;

/// Places both runs on one flat map with y up: the game's own, or metres east and north.
#[derive(Clone, Copy, Debug)]
pub struct Course<'a> {
    comparison: &'a Comparison,
    /// The run whose line is drawn.
    drawn: RunLabel,
    /// The latitude and longitude at the map's origin. Without GPS, position channels are used.
    centre: Option<[f64; 2]>,
}

/// A point on the line of the course.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CoursePoint {
    pub position: [f64; 2],
    pub distance: f64,
    /// Where this falls from one point to the next, B gains.
    pub delta_s: f64,
}

impl Comparison {
    /// The map, if either run has positions.
    pub fn course(&self) -> Option<Course<'_>> {
        [RunLabel::A, RunLabel::B].into_iter().find_map(|drawn| {
            let side = self.side(drawn);
            let has = |role| side.telemetry.channel_with_role(role).is_some();
            let centre = first_fix(side);
            (centre.is_some() || has(Role::PositionX) && has(Role::PositionY)).then_some(Course {
                comparison: self,
                drawn,
                centre,
            })
        })
    }
}

impl Course<'_> {
    /// The common distance, cut wherever a lap ends. It is never empty.
    pub fn lap_ranges(&self) -> Vec<RangeInclusive<f64>> {
        let (common, side) = (&self.comparison.common, self.comparison.side(self.drawn));
        let starts = side.telemetry.laps.iter().skip(1).filter(|_| side.lap.is_none());
        let inner = (starts.filter_map(|lap| side.trace.distance_at_row(lap.rows.start)))
            .filter(|cut| common.start() < cut && cut < common.end());
        let cuts: Vec<f64> =
            std::iter::once(*common.start()).chain(inner).chain([*common.end()]).collect();
        cuts.windows(2).map(|pair| pair[0]..=pair[1]).collect()
    }

    /// The line over a part of the common distance, in `segments` equal steps.
    pub fn line(&self, part: &RangeInclusive<f64>, segments: usize) -> Vec<CoursePoint> {
        let trace = &self.comparison.side(self.drawn).trace;
        let inner = super::marks::equal_marks(part, segments);
        (std::iter::once(*part.start()).chain(inner).chain([*part.end()]))
            .filter_map(|distance| {
                let position = self.own_position(self.drawn, trace.time_at(distance))?;
                Some(CoursePoint {
                    position,
                    distance,
                    delta_s: self.comparison.delta_at(distance)?,
                })
            })
            .collect()
    }

    /// Where a run is at a time on its clock. A run without positions is placed on the other's
    /// line.
    pub fn position_at_time(&self, run: RunLabel, time_s: f64) -> Option<[f64; 2]> {
        self.own_position(run, time_s).or_else(|| {
            let distance = self.comparison.side(run).trace.distance_at(time_s);
            self.own_position(self.drawn, self.comparison.side(self.drawn).trace.time_at(distance))
        })
    }

    fn own_position(&self, run: RunLabel, time_s: f64) -> Option<[f64; 2]> {
        let side = self.comparison.side(run);
        let position = if let Some([latitude, longitude]) = self.centre {
            let gps = side.telemetry.gps.as_ref()?;
            let north = side.interpolate_at(time_s, |row| gps.latitude[row])? - latitude;
            let east = side.interpolate_at(time_s, |row| gps.longitude[row])? - longitude;
            [east * latitude.to_radians().cos(), north].map(|degrees| degrees * METRES_PER_DEGREE)
        } else {
            let along = |role| {
                let channel = side.telemetry.channel_with_role(role)?;
                side.interpolate_at(time_s, |row| channel.values[row].into())
            };
            [along(Role::PositionX)?, along(Role::PositionY)?]
        };
        position.iter().all(|value| value.is_finite()).then_some(position)
    }
}

fn first_fix(side: &Side) -> Option<[f64; 2]> {
    let gps = side.telemetry.gps.as_ref()?;
    (side.trace.rows().map(|row| [gps.latitude[row], gps.longitude[row]]))
        .find(|fix| fix.iter().all(|degrees| degrees.is_finite()))
}
