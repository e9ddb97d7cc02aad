//! A run's positions on a flat map with y up, from GPS or from position channels.

use tickscope_engine::sim::Role;
use tickscope_run::{
    telemetry::{Gps, GpsPlane},
    units::{Quantity, Unit},
};

use crate::compare::side::Side;

pub type Point = [f64; 2];

/// The map that the positions of several runs are placed on.
#[derive(Clone, Copy, Debug)]
pub enum Map {
    /// Metres east and north.
    Gps(GpsPlane),
    /// The game's own x and y.
    Coordinates,
}

/// One run's position at each row.
#[derive(Clone, Copy)]
pub enum Positions<'a> {
    /// With the shift that is added to each.
    Gps(&'a Gps, GpsPlane, Point),
    /// With the size of their unit.
    Channels([&'a [f32]; 2], f64),
}

impl Map {
    /// The first kind of map that all of `sides` have positions on.
    pub fn shared_by(sides: &[&Side]) -> Option<Self> {
        let planes =
            sides.iter().map(|side| side.telemetry.gps.as_ref()?.plane(side.travel.rows()));
        let gps = planes.collect::<Option<Vec<_>>>().and_then(|planes| planes.first().copied());
        let has_channels = |side: &&Side| Self::Coordinates.positions(side).is_some();
        gps.map(Self::Gps).or_else(|| sides.iter().all(has_channels).then_some(Self::Coordinates))
    }

    pub fn positions(self, side: &Side) -> Option<Positions<'_>> {
        let telemetry = &side.telemetry;
        if let Self::Gps(plane) = self {
            return Some(Positions::Gps(telemetry.gps.as_ref()?, plane, side.gps_correction));
        }
        let x = telemetry.channel_with_role(Role::PositionX)?;
        let y = telemetry.channel_with_role(Role::PositionY)?;
        let size = Unit::parse_as(&x.unit, Quantity::Length).map_or(1.0, |unit| unit.size);
        Some(Positions::Channels([&x.values, &y.values], size))
    }
}

impl Positions<'_> {
    /// Not finite where the row has no position.
    pub fn at(self, row: usize) -> Point {
        match self {
            Self::Gps(gps, plane, [east, north]) => {
                let [x, y] = plane.metres(gps.fix(row));
                [x + east, y + north]
            }
            Self::Channels(channels, size) => channels.map(|values| f64::from(values[row]) * size),
        }
    }
}

pub fn is_finite([x, y]: Point) -> bool {
    (x + y).is_finite()
}

pub fn between(from: Point, to: Point) -> Point {
    [to[0] - from[0], to[1] - from[1]]
}

pub fn dot(a: Point, b: Point) -> f64 {
    a[0] * b[0] + a[1] * b[1]
}

pub fn gap(a: Point, b: Point) -> f64 {
    let step = between(a, b);
    dot(step, step).sqrt()
}

/// The vector of length 1 from `from` towards `to`, or zero if they are the same point.
pub fn direction(from: Point, to: Point) -> Point {
    let length = gap(from, to).max(f64::MIN_POSITIVE);
    between(from, to).map(|part| part / length)
}

pub fn lerp(from: Point, to: Point, fraction: f64) -> Point {
    [0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) * fraction)
}
