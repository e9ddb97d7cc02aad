//! Detects what kind of file a path holds, and makes names for files.

use std::path::Path;

use tickscope_format::{
    chunks,
    files::error::{FileError, require_file},
};

use crate::{logs, recording, text::read_ron};

pub enum FileKind {
    /// Also a log in JSON, which opens as a captured run.
    Recording,
    /// Holds the text of the file.
    Scenario(String),
    Config,
    KeyMap,
    /// Anything else is given to the table reader, which says what is wrong with it.
    Table,
}

impl FileKind {
    pub fn of(path: &Path) -> Result<Self, FileError> {
        let metadata = path.metadata().and_then(|metadata| require_file(&metadata));
        metadata.map_err(|error| FileError::from_io(path, &error))?;
        let is_named =
            |wanted: &str| path.extension().is_some_and(|ext| ext.eq_ignore_ascii_case(wanted));
        if chunks::is_recording(path) || is_named(recording::EXTENSION) {
            Ok(Self::Recording)
        } else if is_named("ron") {
            // Search the text without parsing it, so that a broken scenario is still a scenario.
            let text = read_ron(path)?;
            Ok(if has_list(&text, "script") {
                Self::Scenario(text)
            } else if has_list(&text, "key_map") {
                Self::KeyMap
            } else {
                Self::Config
            })
        } else if logs::is_json(path) {
            Ok(Self::Recording)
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

/// The name of a file, without its folder.
pub fn file_title(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

/// Turns a name from a recording into a file stem that is never a path or a device.
pub fn file_stem_for(name: &str) -> String {
    const MAX_CHARS: usize = 48;
    const WINDOWS_DEVICES: [&str; 6] = ["con", "prn", "aux", "nul", "com", "lpt"];
    let words = name.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    let stem: String = words.join("-").chars().take(MAX_CHARS).collect();
    match stem.trim_end_matches(char::is_numeric).to_lowercase().as_str() {
        _ if stem.is_empty() => "run".into(),
        device if WINDOWS_DEVICES.contains(&device) => format!("{stem}-run"),
        _ => stem,
    }
}

#[cfg(test)]
mod tests {
    use super::file_stem_for;

    #[test]
    fn a_name_never_becomes_a_path() {
        for (name, stem) in [
            ("space_game-2", "space_game-2"),
            ("../../.ssh/keys", "ssh-keys"),
            ("C:\\Über\0\u{202e}.exe", "C-Über-exe"),
            ("~/..", "run"),
            ("COM1", "COM1-run"),
            (&"a".repeat(300), &"a".repeat(48)),
        ] {
            assert_eq!(file_stem_for(name), stem);
        }
    }
}
