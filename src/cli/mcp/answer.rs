//! Calls a tool, and makes a short answer of what it printed.

use base64::prelude::{BASE64_STANDARD, Engine};
use rmcp::model::{CallToolResult, ContentBlock, JsonObject};
use tickscope_format::words::{abridged, counted};

use super::{Workbench, tools::ToolEntry};
use crate::cli::{
    listener::{Heard, Listener},
    output::Failure,
};

/// An argument of every tool.
pub const MAX_LINES: &str = "max_lines";
pub const DEFAULT_MAX_LINES: usize = 60;
/// A summary or an error comes last.
const LAST_LINES: usize = 6;

pub fn of(
    tool: &ToolEntry,
    mut arguments: JsonObject,
    bench: &mut Workbench,
    listener: &Listener,
) -> CallToolResult {
    let max_lines = arguments.remove(MAX_LINES).and_then(|it| it.as_u64());
    let failure = (tool.call)(arguments, bench).err();
    // A test that fails, or a hunt that finds something, has done its work.
    let has_answer = listener.heard().has_answer;
    let error = failure.filter(|it| matches!(it, Failure::Input(_)) || !has_answer);
    let is_error = error.map(Failure::report).is_some();

    let Heard { mut lines, png, .. } = std::mem::take(&mut *listener.heard());
    let max_lines = max_lines.map_or(DEFAULT_MAX_LINES, |it| it as usize).max(2 * LAST_LINES);
    if lines.len() > max_lines {
        let (count, cut) = (lines.len(), max_lines - LAST_LINES - 1..lines.len() - LAST_LINES);
        let left_out = counted(cut.len(), "line");
        lines.splice(cut, [format!("… {left_out} left out. {MAX_LINES}: {count} gives all.")]);
    }
    let image = png.map(|png| ContentBlock::image(BASE64_STANDARD.encode(png), "image/png"));
    let content =
        [ContentBlock::text(abridged(&lines.join("\n")))].into_iter().chain(image).collect();
    if is_error { CallToolResult::error(content) } else { CallToolResult::success(content) }
}
