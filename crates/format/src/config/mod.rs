//! Reads a config from RON text, and says where a mistake is.

mod error;
pub mod outline;
pub mod parse;
mod strict;
pub mod tokens;

pub use error::RonError;
pub use parse::{parse, parse_checked, rejected};

/// The longest RON text that is read.
pub const MAX_BYTES: usize = 16 << 20;

/// How deep its brackets may nest.
pub(crate) const MAX_DEPTH: usize = 64;

const BYTE_ORDER_MARK: char = '\u{feff}';
