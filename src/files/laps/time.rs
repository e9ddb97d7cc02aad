//! The time column, in seconds.

use super::{
    LapFileProblem,
    columns::{self, DistanceColumn},
    field::Field,
    warnings::Warnings,
};
use crate::{
    analysis::{spikes::typical_rise, units::Quantity},
    files::table::Format,
};

/// Unix time in seconds, from 2001 to 2096. Smaller units show as multiples of a thousand.
const UNIX_S: std::ops::Range<f64> = 1e9..4e9;
/// Whole numbers that step by this much or more might be milliseconds.
const SMALLEST_MS_STEP: f64 = 4.0;
/// A spreadsheet counts time in days, and no lap logger takes steps this short in seconds.
const LARGEST_DAY_STEP: f64 = 2e-5;
/// A clock without hours wraps after an hour, and one without a date after a day.
const CLOCK_PERIODS_S: [f64; 2] = [3_600.0, 86_400.0];

pub struct Clock {
    /// One a row, NaN where the row has no time.
    pub time_s: Vec<f64>,
    /// Where it came from.
    pub phrase: String,
}

pub fn read(
    fields: &[Field],
    column: usize,
    distance: DistanceColumn,
    warnings: &mut Warnings,
) -> Result<Clock, LapFileProblem> {
    let field = &fields[column];
    let is_hhmmss = field.heading.unit.eq_ignore_ascii_case("hhmmss");
    let (unit, per_second) = match (field.unit(), rate_hz(&field.heading.unit)) {
        _ if is_hhmmss => ("HHMMSS", 1.0),
        (Some(unit), _) if unit.quantity == Quantity::Time => (unit.symbol, 1.0 / unit.size),
        (Some(unit), _) => {
            let (column, unit) = (field.heading.name.clone(), unit.symbol.to_owned());
            return Err(LapFileProblem::NotATimeUnit { column, unit });
        }
        (None, Some(rate_hz)) => (field.heading.unit.as_str(), rate_hz),
        (None, None) => {
            unix_unit(field).unwrap_or_else(|| guess_unit(fields, field, distance, warnings))
        }
    };
    let mut time_s: Vec<f64> = field.numbers.values.iter().map(|time| time / per_second).collect();
    for time in time_s.iter_mut().filter(|_| is_hhmmss) {
        let (hours, minutes) = ((*time / 1e4).floor(), (*time / 100.0).floor() % 100.0);
        *time = hours * 3_600.0 + minutes * 60.0 + *time % 100.0;
    }
    if is_hhmmss || field.numbers.format == Format::Clock {
        unwrap_clock(&mut time_s);
    }
    let rises = field.trend().rises;
    if rises * 2 < field.samples().count() - 1 {
        warnings.push(format!(
            "most rows repeat the time in \"{}\", so splits are coarse",
            field.label
        ));
    }
    Ok(Clock { time_s, phrase: format!("time from \"{}\" in {unit}", field.label) })
}

/// The unit of a column that counts ticks, as in `60 Hz`.
fn rate_hz(unit: &str) -> Option<f64> {
    let rate: f64 = unit.to_lowercase().strip_suffix("hz")?.trim().parse().ok()?;
    (rate.is_finite() && rate > 0.0).then_some(rate)
}

fn unix_unit(field: &Field) -> Option<(&'static str, f64)> {
    let last = field.samples().next_back()?;
    [("Unix s", 1.0), ("Unix ms", 1e3), ("Unix µs", 1e6), ("Unix ns", 1e9)]
        .into_iter()
        .find(|(_, per_second)| UNIX_S.contains(&(last / per_second)))
}

/// Assumes seconds, unless the step size, the speed or the total length shows another unit.
fn guess_unit(
    fields: &[Field],
    time: &Field,
    distance: DistanceColumn,
    warnings: &mut Warnings,
) -> (&'static str, f64) {
    let samples: Vec<f64> = time.samples().collect();
    let step = typical_rise(&samples).unwrap_or(0.0);
    let has_long_steps = step >= SMALLEST_MS_STEP;
    // A distance without a unit may be in kilometres, which is also a factor of 1,000.
    let distance = (distance.written().map(|index| &fields[index]))
        .filter(|distance| has_long_steps || step >= 1.0 && distance.unit().is_some());
    let is_ms = match distance.zip(columns::speed(fields)) {
        Some((distance, speed)) => time.trend().risen > 100.0 * rough_duration_s(distance, speed),
        None => has_long_steps && samples.len() > 50 && step * samples.len() as f64 > 3_600.0,
    };
    let (unit, other, per_second) = match is_ms {
        true => ("ms", "s", 1e3),
        false if step < LARGEST_DAY_STEP => ("days", "s", 1.0 / 86_400.0),
        false => ("s", "ms", 1.0),
    };
    if unit != "s" || has_long_steps || !time.heading.unit.is_empty() {
        warnings.push_guess(format!("\"{0}\" has no known unit and is read as {unit}; if that is wrong, use --time \"{0} [{other}]\"",
            time.label
        ));
    }
    (unit, per_second)
}

/// Correct within a factor of four for any speed unit. That is enough to tell s from ms.
fn rough_duration_s(distance: &Field, speed: &Field) -> f64 {
    let metres = distance.trend().risen * distance.unit().map_or(1.0, |unit| unit.size);
    metres * speed.samples().count() as f64 / speed.samples().sum::<f64>()
}

/// Makes a time of day keep rising past midnight.
fn unwrap_clock(time_s: &mut [f64]) {
    const NEAR_S: f64 = 10.0;
    let (mut previous_s, mut carried_s) = (0.0, 0.0);
    for time_s in time_s.iter_mut().filter(|time_s| time_s.is_finite()) {
        let wrapped = |period_s: &f64| (0.0..NEAR_S).contains(&(*time_s + period_s - previous_s));
        carried_s += CLOCK_PERIODS_S.into_iter().find(wrapped).unwrap_or(0.0);
        previous_s = *time_s;
        *time_s += carried_s;
    }
}
