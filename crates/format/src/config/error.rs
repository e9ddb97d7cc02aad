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
    pub fn at(self, text: &str, offset: usize) -> Self {
        let before = &text[..text.floor_char_boundary(offset)];
        let before = before.trim_start_matches(super::BYTE_ORDER_MARK);
        let line = 1 + before.matches('\n').count();
        let column = 1 + before.chars().rev().take_while(|&c| c != '\n').count();
        Self { line: Some(line), column: Some(column), ..self }
    }

    pub fn in_field(self, path: impl Display) -> Self {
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
