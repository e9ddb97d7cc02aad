//! Configs, kept as RON text so that edits lose no comment, layout or variant name.
//!
//! Paths here follow the text: `Some(x)` counts as `x`, and any other value in brackets has fields,
//! indices or keys.

mod aliases;
mod changes;
mod edit;
mod settings;
#[cfg(test)]
mod tests;
mod upgrade;

pub use tickscope_format::config::{RonError, parse, parse_checked};

pub use self::{
    aliases::path_as_written,
    changes::changed_fields,
    edit::set,
    settings::{Setting, SettingKind, settings},
    upgrade::{ConfigRepairs, upgrade},
};

/// A number as a config writes it.
pub fn number(value: f64, is_whole: bool) -> String {
    // Adding zero turns -0 into 0, which an unsigned field accepts.
    if is_whole { format!("{}", value.round() + 0.0) } else { format!("{value:?}") }
}
