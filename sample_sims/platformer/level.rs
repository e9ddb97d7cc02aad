//! Where everything is. Only the moving platform changes, and it follows from one timer.

use std::f32::consts::TAU;

use serde::{Deserialize, Serialize};
use tickscope::engine::Every;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Vector {
    pub x: f32,
    pub y: f32,
}

impl From<Vector> for [f32; 2] {
    fn from(vector: Vector) -> Self {
        [vector.x, vector.y]
    }
}

/// Something to stand on.
#[derive(Clone, Copy, Debug)]
pub struct Ledge {
    pub left: f32,
    pub right: f32,
    pub top: f32,
    pub kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Solid all the way down.
    Rock,
    /// Thin enough to jump up through.
    Shelf,
    /// A shelf that moves.
    Platform,
}

pub const LEFT_WALL: f32 = -8.0;
pub const RIGHT_WALL: f32 = 49.0;
/// The height of the spikes at the bottom of every pit.
pub const SPIKES: f32 = -0.5;

/// From left to right. The moving platform is listed at the middle of its trip.
pub const LEDGES: [Ledge; 9] = [
    Ledge { left: LEFT_WALL, right: -2.5, top: 3.0, kind: Kind::Rock },
    Ledge { left: 0.0, right: 8.0, top: 2.0, kind: Kind::Rock },
    Ledge { left: 8.0, right: 17.0, top: 0.75, kind: Kind::Rock },
    Ledge { left: 11.0, right: 14.5, top: 2.75, kind: Kind::Shelf },
    Ledge { left: 17.0, right: 20.5, top: 2.0, kind: Kind::Rock },
    Ledge { left: 23.0, right: 27.0, top: 3.0, kind: Kind::Rock },
    Ledge { left: 30.5, right: 33.5, top: 2.5, kind: Kind::Platform },
    Ledge { left: 37.0, right: 42.0, top: 3.0, kind: Kind::Rock },
    Ledge { left: 44.5, right: RIGHT_WALL, top: 4.0, kind: Kind::Rock },
];
/// The player starts in the middle of this ledge.
pub const START_LEDGE: usize = 1;
/// How far the moving platform goes to each side.
pub const PLATFORM_SWING: f32 = 3.0;

pub const COIN_SPOTS: [Vector; 6] = [
    Vector { x: -5.5, y: 5.0 },
    Vector { x: 3.0, y: 4.25 },
    Vector { x: 13.0, y: 3.5 },
    Vector { x: 25.0, y: 5.25 },
    Vector { x: 39.5, y: 3.75 },
    Vector { x: 47.0, y: 6.0 },
];

impl Ledge {
    /// Where this ledge will be `steps_ahead` from now, given the moving platform's timer.
    pub fn at(self, platform: Every, steps_ahead: f32) -> Self {
        if self.kind != Kind::Platform {
            return self;
        }
        let phase = (platform.since as f32 + steps_ahead) / platform.period() as f32;
        let shift = PLATFORM_SWING * libm::sinf(TAU * phase);
        Self { left: self.left + shift, right: self.right + shift, ..self }
    }

    pub fn middle(self) -> f32 {
        self.left.midpoint(self.right)
    }

    /// The place nearest to `x` that is at least `margin` in from both ends.
    pub fn nearest(self, x: f32, margin: f32) -> f32 {
        x.clamp(self.left + margin, self.right - margin)
    }
}
