//! Text and numbers cut down to the room that there is.

use crate::sim::tree::Key;

/// A row of a state tree goes by the last part of its path.
pub fn key_name(key: &Key) -> String {
    match key {
        Key::Field(name) => name.to_string(),
        key => format!("[{}]", key.text()),
    }
}

/// At most `most` characters, ending in an ellipsis if some were cut.
pub fn shortened(text: &str, most: usize) -> String {
    if text.chars().count() <= most {
        text.into()
    } else {
        text.chars().take(most - 1).chain(['…']).collect()
    }
}

/// The same, keeping the end: that is where paths and file names usually differ.
pub fn end_of(text: &str, most: usize) -> String {
    match text.chars().count().saturating_sub(most) {
        0 => text.to_owned(),
        extra => std::iter::once('…').chain(text.chars().skip(extra + 1)).collect(),
    }
}

/// A number to about five digits, for where there is no room for all of them.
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
