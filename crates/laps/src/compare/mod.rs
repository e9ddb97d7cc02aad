//! Two runs aligned by distance or position: who was ahead where, and what each was doing there.
//!
//! Delta is B's time minus A's, so above zero B is behind. `docs/how-to/comparing.md` has the
//! rules.

mod alignment;
mod channels;
mod comparison;
mod computed;
mod corners;
mod course;
mod curve;
mod differences;
mod error;
mod interpolated;
mod laps;
mod live_delta;
mod main_channels;
mod marks;
mod options;
mod origin;
mod pairs;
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
pub use alignment::GpsOffset;
pub use comparison::Comparison;
pub use corners::{Corner, Driving};
pub use course::{Course, CoursePoint};
pub use curve::{Curve, Statistics, XAxis};
pub use differences::{ConfigDifference, Difference, parting_step};
pub use error::CompareError;
pub use laps::{LapKind, LapRow};
pub use main_channels::MainChannel;
pub use options::{Align, Options, Origin, RunLabel};
pub use origin::OriginUsed;
pub use pairs::{ChannelPair, FlagPair};
pub use presses::{Press, nearest};
pub use sectors::{Sector, Splitting};
pub use side::Side;
pub use summary::{Highlight, Summary};

/// Lengths that differ by this fraction are probably two racing lines on the same course.
const SCALE_HINT_RANGE: RangeInclusive<f64> = 0.001..=0.05;

/// Laps that start further apart than this fraction of their length get a warning.
const MAX_START_OFFSET: f64 = 0.02;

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
    let (channels, flags) = (pairs::pair_channels(&a, &b), pairs::pair_flags(&a, &b));
    warnings.extend(pairs::interpolation_warnings(&channels, [&a, &b]));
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
