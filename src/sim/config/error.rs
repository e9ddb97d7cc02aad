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
    /// An error with no line or field.
    pub fn new(cause: impl Display) -> Self {
        Self { line: None, column: None, field: None, cause: cause.to_string() }
    }

    /// Sets the line and column to those of byte `offset` in `text`.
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
    const MIN_SIMILARITY: f64 = 0.75;
    // The cost is the product of the two lengths, and a name this long is not a typo.
    const MAX_BYTES: usize = 256;
    let typed = (typed.len() <= MAX_BYTES).then(|| typed.to_lowercase())?;
    names
        .into_iter()
        .map(|name| (strsim::jaro_winkler(&typed, &name.to_lowercase()), name))
        .filter(|(similarity, _)| *similarity >= MIN_SIMILARITY)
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
