//! Decides whether a file has decimal points or decimal commas.

use csv::ByteRecord;

use super::{cell::Cell, decimal::DecimalMark};

/// Each column's mark, and any warning. If a column's own cells are ambiguous, the whole file
/// decides.
pub fn decimal_marks<'a>(
    records: impl Iterator<Item = &'a ByteRecord>,
    width: usize,
    delimiter: u8,
) -> (Vec<DecimalMark>, Vec<String>) {
    let mut columns = vec![Votes::default(); width];
    let mut file = Votes::default();
    for record in records {
        for (column, cell) in columns.iter_mut().zip(record) {
            column.add(cell);
            file.add(cell);
        }
    }
    let usual = file.proven().unwrap_or_else(|| file.likeliest(delimiter));
    let mut warnings = Vec::new();
    if file.proven().is_none() && file.has_ambiguous_commas() {
        let value = if usual == DecimalMark::Comma { "1.234" } else { "1234" };
        warnings
            .push(format!("its commas could mark decimals or thousands; 1,234 is read as {value}"));
    }
    (columns.iter().map(|column| column.proven().unwrap_or(usual)).collect(), warnings)
}

/// How many cells can be read with each mark.
#[derive(Clone, Copy, Debug, Default)]
struct Votes {
    points: usize,
    commas: usize,
    /// Cells such as `1.234`, which could be either.
    ambiguous_points: usize,
    ambiguous_commas: usize,
}

impl Votes {
    fn add(&mut self, cell: &[u8]) {
        if !cell.iter().any(|byte| b".,".contains(byte)) {
            return;
        }
        let read = |mark| Cell::parse(cell, mark);
        let (with_point, with_comma) = (read(DecimalMark::Point), read(DecimalMark::Comma));
        match (with_point.is_value(), with_comma.is_value()) {
            (true, false) => self.points += 1,
            (false, true) => self.commas += 1,
            _ if with_point == with_comma => {}
            _ if cell.contains(&b'.') => self.ambiguous_points += 1,
            _ => self.ambiguous_commas += 1,
        }
    }

    /// The mark, if some cell can be read in only one way.
    fn proven(self) -> Option<DecimalMark> {
        let mark = if self.commas > self.points { DecimalMark::Comma } else { DecimalMark::Point };
        (self.points + self.commas > 0).then_some(mark)
    }

    /// The mark to take without proof.
    fn likeliest(self, delimiter: u8) -> DecimalMark {
        let commas_likely = delimiter == b';' || delimiter != b',' && self.has_ambiguous_commas();
        if commas_likely && self.ambiguous_points == 0 {
            DecimalMark::Comma
        } else {
            DecimalMark::Point
        }
    }

    fn has_ambiguous_commas(self) -> bool {
        self.ambiguous_commas > 0
    }
}
