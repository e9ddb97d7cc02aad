//! Where distance and time are measured from.

use std::ops::RangeInclusive;

use super::{options::Origin, side::Side};

/// The origin that a comparison has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OriginUsed {
    Absolute,
    Start,
    /// Distance as written, and both clocks at zero where the common distance begins.
    Common,
}

impl Origin {
    pub(super) fn resolve(self, a: &Side, b: &Side) -> OriginUsed {
        let (clocks_differ, a, b) = (recorded_clocks_differ(a, b), &a.travel, &b.travel);
        match self {
            Self::Absolute => OriginUsed::Absolute,
            Self::Start => OriginUsed::Start,
            Self::Auto if clocks_differ => OriginUsed::Start,
            Self::Auto if !overlap_by_half(a.distances(), b.distances()) => OriginUsed::Start,
            Self::Auto if overlap_by_half(a.times_s(), b.times_s()) => OriginUsed::Absolute,
            Self::Auto => OriginUsed::Common,
        }
    }
}

impl OriginUsed {
    /// Its name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Absolute => "absolute",
            Self::Start => "start",
            Self::Common => "common",
        }
    }

    pub fn sentence(self) -> &'static str {
        match self {
            Self::Absolute => "Distance and time are as written.",
            Self::Start => "Distance and time count from each run's first sample.",
            Self::Common => "Distance is as written, and both clocks start where the runs meet.",
        }
    }
}

/// A recording's clock runs on from lap to lap, and a log may number its first step as it likes.
fn recorded_clocks_differ(a: &Side, b: &Side) -> bool {
    let start_together = a.travel.distances().start() == b.travel.distances().start();
    let are_renumbered = start_together && a.telemetry.time_s[0] != b.telemetry.time_s[0];
    let are_recordings = a.telemetry.is_recording() && b.telemetry.is_recording();
    are_recordings && (a.lap.and(b.lap).is_some() || are_renumbered)
}

/// The part that two ranges share. If there is none, it ends before it starts.
pub(super) fn overlap(a: RangeInclusive<f64>, b: RangeInclusive<f64>) -> RangeInclusive<f64> {
    a.start().max(*b.start())..=a.end().min(*b.end())
}

fn overlap_by_half(a: RangeInclusive<f64>, b: RangeInclusive<f64>) -> bool {
    let size = |range: &RangeInclusive<f64>| range.end() - range.start();
    let shorter = size(&a).min(size(&b));
    size(&overlap(a, b)) >= shorter / 2.0
}
