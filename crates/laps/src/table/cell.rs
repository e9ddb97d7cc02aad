//! What one cell holds.

use std::borrow::Cow;

use tickscope_format::words::steers_terminal;
use tickscope_run::units::Unit;

use super::{decimal::DecimalMark, format::Format, times};

/// No number or time is longer than this, so a longer cell is always text.
const LONGEST_VALUE: usize = 400;
const LONGEST_TEXT: usize = 1024;
const BLANKS: &[&str] = &["", "-", "--", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "none"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell {
    Blank,
    Value(f64, Format),
    Text,
}

impl Cell {
    #[inline]
    pub fn parse(bytes: &[u8], mark: DecimalMark) -> Self {
        match mark.parse_plain(bytes) {
            Some(value) => Self::Value(value, Format::Plain),
            None if bytes.is_empty() => Self::Blank,
            None => Self::parse_slowly(bytes, mark),
        }
    }

    /// For looking at a file before its decimal mark is known.
    pub fn parse_with_either_mark(bytes: &[u8]) -> Self {
        match Self::parse(bytes, DecimalMark::Point) {
            Self::Text if bytes.contains(&b',') => Self::parse(bytes, DecimalMark::Comma),
            cell => cell,
        }
    }

    /// For formats that never group thousands, so that a comma can only be a decimal mark.
    pub fn parse_ungrouped(bytes: &[u8]) -> Self {
        Self::parse(
            bytes,
            if bytes.contains(&b',') { DecimalMark::Comma } else { DecimalMark::Point },
        )
    }

    fn parse_slowly(bytes: &[u8], mark: DecimalMark) -> Self {
        if bytes.len() > LONGEST_VALUE {
            return Self::Text;
        }
        let text = decode(bytes);
        let text = unquoted(&text);
        let is = |word: &str| text.eq_ignore_ascii_case(word);
        if let Some(value) = mark.parse(text) {
            Self::Value(value, Format::Plain)
        } else if BLANKS.iter().any(|blank| is(blank)) {
            Self::Blank
        } else if is("true") || is("false") {
            Self::Value(f64::from(u8::from(is("true"))), Format::Boolean)
        } else if let Some(value) = split_unit(text).and_then(|(number, _)| mark.parse(number)) {
            Self::Value(value, Format::WithUnit)
        } else {
            times::parse(text).map_or(Self::Text, |(seconds, format)| Self::Value(seconds, format))
        }
    }

    pub fn is_value(self) -> bool {
        matches!(self, Self::Value(..))
    }
}

pub fn is_spreadsheet_error(bytes: &[u8]) -> bool {
    const ERRORS: [&str; 7] = ["#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!"];
    ERRORS.iter().any(|error| error.as_bytes() == bytes.trim_ascii())
}

/// `12.5 km` as `12.5` and its unit.
pub fn split_unit(text: &str) -> Option<(&str, Unit)> {
    let (number, unit) = text.split_at(text.rfind(|letter: char| letter.is_ascii_digit())? + 1);
    (!unit.is_empty()).then_some(())?;
    Some((number, Unit::parse(unit.trim())?))
}

/// A cell as text that is safe to print, and no longer than a name can sensibly be.
pub fn text_of(bytes: &[u8]) -> String {
    let text = decode(bytes);
    let text = unquoted(&text);
    without_controls(&text[..text.floor_char_boundary(LONGEST_TEXT)])
}

/// Removes terminal control characters. Line breaks and tabs become spaces.
pub fn without_controls(text: &str) -> String {
    let is_invisible = |letter: char| matches!(letter, '\u{200b}' | '\u{feff}');
    let spaced = text.chars().map(|letter| if letter.is_whitespace() { ' ' } else { letter });
    let kept: String =
        spaced.filter(|&letter| !steers_terminal(letter) && !is_invisible(letter)).collect();
    kept.trim().to_owned()
}

fn decode(bytes: &[u8]) -> Cow<'_, str> {
    match str::from_utf8(bytes) {
        Ok(text) => Cow::Borrowed(text),
        Err(_) => encoding_rs::WINDOWS_1252.decode_without_bom_handling(bytes).0,
    }
}

/// The parser leaves quotes on if a space comes before them.
fn unquoted(text: &str) -> &str {
    let text = text.trim();
    text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).map_or(text, str::trim)
}
