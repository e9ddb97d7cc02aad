//! Reads MSI Afterburner's hardware monitoring log. Each row starts with its kind and its time, and
//! each session in the file names its own sensors.

use std::io::Read;

use csv::ByteRecord;

use super::{
    cell::{Cell, text_of},
    contents::Table,
    error::TableError,
    head::Head,
    rows::Rows,
    sparse::SparseTable,
};

pub const TITLE: &str = "Hardware monitoring log";
const NAMES: u32 = 2;
const VALUES: u32 = 80;

/// The delimiter, if this is such a log.
pub fn delimiter(head: &Head) -> Option<u8> {
    let is_title = |text: &[u8]| text.eq_ignore_ascii_case(TITLE.as_bytes());
    let title = head.bytes.windows(TITLE.len()).take(1024).position(is_title)?;
    head.bytes[..title]
        .iter()
        .rfind(|byte| !b" \"".contains(byte))
        .copied()
        .filter(|it| b",;\t|".contains(it))
}

/// The table has the columns `time` and `session`, and [`TITLE`] as its preamble.
pub fn read(head: &Head, rest: impl Read, delimiter: u8) -> Result<Table, TableError> {
    let (mut rows, mut record) = (Rows::new(head, rest, delimiter), ByteRecord::new());
    let (mut table, mut names, mut sessions) = (SparseTable::default(), Vec::new(), Vec::new());
    let mut session = 0.0;
    while rows.read(&mut record)? {
        match record.get(0).and_then(|kind| text_of(kind).parse().ok()) {
            Some(NAMES) => {
                names = record.iter().skip(2).map(text_of).collect();
                session += 1.0;
            }
            Some(VALUES) if record.len() > 2 => {
                table.set("time", Cell::parse_ungrouped(&record[1]));
                for (name, cell) in names.iter().zip(record.iter().skip(2)) {
                    if !name.is_empty() {
                        table.set(name, Cell::parse_ungrouped(cell));
                    }
                }
                sessions.push(session);
                table.end_row(rows.bytes_read())?;
            }
            _ => {}
        }
    }
    table.add_column("session", sessions);
    Ok(Table { preamble: vec![vec![TITLE.to_owned()]], ..table.finish(Vec::new()) })
}
