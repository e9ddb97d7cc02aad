//! The circuit: straights joined by arcs. It never changes, so it is no part of the state.

use std::sync::LazyLock;

use super::vector::Vector;

/// From the centre line to the edge of the road.
pub const HALF_WIDTH: f32 = 7.0;
/// From the centre line to the barrier. The grass between is too narrow for a short cut to pay.
pub const BARRIER: f32 = 13.0;
/// Checkpoints in a lap, evenly spaced. The last is the finish line.
pub const CHECKPOINTS: u32 = 4;

/// Where the straights would meet, and the radius that rounds each meeting off. The start is at
/// the origin, facing east. Every radius is above [`BARRIER`], so the inner barrier never folds.
const OUTLINE: [(Vector, f32); 9] = [
    (Vector::new(170.0, 0.0), 24.0),
    (Vector::new(170.0, 90.0), 40.0),
    (Vector::new(115.0, 150.0), 20.0),
    (Vector::new(75.0, 62.0), 22.0),
    (Vector::new(10.0, 75.0), 36.0),
    (Vector::new(-25.0, 145.0), 30.0),
    (Vector::new(-190.0, 145.0), 19.0),
    (Vector::new(-95.0, 65.0), 24.0),
    (Vector::new(-130.0, 0.0), 20.0),
];

pub static COURSE: LazyLock<Course> = LazyLock::new(Course::new);

pub struct Course {
    pub corners: Vec<Corner>,
    /// Metres round the centre line.
    pub length: f32,
}

/// An arc of the centre line, from `entry` to `exit` metres into the lap.
pub struct Corner {
    pub entry: f32,
    pub exit: f32,
    pub radius: f32,
    /// 1 for a left-hander and -1 for a right-hander.
    pub side: f32,
    start: Pose,
}

/// A point of the centre line, and the way the course runs there.
#[derive(Clone, Copy)]
pub struct Pose {
    pub point: Vector,
    pub forward: Vector,
}

impl Pose {
    /// The point `offset` metres to the left.
    pub fn beside(self, offset: f32) -> Vector {
        self.point + self.forward.left() * offset
    }

    /// How far to the left `point` lies.
    pub fn offset_of(self, point: Vector) -> f32 {
        self.forward.left().dot(point - self.point)
    }
}

impl Course {
    fn new() -> Self {
        let mut corners = Vec::new();
        let (mut length, mut last_exit) = (0.0, Vector::default());
        for (index, &(tip, radius)) in OUTLINE.iter().enumerate() {
            let inward = (tip - last_exit).unit();
            let outward = (OUTLINE[(index + 1) % OUTLINE.len()].0 - tip).unit();
            let turn = inward.angle_to(outward);
            let cut = radius * libm::tanf(turn.abs() / 2.0);

            let start = Pose { point: tip - inward * cut, forward: inward };
            let entry = length + (start.point - last_exit).length();
            length = entry + radius * turn.abs();
            last_exit = tip + outward * cut;
            corners.push(Corner { entry, exit: length, radius, side: turn.signum(), start });
        }
        Self { corners, length: length + last_exit.length() }
    }

    /// The centre line `along` metres past the start, in any lap.
    pub fn pose(&self, along: f32) -> Pose {
        let along = along.rem_euclid(self.length);
        match self.corners.get(self.corners.partition_point(|corner| corner.exit < along)) {
            Some(corner) => corner.pose(along),
            None => self.corners[0].pose(along - self.length),
        }
    }

    /// How far along the course `point` is, given that it was near `along` a step ago.
    pub fn follow(&self, along: f32, point: Vector) -> f32 {
        (0..2).fold(along, |along, _| {
            let pose = self.pose(along);
            along + pose.forward.dot(point - pose.point)
        })
    }

    /// The way from `from` to `to` along the course, the short way round. Behind is negative.
    pub fn gap(&self, from: f32, to: f32) -> f32 {
        (to - from + self.length / 2.0).rem_euclid(self.length) - self.length / 2.0
    }
}

impl Corner {
    /// The centre line in this corner, or on the straight that leads to it.
    fn pose(&self, along: f32) -> Pose {
        let Pose { point, forward } = self.start;
        let travelled = along - self.entry;
        if travelled <= 0.0 {
            return Pose { point: point + forward * travelled, forward };
        }
        let (sin, cos) = libm::sincosf(travelled / self.radius);
        let inside = forward.left() * self.side;
        Pose {
            point: point + (forward * sin + inside * (1.0 - cos)) * self.radius,
            forward: forward * cos + inside * sin,
        }
    }
}
