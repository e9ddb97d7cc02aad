//! Reads a table of numbers from text, however a logger or a spreadsheet saved it.
//!
//! The head of the file decides its encoding, delimiter, header and decimal mark. The rest is
//! streamed into columns. The caller decides what the columns mean.

mod afterburner;
mod body;
mod cell;
mod decimal;
mod decimal_votes;
mod format;
mod gpx;
mod head;
mod layout;
mod rows;
mod sparse;
#[cfg(test)]
mod tests;
mod times;
mod written;

use std::{
    io::{self, Read},
    path::Path,
};

use tickscope_format::files::error::open_file;
use tickscope_run::job::Progress;

pub use cell::without_controls;
pub use format::Format;
pub use times::clock as parse_clock;
pub use written::{WrittenCell, WrittenRows};

pub const MAX_BYTES: u64 = 2 << 30;
pub const MAX_COLUMNS: usize = 4096;

/// Why a file is not a table. The caller adds the file's name.
#[derive(Debug, thiserror::Error)]
pub enum TableError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("it is empty")]
    Empty,
    #[error("it is not text; save or export it as CSV")]
    NotText,
    #[error("it is larger than the limit of 2 GiB")]
    TooLarge,
    #[error("it has more columns than the limit of 4,096")]
    TooManyColumns,
    #[error("the row at line {line} is longer than the limit of 1 MiB, or leaves a quote open")]
    RowTooLong { line: u64 },
    #[error("it has no rows of numbers separated by commas, semicolons, tabs, bars or spaces")]
    NoRows,
    #[error("most of its rows are far shorter than its header")]
    MostlyMissing,
    #[error(
        "line {line} has {cells} cells under {names} names; name every column, and if commas are \
         decimal marks, separate the cells with semicolons"
    )]
    WiderThanHeader { line: u64, cells: usize, names: usize },
    #[error(
        "its header has {names} words over {cells} columns; put quotes round each name or cell \
         that has a space"
    )]
    AmbiguousSpaces { names: usize, cells: usize },
    #[error("a quote that opens on line {line} is not closed")]
    OpenQuote { line: u64 },
    #[error("its XML is broken after {points} track points: {cause}")]
    BrokenGpx { points: usize, cause: String },
    #[error("it has no track points with a time; a planned route cannot be timed")]
    NoTimedPoints,
}

/// What to do with columns that hold words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextColumns {
    /// But for one that only holds N, S, E or W, which may be the sign of a coordinate.
    Skip,
    Keep,
}

#[derive(Clone, Debug)]
pub struct Table {
    pub columns: Vec<Column>,
    pub rows: usize,
    /// The cells of the rows above the header, where loggers describe the session.
    pub preamble: Vec<Vec<String>>,
    /// The comments among the rows, without any cells after the first.
    pub comments: Vec<String>,
    /// The first few rows as they were written.
    pub first_rows: Vec<Vec<String>>,
    /// Whether the file ends in the middle of a row.
    pub is_cut: bool,
    /// What was skipped or guessed.
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Column {
    /// Empty if the header leaves it out, or there is no header.
    pub name: String,
    /// From the row of units or from the cells. One that is part of the name stays there.
    pub unit: String,
    pub cells: Cells,
}

#[derive(Clone, Debug)]
pub enum Cells {
    Numbers(Numbers),
    /// Each row's index into `words`.
    Text {
        words: Vec<String>,
        rows: Vec<u32>,
    },
    /// Text that was not asked for.
    Skipped,
}

#[derive(Clone, Debug, Default)]
pub struct Numbers {
    /// One a row. NaN where the cell is empty or unreadable, and seconds for clocks and dates.
    pub values: Vec<f64>,
    pub format: Format,
    pub unreadable: Option<Unreadable>,
}

/// The cells of a column of numbers that hold something else.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unreadable {
    pub count: usize,
    pub first_line: u64,
    pub first_text: String,
}

impl Table {
    pub fn open(path: &Path, text: TextColumns) -> Result<Self, TableError> {
        Self::open_with_progress(path, text, &Progress::default())
    }

    /// Reports the bytes read, and stops with an error when it is cancelled.
    pub fn open_with_progress(
        path: &Path,
        text: TextColumns,
        progress: &Progress,
    ) -> Result<Self, TableError> {
        let file = open_file(path)?;
        let size = file.metadata()?.len();
        if size > MAX_BYTES {
            return Err(TableError::TooLarge);
        }
        Self::read(progress.reading(file, size), text)
    }

    pub fn is_from_afterburner(&self) -> bool {
        self.preamble == [[afterburner::TITLE]]
    }

    pub fn read(bytes: impl Read, text: TextColumns) -> Result<Self, TableError> {
        let (head, rest) = head::split_head(bytes)?;
        if gpx::is_gpx(&head) {
            return gpx::read(&head, rest);
        }
        if let Some(delimiter) = afterburner::delimiter(&head) {
            return afterburner::read(&head, rest, delimiter);
        }
        let layout = layout::detect(&head)?;
        let rows = rows::Rows::new(&head, rest, layout.delimiter);
        body::read(rows, layout, text)
    }
}
