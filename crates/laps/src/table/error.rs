//! The limits of a table, and why a file is not one.

use std::io;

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
