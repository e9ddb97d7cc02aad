//! Streams the rows under the header into columns.

use std::{collections::HashMap, io::Read};

use csv::ByteRecord;
use tickscope_format::words::counted;

use super::{
    cell::{Cell, split_unit, text_of},
    contents::{Cells, Column, Numbers, Table, TextColumns, Unreadable},
    error::TableError,
    format::Format,
    layout::{ColumnLayout, Layout, is_comment},
    rows::Rows,
};

pub const PREVIEW_ROWS: usize = 8;
const MAX_COMMENTS: usize = 10_000;
const EXCERPT_CHARS: usize = 40;
/// Short rows are padded, which must not turn a small file into a huge table.
const MAX_CELLS_PER_BYTE: u64 = 4;
const FREE_CELLS: u64 = 1 << 20;

struct ColumnBuilder {
    layout: ColumnLayout,
    cells: Cells,
    text: TextColumns,
    word_indices: HashMap<Vec<u8>, u32>,
}

/// A count of irregular rows, and the line of the first.
#[derive(Default)]
struct OddRows {
    count: usize,
    first_line: u64,
}

pub fn read(
    mut reader: Rows<'_, impl Read>,
    layout: Layout,
    text: TextColumns,
) -> Result<Table, TableError> {
    let Layout { delimiter, data_start, columns, header_rows, preamble, mut warnings } = layout;
    let mut columns: Vec<_> =
        columns.into_iter().map(|layout| ColumnBuilder::new(layout, text)).collect();
    let mut record = ByteRecord::new();
    for _ in 0..data_start {
        reader.read(&mut record)?;
    }

    let (mut rows, mut first_rows, mut comments) = (0, Vec::new(), Vec::new());
    let (mut skipped, mut overlong) = (OddRows::default(), OddRows::default());
    let (mut narrowest, mut last_is_cut) = (columns.len(), false);
    let mut cells = Vec::with_capacity(columns.len());
    while reader.read(&mut record)? {
        let line = || reader.line_of(&record);
        if reader.may_span_lines(&record) && contains_rows(&record, delimiter, columns.len()) {
            return Err(TableError::OpenQuote { line: line() });
        }
        cells.clear();
        cells.extend(columns.iter().zip(&record).map(|(column, bytes)| column.parse(bytes)));
        if is_comment(&record) && comments.len() < MAX_COMMENTS {
            comments.push(excerpt(&record[0]));
        }
        if is_comment(&record) || header_rows.contains(&record) {
            continue;
        }
        if !cells.iter().any(|cell| cell.is_value()) {
            if record.iter().any(|bytes| !text_of(bytes).is_empty()) {
                skipped.add(line());
            }
            continue;
        }
        if (columns.len()..record.len()).any(|index| !record[index].trim_ascii().is_empty()) {
            overlong.add(line());
        }

        cells.resize(columns.len(), Cell::Blank);
        for (index, (column, &cell)) in columns.iter_mut().zip(&cells).enumerate() {
            column.push(cell, || record.get(index).unwrap_or_default(), line);
        }
        if rows < PREVIEW_ROWS {
            first_rows.push(record.iter().take(columns.len()).map(excerpt).collect());
        }
        last_is_cut = rows > 0 && record.len() < narrowest;
        narrowest = narrowest.min(record.len());
        rows += 1;
        check_size(rows * columns.len(), reader.bytes_read())?;
    }

    // Its last cell may have lost digits, and would still read as a number.
    if last_is_cut {
        rows -= 1;
        warnings.push("left out the last row, which is cut short".to_owned());
    }
    warnings.extend(skipped.warning("skipped", "without numbers"));
    warnings.extend(overlong.warning("ignored the extra cells of", "longer than the header"));
    let columns = columns.into_iter().map(|column| column.finish(rows)).collect();
    Ok(Table { columns, rows, preamble, comments, first_rows, is_cut: last_is_cut, warnings })
}

pub fn check_size(cells: usize, bytes: u64) -> Result<(), TableError> {
    if cells as u64 > FREE_CELLS + MAX_CELLS_PER_BYTE * bytes {
        return Err(TableError::MostlyMissing);
    }
    Ok(())
}

/// Whether a cell of several lines holds whole rows, as it does after a stray quote.
fn contains_rows(record: &ByteRecord, delimiter: u8, width: usize) -> bool {
    let is_row = |line: &&[u8]| line.iter().filter(|&&byte| byte == delimiter).count() + 1 >= width;
    record.iter().any(|cell| cell.split(|&byte| byte == b'\n').filter(is_row).count() >= 2)
}

fn is_compass_or_blank(bytes: &[u8]) -> bool {
    const POINTS: [&str; 8] = ["n", "s", "e", "w", "north", "south", "east", "west"];
    POINTS.contains(&&*text_of(bytes).to_lowercase())
        || Cell::parse_with_either_mark(bytes) == Cell::Blank
}

/// The start of a cell, to show in a message or a preview.
fn excerpt(bytes: &[u8]) -> String {
    text_of(bytes).chars().take(EXCERPT_CHARS).collect()
}

impl ColumnBuilder {
    fn new(layout: ColumnLayout, text: TextColumns) -> Self {
        let cells = match layout.is_text {
            false => Cells::Numbers(Numbers::default()),
            true => Cells::Text { words: Vec::new(), rows: Vec::new() },
        };
        Self { layout, cells, text, word_indices: HashMap::new() }
    }

    fn parse(&self, bytes: &[u8]) -> Cell {
        if self.layout.is_text {
            return Cell::Text;
        }
        let has_own_unit =
            || split_unit(&text_of(bytes)).is_some_and(|(_, unit)| unit.symbol == self.layout.unit);
        match Cell::parse(bytes, self.layout.mark) {
            Cell::Value(_, Format::WithUnit) if !has_own_unit() => Cell::Text,
            cell => cell,
        }
    }

    fn push<'a>(&mut self, cell: Cell, bytes: impl Fn() -> &'a [u8], line: impl Fn() -> u64) {
        match (&mut self.cells, cell) {
            (Cells::Numbers(numbers), Cell::Value(value, format)) => {
                numbers.values.push(value);
                numbers.format = numbers.format.max(format);
            }
            (Cells::Numbers(numbers), Cell::Blank) => numbers.values.push(f64::NAN),
            (Cells::Numbers(numbers), Cell::Text) => {
                numbers.values.push(f64::NAN);
                let first =
                    || Unreadable { count: 0, first_line: line(), first_text: excerpt(bytes()) };
                numbers.unreadable.get_or_insert_with(first).count += 1;
            }
            (Cells::Text { .. }, _)
                if self.text == TextColumns::Skip
                    && !self.word_indices.contains_key(bytes())
                    && !is_compass_or_blank(bytes()) =>
            {
                self.cells = Cells::Skipped;
            }
            (Cells::Text { words, rows }, _) => {
                rows.push(self.word_indices.get(bytes()).copied().unwrap_or_else(|| {
                    let index = words.len() as u32;
                    words.push(text_of(bytes()));
                    self.word_indices.insert(bytes().to_vec(), index);
                    index
                }));
            }
            (Cells::Skipped, _) => {}
        }
    }

    fn finish(mut self, row_count: usize) -> Column {
        match &mut self.cells {
            Cells::Numbers(numbers) => numbers.values.truncate(row_count),
            Cells::Text { rows, .. } => rows.truncate(row_count),
            Cells::Skipped => {}
        }
        Column { name: self.layout.name, unit: self.layout.unit, cells: self.cells }
    }
}

impl OddRows {
    fn add(&mut self, line: u64) {
        if self.count == 0 {
            self.first_line = line;
        }
        self.count += 1;
    }

    fn warning(&self, verb: &str, kind: &str) -> Option<String> {
        let rows = counted(self.count, "row");
        (self.count > 0)
            .then(|| format!("{verb} {rows} {kind}, starting on line {}", self.first_line))
    }
}
