//! Finds the delimiter, the header and the kind of each column in the head of a file.
//!
//! It works upwards: the data is the largest block of numbers, and the header is above that.

use std::{io, iter, ops::Range};

use csv::ByteRecord;
use tickscope_run::units::{Quantity, Unit};

use super::{
    cell::{Cell, is_spreadsheet_error, split_unit, text_of},
    decimal::DecimalMark,
    decimal_votes::decimal_marks,
    error::{MAX_COLUMNS, TableError},
    format::Format,
    head::Head,
    rows::Rows,
};

/// The space is tried only if no other delimiter gives two columns.
const DELIMITERS: [u8; 5] = *b",;\t| ";
const SAMPLE_ROWS: usize = 2000;
/// A header has at most this many rows: names, names again, units and sources.
const HEADER_ROWS: usize = 4;
/// These also appear in rows of units, but are never converted.
const OTHER_UNITS: &[&str] = &["#", "v", "a", "hz", "l", "n", "nm", "kg", "kw", "unix time"];

pub struct Layout {
    pub delimiter: u8,
    /// How many records come before the data.
    pub data_start: usize,
    pub columns: Vec<ColumnLayout>,
    /// The rows from the header down to the data, which some loggers repeat at every lap.
    pub header_rows: Vec<ByteRecord>,
    pub preamble: Vec<Vec<String>>,
    pub warnings: Vec<String>,
}

pub struct ColumnLayout {
    pub name: String,
    pub unit: String,
    pub is_text: bool,
    pub mark: DecimalMark,
}

struct Row {
    record: ByteRecord,
    line: u64,
    cells: Vec<Cell>,
    values: usize,
    texts: usize,
}

/// The head of a file, cut up by one delimiter.
struct Sample {
    delimiter: u8,
    rows: Vec<Row>,
    /// The largest block of data rows.
    block: Range<usize>,
}

pub fn detect(head: &Head) -> Result<Layout, TableError> {
    let mut best: Option<(usize, Sample)> = None;
    let mut widest = 0;
    for delimiter in DELIMITERS {
        let has_columns = |(_, sample): &(usize, Sample)| sample.data().all(|row| row.width() > 1);
        if delimiter == b' ' && best.as_ref().is_some_and(has_columns) {
            break;
        }
        let mut rows = read_rows(head, delimiter);
        widest = rows.iter().map(|row| row.cells.len()).fold(widest, usize::max);
        if !head.is_whole_file {
            rows.pop();
        }
        let Some(block) = largest_block(&rows, 2).or_else(|| largest_block(&rows, 1)) else {
            continue;
        };
        let sample = Sample { delimiter, rows, block };
        // One number among words, as in `frame took 16.6 ms`, is a message and not a table.
        if delimiter == b' ' && sample.data().all(|row| row.values < 2) {
            continue;
        }
        let score = sample.score();
        if best.as_ref().is_none_or(|(best_score, _)| score > *best_score) {
            best = Some((score, sample));
        }
    }
    match best {
        Some((_, sample)) => sample.into_layout(),
        None if widest > MAX_COLUMNS => Err(TableError::TooManyColumns),
        None => Err(TableError::NoRows),
    }
}

fn read_rows(head: &Head, delimiter: u8) -> Vec<Row> {
    let (mut rows, mut record) = (Rows::new(head, io::empty(), delimiter), ByteRecord::new());
    let next = || rows.read(&mut record).ok()?.then(|| Row::new(&record, rows.line_of(&record)));
    iter::from_fn(next).take(SAMPLE_ROWS).collect()
}

/// The run of data rows with the most values in it. Blank rows and comments do not end a run.
fn largest_block(rows: &[Row], min_values: usize) -> Option<Range<usize>> {
    let (mut best, mut best_values) = (None, 0);
    let (mut start, mut values) = (None, 0);
    for (index, row) in rows.iter().enumerate() {
        if row.is_data(min_values) {
            values += row.values;
            let start = *start.get_or_insert(index);
            if values >= best_values {
                (best, best_values) = (Some(start..index + 1), values);
            }
        } else if !row.is_blank() {
            (start, values) = (None, 0);
        }
    }
    best
}

/// Whether a row is a comment. A spreadsheet's errors also start with `#`, but are cells.
pub fn is_comment(record: &ByteRecord) -> bool {
    let first = record.get(0).unwrap_or_default();
    first.starts_with(b"//") || first.starts_with(b"#") && !is_spreadsheet_error(first)
}

impl Row {
    fn new(record: &ByteRecord, line: u64) -> Self {
        // An error stands for a missing number, so it must not make its row look like a header.
        let parse = |bytes| match is_spreadsheet_error(bytes) {
            true => Cell::Blank,
            false => Cell::parse_with_either_mark(bytes),
        };
        let cells: Vec<Cell> = record.iter().map(parse).collect();
        let values = cells.iter().filter(|cell| cell.is_value()).count();
        let texts = cells.iter().filter(|&&cell| cell == Cell::Text).count();
        // A clone would copy all the room that the longest row so far has needed.
        Self { record: record.iter().collect(), line, cells, values, texts }
    }

    fn is_blank(&self) -> bool {
        self.values + self.texts == 0
    }

    fn is_data(&self, min_values: usize) -> bool {
        let has_values = self.values >= min_values || self.values > 0 && self.texts == 0;
        has_values && !is_comment(&self.record)
    }

    /// Its cells up to the last that holds something.
    fn width(&self) -> usize {
        self.cells.iter().rposition(|&cell| cell != Cell::Blank).map_or(0, |last| last + 1)
    }

    fn text(&self, column: usize) -> String {
        self.record.get(column).map(text_of).unwrap_or_default()
    }

    fn unit(&self, column: usize) -> String {
        let text = self.text(column);
        let unit = text.trim_matches(['[', ']', '(', ')', ' ']);
        if unit == "-" { String::new() } else { unit.to_owned() }
    }

    fn looks_like_units(&self) -> bool {
        let units: Vec<String> = (0..self.width()).map(|at| self.unit(at).to_lowercase()).collect();
        let is_known =
            |unit: &&String| Unit::parse(unit).is_some() || OTHER_UNITS.contains(&unit.as_str());
        let known = units.iter().filter(is_known).count();
        let has_time_unit = units.iter().any(|unit| Unit::parse_as(unit, Quantity::Time).is_some());
        let names_time = units.iter().any(|unit| ["t", "time"].contains(&unit.as_str()));
        !names_time && (known * 2 > self.texts || has_time_unit && known * 4 > self.texts)
    }

    /// A row such as `,,1,2,3`, which numbers the channels.
    fn numbers_the_columns(&self) -> bool {
        let mut numbers = self.cells.iter().filter(|&&cell| cell != Cell::Blank).zip(1_u32..);
        self.cells[0] == Cell::Blank
            && numbers.all(
                |(cell, count)| matches!(cell, Cell::Value(value, _) if *value == f64::from(count)),
            )
    }
}

impl Sample {
    fn data(&self) -> impl Iterator<Item = &Row> {
        self.rows[self.block.clone()].iter().filter(|row| !row.is_blank())
    }

    fn data_width(&self) -> usize {
        self.data().map(Row::width).max().unwrap_or(0)
    }

    /// Counts the bytes that parse as values. With the wrong delimiter, most cells are text.
    fn score(&self) -> usize {
        let header_has_commas = || {
            let mut above = self.rows[..self.block.start].iter().rev().take(HEADER_ROWS);
            above.any(|row| row.record.as_slice().contains(&b','))
        };
        // Under `time,distance`, the row `1,5` is two cells and not one and a half.
        if self.delimiter != b',' && self.data_width() == 1 && header_has_commas() {
            return 0;
        }
        let cells = self.data().flat_map(|row| row.cells.iter().zip(&row.record));
        cells.filter(|(cell, _)| cell.is_value()).map(|(_, bytes)| bytes.len()).sum()
    }

    /// The first row after a line such as `[data]`, which `.vbo` files have. `title` has no spaces.
    fn section(&self, title: &str) -> Option<usize> {
        let is_title = |row: &Row| row.record.as_slice().eq_ignore_ascii_case(title.as_bytes());
        Some(self.rows[..self.block.start].iter().position(is_title)? + 1)
    }

    /// The row of names and the row of units.
    fn header(&self) -> Option<(usize, Option<usize>)> {
        if let Some(names) = self.section("[columnnames]") {
            return Some((names, None));
        }
        let width = self.data_width();
        let above: Vec<usize> = (0..self.block.start)
            .filter(|&index| self.rows[index].texts > self.rows[index].values)
            .collect();
        // An index column often has no name, so the first cell is not asked for.
        let named = |index: usize| {
            let cells = self.rows[index].cells.iter().take(width).skip(1);
            cells.filter(|&&cell| cell == Cell::Text).count()
        };
        let over_units = above.windows(2).rev().take(HEADER_ROWS).find(|pair| {
            self.rows[pair[1]].looks_like_units() && named(pair[0]) >= named(pair[1]).max(width / 2)
        });
        let (names, units) = match over_units {
            Some(pair) => (pair[0], Some(pair[1])),
            // On a tie, prefer a row without numbers, then one that is no comment, then the nearest.
            None => {
                let rank = |&index: &usize| {
                    let row = &self.rows[index];
                    (named(index), row.values == 0, !is_comment(&row.record))
                };
                (above.iter().copied().max_by_key(rank)?, None)
            }
        };
        // The largest block may be a later lap, under a repeat of the header.
        let is_same = |row: &Row| row.record == self.rows[names].record;
        Some((self.rows.iter().position(is_same).unwrap_or(names), units))
    }

    fn into_layout(self) -> Result<Layout, TableError> {
        let (names, units) = self.header().unzip();
        let header_start = names.unwrap_or(self.block.start);
        let after_header = self.section("[data]").or(names.map(|names| names + 1));
        let first_data = (after_header.unwrap_or(header_start)..self.rows.len())
            .find(|&index| self.rows[index].is_data(1) && !self.rows[index].numbers_the_columns())
            .ok_or(TableError::NoRows)?;
        // Rows of NaN just above the data belong to it, and are reported when they are skipped.
        let blanks = self.rows[..first_data].iter().rev().take_while(|row| row.is_blank());
        let data_start = first_data - blanks.count();
        let names = names.map(|index| &self.rows[index]);
        let units = units.flatten().map(|index| &self.rows[index]);

        let width = self.data_width().max(names.map_or(0, Row::width));
        if width > MAX_COLUMNS {
            return Err(TableError::TooManyColumns);
        }
        if let Some(names) = names {
            self.check_alignment(names)?;
        }

        let data = &self.rows[data_start..];
        let (marks, warnings) =
            decimal_marks(data.iter().map(|row| &row.record), width, self.delimiter);
        let column = |(index, mark)| {
            let cells =
                || data.iter().filter(|row| row.is_data(1)).filter_map(|row| row.cells.get(index));
            let texts = cells().filter(|&&cell| cell == Cell::Text).count();
            ColumnLayout {
                name: names.map(|row| row.text(index)).unwrap_or_default(),
                unit: unit_in_cells(data, index)
                    .or_else(|| Some(units?.unit(index)))
                    .unwrap_or_default(),
                is_text: texts > cells().filter(|cell: &&Cell| cell.is_value()).count(),
                mark,
            }
        };
        Ok(Layout {
            delimiter: self.delimiter,
            data_start,
            columns: marks.into_iter().enumerate().map(column).collect(),
            header_rows: (self.rows[header_start.min(data_start)..data_start]
                .iter()
                .take(HEADER_ROWS))
            .map(|row| row.record.clone())
            .collect(),
            preamble: (self.rows[..header_start].iter())
                .map(|row| row.record.iter().map(text_of).collect())
                .collect(),
            warnings,
        })
    }

    /// Extra cells are harmless at the end of a row. But where decimal commas were cut in two, or
    /// rows begin with a number that has no name, every name is over the wrong column.
    fn check_alignment(&self, names: &Row) -> Result<(), TableError> {
        let (words, cells) = (names.width(), self.data_width());
        if self.delimiter == b' ' && words != cells && self.section("[columnnames]").is_none() {
            return Err(TableError::AmbiguousSpaces { names: words, cells });
        }
        let is_wider = |row: &&Row| row.width() > names.cells.len();
        let Some(first) = self.data().find(is_wider) else { return Ok(()) };
        let mostly_wider = self.data().filter(is_wider).count() * 2 > self.data().count();
        let has_points = self.data().any(|row| row.record.as_slice().contains(&b'.'));
        let counts_rows =
            self.data().zip(1_u32..).all(|(row, count)| row.text(0) == count.to_string());
        if mostly_wider && (counts_rows || self.delimiter == b',' && !has_points) {
            return Err(TableError::WiderThanHeader {
                line: first.line,
                cells: first.width(),
                names: names.cells.len(),
            });
        }
        Ok(())
    }
}

/// The unit that a column's numbers carry with them, if most do.
fn unit_in_cells(data: &[Row], column: usize) -> Option<String> {
    let values =
        || data.iter().filter(|row| row.cells.get(column).is_some_and(|cell| cell.is_value()));
    let has_unit = |row: &&Row| matches!(row.cells[column], Cell::Value(_, Format::WithUnit));
    let first = values().find(has_unit)?.text(column);
    (values().filter(has_unit).count() * 2 > values().count()).then_some(())?;
    Some(split_unit(&first)?.1.symbol.to_owned())
}
