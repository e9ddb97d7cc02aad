//! The CSV parser, with size limits and line numbers.

use std::io::{self, Read};

use csv::ByteRecord;

use super::{
    error::{MAX_BYTES, TableError},
    head::{HEAD_BYTES, Head},
};

const BUFFER_BYTES: usize = 1 << 16;

pub struct Rows<'a, R> {
    reader: csv::Reader<LimitedReader<io::Chain<&'a [u8], R>>>,
    /// The parser ends a row at a carriage return, before it has counted that line.
    ends_at_return: bool,
    is_spaced: bool,
}

impl<'a, R: Read> Rows<'a, R> {
    pub fn new(head: &'a Head, rest: R, delimiter: u8) -> Self {
        let bytes =
            LimitedReader { bytes: head.bytes.as_slice().chain(rest), count: 0, allowed: 0 };
        let reader = csv::ReaderBuilder::new()
            .delimiter(delimiter)
            .has_headers(false)
            .flexible(true)
            .buffer_capacity(BUFFER_BYTES)
            .from_reader(bytes);
        let first_break = head.bytes.iter().find(|byte| b"\r\n".contains(byte));
        Self { reader, ends_at_return: first_break == Some(&b'\r'), is_spaced: delimiter == b' ' }
    }

    /// False at the end.
    pub fn read(&mut self, record: &mut ByteRecord) -> Result<bool, TableError> {
        // The parser holds a row whole, and after a stray quote the rest of the file is one row.
        let (start, line) = (self.bytes_read(), self.reader.position().line());
        self.reader.get_mut().allowed = MAX_BYTES.min(start + HEAD_BYTES as u64);
        let has_row = self.reader.read_byte_record(record).map_err(|error| {
            let LimitedReader { count, allowed, .. } = *self.reader.get_ref();
            match error.into_kind() {
                _ if count > MAX_BYTES => TableError::TooLarge,
                csv::ErrorKind::Io(error) if count <= allowed => TableError::Io(error),
                _ => TableError::RowTooLong { line: line + u64::from(self.ends_at_return) },
            }
        })?;
        if self.is_spaced {
            join_spaced_cells(record);
        }
        Ok(has_row)
    }

    pub fn bytes_read(&self) -> u64 {
        self.reader.position().byte()
    }

    /// Whether `record`, the row just read, may cover three lines or more.
    pub fn may_span_lines(&self, record: &ByteRecord) -> bool {
        record.position().is_some_and(|start| self.reader.position().line() > start.line() + 2)
    }

    /// Where `record`, the row just read, starts. Its own position is before any empty lines.
    pub fn line_of(&self, record: &ByteRecord) -> u64 {
        let breaks = record.as_slice().iter().filter(|&&byte| byte == b'\n').count() as u64;
        let by_end = self.reader.position().line() - breaks - u64::from(!self.ends_at_return);
        // The last row may have no line break, and lines that end in a return alone are not counted.
        record.position().map_or(by_end, |start| by_end.max(start.line()).max(start.record() + 1))
    }
}

/// In a space-separated row, several spaces are one separator. A unit in brackets belongs to the
/// name before it, and the word after a leading `#` belongs to that.
fn join_spaced_cells(record: &mut ByteRecord) {
    let opens_bracket = |cell: &[u8]| matches!(cell.first(), Some(b'[' | b'('));
    let mut cells: Vec<Vec<u8>> = Vec::new();
    for cell in record.iter().filter(|cell| !cell.is_empty()) {
        match cells.last_mut() {
            Some(last) if last == b"#" || opens_bracket(cell) && !opens_bracket(last) => {
                last.push(b' ');
                last.extend(cell);
            }
            _ => cells.push(cell.to_vec()),
        }
    }
    record.clear();
    record.extend(cells);
}

/// Fails once more than `allowed` bytes have been read.
struct LimitedReader<R> {
    bytes: R,
    count: u64,
    allowed: u64,
}

impl<R: Read> Read for LimitedReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.count > self.allowed {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.bytes.read(buffer).inspect(|&count| self.count += count as u64)
    }
}
