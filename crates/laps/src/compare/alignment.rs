//! Chooses between each run's own distance and their positions, and explains the choice.

use super::{
    error::CompareError,
    marks::equal_marks,
    origin::overlap,
    position::{Aligned, Map, RunPath, align},
    side::Side,
    travel::Travel,
    wording,
};

/// A delta by distance that differs from the delta by position by more than this gets a warning.
const MAX_DRIFT_S: f64 = 0.1;
const DRIFT_SAMPLES: usize = 300;
/// A smaller offset between two GPS paths can come from the lines that were driven.
const MIN_GPS_OFFSET_M: f64 = 2.0;

/// A constant offset between two GPS paths. It makes B seem ahead when heading one way, and behind
/// when heading the other.
#[derive(Clone, Debug)]
pub struct GpsOffset {
    pub metres: f64,
    pub is_removed: bool,
    /// B with the offset if it is removed, and otherwise without it.
    pub(super) other_b: Travel,
}

/// The paths of two runs that both have positions.
pub(super) struct Paths([RunPath; 2]);

impl Paths {
    pub fn of(a: &Side, b: &Side) -> Option<Self> {
        let map = Map::shared_by(&[a, b])?;
        Some(Self([RunPath::of(a, map)?, RunPath::of(b, map)?]))
    }

    /// False for a game that measures progress along its course, which is the same for every run.
    pub fn can_drift(&self, a: &Side, b: &Side) -> bool {
        let are_recordings = a.telemetry.is_recording() && b.telemetry.is_recording();
        let is_odometer = |path: &RunPath| path.has_odometer() && !path.is_side_view();
        a.has_own_distance()
            && b.has_own_distance()
            && (!are_recordings || self.0.iter().all(is_odometer))
    }

    pub fn align(&self, a: &Side, b: &Side) -> Option<Aligned> {
        align([a, b], &self.0)
    }

    /// Also measures the offset of B's GPS. With `remove`, it corrects `b`.
    pub fn align_with_offset(
        &self,
        a: &Side,
        b: &mut Side,
        remove: bool,
    ) -> Option<(Aligned, Option<GpsOffset>)> {
        let aligned = self.align(a, b)?;
        let is_gps = matches!(Map::shared_by(&[a, b]), Some(Map::Gps(_)));
        let shift = aligned.shift.filter(|[x, y]| is_gps && x.hypot(*y) >= MIN_GPS_OFFSET_M);
        let Some([x, y]) = shift else { return Some((aligned, None)) };
        let corrected = Side { gps_correction: [-x, -y], ..b.clone() };
        let Some(realigned) = Self::of(a, &corrected).and_then(|it| it.align(a, &corrected)) else {
            return Some((aligned, None));
        };
        let (used, other) = if remove { (realigned, aligned) } else { (aligned, realigned) };
        if remove {
            *b = corrected;
        }
        let [_, other_b] = other.travels;
        Some((used, Some(GpsOffset { metres: x.hypot(y), is_removed: remove, other_b })))
    }
}

pub(super) fn why_no_paths(a: &Side, b: &Side) -> CompareError {
    let has_none =
        |side: &&Side| Map::shared_by(&[side]).and_then(|it| RunPath::of(side, it)).is_none();
    let without = [a, b].into_iter().find(has_none);
    without
        .map_or(CompareError::DifferentMaps, |side| CompareError::NoPositions { run: side.label() })
}

pub(super) fn detour_warning(aligned: &Aligned, unit: &str) -> Option<String> {
    let spans: Vec<String> = aligned.detours.iter().map(|it| wording::span(it, unit)).collect();
    (!spans.is_empty()).then(|| {
        format!(
            "B leaves A's course from {}, so its own distance is used there.",
            wording::list(&spans)
        )
    })
}

/// A warning if the delta by distance is not the delta by position.
pub(super) fn drift_warning(own: [&Travel; 2], aligned: &Aligned, unit: &str) -> Option<String> {
    let [a, b] = &aligned.travels;
    let common = [own[1], a, b].iter().map(|it| it.distances()).fold(own[0].distances(), overlap);
    (common.start() < common.end()).then_some(())?;
    let drift_at = |distance: f64| {
        let delta_s = |a: &Travel, b: &Travel| b.time_at(distance) - a.time_at(distance);
        (distance, (delta_s(own[0], own[1]) - delta_s(a, b)).abs())
    };
    let drifts: Vec<_> = equal_marks(&common, DRIFT_SAMPLES).into_iter().map(drift_at).collect();
    // One sample alone may have caught a stop, which the two ways place slightly apart.
    let (distance, drift_s) = (drifts.array_windows())
        .map(|[one, next]| if one.1 < next.1 { *one } else { *next })
        .max_by(|one, other| one.1.total_cmp(&other.1))?;
    (drift_s > MAX_DRIFT_S).then(|| {
        format!(
            "The two distances drift apart: by position, the delta at {} differs by {drift_s:.2} s. \
             To compare the same places, use --align position.",
            wording::distance(distance, unit)
        )
    })
}
