//! The time column: the units that it may have, and its values in seconds.

use std::borrow::Cow;

use tickscope_run::units::Quantity;

use super::{field::Field, question::LapFileProblem};
use crate::{
    stats::{median, typical_rise},
    table::Format,
};

/// Unix time in seconds, from 2001 to 2096. Smaller units show as multiples of a thousand.
const UNIX_S: std::ops::Range<f64> = 1e9..4e9;
const UNIX_UNITS: [(&str, f64); 4] =
    [("Unix s", 1.0), ("Unix ms", 1e-3), ("Unix µs", 1e-6), ("Unix ns", 1e-9)];
/// Spreadsheets count time in days.
const UNITS: [(&str, f64); 5] =
    [("s", 1.0), ("ms", 1e-3), ("µs", 1e-6), ("ns", 1e-9), ("days", 86_400.0)];
/// The time from row to row that a logger can have.
const STEPS_S: std::ops::Range<f64> = 0.00099..60.0;
/// Most loggers write a row more often than this.
const LONG_STEP_S: f64 = 4.0;
/// A clock without hours wraps after an hour, and one without a date after a day.
const CLOCK_PERIODS_S: [f64; 2] = [3_600.0, 86_400.0];

#[derive(Clone, Copy)]
pub struct ClockUnit {
    /// Empty for a rate such as `60 Hz`.
    pub name: &'static str,
    pub seconds: f64,
    /// How much speaks against it, before other columns are asked.
    pub assumptions: usize,
    /// Whether to tell that it was guessed.
    pub is_doubtful: bool,
}

/// The units that the clock may have. There is at least one.
pub fn units(field: &Field) -> Result<Vec<ClockUnit>, LapFileProblem> {
    let known =
        |name, seconds| vec![ClockUnit { name, seconds, assumptions: 0, is_doubtful: false }];
    Ok(match (field.unit(), rate_hz(&field.heading.unit)) {
        _ if is_hhmmss(field) => known("HHMMSS", 1.0),
        (Some(unit), _) if unit.quantity == Quantity::Time => known(unit.symbol, unit.size),
        (Some(unit), _) => {
            let (column, unit) = (field.heading.name.clone(), unit.symbol.to_owned());
            return Err(LapFileProblem::NotATimeUnit { column, unit });
        }
        (None, Some(rate_hz)) => known("", 1.0 / rate_hz),
        (None, None) => {
            let samples: Vec<f64> = field.samples().collect();
            let step = typical_rise(&samples).unwrap_or(1.0);
            let median = median(field.samples()).unwrap_or(0.0);
            match UNIX_UNITS.into_iter().find(|(_, seconds)| UNIX_S.contains(&(median * seconds))) {
                Some((name, seconds)) => known(name, seconds),
                None => guesses(step, samples.len(), !field.heading.unit.is_empty()),
            }
        }
    })
}

/// Seconds are the likeliest, unless they give tiny steps, or hours of long ones.
fn guesses(step: f64, rows: usize, has_other_unit: bool) -> Vec<ClockUnit> {
    let is_long = step >= LONG_STEP_S && rows > 50 && step * rows as f64 > 3_600.0;
    let likeliest = match UNITS.iter().find(|(_, seconds)| step * seconds < LONG_STEP_S) {
        _ if step * 86_400.0 < LONG_STEP_S / 2.0 => "days",
        Some((name, _)) if is_long => name,
        _ => "s",
    };
    let guess = |(name, seconds): (&'static str, f64)| {
        let is_possible = STEPS_S.contains(&(step * seconds));
        (name == likeliest || is_possible).then_some(())?;
        let assumptions = usize::from(name != likeliest || !is_possible);
        let is_doubtful = name != "s" || step >= LONG_STEP_S || has_other_unit;
        Some(ClockUnit { name, seconds, assumptions, is_doubtful })
    };
    let mut guesses: Vec<ClockUnit> = UNITS.into_iter().filter_map(guess).collect();
    guesses.sort_by_key(|guess| guess.name != likeliest);
    guesses
}

/// The column's values, rising evenly with time. A row without a time has NaN.
pub fn ticks(field: &Field) -> Cow<'_, [f64]> {
    let mut ticks = Cow::from(&field.numbers.values);
    if is_hhmmss(field) {
        for time in ticks.to_mut() {
            let (hours, minutes) = ((*time / 1e4).floor(), (*time / 100.0).floor() % 100.0);
            *time = hours * 3_600.0 + minutes * 60.0 + *time % 100.0;
        }
    }
    if is_hhmmss(field) || field.numbers.format == Format::Clock {
        unwrap_clock(ticks.to_mut());
    }
    ticks
}

pub fn seconds(field: &Field, unit: ClockUnit) -> Vec<f64> {
    // Dividing by 1,000 is exact where multiplying by 0.001 is not.
    let per_second = 1.0 / unit.seconds;
    ticks(field).iter().map(|time| time / per_second).collect()
}

fn is_hhmmss(field: &Field) -> bool {
    field.heading.unit.eq_ignore_ascii_case("hhmmss")
}

/// The unit of a column that counts ticks, as in `60 Hz`.
fn rate_hz(unit: &str) -> Option<f64> {
    let rate: f64 = unit.to_lowercase().strip_suffix("hz")?.trim().parse().ok()?;
    (rate.is_finite() && rate > 0.0).then_some(rate)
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
