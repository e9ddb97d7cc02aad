//! Reads the rows of a table as they were written: text stays text, and whole numbers stay exact.

use std::io::Read;

use csv::ByteRecord;

use super::{
    cell::text_of,
    decimal::DecimalMark,
    error::TableError,
    head::{Head, split_head},
    layout::{self, Layout, is_comment},
    rows::Rows,
};

pub enum WrittenCell {
    Empty,
    Whole(i128),
    Number(f64),
    Text(String),
}

pub struct WrittenRows<'a> {
    pub names: Vec<String>,
    /// The rows above the header.
    pub preamble: Vec<String>,
    /// What was guessed.
    pub warnings: Vec<String>,
    head: Head,
    rest: Box<dyn Read + 'a>,
    layout: Layout,
}

impl<'a> WrittenRows<'a> {
    pub fn new(bytes: impl Read + 'a) -> Result<Self, TableError> {
        let (head, rest) = split_head(bytes)?;
        let layout = layout::detect(&head)?;
        let names = layout.columns.iter().map(|column| column.name.clone()).collect();
        let preamble = layout.preamble.iter().map(|cells| cells.join(" ").trim().to_owned());
        let preamble = preamble.filter(|row| !row.is_empty()).collect();
        let warnings = layout.warnings.clone();
        Ok(Self { names, preamble, warnings, head, rest: Box::new(rest), layout })
    }

    /// Visits each row under the header with its line. A comment comes as `Err` with its text.
    pub fn for_each<E: From<TableError>>(
        self,
        mut visit: impl FnMut(u64, Result<Vec<WrittenCell>, String>) -> Result<(), E>,
    ) -> Result<(), E> {
        let Layout { delimiter, data_start, columns, header_rows, .. } = self.layout;
        let (mut rows, mut record) =
            (Rows::new(&self.head, self.rest, delimiter), ByteRecord::new());
        for _ in 0..data_start {
            rows.read(&mut record)?;
        }
        while rows.read(&mut record)? {
            let is_empty = |cell: &[u8]| cell.trim_ascii().is_empty();
            if is_comment(&record) {
                visit(rows.line_of(&record), Err(text_of(record.as_slice())))?;
            } else if !header_rows.contains(&record) && !record.iter().all(is_empty) {
                let has_more = record.iter().skip(columns.len()).any(|cell| !is_empty(cell));
                let cells = columns.iter().zip(&record).map(|(it, cell)| parse(cell, it.mark));
                let cells = cells.chain(has_more.then_some(WrittenCell::Empty)).collect();
                visit(rows.line_of(&record), Ok(cells))?;
            }
        }
        Ok(())
    }
}

fn parse(bytes: &[u8], mark: DecimalMark) -> WrittenCell {
    let text = str::from_utf8(bytes).map_or_else(|_| text_of(bytes), |text| text.trim().to_owned());
    if text.is_empty() {
        WrittenCell::Empty
    } else if let Ok(whole) = text.parse() {
        WrittenCell::Whole(whole)
    } else if text.trim_start_matches('-').eq_ignore_ascii_case("nan") {
        WrittenCell::Number(f64::NAN)
    } else {
        mark.parse(&text).map_or(WrittenCell::Text(text), WrittenCell::Number)
    }
}
