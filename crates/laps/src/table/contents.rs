//! A table as it is held in memory.

use super::format::Format;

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
