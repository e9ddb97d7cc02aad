//! Builds a table from formats in which each row names its own columns.

use std::collections::HashMap;

use super::{
    body,
    cell::Cell,
    contents::{Cells, Column, Numbers, Table},
    error::{MAX_COLUMNS, TableError},
    format::Format,
};

#[derive(Default)]
pub struct SparseTable {
    columns: Vec<(String, Numbers)>,
    indices: HashMap<String, usize>,
    pub rows: usize,
}

impl SparseTable {
    /// Sets a cell of the row that is being built. A cell without a value makes no column.
    pub fn set(&mut self, name: &str, cell: Cell) {
        let Cell::Value(value, format) = cell else { return };
        let index = self.indices.get(name).copied().unwrap_or_else(|| {
            self.indices.insert(name.to_owned(), self.columns.len());
            self.columns.push((name.to_owned(), Numbers::default()));
            self.columns.len() - 1
        });
        let numbers = &mut self.columns[index].1;
        numbers.values.resize(self.rows, f64::NAN);
        numbers.values.push(value);
        numbers.format = numbers.format.max(format);
    }

    /// `bytes` is how much of the file has been read.
    pub fn end_row(&mut self, bytes: u64) -> Result<(), TableError> {
        self.rows += 1;
        if self.columns.len() > MAX_COLUMNS {
            return Err(TableError::TooManyColumns);
        }
        body::check_size(self.rows * self.columns.len(), bytes)
    }

    /// Empty if no row has this column.
    pub fn values(&self, name: &str) -> &[f64] {
        self.indices.get(name).map_or(&[], |&index| &self.columns[index].1.values)
    }

    pub fn add_column(&mut self, name: &str, values: Vec<f64>) {
        let numbers = Numbers { values, format: Format::Plain, unreadable: None };
        self.columns.push((name.to_owned(), numbers));
    }

    pub fn finish(mut self, warnings: Vec<String>) -> Table {
        let rows = self.rows;
        self.columns.iter_mut().for_each(|(_, numbers)| numbers.values.resize(rows, f64::NAN));
        let text = |value: f64| if value.is_nan() { String::new() } else { value.to_string() };
        let row = |row: usize| self.columns.iter().map(|(_, it)| text(it.values[row])).collect();
        let first_rows = (0..rows.min(body::PREVIEW_ROWS)).map(row).collect();
        let column =
            |(name, numbers)| Column { name, unit: String::new(), cells: Cells::Numbers(numbers) };
        let columns = self.columns.into_iter().map(column).collect();
        let (preamble, comments) = Default::default();
        Table { columns, rows, preamble, comments, first_rows, is_cut: false, warnings }
    }
}
