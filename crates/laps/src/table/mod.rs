//! Reads a table of numbers from text, however a logger or a spreadsheet saved it.
//!
//! The head of the file decides its encoding, delimiter, header and decimal mark. The rest is
//! streamed into columns. The caller decides what the columns mean.

mod afterburner;
mod body;
mod cell;
mod contents;
mod decimal;
mod decimal_votes;
mod error;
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

use std::{io::Read, path::Path};

use tickscope_format::files::error::open_file;
use tickscope_run::job::Progress;

pub use cell::without_controls;
pub use contents::{Cells, Column, Numbers, Table, TextColumns, Unreadable};
pub use error::{MAX_BYTES, MAX_COLUMNS, TableError};
pub use format::Format;
pub use times::clock as parse_clock;
pub use written::{WrittenCell, WrittenRows};

impl Table {
    pub fn open(path: &Path, text: TextColumns) -> Result<Self, TableError> {
        Self::open_with_progress(path, text, &Progress::default())
    }

    /// Reports the bytes read, and stops with an error when it is cancelled.
    pub(crate) fn open_with_progress(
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

    pub(crate) fn is_from_afterburner(&self) -> bool {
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
