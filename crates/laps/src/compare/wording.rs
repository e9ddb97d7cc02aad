//! Distances, times and lists as people read them.

use std::{fmt::Display, ops::RangeInclusive};

/// Times are shown to the millisecond, so less than half of one is a tie.
pub const TIE_S: f64 = 0.0005;
/// The most items that a message lists.
const LISTED: usize = 12;

/// `4,841 m`, with decimals only when it is small.
pub fn distance(value: f64, unit: &str) -> String {
    with_unit(grouped(value, decimals_for(value)), unit)
}

/// `12 km/h` or `4.0 m`: a difference, with decimals only when it is small.
pub(crate) fn amount(value: f64, unit: &str) -> String {
    with_unit(grouped(value, usize::from(value < 9.95) + usize::from(value < 0.095)), unit)
}

/// `b` minus `a` as both are shown with `decimals`, so that a reader's own subtraction agrees.
pub fn difference(a: f64, b: f64, decimals: usize) -> f64 {
    let shown = |value: f64| format!("{value:.decimals$}").parse().unwrap_or(value);
    shown(b) - shown(a)
}

/// `12 m earlier` or `4.0 m later`.
pub fn shift(distance: f64, unit: &str) -> String {
    format!("{} {}", amount(distance.abs(), unit), if distance > 0.0 { "later" } else { "earlier" })
}

/// `484 to 968 m`.
pub fn span(range: &RangeInclusive<f64>, unit: &str) -> String {
    let decimals = decimals_for(range.end() - range.start());
    let [from, to] = [range.start(), range.end()].map(|&end| grouped(end, decimals));
    with_unit(format!("{from} to {to}"), unit)
}

/// Like [`span`], but rounded inwards and without commas, so that both ends can be typed back in.
pub(crate) fn exact_span(range: &RangeInclusive<f64>, unit: &str) -> String {
    let (from, to) = ((range.start() * 1e3).ceil() / 1e3, (range.end() * 1e3).floor() / 1e3);
    with_unit(format!("{} to {to}", from + 0.0), unit)
}

/// `1:58.470`, or `8.443 s` under a minute.
pub fn lap_time(time_s: f64) -> String {
    let ms = (time_s * 1e3).round() as u64;
    match ms / 60_000 {
        0 => format!("{time_s:.3} s"),
        minutes => format!("{minutes}:{:02}.{:03}", ms / 1000 % 60, ms % 1000),
    }
}

/// `+0.107` or `-0.086`. Zero has no sign.
pub fn signed(time_s: f64) -> String {
    if time_s.abs() < TIE_S { "0.000".to_owned() } else { format!("{time_s:+.3}") }
}

/// The first few items with commas between them, or `none`.
pub fn list(items: &[impl Display]) -> String {
    let listed = items.iter().take(LISTED).map(ToString::to_string).collect::<Vec<_>>().join(", ");
    match items.len() {
        0 => "none".to_owned(),
        1..=LISTED => listed,
        all => format!("{listed} and {} more", all - LISTED),
    }
}

/// Enough decimals to tell apart places that are about `size` apart.
pub fn decimals_for(size: f64) -> usize {
    match size.abs() {
        0.0 | 20.0.. => 0,
        2.0.. => 1,
        _ => 3,
    }
}

/// A number with commas between its thousands.
pub fn grouped(value: f64, decimals: usize) -> String {
    let mut text = format!("{:.decimals$}", value.abs());
    let mut digits = text.find('.').unwrap_or(text.len());
    while digits > 3 {
        digits -= 3;
        text.insert(digits, ',');
    }
    if value < 0.0 && text.bytes().any(|digit| digit > b'0') {
        text.insert(0, '-');
    }
    text
}

pub fn with_unit(number: String, unit: &str) -> String {
    if unit.is_empty() { number } else { format!("{number} {unit}") }
}
