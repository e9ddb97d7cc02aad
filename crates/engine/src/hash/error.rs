//! Why a state has no hash.

use std::fmt::Display;

use serde::ser;

/// Part of a state could not be serialized. The message names its path.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cannot serialize state{}: {}", .0.path, .0.cause)]
pub struct HashError(Box<ErrorDetails>);

/// Boxed, so that the `Result` of each field stays small.
#[derive(Clone, Debug, PartialEq, Eq)]
struct ErrorDetails {
    path: String,
    cause: String,
}

impl HashError {
    #[cold]
    pub(super) fn in_field(mut self, name: &str) -> Self {
        self.0.path.insert_str(0, &format!(".{name}"));
        self
    }

    #[cold]
    pub(super) fn in_item(mut self, kind: &str, index: usize) -> Self {
        self.0.path.insert_str(0, &format!("[{kind}{index}]"));
        self
    }
}

impl ser::Error for HashError {
    fn custom<T: Display>(cause: T) -> Self {
        Self(Box::new(ErrorDetails { path: String::new(), cause: cause.to_string() }))
    }
}
