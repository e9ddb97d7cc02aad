//! Shortens text and numbers to fit.

use tickscope_format::tree::Key;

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

/// Like `shortened`, but keeps the end, where paths and file names usually differ. It does not cut
/// through a number, since the end of `bodies[124].x` would read as body 4.
pub fn end_of(text: &str, max_chars: usize) -> String {
    let extra = text.chars().count().saturating_sub(max_chars.max(1));
    let Some((at, last_cut)) = text.char_indices().nth(extra).filter(|_| extra > 0) else {
        return text.to_owned();
    };
    let mut end = &text[at + last_cut.len_utf8()..];
    if last_cut.is_ascii_digit() || last_cut == '[' {
        end = end.trim_start_matches(|it: char| it.is_ascii_digit() || it == ']');
    }
    format!("…{}", end.trim_start_matches('.'))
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

/// A time in a run: `0.717 s`, `2:03.500`, `1:02:03`.
pub fn clock_time(seconds: f64) -> String {
    let millis = (seconds * 1000.0).round() as u64;
    let (whole, fraction) = (millis / 1000, millis % 1000);
    match (whole / 3600, whole / 60 % 60, whole % 60) {
        (0, 0, seconds) => format!("{seconds}.{fraction:03} s"),
        (0, minutes, seconds) => format!("{minutes}:{seconds:02}.{fraction:03}"),
        (hours, minutes, seconds) => format!("{hours}:{minutes:02}:{seconds:02}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_time_reads_as_a_clock_does() {
        let times = [0.7166, 59.9996, 123.5, 3723.9].map(clock_time);
        assert_eq!(times, ["0.717 s", "1:00.000", "2:03.500", "1:02:03"]);
    }

    #[test]
    fn the_end_of_a_path_has_an_index_whole_or_not_at_all() {
        let ends = [13, 12, 8, 7, 5, 1].map(|room| end_of("bodies[124].x", room));
        assert_eq!(ends, ["bodies[124].x", "…dies[124].x", "…[124].x", "…x", "…x", "…"]);
    }
}
