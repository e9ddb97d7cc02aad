//! Tells what a file is for.

use std::path::Path;

use super::{error::FileError, recording, text::read_ron};

pub enum FileKind {
    Recording,
    /// With its text.
    Scenario(String),
    Config,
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
            let has_script = text.split("script").skip(1).any(|rest| {
                rest.trim_start()
                    .strip_prefix(':')
                    .is_some_and(|rest| rest.trim_start().starts_with('['))
            });
            Ok(if has_script { Self::Scenario(text) } else { Self::Config })
        } else {
            Ok(Self::Table)
        }
    }
}

/// What to call a file in a title.
pub fn file_title(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}
