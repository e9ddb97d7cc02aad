//! Reads a game's log as a captured run. `docs/reference/logs.md` has the rules.
//!
//! `reader` cuts text into records, and `document` does that for one document. `steps` decides
//! what each record is. No line and no key is dropped without a remark. `skim` answers one question
//! by the same rules, without building the run.

mod document;
mod entities;
mod json;
mod line;
mod reader;
mod record;
mod remarks;
mod scene;
mod shape;
mod skim;
mod steps;
#[cfg(test)]
mod tests;

use std::{io::Read, path::Path, str::FromStr, sync::Arc};

use tickscope_format::files::error::open_file;

use crate::text::decoding_reader;
pub use json::{NULL, has_more_values, number, parse_object};
pub use line::VERSION;
pub use reader::{LogError, LogReader};
pub use record::NUMBER_KEYS;
pub use skim::{Found, Question, skim};

const LINE_EXTENSIONS: [&str; 2] = ["jsonl", "ndjson"];
/// An engine may print this much before the game's first line.
const SEARCHED_BYTES: u64 = 64 << 10;

/// How to read a log whose lines leave it open.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LogOptions {
    /// By default only the `step` of a line with `state` can roll back.
    pub repeats: Option<Repeats>,
    /// Gathers the lines of one number into a step, keyed by this field.
    pub entity: Option<String>,
    /// The field that numbers the lines, in place of `step`, `tick` or `frame`.
    pub step_field: Option<String>,
    /// The path of the array that holds a document's steps, or of the object that holds its columns.
    pub step_array: Option<String>,
}

impl LogOptions {
    /// The keys that may number a line, the likeliest first.
    fn number_keys(&self) -> Vec<Arc<str>> {
        match &self.step_field {
            Some(key) => vec![key.as_str().into()],
            None => NUMBER_KEYS.map(Arc::from).into(),
        }
    }
}

/// What a step number means that is no higher than the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repeats {
    /// The game went back, and the later lines replace the earlier.
    Rollback,
    /// Nothing: every line is a step, counted from 0.
    Steps,
}

impl FromStr for Repeats {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "rollback" => Ok(Self::Rollback),
            "steps" => Ok(Self::Steps),
            _ => Err("expected rollback or steps"),
        }
    }
}

/// Whether the file has the name of JSON, or something near its start that begins a JSON object.
pub fn is_json(path: &Path) -> bool {
    let mut start = Vec::new();
    let read = |file| decoding_reader(file).take(SEARCHED_BYTES).read_to_end(&mut start);
    // What a damaged `.gz` gives before its error is enough.
    _ = open_file(path).and_then(read);
    let begins_object = |after_brace: &[u8]| {
        let key = after_brace.trim_ascii_start().strip_prefix(b"\"").unwrap_or_default();
        let end = key.iter().position(|&byte| byte == b'"');
        // A CSV doubles the quotes of any JSON in its cells.
        end.is_some_and(|end| end > 0 && key[end + 1..].trim_ascii_start().starts_with(b":"))
    };
    has_extension(path, &LINE_EXTENSIONS)
        || has_extension(path, &["json"])
        || (!has_extension(path, &["csv", "tsv"])
            && start.split(|&byte| byte == b'{').skip(1).any(begins_object))
}

/// False if its name says that each line is a step, even while there is only one.
pub fn may_be_document(path: &Path) -> bool {
    !has_extension(path, &LINE_EXTENSIONS) && !has_extension(path, &["log"])
}

fn has_extension(path: &Path, wanted: &[&str]) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.trim_end_matches(".gz").rsplit_once('.').is_some_and(|(_, it)| wanted.contains(&it))
}
