//! The result of aligning two runs, and the delta between them.

use std::ops::RangeInclusive;

use super::{
    alignment::GpsOffset,
    error::CompareError,
    options::{Align, RunLabel},
    origin::OriginUsed,
    pairs::{ChannelPair, FlagPair},
    side::Side,
    wording,
};

/// Two runs on one distance axis.
#[derive(Clone, Debug)]
pub struct Comparison {
    pub a: Side,
    pub b: Side,
    pub align: Align,
    /// Whether both runs have positions on one map.
    pub has_positions: bool,
    /// When aligned by position: by how many metres B's GPS is offset from A's, if that matters.
    pub gps_offset: Option<GpsOffset>,
    pub origin: OriginUsed,
    /// What B's distance was multiplied by, if it was scaled.
    pub scale_factor: Option<f64>,
    /// The distance that both runs cover. Nothing is known outside it.
    pub common: RangeInclusive<f64>,
    /// The channels that both runs have, the most useful first.
    pub channels: Vec<ChannelPair>,
    pub flags: Vec<FlagPair>,
    pub warnings: Vec<String>,
}

impl Comparison {
    pub fn side(&self, run: RunLabel) -> &Side {
        match run {
            RunLabel::A => &self.a,
            RunLabel::B => &self.b,
        }
    }

    /// The unit of every distance here. It is empty if neither run names one.
    pub fn unit(&self) -> &str {
        if self.a.unit.is_empty() { &self.b.unit } else { &self.a.unit }
    }

    /// B's time minus A's, or `None` outside the common distance.
    pub fn delta_at(&self, distance: f64) -> Option<f64> {
        self.within_common(distance).ok().map(|distance| self.delta_inside(distance))
    }

    /// `[distance, delta_s]` at every sample of either run. A stall is a step straight up or down.
    pub fn delta_curve(&self) -> Vec<[f64; 2]> {
        let (a, b) = (&self.a.travel, &self.b.travel);
        let mut distances: Vec<f64> = a.distance().iter().chain(b.distance()).copied().collect();
        distances.retain(|distance| self.common.contains(distance));
        // The stable sort merges two sorted runs in one pass.
        distances.sort_by(f64::total_cmp);
        distances.dedup();

        let mut curve = Vec::with_capacity(distances.len());
        for distance in distances {
            let arriving_s = b.arrival_at(distance) - a.arrival_at(distance);
            let leaving_s = self.delta_inside(distance);
            if arriving_s != leaving_s && !curve.is_empty() {
                curve.push([distance, arriving_s]);
            }
            curve.push([distance, leaving_s]);
        }
        curve
    }

    /// `distance` if both runs cover it. An end that was missed only by rounding counts.
    pub fn within_common(&self, distance: f64) -> Result<f64, CompareError> {
        let (start, end) = (*self.common.start(), *self.common.end());
        let nearest = distance.clamp(start, end);
        if (nearest - distance).abs() <= 1e-9 * (end - start) {
            return Ok(nearest);
        }
        Err(CompareError::OutsideCommon {
            distance: format!("{distance} {}", self.unit()).trim_end().to_owned(),
            common: wording::exact_span(&self.common, self.unit()),
        })
    }

    pub(super) fn delta_inside(&self, distance: f64) -> f64 {
        self.b.travel.time_at(distance) - self.a.travel.time_at(distance)
    }
}
