//! The lines of source that one step ran.

use std::{
    fmt::{self, Display},
    path::PathBuf,
    sync::Arc,
};

use tickscope_engine::StateHash;
use tickscope_format::tree::{Path, Value};

/// What to note beside the lines. A step runs the same lines each time, so a second trial can stop
/// at those that a first has picked.
#[derive(Clone, Copy, Debug, Default)]
pub struct LinesWanted<'a> {
    pub watched: &'a [Path],
    /// Indices of lines, in rising order.
    pub stops: &'a [usize],
}

#[derive(Clone, Debug)]
pub struct LinesRun {
    /// In order. A line comes again when a function that it called has returned.
    pub lines: Vec<LineRun>,
    pub changes: Vec<WatchedChange>,
    /// One for each that was wanted.
    pub stops: Vec<Stop>,
    /// That of the state after the step.
    pub hash: StateHash,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LineRun {
    /// A hash of the file's name and the line's number.
    pub id: u64,
    /// It is higher in a called function than in its caller.
    pub depth: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct WatchedChange {
    /// Indices of the line that made it, and of the path.
    pub line: usize,
    pub watched: usize,
    /// `None` unless it is now a number, a bool or a text.
    pub value: Option<Value>,
    /// In a game that names its systems, the one that made it. `line` then only orders the changes.
    pub system: Option<Arc<str>>,
}

/// The game just before it ran a line.
#[derive(Clone, Debug, PartialEq)]
pub struct Stop {
    pub place: SourcePlace,
    /// From the nearest outwards.
    pub callers: Vec<SourcePlace>,
    /// The variables and fields that the line names, as it writes them.
    pub values: Vec<(String, Value)>,
    /// The line and a few on each side, with their numbers.
    pub source: Vec<(u32, String)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourcePlace {
    /// As the game names it.
    pub file: Arc<str>,
    pub line: u32,
    pub function: Option<Arc<str>>,
    /// An absolute path. A file in an archive has none.
    pub on_disk: Option<PathBuf>,
}

impl Stop {
    /// The line's own text.
    pub fn code(&self) -> &str {
        let own = self.source.iter().find(|(number, _)| *number == self.place.line);
        own.map_or("", |(_, text)| text.trim())
    }
}

impl SourcePlace {
    /// Such as `player.py:61 in jump`.
    pub fn with_function(&self) -> String {
        self.function.as_ref().map_or_else(|| self.to_string(), |name| format!("{self} in {name}"))
    }
}

impl Display for SourcePlace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}
