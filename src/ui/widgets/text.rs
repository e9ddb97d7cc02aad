//! Shortens text and numbers to fit.

use crate::sim::tree::Key;

/// The name of a row in a state tree, from the last key of its path.
pub fn key_name(key: &Key) -> String {
    match key {
        Key::Field(name) => name.to_string(),
        key => format!("[{}]", key.text()),
    }
}

/// Keeps at most `max_chars` characters, and ends with an ellipsis if some were cut.
pub fn shortened(text: &str, max_chars: usize) -> String {
    if text.chars().count() <= max_chars {
        text.into()
    } else {
        text.chars().take(max_chars - 1).chain(['…']).collect()
    }
}

/// Like `shortened`, but keeps the end, where paths and file names usually differ.
pub fn end_of(text: &str, max_chars: usize) -> String {
    match text.chars().count().saturating_sub(max_chars) {
        0 => text.to_owned(),
        extra => std::iter::once('…').chain(text.chars().skip(extra + 1)).collect(),
    }
}

/// Formats a number with about five digits.
pub fn short_number(value: f64) -> String {
    match value.abs() {
        size if !size.is_finite() || (value.fract() == 0.0 && size < 1e12) => {
            format!("{}", value + 0.0)
        }
        size if !(1e-3..1e9).contains(&size) => format!("{value:.2e}"),
        size if size < 100.0 => format!("{value:.3}"),
        _ => format!("{value:.1}"),
    }
}
