//! The expression language of watches, plots, Find, `Expect` and scores.
//! `docs/reference/expressions.md` is its manual.
//!
//! Text is parsed into an [`Expression`]. A [`Vocabulary`] checks its names and types, and gives a
//! [`Checked`] one, which is evaluated at any step through a [`Lookup`].

mod check;
mod checked;
mod compare;
mod complete;
mod evaluate;
mod lookup;
mod numbers;
mod parse;
mod syntax;
#[cfg(test)]
mod tests;
mod vocabulary;

use std::{
    fmt::{self, Display},
    ops::Range,
    str::FromStr,
};

use tickscope_format::tree::Pattern;

pub use self::complete::Completions;
use self::syntax::{Name, Node, Reference};
pub use self::{
    checked::{Checked, Trend, Wanted},
    lookup::{FieldHistory, Lookup, Reading},
    syntax::InputTest,
    vocabulary::{Vocabulary, event_kind, is_event},
};

/// An expression whose syntax is right. Two are equal if their text is.
#[derive(Clone, Debug)]
pub struct Expression {
    text: String,
    root: Node,
    /// In the order in which they are written. Nodes refer to them by index.
    names: Vec<Name>,
}

/// What is wrong with an expression, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct ExpressionError {
    /// The bytes of the text that are wrong.
    pub span: Range<usize>,
    pub message: String,
    /// A path is not in the state. A scenario counts that as a failed expectation.
    pub is_missing_path: bool,
}

impl ExpressionError {
    fn new(span: Range<usize>, message: impl Into<String>) -> Self {
        Self { span, message: message.into(), is_missing_path: false }
    }

    /// One line that also names the place in `text`, for where the place cannot be underlined.
    pub fn located(&self, text: &str) -> String {
        let column = text.get(..self.span.start).map_or(0, |before| before.chars().count()) + 1;
        format!("`{text}`, column {column}: {self}")
    }
}

impl Expression {
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Each name that may turn out to be a part of the state.
    pub fn paths(&self) -> impl Iterator<Item = &Pattern> {
        self.names.iter().filter_map(|name| match &name.reference {
            Reference::Path(pattern) => Some(pattern),
            _ => None,
        })
    }

    pub fn reads_events(&self) -> bool {
        self.names.iter().any(|name| matches!(name.reference, Reference::Event(_)))
    }

    fn text_of(&self, node: &Node) -> &str {
        &self.text[node.span.clone()]
    }
}

impl FromStr for Expression {
    type Err = ExpressionError;

    fn from_str(text: &str) -> Result<Self, ExpressionError> {
        parse::parse(text)
    }
}

impl PartialEq for Expression {
    fn eq(&self, other: &Self) -> bool {
        self.text.trim() == other.text.trim()
    }
}

impl Display for Expression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.text.trim())
    }
}
