//! Two runs aligned by distance or position: who was ahead where, and what each was doing there.
//!
//! Delta is B's time minus A's, so above zero B is behind. `docs/comparing.md` has the rules.

mod alignment;
mod channels;
mod computed;
mod corners;
mod course;
mod curve;
mod interpolated;
mod laps;
mod live_delta;
mod main_channels;
mod marks;
mod origin;
mod position;
mod presses;
mod restarts;
mod sectors;
mod side;
mod summary;
#[cfg(test)]
mod tests;
mod travel;
pub mod wording;

use std::{ops::RangeInclusive, sync::Arc};

use tickscope_run::telemetry::Telemetry;

use self::alignment::Paths;
pub use alignment::{Align, GpsOffset};
pub use channels::{ChannelPair, FlagPair};
pub use corners::{Corner, Driving};
pub use course::{Course, CoursePoint};
pub use curve::{Curve, Statistics, XAxis};
pub use laps::{LapKind, LapRow};
pub use main_channels::MainChannel;
pub use origin::{Origin, OriginUsed};
pub use presses::{Press, nearest};
pub use sectors::{Sector, Splitting};
pub use side::{RunLabel, Side};
pub use summary::Summary;

/// Lengths that differ by this fraction are probably two racing lines on the same course.
const SCALE_HINT_RANGE: RangeInclusive<f64> = 0.001..=0.05;

/// Laps that start further apart than this fraction of their length get a warning.
const MAX_START_OFFSET: f64 = 0.02;

/// How to align two runs. The default suits most runs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    /// `None` takes position wherever the runs' own distances could drift apart.
    pub align: Option<Align>,
    pub origin: Origin,
    /// Stretch B to the length of A.
    pub scale: bool,
    pub lap_a: Option<i64>,
    pub lap_b: Option<i64>,
    /// A channel of both runs to measure along, in place of their own distance.
    pub distance_channel: Option<String>,
    /// Take a spike in distance as real, rather than leaving it out.
    pub keep_spikes: bool,
    /// When aligning by position, move B's GPS so that it has no constant offset from A's.
    pub remove_gps_offset: bool,
}

impl Options {
    pub fn lap_mut(&mut self, run: RunLabel) -> &mut Option<i64> {
        match run {
            RunLabel::A => &mut self.lap_a,
            RunLabel::B => &mut self.lap_b,
        }
    }
}

/// Why two runs cannot be compared as asked.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum CompareError {
    #[error("{run} has no distance channel; name one with --distance (channels that never fall: {})", wording::list(.rising))]
    NoDistance { run: String, rising: Vec<String> },
    #[error("{run} has no channel \"{channel}\" that can serve as distance (channels that never fall: {})", wording::list(.rising))]
    NotADistance { run: String, channel: String, rising: Vec<String> },
    #[error("{run} has no lap {lap} (its laps: {})", wording::list(.laps))]
    NoSuchLap { run: String, lap: i64, laps: Vec<i64> },
    #[error("{run} does not have two laps to compare")]
    OneLap { run: String },
    #[error("{run} covers no distance, so there is nothing to compare{}", .warnings.iter().map(|it| format!("; {it}")).collect::<String>())]
    NeverMoves {
        run: String,
        /// The warnings from reading the file, which may give the cause.
        warnings: Vec<String>,
    },
    #[error("{run} has no coordinates that change, so it cannot be aligned by position")]
    NoPositions { run: String },
    #[error(
        "one run has GPS and the other a game's coordinates, so they cannot be aligned by position"
    )]
    DifferentMaps,
    #[error("A runs from {a} and B from {b}, so they share no distance; try --origin start")]
    NothingInCommon { a: String, b: String },
    #[error("{distance} is outside the distance that both runs cover, {common}")]
    OutsideCommon { distance: String, common: String },
}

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

/// Aligns `b` with `a`.
pub fn compare(
    a: &Arc<Telemetry>,
    b: &Arc<Telemetry>,
    options: &Options,
) -> Result<Comparison, CompareError> {
    let a = Side::new(a, options.lap_a, options)?;
    let b = Side::new(b, options.lap_b, options)?;
    let origin = options.origin.resolve(&a, &b);
    let found = compare_from(origin, a.clone(), b.clone(), options)?;
    if options.origin == Origin::Auto && found.are_laps_out_of_step() {
        return compare_from(OriginUsed::Start, a, b, options);
    }
    Ok(found)
}

fn compare_from(
    origin: OriginUsed,
    mut a: Side,
    mut b: Side,
    options: &Options,
) -> Result<Comparison, CompareError> {
    if origin == OriginUsed::Start {
        a.travel.measure_from_start();
        b.travel.measure_from_start();
    }
    let mut warnings = a.warnings();
    let of_b: Vec<String> =
        b.warnings().into_iter().filter(|new| !warnings.contains(new)).collect();
    warnings.extend(of_b);

    let paths = Paths::of(&a, &b);
    let can_drift = paths.as_ref().is_some_and(|paths| paths.can_drift(&a, &b));
    let wants_position =
        options.align.map_or(can_drift && !options.scale, |it| it == Align::Position);
    let (mut align, mut gps_offset) = (Align::Distance, None);
    if wants_position {
        let paths = paths.as_ref().ok_or_else(|| alignment::why_no_paths(&a, &b))?;
        if let Some((aligned, offset)) =
            paths.align_with_offset(&a, &mut b, options.remove_gps_offset)
        {
            warnings.extend(alignment::detour_warning(&aligned, &a.unit));
            [a.travel, b.travel] = aligned.travels;
            b.unit.clone_from(&a.unit);
            (align, gps_offset) = (Align::Position, offset);
        } else {
            warnings.push("B does not follow A's course, so they are aligned by distance.".into());
        }
    }
    let is_scaled = options.scale && align == Align::Distance;
    let scale_factor = is_scaled.then(|| b.travel.stretch_to(a.travel.length()));
    let common = origin::overlap(a.travel.distances(), b.travel.distances());
    if common.start() >= common.end() {
        return Err(CompareError::NothingInCommon {
            a: wording::span(&a.travel.distances(), &a.unit),
            b: wording::span(&b.travel.distances(), &b.unit),
        });
    }
    if origin == OriginUsed::Common {
        a.travel.start_clock_at(*common.start());
        b.travel.start_clock_at(*common.start());
    }

    warnings.extend(length_warning(&a, &b, align));
    if align == Align::Distance {
        warnings.extend(offset_warning(&a, &b));
    }
    // The paths hold the distances, so scaling changes them.
    let paths = if is_scaled { Paths::of(&a, &b) } else { paths };
    if let Some(aligned) =
        paths.as_ref().filter(|_| can_drift && !wants_position).and_then(|it| it.align(&a, &b))
    {
        warnings.extend(alignment::drift_warning([&a.travel, &b.travel], &aligned, &a.unit));
    }
    let (channels, flags) = (channels::pair_channels(&a, &b), channels::pair_flags(&a, &b));
    warnings.extend(interpolated::warnings(&channels, [&a, &b]));
    let has_positions = paths.is_some();
    Ok(Comparison {
        a,
        b,
        align,
        has_positions,
        gps_offset,
        origin,
        scale_factor,
        common,
        channels,
        flags,
        warnings,
    })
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

    fn delta_inside(&self, distance: f64) -> f64 {
        self.b.travel.time_at(distance) - self.a.travel.time_at(distance)
    }
}

/// A warning if two laps of the same length start at different distances.
fn offset_warning(a: &Side, b: &Side) -> Option<String> {
    let [start_a, start_b] = [a, b].map(|side| *side.travel.distances().start());
    let limit = MAX_START_OFFSET * a.travel.length();
    let is_same_length = (a.travel.length() - b.travel.length()).abs() <= limit;
    (a.lap.and(b.lap).is_some() && is_same_length && (start_b - start_a).abs() > limit).then(|| {
        format!(
            "B's distance starts at {}, and A's at {}. If both start at the same place, try \
             --origin start.",
            wording::distance(start_b, &b.unit),
            wording::distance(start_a, &a.unit)
        )
    })
}

/// A warning if the two distances do not seem to measure the same course in the same way.
fn length_warning(a: &Side, b: &Side, align: Align) -> Option<String> {
    let (length_a, length_b) = (a.travel.length(), b.travel.length());
    let lengths = format!(
        "A covers {} and B {}",
        wording::distance(length_a, &a.unit),
        wording::distance(length_b, &b.unit)
    );
    let difference = (length_a - length_b).abs() / length_a.max(length_b);
    if !a.unit.is_empty() && !b.unit.is_empty() && a.unit != b.unit {
        Some(format!(
            "{lengths}. These units do not convert, so the numbers are taken as they are."
        ))
    } else if a.lap.is_none() && b.lap.is_none() {
        // In two whole recordings, the faster run simply gets further.
        None
    } else if a.unfinished_lap().or(b.unfinished_lap()).is_some() {
        // That has a warning of its own, which explains the lengths.
        None
    } else if a.lap.is_none() != b.lap.is_none()
        && [a, b].iter().all(|it| it.telemetry.is_recording())
    {
        Some(format!("{lengths}, since one is a lap and the other a whole recording."))
    } else if SCALE_HINT_RANGE.contains(&difference) && align == Align::Distance {
        Some(format!("{lengths}. If these are two lines round one course, use --scale."))
    } else if difference > *SCALE_HINT_RANGE.end() {
        Some(format!("{lengths}. Check that the course, the laps and the units are the same."))
    } else {
        None
    }
}
