//! Vectors and random numbers, from only the operations that give the same bits everywhere.

use std::ops::{Add, AddAssign, Mul, Sub};

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Vector {
    pub x: f32,
    pub y: f32,
}

impl Vector {
    pub const fn new(x: f32, y: f32) -> Self {
        Self { x, y }
    }

    pub fn length(self) -> f32 {
        (self.x * self.x + self.y * self.y).sqrt()
    }

    /// Zero if this has no direction.
    pub fn unit(self) -> Self {
        self * self.length().max(1e-6).recip()
    }

    /// A quarter turn anticlockwise.
    pub fn left(self) -> Self {
        Self::new(-self.y, self.x)
    }

    /// The nearest point that is at most `reach` from the centre on each axis.
    pub fn inside(self, reach: Self) -> Self {
        Self::new(self.x.clamp(-reach.x, reach.x), self.y.clamp(-reach.y, reach.y))
    }
}

impl Add for Vector {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y }
    }
}

impl AddAssign for Vector {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Vector {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y }
    }
}

impl Mul<f32> for Vector {
    type Output = Self;

    fn mul(self, factor: f32) -> Self {
        Self { x: self.x * factor, y: self.y * factor }
    }
}

impl From<Vector> for [f32; 2] {
    fn from(vector: Vector) -> Self {
        [vector.x, vector.y]
    }
}

/// SplitMix64. It sits in the state, so a rewind puts it back.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Random(pub u64);

impl Random {
    pub fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    /// A point at most `reach` from the centre on each axis.
    pub fn within(&mut self, reach: Vector) -> Vector {
        let bits = self.next();
        let signed = |half: u64| half as i32 as f32 / i32::MAX as f32;
        Vector::new(signed(bits) * reach.x, signed(bits >> 32) * reach.y)
    }
}
