//! Reads a game's log in JSON Lines as a captured run. `docs/capture.md` describes the lines.

mod json;
mod line;
mod reader;
mod scene;
#[cfg(test)]
mod tests;

use std::{io::Read, path::Path};

pub use reader::{LogError, LogReader};

use super::{error::open_file, text::decoding_reader};

const EXTENSIONS: [&str; 2] = ["jsonl", "ndjson"];
/// An engine may print this much before the game's first line.
const SEARCHED_BYTES: u64 = 64 << 10;

/// Whether the file has the name of a log, or a line near its start that begins a JSON object.
pub fn is_log(path: &Path) -> bool {
    let is_named =
        |wanted: &&str| path.extension().is_some_and(|it| it.eq_ignore_ascii_case(wanted));
    let mut start = Vec::new();
    let read = |file| decoding_reader(file).take(SEARCHED_BYTES).read_to_end(&mut start);
    let begins_object = |line: &[u8]| {
        let inside = line.trim_ascii_start().strip_prefix(b"{");
        inside.is_some_and(|inside| inside.trim_ascii_start().starts_with(b"\""))
    };
    EXTENSIONS.iter().any(is_named)
        || (open_file(path).and_then(read).is_ok()
            && start.split(|&byte| byte == b'\n').any(begins_object))
}
