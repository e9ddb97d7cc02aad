//! What is wrong with a RON text, and where.

use std::fmt::{self, Display};

/// Shows as `line 7, jump.height: expected a number`. The caller names the file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct RonError {
    /// From 1.
    pub line: Option<usize>,
    /// In characters, from 1.
    pub column: Option<usize>,
    pub field: Option<String>,
    pub cause: String,
}

impl RonError {
    /// An error with no place.
    pub fn new(cause: impl Display) -> Self {
        Self { line: None, column: None, field: None, cause: cause.to_string() }
    }

    /// Places it at byte `offset` of `text`.
    pub(super) fn at(self, text: &str, offset: usize) -> Self {
        let before = &text[..text.floor_char_boundary(offset)];
        let before = before.trim_start_matches(super::tokens::BYTE_ORDER_MARK);
        let line = 1 + before.matches('\n').count();
        let column = 1 + before.chars().rev().take_while(|&c| c != '\n').count();
        Self { line: Some(line), column: Some(column), ..self }
    }

    pub(super) fn in_field(self, path: impl Display) -> Self {
        Self { field: Some(path.to_string()).filter(|path| !path.is_empty()), ..self }
    }
}

impl Display for RonError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.line, &self.field) {
            (Some(line), Some(field)) => write!(f, "line {line}, {field}: ")?,
            (Some(line), None) => write!(f, "line {line}: ")?,
            (None, Some(field)) => write!(f, "{field}: ")?,
            (None, None) => {}
        }
        f.write_str(&self.cause)
    }
}

/// The name that `typed` most likely meant, if any is close.
pub fn nearest_name<'a>(typed: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const MIN_LIKENESS: f64 = 0.75;
    // Comparing takes the product of two lengths, and nothing this long is a slip.
    const LONGEST_BYTES: usize = 256;
    let typed = (typed.len() <= LONGEST_BYTES).then(|| typed.to_lowercase())?;
    names
        .into_iter()
        .map(|name| (strsim::jaro_winkler(&typed, &name.to_lowercase()), name))
        .filter(|(likeness, _)| *likeness >= MIN_LIKENESS)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, name)| name)
}

/// Says that `what` is unknown, and offers the nearest of `names` or else all of them.
pub fn unknown(what: impl Display, typed: &str, names: &[&str]) -> String {
    match nearest_name(typed, names.iter().copied()) {
        Some(name) => format!("unknown {what}; did you mean `{name}`?"),
        None if names.is_empty() => format!("unknown {what}"),
        None => format!("unknown {what}; expected one of `{}`", names.join("`, `")),
    }
}
