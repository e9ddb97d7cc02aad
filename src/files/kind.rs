//! Tells what a file is for.

use std::path::Path;

use super::{error::FileError, recording, text::read_ron};

pub enum FileKind {
    Recording,
    /// With its text.
    Scenario(String),
    Config,
    KeyMap,
    /// Anything else is given to the table reader, which says what is wrong with it.
    Table,
}

impl FileKind {
    pub fn of(path: &Path) -> Result<Self, FileError> {
        path.metadata().map_err(|error| FileError::new(path, error))?;
        let is_named =
            |wanted: &str| path.extension().is_some_and(|ext| ext.eq_ignore_ascii_case(wanted));
        if recording::is_recording(path) || is_named(recording::EXTENSION) {
            Ok(Self::Recording)
        } else if is_named("ron") {
            // Goes by a word, so that a scenario with a mistake in it is still reported as one.
            let text = read_ron(path)?;
            Ok(if has_list(&text, "script") {
                Self::Scenario(text)
            } else if has_list(&text, "key_map") {
                Self::KeyMap
            } else {
                Self::Config
            })
        } else {
            Ok(Self::Table)
        }
    }
}

fn has_list(text: &str, field: &str) -> bool {
    let mut values =
        text.split(field).skip(1).filter_map(|rest| rest.trim_start().strip_prefix(':'));
    values.any(|value| value.trim_start().starts_with('['))
}

/// What to call a file in a title.
pub fn file_title(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}
