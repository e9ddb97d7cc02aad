//! Configs, kept as RON text so that edits lose no comment, layout or variant name.
//!
//! Paths here follow the text: `Some(x)` counts as `x`, and any other value in brackets has fields,
//! indices or keys.

mod aliases;
mod changes;
mod edit;
mod error;
mod outline;
mod parse;
mod settings;
mod strict;
#[cfg(test)]
mod tests;
mod tokens;
mod upgrade;

pub use aliases::path_as_written;
pub use changes::changed_fields;
pub use edit::set;
pub use error::RonError;
pub use parse::rejected;
pub use parse::{parse, parse_checked};
pub use settings::SettingKind;
pub use settings::{Setting, settings};
pub use upgrade::{ConfigRepairs, upgrade};

/// The longest RON text that is read.
pub const MAX_BYTES: usize = 16 << 20;

/// How deep its brackets may nest.
const MAX_DEPTH: usize = 64;

/// A number as a config writes it.
pub fn number(value: f64, is_whole: bool) -> String {
    // Adding zero turns -0 into 0, which an unsigned field accepts.
    if is_whole { format!("{}", value.round() + 0.0) } else { format!("{value:?}") }
}
