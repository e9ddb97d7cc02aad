//! Durations, times of day and dates, as seconds.

use jiff::{SignedDuration, Timestamp, civil::DateTime, tz::Offset};

use super::format::Format;

const SECONDS_PER_DAY: f64 = 86_400.0;

pub fn parse(text: &str) -> Option<(f64, Format)> {
    if text.starts_with("PT") {
        return Some((text.parse::<SignedDuration>().ok()?.as_secs_f64(), Format::Clock));
    }
    text.contains(':').then_some(())?;
    let as_clock = |seconds| (seconds, Format::Clock);
    (clock(text).or_else(|| days_and_clock(text)).map(as_clock))
        .or_else(|| Some((iso_date(text)?, Format::Date)))
        .or_else(|| time_of_day(text).map(as_clock))
}

/// `1:23.456`, `1:02:03,5` or `0:01:23:456`.
pub fn clock(text: &str) -> Option<f64> {
    let (sign, text) = match text.strip_prefix('-') {
        Some(rest) => (-1.0, rest),
        None => (1.0, text.strip_prefix('+').unwrap_or(text)),
    };
    let (whole, fraction) = (text.split_once(['.', ',']))
        .or_else(|| text.rsplit_once(':').filter(|(_, milliseconds)| milliseconds.len() == 3))
        .unwrap_or((text, "0"));
    let number = |digits: &str| {
        digits.bytes().all(|digit| digit.is_ascii_digit()).then(|| digits.parse::<f64>().ok())?
    };
    (2..=3).contains(&whole.split(':').count()).then_some(())?;
    let seconds = whole.split(':').try_fold(0.0, |sum, part| Some(sum * 60.0 + number(part)?))?;
    Some(sign * (seconds + number(fraction)? / 10_f64.powi(fraction.len() as i32)))
}

/// `0 days 00:01:23.456000` and `-1 days +23:59:59.9`, as pandas writes durations.
fn days_and_clock(text: &str) -> Option<f64> {
    let (days, rest) = text.split_once(" day")?;
    let rest = rest.trim_start_matches(['s', ',', ' ']);
    Some(f64::from(days.parse::<i32>().ok()?) * SECONDS_PER_DAY + clock(rest)?)
}

/// A date without a zone is taken as UTC, since only differences matter.
fn iso_date(text: &str) -> Option<f64> {
    let text = text.strip_suffix(" UTC").unwrap_or(text);
    let timestamp = (text.parse::<Timestamp>().ok())
        .or_else(|| Offset::UTC.to_timestamp(text.parse::<DateTime>().ok()?).ok())?;
    Some(timestamp.as_duration().as_secs_f64())
}

/// `1:02:03 PM`, or the time in `03/04/2025 13:02:03`. Such a date can be read in two ways, and no
/// lap needs it.
fn time_of_day(text: &str) -> Option<f64> {
    let text = text.to_ascii_lowercase();
    let half_day = text.strip_suffix("am").or_else(|| text.strip_suffix("pm"));
    let rest = half_day.unwrap_or(&text).trim_end();
    let (date, time) = rest.rsplit_once(' ').unwrap_or(("", rest));
    // A delimiter would mean that this is a whole row, which happens to end in a time.
    let is_one_cell =
        !date.trim_end_matches(',').replace(", ", " ").contains([',', ';', '\t', '|']);
    let is_date =
        date.is_empty() || is_one_cell && date.bytes().filter(u8::is_ascii_digit).count() >= 4;
    // Without seconds, `13:02` would be taken for minutes and seconds.
    (is_date && time.matches(':').count() >= 2).then_some(())?;
    let (seconds, noon) = (clock(time)?, SECONDS_PER_DAY / 2.0);
    Some(match half_day {
        Some(_) if text.ends_with("pm") => seconds % noon + noon,
        Some(_) => seconds % noon,
        None => seconds,
    })
}
